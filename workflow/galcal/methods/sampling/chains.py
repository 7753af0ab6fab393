"""Posterior draws, their files and their convergence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.files import FORMAT, atomic, check_format

LogLike = Callable[[Array], Array]
"""From points (n, dimensions) in the unit cube to their log-densities (n,)."""

SHORTEST = 20
"""Draws in a chain whose halves can be compared."""
MOST_R_HAT, FEWEST_EFFECTIVE = 1.01, 400
"""As Vehtari et al. (2021) recommend."""


@dataclass(frozen=True)
class Chains:
    unit: Array
    """Draws after burn-in and thinning: (chains, draws, parameters)."""
    log_like: Array
    """log(likelihood x prior): (chains, draws)."""
    best_unit: Array
    """The likeliest point that each chain visited after burn-in: (chains, parameters)."""
    best_log_like: Array
    """(chains,)."""
    nuisance: Array = field(default_factory=lambda: np.empty(0))
    """In the cube of `Problem.systematics.space`: (chains, draws, nuisance parameters)."""
    log_z: Array = field(default_factory=lambda: np.empty(0))
    """Each chain's estimate of the log evidence, or NaN: (chains,)."""

    def __post_init__(self) -> None:
        if self.nuisance.ndim == 1:
            object.__setattr__(self, "nuisance", self.unit[..., :0])
        if not len(self.log_z):
            object.__setattr__(self, "log_z", np.full(len(self.unit), np.nan))

    @property
    def draws(self) -> Array:
        """All chains' draws together: (n, parameters)."""
        return self.unit.reshape(-1, self.unit.shape[-1])

    @property
    def points(self) -> Array:
        """The same with their nuisance parameters after them."""
        joined = np.concatenate([self.unit, self.nuisance], axis=-1)
        return joined.reshape(-1, joined.shape[-1])

    @property
    def rough(self) -> bool:
        """Whether they are too short to be fair draws, or to give an evidence."""
        return self.unit.shape[1] < SHORTEST

    def spaced(self, count: int) -> Array:
        """About `count` of the `points`, from all chains."""
        return self.points[:: max(1, self.log_like.size // count)]

    def with_nuisance_from(self, column: int) -> Self:
        """A sampler's chains, with the dimensions from `column` on set apart."""
        unit, nuisance = np.split(self.unit, [column], axis=-1)
        return replace(self, unit=unit, nuisance=nuisance, best_unit=self.best_unit[:, :column])

    def save(self, path: Path) -> None:
        with atomic(path) as temporary, h5py.File(temporary, "w") as file:
            file.attrs["format"] = FORMAT
            for column in fields(self):
                file[column.name] = getattr(self, column.name)


@dataclass(frozen=True)
class Diagnostics:
    """One entry per parameter, nuisance ones last, as in Vehtari et al. (2021). Always finite."""

    r_hat: Array
    """Rank-normalised split R-hat."""
    ess: Array
    """Bulk effective sample size."""

    @property
    def converged(self) -> bool:
        return bool(self.r_hat.max() < MOST_R_HAT and self.ess.min() > FEWEST_EFFECTIVE)


def join_chains(jobs: Sequence[Chains]) -> Chains:
    return Chains(*(np.concatenate([getattr(j, f.name) for j in jobs]) for f in fields(Chains)))


def load_chains(paths: Sequence[Path]) -> Chains:
    """The chains of all jobs of one sampler."""
    jobs = []
    for path in paths:
        with h5py.File(path) as file:
            check_format(path, file.attrs["format"])
            jobs.append(Chains(**{name: values[()] for name, values in file.items()}))
    return join_chains(jobs)


def diagnostics(chains: Chains) -> Diagnostics:
    """Chains that never moved get an R-hat of 99."""
    from arviz_stats.base import array_stats

    by_parameter = np.moveaxis(np.concatenate([chains.unit, chains.nuisance], axis=-1), -1, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat, ess = array_stats.rhat(by_parameter), array_stats.ess(by_parameter)
    return Diagnostics(np.fmin(r_hat, 99), np.nan_to_num(ess))
