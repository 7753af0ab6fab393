"""Abandon a round in which nearly every run fails.

The first points to start are the sample. The first to finish would not do: crashes finish first.
"""

from collections.abc import Sequence
from pathlib import Path

from galcal.store.store import Needs, Store, progress

SAMPLE_SIZE = 20
MOST_FAILURES = 0.9


class Probe:
    def __init__(self, step: Path) -> None:
        self._sample, self._verdict = step / "probe", step / "abandoned"
        self._full = False

    def enrol(self, point: str) -> None:
        if not self._full:
            self._sample.mkdir(exist_ok=True)
            self._full = len(self._points()) >= SAMPLE_SIZE
        if not self._full:
            (self._sample / point).touch()

    def judge(self, store: Store, snapshots: Sequence[float], needs: Needs) -> None:
        if len(points := self._points()) >= SAMPLE_SIZE:
            index = store.index(points)
            failed = sum(progress(index[point], snapshots, needs).failed for point in points)
            if failed >= MOST_FAILURES * len(points):
                self._verdict.touch()

    def abandoned(self) -> bool:
        return self._verdict.exists()

    def _points(self) -> list[str]:
        return [path.name for path in self._sample.glob("*")]
