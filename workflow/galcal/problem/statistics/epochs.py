"""The redshifts that a data set's points stand for, and the snapshots that serve them."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.problem.cosmology import Distances
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.snapshots import bracket, require_cover

_SLICE_NODES = 8


class Epochs:
    """Redshift nodes `z`, of shape (points or 1, nodes), each between two snapshots."""

    def __init__(self, data: Observation, snapshots: Sequence[float], z: Array) -> None:
        covered = np.append(z, data.redshift_limits())
        if data.measured and data.measured.kind == "dndz":
            # Beyond the outer centres, the outermost snapshots' galaxies fill the bins.
            covered = np.clip(covered, min(data.x), max(data.x))
        require_cover(snapshots, covered, data.needed_redshifts())
        indices, self.share = bracket(snapshots, z)
        self.z, self.sides = z, np.asarray(snapshots)[indices]
        used, pair = np.unique(indices, return_inverse=True)
        self.pair = pair.reshape(indices.shape)
        """Positions in `redshifts` of each node's two snapshots."""
        self.redshifts: list[float] = [snapshots[index] for index in used]


def by_volume(low: Array, high: Array, distances: Distances) -> tuple[Array, Array]:
    """Nodes (slices, nodes) within each slice of redshift, and their shares of its volume."""
    if np.array_equal(low, high):
        return low[:, None], np.ones((len(low), 1))
    z = low[:, None] + (high - low)[:, None] * (np.arange(_SLICE_NODES) + 0.5) / _SLICE_NODES
    volume = distances.volume_element(np.maximum(z, 1e-6))
    return z, volume / volume.sum(axis=1, keepdims=True)


def slice_of(data: Observation, distances: Distances) -> tuple[Array, Array]:
    """The same for a data set's one redshift, or its range."""
    low, high = data.z_range or (data.redshift, data.redshift)
    return by_volume(np.array([low]), np.array([high]), distances)
