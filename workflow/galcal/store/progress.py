"""How far a point has come, from the names of its stored runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from galcal.store.names import Entry


@dataclass(frozen=True)
class Needs:
    """What makes a snapshot of a point complete."""

    subvolumes: frozenset[int]
    minimum: int
    tables: frozenset[str]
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
        runs = [e for e in here if e.limit is None and e.tables >= needs.tables]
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
