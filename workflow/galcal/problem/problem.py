"""What one calibration is after."""

from dataclasses import dataclass, field

from galcal.problem.likelihood import LikelihoodSettings
from galcal.problem.objective import Objective
from galcal.problem.space import Space
from galcal.problem.systematics import Systematics


@dataclass(frozen=True)
class Problem:
    space: Space
    objective: Objective
    likelihood: LikelihoodSettings
    systematics: Systematics = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "systematics", Systematics(self.objective))
