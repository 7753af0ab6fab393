"""Where a campaign stands, from its ledgers and the names of its stored runs."""

from collections.abc import Sequence

from galcal.campaign.calibration import Calibration
from galcal.campaign.points import Point, fiducial_point
from galcal.campaign.setup import Setup
from galcal.errors import InputError
from galcal.files import digest
from galcal.store.store import progress


class Standing:
    def __init__(self, setup: Setup, calibrations: Sequence[Calibration] | None = None) -> None:
        self.setup = setup
        names = setup.study.variant_names()
        self.calibrations = calibrations or [Calibration(setup, name) for name in names]
        self.fiducial = fiducial_point(setup)
        everything = {i: p for each in self.calibrations for i, p in each.proposed.items()}
        everything |= {self.fiducial.id: self.fiducial} if self.fiducial else {}
        self.index = setup.store.index(everything)
        started = set(self.index)
        self.counted = {each.variant: each.counted(started) for each in self.calibrations}
        self.points = {point.id: point for points in self.counted.values() for point in points}
        """Every point that this study simulates."""
        if self.fiducial:
            self.points[self.fiducial.id] = self.fiducial
        needs, snapshots = setup.needs(), setup.study.snapshots
        self.progress = {i: progress(self.index[i], snapshots, needs) for i in self.points}

    def members(self, calibration: Calibration) -> list[Point]:
        """All of a variant's points, in the order of its table of runs."""
        fiducial = [self.fiducial] if self.fiducial else []
        return calibration.imported + self.counted[calibration.variant] + fiducial

    def signature(self, point: Point) -> str:
        """A hash of what a point's observables are made from, however it is spread over files."""
        lost = [] if point.curves else [entry.name for entry in self.progress[point.id].failures]
        subvolumes = len(self.setup.simulator.subvolumes)
        return digest([point.id, self.setup.study.snapshots, subvolumes, lost])

    def key(self) -> str:
        """Names the table of runs."""
        members = {
            each.variant: [(self.signature(p), p.role, p.round) for p in self.members(each)]
            for each in self.calibrations
        }
        return digest([members, self.setup.simulator.min_subvolumes])

    def check_failures(self, *, abandoned: bool) -> None:
        """Stop a campaign in which most runs fail."""
        states = list(self.progress.values())
        failed = [state for state in states if state.failed]
        decided = not any(state.missing for state in states)
        if abandoned or (decided and 2 * len(failed) > len(states)):
            reason, log = self.setup.store.failure(failed[0].failures[0])
            raise InputError(
                f"Most runs fail: {len(failed)} of {sum(not s.missing for s in states)} so far. "
                f"The first reason is: {reason} (see {log}). `galcal status` lists them all. "
                "Mend the model, or narrow the ranges; `galcal retry` reopens failed runs."
            )
