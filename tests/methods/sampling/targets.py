"""Posteriors and emulators whose answers are known."""

from dataclasses import dataclass

import numpy as np

from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target

LIGHT_MODE_WEIGHT = 0.3


def two_modes(unit):
    """Normal modes of unequal width at 0.25 and 0.7 in every coordinate; the first is lighter."""
    logs = [
        np.log(weight) - (0.5 * ((unit - centre) / width) ** 2 + np.log(width)).sum(axis=1)
        for weight, centre, width in [
            (LIGHT_MODE_WEIGHT, 0.25, 0.03),
            (1 - LIGHT_MODE_WEIGHT, 0.7, 0.05),
        ]
    ]
    return np.logaddexp(*logs)


def light_mode_share(draws):
    return float((draws.mean(axis=1) < 0.45).mean())


def make_objective(observed, **target):
    observed = np.asarray(observed, dtype=float)
    x = np.arange(len(observed), dtype=float)
    return Objective((Target("curve", x, observed, observed - 3, **target),), divisor=1)


@dataclass
class KnownEmulator:
    """A function, with a constant error."""

    mean: object
    error: float = 0.01

    def predict(self, unit):
        mean = self.mean(unit)
        return mean, np.full_like(mean, self.error)

    def evaluate(self, unit, failed=None):
        log_y = self.mean(unit)
        return Evaluations(unit, log_y, 0 * log_y, unit[:0] if failed is None else failed)
