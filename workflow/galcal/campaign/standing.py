"""Where a campaign stands, from its ledgers and the names of its stored runs."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from galcal.campaign.calibration import Calibration
from galcal.campaign.points import Point, fiducial_point
from galcal.campaign.setup import Setup
from galcal.files import digest
from galcal.store.progress import Progress, progress

Missing = list[tuple[Point, dict[float, list[int]]]]
"""Points, with the subvolumes still to run at each redshift."""


class Standing:
    def __init__(self, setup: Setup, calibrations: Sequence[Calibration] | None = None) -> None:
        self.setup = setup
        names = setup.study.variant_names()
        self.calibrations = calibrations or [Calibration(setup, name) for name in names]
        self._fiducial = [point] if (point := fiducial_point(setup)) else []
        proposed = [point for each in self.calibrations for point in each.proposed.values()]
        self.index = setup.store.index(point.id for point in [*proposed, *self._fiducial])
        started = set(self.index)
        self.counted = {each.variant: each.counted(started) for each in self.calibrations}
        own = [point for points in self.counted.values() for point in points]
        self.points = {point.key: point for point in [*own, *self._fiducial]}
        """Every point that this study simulates."""
        self.needs = cache(lambda replicate, cheap: setup.levels[cheap].needs(replicate))
        self.progress: dict[tuple[str, int, bool], Progress] = {
            key: progress(self.index[key[0]], setup.study.snapshots, self.needs(*key[1:]))
            for key in self.points
        }

    @property
    def missing(self) -> Missing:
        return [(self.points[key], s.missing) for key, s in self.progress.items() if s.missing]

    def members(self, calibration: Calibration, *, fiducial: bool = True) -> list[Point]:
        """All of a variant's points, in the order of its table of runs."""
        last = self._fiducial if fiducial else []
        return calibration.imported + self.counted[calibration.variant] + last

    def seen(self, calibration: Calibration) -> list[Point]:
        """Those that its posterior rests on."""
        members = self.members(calibration, fiducial=False)
        chosen = calibration.strategy.seen(calibration.outline(members))
        return [point for point, is_seen in zip(members, chosen, strict=True) if is_seen]

    def signature(self, point: Point) -> str:
        """A hash of what a point's observables are made from, however it is spread over files."""
        if point.imported:
            return point.id
        state, subvolumes = self.progress[point.key], sorted(self.needs(*point.key[1:]).subvolumes)
        lost = state.failed or [entry.name for entry in state.failures]
        return digest([point.id, self.setup.study.snapshots, subvolumes, lost, bool(state.missing)])

    def outcome(self) -> dict[str, Any]:
        """Hashes of what became of all points, and of those that each posterior rests on."""
        known = {p.key: self.signature(p) for each in self.calibrations for p in self.members(each)}
        seen = {c.variant: digest([known[p.key] for p in self.seen(c)]) for c in self.calibrations}
        return {"all": digest(list(known.values())), "seen": seen}
