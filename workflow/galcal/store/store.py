"""The folder of finished and failed runs that all studies share. Snakemake never owns it."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from galcal.files import locked, read_json, write_json
from galcal.store.names import Entry, failure_name, parse


@dataclass(frozen=True)
class Needs:
    """What makes a snapshot of a point complete."""

    subvolumes: frozenset[int]
    minimum: int
    tables: int
    time_limit: float | None


@dataclass(frozen=True)
class Progress:
    """How far one point has come."""

    finished: list[Entry]
    failures: list[Entry]
    missing: dict[float, list[int]]
    """Subvolumes still to run, by redshift. Empty once the point has failed."""
    failed: bool


def progress(entries: Sequence[Entry], redshifts: Sequence[float], needs: Needs) -> Progress:
    finished, failures, missing, failed = [], [], {}, False
    for redshift in redshifts:
        here = [e for e in entries if e.redshift == redshift and e.subvolumes & needs.subvolumes]
        runs = [e for e in here if e.limit is None and e.tables & needs.tables == needs.tables]
        left = needs.subvolumes.difference(*(run.subvolumes for run in runs))
        finished += runs
        if not left:
            continue
        lost = [e for e in here if _still_fails(e, needs.time_limit) and e.subvolumes <= left]
        failures += lost
        untried = left.difference(*(failure.subvolumes for failure in lost))
        failed |= len(needs.subvolumes) - len(left) + len(untried) < needs.minimum
        if untried:
            missing[redshift] = sorted(untried)
    return Progress(finished, failures, {} if failed else missing, failed)


def _still_fails(entry: Entry, time_limit: float | None) -> bool:
    if entry.limit is None:
        return False
    return entry.limit == 0 or (time_limit is not None and time_limit <= entry.limit)


class Store:
    def __init__(self, results: Path) -> None:
        self.root = results / "store"
        self.cache = self.root / "cache"

    def path(self, name: str) -> Path:
        return self.root / "runs" / name[:2] / name

    def import_path(self, name: str) -> Path:
        return self.root / "imports" / f"{name}.h5"

    def index(self, points: Iterable[str]) -> dict[str, list[Entry]]:
        """The stored entries of each point, at the cost of listing at most 256 folders."""
        wanted = set(points)
        found: dict[str, list[Entry]] = defaultdict(list)
        for shard in {point[:2] for point in wanted}:
            with suppress(FileNotFoundError):
                for name in sorted(os.listdir(self.root / "runs" / shard)):  # noqa: PTH208
                    if name[:24] in wanted and (entry := parse(name)):
                        found[entry.point].append(entry)
        return found

    def progress(self, point: str, redshifts: Sequence[float], needs: Needs) -> Progress:
        return progress(self.index([point])[point], redshifts, needs)

    @contextmanager
    def claim(self, point: str, redshift: float) -> Iterator[None]:
        """Hold a run. Another job that wants it waits, and then finds it finished."""
        path = self.root / "claims" / f"{point}_z{redshift!r}"
        with locked(path):
            yield
            path.unlink(missing_ok=True)

    def record_failure(
        self, point: str, redshift: float, subvolume: int, limit: float, log: Path, **details: Any
    ) -> None:
        path = self.path(failure_name(point, redshift, subvolume, limit))
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(log, path.with_suffix(".log"))
        write_json(path, details)

    def failure(self, entry: Entry) -> tuple[str, Path]:
        """The reason for a failure, and its log."""
        path = self.path(entry.name)
        return read_json(path)["reason"], path.with_suffix(".log")

    def reopen(self, entry: Entry) -> None:
        self.path(entry.name).unlink(missing_ok=True)

    def quarantine(self, name: str) -> Path:
        """Set a damaged run aside, which makes it a missing run."""
        (self.root / "damaged").mkdir(exist_ok=True)
        return self.path(name).replace(self.root / "damaged" / name)
