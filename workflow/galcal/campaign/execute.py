"""Make runs, store each subvolume as it finishes, and decide by evidence whose fault a failure is.

A failure is the point's own only if it happens again after another point, started later on the
same node, snapshot and subvolume, has worked.
"""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from galcal.campaign.attempt import (
    Piece,
    call_model,
    remove_leftovers,
    scratch_root,
    working_folder,
)
from galcal.campaign.points import Point
from galcal.campaign.setup import Setup
from galcal.errors import MissingCurve, ModelFailure, ModelKilled, ModelTimeout, NodeFault
from galcal.models.base import ATTEMPTS
from galcal.models.process import process_limits
from galcal.problem.statistics.output import Output
from galcal.store.costs import Costs, add_costs
from galcal.store.progress import Needs

Run = tuple[Point, Sequence[float]]

MOST_IN_A_ROW = 3
"""After this many failures the machine is tested at once, not at the end of the job."""
MOST_TRIED = 10
"""With no point known to work, this many others are tried before the round is given up."""
PATIENCE_SECONDS, FIRST_PAUSE, PAUSE_GROWTH = 60, 0.02, 1.12
"""An outage is waited out for this long before the job gives way."""
MOST_KILLS = 2
"""On a cluster, a killed run is left this often to a job with more memory."""


def describe_run(setup: Setup, point: Point) -> dict[str, object]:
    """What the store keeps beside a run."""
    return {
        "parameters": dict(point.parameters),
        "overrides": dict(point.overrides),
        "simulator": setup.levels[point.cheap].frozen.version,
        "made": time.time(),
    }


class NothingWorks(NodeFault):
    """No point at all gives usable output."""


@dataclass
class Executor:
    setup: Setup
    threads: int = 1
    follow_up: bool = False
    cluster: bool = False
    others: Sequence[Point] = ()
    """Points to test the machine with: those known to work, and the rest of the round."""
    _suspects: dict[tuple[object, ...], float] = field(default_factory=dict)
    """When each piece that failed once did so."""
    _worked: dict[object, tuple[float, Point]] = field(default_factory=dict)
    """At each place, the start of the latest success, and its point."""
    _costs: list[tuple[bool, Costs]] = field(default_factory=list)

    def make(self, runs: Sequence[Run], on_run: Callable[[], object] = lambda: None) -> None:
        """Nothing is run that is stored already, or whose point has failed."""
        for level in self.setup.levels:
            if not level.simulator.keep_files:
                remove_leftovers(scratch_root(level, self.setup.store))
        try:
            while runs:
                later: list[Run] = []
                in_a_row = 0
                for point, redshifts in runs:
                    if later and later[-1][0] is point:
                        later.append((point, redshifts))
                    elif failed := self._complete(point, redshifts):
                        later.append((point, redshifts))
                        if (in_a_row := in_a_row + 1) % MOST_IN_A_ROW == 0:
                            self._test_machine(failed[0])
                    else:
                        in_a_row = 0
                        on_run()
                runs = later
        finally:
            self._record_costs()

    def _complete(self, point: Point, redshifts: Sequence[float]) -> list[Piece]:
        """The pieces that have now failed for the first time."""
        self._in_parallel(self._test_machine, self._missing(point, redshifts))
        with self._claimed(point, redshifts):
            pieces = self._missing(point, redshifts)
            settled = self._in_parallel(self._piece, pieces)
            for redshift in redshifts if len(self._needs(point).subvolumes) > 1 else ():
                state = self.setup.store.progress(point.id, [redshift], self._needs(point))
                self.setup.store.merge(state.finished)
        return [piece for piece, done in zip(pieces, settled, strict=True) if not done]

    def _piece(self, piece: Piece) -> bool:
        """Whether it is settled: stored, or known to fail."""
        key = piece.point.id, *piece.place
        start, failure = time.monotonic(), None
        for attempt in range(1, ATTEMPTS) if key in self._suspects else range(1):
            if (failure := self._attempt(piece, attempt)) is None:
                return True
        if failure is None or key not in self._suspects:
            self._suspects[key] = time.monotonic()
            return False
        killed = self.cluster and isinstance(failure, ModelKilled)
        if killed and self.setup.store.count_kill(piece.point.id, piece.redshifts[0]) <= MOST_KILLS:
            raise NodeFault(f"{failure} The next job for this run asks for more.")
        self._record(piece, piece.redshifts, failure, time.monotonic() - start)
        self._clear(piece)
        return True

    def _attempt(self, piece: Piece, attempt: int, *, keep: bool = True) -> ModelFailure | None:
        level, start = self.setup.levels[piece.point.cheap], time.monotonic()
        folder = self._folder(piece)
        try:
            outputs, costs = call_model(level, piece, attempt, folder)
            # Output that looks cut short is stored once it has looked the same twice.
            if doubt := self._doubt(piece, outputs):
                outputs, costs = call_model(level, piece, attempt, folder)
                if (again := self._doubt(piece, outputs)) not in ("", doubt):
                    raise ModelFailure(again)
        except ModelFailure as failure:
            with (folder / "log").open("a", encoding="utf-8") as log:
                print(f"galcal: attempt {attempt + 1} failed: {failure}", file=log)
            return failure
        self._worked[piece.place] = start, piece.point
        if keep:
            self._costs.append((piece.point.cheap, costs))
            self._store(piece, outputs)
        self._clear(piece)
        return None

    def _test_machine(self, piece: Piece) -> None:
        """Return once another point has worked since `piece` failed, if it did."""
        failed_at = self._suspects.get((piece.point.id, *piece.place))
        if failed_at is None or self._worked.get(piece.place, (0.0,))[0] > failed_at:
            return
        peers = [p for p in self.others if p.cheap == piece.point.cheap and p.id != piece.point.id]
        untried = (p for p in peers if (p.id, *piece.place) not in self._suspects)
        failure: ModelFailure | None = None
        for _, other in zip(range(MOST_TRIED), untried, strict=False):
            if self._known_good(piece, peers):
                break
            with self._claimed(other, piece.redshifts):
                if not self._known_good(piece, [other]):
                    if (failure := self._attempt(replace(piece, point=other), 0)) is None:
                        return
                    self._suspects[other.id, *piece.place] = time.monotonic()
        if (good := self._known_good(piece, peers)) is None:
            log = self._folder(piece) / "log"
            reason = log.read_text(errors="replace").rpartition(" failed: ")[2].strip()
            raise NothingWorks(f"Every run tried fails, at {piece}: {reason} (see {log})")
        deadline, pause = time.monotonic() + PATIENCE_SECONDS, FIRST_PAUSE
        while failure := self._attempt(replace(piece, point=good), 0, keep=False):
            if time.monotonic() > deadline:
                raise NodeFault(
                    f"A run that worked before now fails, so the fault is the machine's and "
                    f"nothing is stored. {failure}"
                )
            time.sleep(pause := pause * PAUSE_GROWTH)

    def _known_good(self, piece: Piece, peers: Sequence[Point]) -> Point | None:
        if piece.place in self._worked:
            return self._worked[piece.place][1]
        index = self.setup.store.index(point.id for point in peers)
        for point in peers:
            made = (
                e for e in index[point.id] if e.limit is None and piece.subvolume in e.subvolumes
            )
            if {entry.redshift for entry in made} >= set(piece.redshifts):
                return point
        return None

    def _missing(self, point: Point, redshifts: Sequence[float]) -> list[Piece]:
        considered = sorted({*self.setup.study.snapshots, *redshifts})
        missing = self.setup.store.progress(point.id, considered, self._needs(point)).missing
        wanted: dict[int, list[float]] = {}
        for redshift in redshifts:
            for subvolume in missing.get(redshift, ()):
                wanted.setdefault(subvolume, []).append(redshift)
        if self.setup.levels[point.cheap].simulator.joint_snapshots:
            return [Piece(point, tuple(left), number) for number, left in wanted.items()]
        return [Piece(point, (z,), number) for number, left in wanted.items() for z in left]

    def _doubt(self, piece: Piece, outputs: list[Output]) -> str:
        level, redshift = self.setup.levels[piece.point.cheap], piece.redshifts[0]
        try:
            for measure in level.measures.values() if level.gives_curves else ():
                if redshift in measure.redshifts:
                    measure({redshift: outputs[0].tables})
        except ModelFailure as failure:
            # With several snapshots, each may rightly give only some of the data sets.
            if len(self.setup.all_snapshots) == 1 or not isinstance(failure, MissingCurve):
                return str(failure)
        return ""

    def _store(self, piece: Piece, outputs: list[Output]) -> None:
        level, point = self.setup.levels[piece.point.cheap], piece.point
        for redshift, output in zip(piece.redshifts, outputs, strict=True):
            whole, description = {piece.subvolume: output}, describe_run(self.setup, point)
            self.setup.store.write(
                point.id, redshift, whole, description, curves=level.gives_curves
            )
            absent = self._needs(point).tables - output.tables.keys()
            if absent and not level.gives_curves:
                reason = f"The catalogue gives no finite {', '.join(sorted(absent))}."
                self._record(piece, [redshift], ModelFailure(reason), 0)

    def _record(
        self, piece: Piece, redshifts: Sequence[float], failure: ModelFailure, seconds: float
    ) -> None:
        simulator = self.setup.levels[piece.point.cheap].simulator
        limit = (simulator.time_limit or 0) if isinstance(failure, ModelTimeout) else 0
        details = {"reason": str(failure), "limits": process_limits(), "seconds": seconds}
        log, details = self._folder(piece) / "log", details | describe_run(self.setup, piece.point)
        for redshift in redshifts:
            self.setup.store.record_failure(
                piece.point.id, redshift, piece.subvolume, limit, log, **details
            )

    def _needs(self, point: Point) -> Needs:
        return self.setup.levels[point.cheap].needs(point.replicate, follow_up=self.follow_up)

    def _folder(self, piece: Piece) -> Path:
        level = self.setup.levels[piece.point.cheap]
        return working_folder(scratch_root(level, self.setup.store), piece)

    def _clear(self, piece: Piece) -> None:
        if not self.setup.levels[piece.point.cheap].simulator.keep_files:
            shutil.rmtree(self._folder(piece), ignore_errors=True)

    @contextmanager
    def _claimed(self, point: Point, redshifts: Sequence[float]) -> Iterator[None]:
        with ExitStack() as claims:
            for redshift in redshifts:
                claims.enter_context(self.setup.store.claim(point.id, redshift))
            yield

    def _in_parallel(self, work: Callable[[Piece], object], pieces: list[Piece]) -> list[object]:
        if self.threads == 1 or len(pieces) < 2:
            return [work(piece) for piece in pieces]
        with ThreadPoolExecutor(self.threads) as pool:
            futures = [pool.submit(work, piece) for piece in pieces]
        return [future.result() for future in futures]

    def _record_costs(self) -> None:
        for cheap, level in enumerate(self.setup.levels):
            if own := [costs for was_cheap, costs in self._costs if was_cheap == cheap]:
                add_costs(self.setup.store.root, level.frozen.version, sum(own, Costs()))
        self._costs.clear()
