"""Tell the user what a campaign has cost, and what it still may."""

import math
from dataclasses import dataclass

from galcal.campaign.standing import Missing, Standing


@dataclass(frozen=True)
class Outlook:
    sets: int
    """Parameter sets to run now."""
    snapshots: int
    subvolumes: int
    later: int
    """The most full runs, or their worth in cheap ones, that may follow."""
    rounds: int
    hours_now: float | None
    hours_later: float | None
    """In CPU hours; None until a run has been measured."""

    def __str__(self) -> str:
        text = f"Model runs needed now: {self.sets} parameter sets"
        if self.snapshots > self.sets or self.subvolumes > self.snapshots:
            text += f" ({self.snapshots} snapshots, {self.subvolumes} subvolumes)"
        within = f"at most {self.rounds} rounds" if self.rounds > 1 else "one round"
        text += (
            f". At most {self.later} more may follow, in {within}."
            if self.later
            else ". No further round follows."
        )
        if self.hours_now is None or self.hours_later is None or not (self.sets or self.later):
            return text
        whole = cpu_hours(self.hours_now + self.hours_later)
        return f"{text} By the runs measured so far, that is up to {whole}."


def cpu_hours(hours: float) -> str:
    return f"{float(f'{max(hours, 1e-4):.2g}'):,g} CPU hours"


def outlook(standing: Standing, missing: Missing) -> Outlook:
    setup, simulator = standing.setup, standing.setup.simulator
    left = {each: each.remaining(standing.counted[each.variant]) for each in standing.calibrations}
    rounds = max(
        (each.strategy.rounds_left(budget) for each, budget in left.items() if budget), default=0
    )
    calls = [sum(map(len, redshifts.values())) for _, redshifts in missing]
    now = later = None
    if hours := setup.costs().mean / 3600:
        hours /= len(setup.study.snapshots) if simulator.joint_snapshots else 1
        sizes = [len(level.simulator.subvolumes) for level in setup.levels]
        worth = [1, (setup.cheap_cost() or 1) * sizes[0] / sizes[-1]]
        now = hours * sum(
            n * worth[point.cheap] for n, (point, _) in zip(calls, missing, strict=True)
        )
        later = hours * sum(left.values()) * sizes[0] * len(setup.study.snapshots)
    snapshots = sum(len(redshifts) for _, redshifts in missing)
    return Outlook(
        len(missing), snapshots, sum(calls), math.floor(sum(left.values())), rounds, now, later
    )
