"""How far, and in what way, even the best model may miss a data set."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.problem.objective import Target

SIZES = 14
"""Sizes that are tried. They step by about 1.6, and 20 points tell a size no better than 1.2."""
LARGEST = 1.5
"""In dex. Empty bins are 1 to 3 dex from the data, so no residuals are much larger."""
SCALE_IN_ERRORS = 1 / 3
"""The prior's median, in median observed errors: a model that fits keeps nearly the data's own
precision, and the prior's tail lets one that does not have what it needs."""
SCALE_WITHOUT_ERRORS, LEAST_WITHOUT_ERRORS = 0.1, 0.02
"""In dex: the usual miss of a good galaxy model, and the error of the best-measured statistics."""
LENGTH = 0.5
"""Of the correlation, in spans of x: missing physics bends a curve as a whole, or one end of it."""
WHITE_SHARE, WHITE_SHARE_WITHOUT_ERRORS = 0.04, 0.5
"""Of the variance, uncorrelated. With no stated errors it must stand for those too."""
OUTLIER_CHANCE, OUTLIER_WIDTH = 0.03, 1.0
"""That a data set holds one point that is simply wrong, and by how many dex: a slipped exponent."""


@dataclass(frozen=True)
class Discrepancy:
    """It is normal, with covariance size^2 x `shape`, where the size is one of `sizes`."""

    sizes: Array
    """Rising, in dex."""
    chances: Array
    shape: Array
    outlier_chance: float = 0.0

    @classmethod
    def stated(cls, target: Target, size: float) -> Self:
        return cls(np.array([size]), np.ones(1), np.eye(len(target.x)))

    @classmethod
    def inferred(cls, target: Target, relative_weight: float) -> Self:
        """A half-Cauchy prior on the size, whose scale falls as the data set's weight rises."""
        errors = np.sqrt(np.diag(target.errors))
        measured = np.broadcast_to(target.limit, errors.shape) == 0
        if errors[measured].any():
            scale = SCALE_IN_ERRORS * np.median(errors[measured & (errors > 0)])
            least, white = scale / 2, WHITE_SHARE
        else:
            scale, least = SCALE_WITHOUT_ERRORS, LEAST_WITHOUT_ERRORS
            white = WHITE_SHARE_WITHOUT_ERRORS
        scale, least = scale / relative_weight, least / relative_weight
        sizes = np.geomspace(least, max(LARGEST, 10 * scale), SIZES)
        edges = np.r_[0, np.sqrt(sizes[1:] * sizes[:-1]), np.inf]
        x = target.position
        apart = np.sqrt(3) * np.abs(x - x[:, None]) / (LENGTH * np.ptp(x) or 1)
        shape = (1 - white) * (1 + apart) * np.exp(-apart) + white * np.eye(len(x))  # Matern 3/2
        return cls(sizes, np.diff(np.arctan(edges / scale)) * 2 / np.pi, shape, OUTLIER_CHANCE)
