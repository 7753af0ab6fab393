"""Posterior draws, their files and their convergence."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.files import FORMAT, atomic, check_format

MOST_R_HAT = 1.01
FEWEST_EFFECTIVE = 400


@dataclass(frozen=True)
class Chains:
    unit: Array
    """Draws after burn-in and thinning: (chains, draws, parameters)."""
    log_like: Array
    """(chains, draws)."""
    best_unit: Array
    """The likeliest point that each chain visited after burn-in: (chains, parameters)."""
    best_log_like: Array
    """(chains,)."""

    @property
    def draws(self) -> Array:
        """All chains' draws together: (n, parameters)."""
        return self.unit.reshape(-1, self.unit.shape[-1])

    def save(self, path: Path) -> None:
        with atomic(path) as temporary, h5py.File(temporary, "w") as file:
            file.attrs["format"] = FORMAT
            for field in fields(self):
                file[field.name] = getattr(self, field.name)


@dataclass(frozen=True)
class Diagnostics:
    """One entry per parameter, as defined by Vehtari et al. (2021). Always finite."""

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
            jobs.append(Chains(*(file[field.name][()] for field in fields(Chains))))
    return join_chains(jobs)


def diagnostics(chains: Chains) -> Diagnostics:
    """Chains that never moved get an R-hat of 99."""
    from arviz_stats.base import array_stats

    by_parameter = np.moveaxis(chains.unit, -1, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        r_hat, ess = array_stats.rhat(by_parameter), array_stats.ess(by_parameter)
    return Diagnostics(np.fmin(r_hat, 99), np.nan_to_num(ess))
