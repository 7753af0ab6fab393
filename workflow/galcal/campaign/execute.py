"""Make the missing subvolumes of one run, and store each as soon as it is finished."""

import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from galcal.errors import ModelFailure, ModelTimeout, NodeFault
from galcal.files import digest
from galcal.models.base import ATTEMPTS, Request, Simulator
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import CURVES
from galcal.settings import Override
from galcal.store.names import run_name, table_bits
from galcal.store.runfile import read_run, write_run
from galcal.store.store import Needs, Store


@dataclass(frozen=True)
class Run:
    point: str
    parameters: Mapping[str, float]
    overrides: Mapping[str, Override]
    redshifts: Sequence[float]


@dataclass(frozen=True)
class Executor:
    simulator: Simulator
    identity: dict[str, Any]
    """The simulator's when the run was planned."""
    store: Store
    needs: Needs
    threads: int
    doubt: Callable[[list[Output]], str]
    """Why output looks cut short, if it does. It is stored once the same doubt arises twice."""

    def complete(self, run: Run, snapshots: Sequence[float]) -> bool:
        """Whether no subvolume failed.

        Nothing is run that is stored already, or whose point has failed at any of `snapshots`.
        """
        with ExitStack() as claims:
            for redshift in run.redshifts:
                claims.enter_context(self.store.claim(run.point, redshift))
            considered = sorted({*snapshots, *run.redshifts})
            missing = self.store.progress(run.point, considered, self.needs).missing
            wanted: dict[int, list[float]] = {}
            for redshift in run.redshifts:
                for subvolume in missing.get(redshift, ()):
                    wanted.setdefault(subvolume, []).append(redshift)
            with ThreadPoolExecutor(self.threads) as pool:
                futures = [pool.submit(self._subvolume, run, *item) for item in wanted.items()]
            succeeded = [future.result() for future in futures]
            if len(self.needs.subvolumes) > 1:
                for redshift in run.redshifts:
                    self._merge(run, redshift)
        return all(succeeded)

    def _subvolume(self, run: Run, subvolume: int, redshifts: list[float]) -> bool:
        root = self.simulator.scratch or self.store.root / "scratch"
        owner = digest(str(self.store.root.resolve()))[:4]
        folder = root.absolute() / f"{run.point[:12]}{owner}_z{redshifts[0]:g}_v{subvolume}"
        shutil.rmtree(folder, ignore_errors=True)  # Left by a job that was killed.
        folder.mkdir(parents=True, exist_ok=True)
        log = folder / "log"
        log.touch()
        outputs = []
        try:
            outputs = self._attempts(run, subvolume, redshifts, log)
        except ModelFailure as failure:
            self._check_unchanged()
            limit = (self.simulator.time_limit or 0) if isinstance(failure, ModelTimeout) else 0
            details = {"reason": str(failure), **self._description(run)}
            for redshift in redshifts:
                self.store.record_failure(run.point, redshift, subvolume, limit, log, **details)
        else:
            self._check_unchanged()
            for redshift, output in zip(redshifts, outputs, strict=True):
                self._write(run, redshift, {subvolume: output})
        if not self.simulator.keep_files:
            shutil.rmtree(folder, ignore_errors=True)
        return bool(outputs)

    def _attempts(
        self, run: Run, subvolume: int, redshifts: list[float], log: Path
    ) -> list[Output]:
        attempt, doubt = 0, ""
        while True:
            self._check_unchanged()
            directory = Path(tempfile.mkdtemp(dir=log.parent, prefix=""))
            request = Request(
                run.parameters, run.overrides, redshifts, subvolume, attempt, directory, log
            )
            try:
                outputs = self.simulator.run(request)
                earlier, doubt = doubt, self.doubt(outputs)
                if doubt and doubt != earlier:
                    raise ModelFailure(doubt)
                return outputs
            except ModelFailure as failure:
                attempt += 1
                with log.open("a", encoding="utf-8") as text:
                    print(f"galcal: attempt {attempt} failed: {failure}", file=text)
                if attempt == ATTEMPTS:
                    raise
                if not self.simulator.keep_files:
                    shutil.rmtree(directory, ignore_errors=True)

    def _check_unchanged(self) -> None:
        if digest(self.simulator.identity()) != digest(self.identity):
            raise NodeFault(
                "The model's files have changed since this run was planned, so nothing is stored. "
                "Run snakemake again."
            )

    def _description(self, run: Run) -> dict[str, Any]:
        parameters, overrides = dict(run.parameters), dict(run.overrides)
        return {
            "parameters": parameters,
            "overrides": overrides,
            "simulator": digest(self.identity),
        }

    def _write(self, run: Run, redshift: float, outputs: dict[int, Output]) -> str:
        tables = self.simulator.tables()
        name = run_name(run.point, redshift, outputs, table_bits(tables))
        description = self._description(run) | {"redshift": redshift}
        write_run(self.store.path(name), outputs, description, curves=CURVES in tables)
        return name

    def _merge(self, run: Run, redshift: float) -> None:
        """Clusters limit the number of files, so a snapshot's subvolumes end in one."""
        tables = table_bits(self.simulator.tables())
        finished = self.store.progress(run.point, [redshift], self.needs).finished
        parts = [entry.name for entry in finished if entry.tables == tables]
        if len(parts) > 1:
            outputs = {n: o for part in parts for n, o in read_run(self.store.path(part)).items()}
            merged = self._write(run, redshift, outputs)
            for part in set(parts) - {merged}:
                self.store.path(part).unlink()
