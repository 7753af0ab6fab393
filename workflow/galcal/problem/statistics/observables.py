"""What a run predicts at the points of a data set."""

from collections.abc import Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.cosmology import Distances
from galcal.problem.data.observed import Observation
from galcal.problem.statistics.abundance import Abundance
from galcal.problem.statistics.history import History
from galcal.problem.statistics.interpolated import (
    Interpolated,
    Snapshots,
    curve_measure,
    imported_measure,
)
from galcal.problem.statistics.relations import Relation

__all__ = [
    "Binned",
    "Interpolated",
    "Snapshots",
    "check_distance",
    "floor_of",
    "imported_measure",
    "measure_of",
]

DEEPEST_FLOOR_DEX = 3.0
SHALLOWEST_FLOOR_DEX = 1.0
LINEAR_FLOOR = 100.0
"""In units of `Observation.scale`: linear data have no empty bins, so this is out of reach."""
FARTHEST_DEX = 2.5
_MEASURES: dict[str, type[Relation | History]] = {
    "median": Relation,
    "fraction": Relation,
    "history": History,
}


class Binned:
    """A statistic computed from stored histograms."""

    def __init__(self, data: Observation, snapshots: Sequence[float], distances: Distances) -> None:
        assert data.measured
        self._data, self.table = data, data.measured.table
        self._is_normalised = data.measured.normalised
        self._measure = _MEASURES.get(data.measured.kind, Abundance)(data, snapshots, distances)
        self.redshifts = set(self._measure.redshifts)

    def __call__(self, run: Snapshots) -> tuple[Array, Array]:
        """Linear y, zero in an empty bin, and its shot noise."""
        y, noise = self._measure([run[z][self.table] for z in self._measure.redshifts])
        area = self._data.normalisation(y)
        return y / area, noise / area

    def one_galaxy(self, volume: float) -> Array | None:
        if isinstance(self._measure, Abundance) and not self._is_normalised:
            return self._measure.one_galaxy(volume)
        return None


def measure_of(
    data: Observation, snapshots: Sequence[float], distances: Distances | None
) -> Binned | Interpolated:
    """`distances` is None for a model that gives curves. Refuses snapshots that cannot serve.

    The measure maps `Snapshots` to y and its noise, and reads only its `redshifts`.
    """
    snapshots = sorted(snapshots)
    return Binned(data, snapshots, distances) if distances else curve_measure(data, snapshots)


def floor_of(data: Observation, one_galaxy: Array | None) -> Array:
    """log10 y of an empty bin: half a galaxy, kept between 1 and 3 dex under the data."""
    observed = data.encoded()
    if data.linear:
        return observed - LINEAR_FLOOR
    half = -np.inf if one_galaxy is None else np.log10(one_galaxy / 2)
    return np.asarray(np.clip(half, observed - DEEPEST_FLOOR_DEX, observed - SHALLOWEST_FLOOR_DEX))


def check_distance(data: Observation, y: Array) -> None:
    """Refuse data that lie several dex to one side of all runs `y`: (runs, points).

    A model is never too far under an upper limit, or over a lower one.
    """
    if data.measured and data.measured.normalised:
        return
    if data.linear:
        if not (size := np.abs(data.y).mean()):
            return
        ratios, sides = np.abs(y).mean(axis=1, keepdims=True) / size, data.sides()
        capped, propped = ratios[:, : int((sides >= 0).all())], ratios[:, : int((sides <= 0).all())]
    else:
        ratios = y / np.array(data.y)
        capped, propped = ratios[:, data.sides() >= 0], ratios[:, data.sides() <= 0]
    over = np.median(capped, axis=1).min() if capped.size else 1
    under = np.quantile(propped, 0.75, axis=1).max() if propped.size else 1
    if over > 10**FARTHEST_DEX or under < 10**-FARTHEST_DEX:
        side = f"{np.log10(over):.1f} dex above" if over > 1 else f"{FARTHEST_DEX} dex below"
        raise InputError(
            f"every one of {len(y)} runs lies at least {side} the data, which nearly always means "
            "a mistake in `units`. If there is none, set `allow_distant: true`. No run is lost."
        )
