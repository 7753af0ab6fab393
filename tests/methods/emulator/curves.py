"""A model of two curves and three parameters, whose smooth mean is known."""

import numpy as np

from galcal.methods.emulator.storage import assemble
from galcal.methods.emulator.training import train_member
from galcal.methods.runs import Evaluations
from galcal.methods.settings import EmulatorSettings
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

SPACE = Space(("a", "b", "c"), np.full(3, -1.0), np.ones(3), np.zeros(3, dtype=bool))
X = np.linspace(0, 1, 8)
FIRST, SECOND = slice(8), slice(8, 16)


def smooth(unit):
    a, b, c = unit.T[:, :, None]
    falling = 0.5 * np.sin(3 * a + b) - (0.5 + c) * X**2 + 0.2 * X * np.cos(5 * b * c)
    bump = 0.4 * b * c + 0.3 * np.sin(4 * (X - a)) + 0.1 * np.sin(6 * c + 2 * X)
    return np.hstack([falling, bump])


OBSERVED = smooth(np.full((1, 3), 0.5))[0]
OBJECTIVE = Objective(
    tuple(
        Target(name, X, OBSERVED[b], OBSERVED[b] - 3) for name, b in [("f", FIRST), ("b", SECOND)]
    ),
    divisor=1,
)


def points(count, seed, width=1.0):
    """In a cube of this width about the parameters behind the observations."""
    return 0.5 + width * (np.random.default_rng(seed).random((count, 3)) - 0.5)


def runs(unit, shared=0.0, apart=0.0, cheap=None, seed=0):
    """With noise in dex that each curve's bins share, and noise that they do not."""
    rng = np.random.default_rng([seed, len(unit)])
    log_y = smooth(unit) + np.repeat(rng.normal(0, shared, (len(unit), 2)), 8, axis=1)
    log_y += rng.normal(0, apart, log_y.shape)
    return Evaluations(unit, log_y, 0 * log_y, unit[:0], cheap)


def rough(unit):
    """A cheap version: biased, noisy, and empty wherever it is faint."""
    log_y = runs(unit, apart=0.01, seed=1).log_y - 0.15 - 0.1 * unit[:, :1] * np.tile(X, 2)
    return Evaluations(unit, np.where(log_y < -1.2, OBJECTIVE.floor, log_y), 0 * log_y, unit[:0])


def train(data, objective=OBJECTIVE):
    return assemble([train_member(data, SPACE, objective, EmulatorSettings(), member=0, seed=0)])
