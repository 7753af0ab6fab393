"""What one calibration is after."""

from dataclasses import dataclass

from galcal.problem.likelihood import LikelihoodSettings
from galcal.problem.objective import Objective
from galcal.problem.space import Space


@dataclass(frozen=True)
class Problem:
    space: Space
    objective: Objective
    likelihood: LikelihoodSettings
