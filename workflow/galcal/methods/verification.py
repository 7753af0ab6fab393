"""How far an emulated posterior is from the exact one, and whether fresh runs bear that out."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erf, ndtri
from scipy.stats import rankdata

from galcal.arrays import Array
from galcal.methods.density import Density
from galcal.methods.novelty import is_new, same_rows
from galcal.methods.runs import Runs
from galcal.methods.sampling.chains import Chains, diagnostics
from galcal.methods.settings import FEWEST_VERIFICATIONS

MOST_DISTANCE = 0.14
"""Of a verified posterior: midway, by ratio, between 0.1, which should pass, and 0.2."""
MOST_SURPRISE = 4.0
"""Fresh runs may miss by this many times the expected chi^2, so by twice the error bars."""
HARMLESS_CHI2 = 1.0
"""A miss this small, over all bins together, matters to no fit, expected or not."""
MOST_FAILED_SHARE = 0.2
"""Of the fresh runs. Beyond it the posterior lies where the model fails."""
DRAWS, FIELDS = 600, 16
"""Posterior draws, and errors drawn at them: enough for the distance to about a tenth of itself."""
NOISE_DOUBT, SCALE_DOUBT = 0.3, 2.0
"""By what share of itself the variance of the noise, and of the emulator's error, may be off."""
LEAST_SCALE = 0.7
"""A few lucky runs may shrink the emulator's errors only this far."""
RARE = 0.02
"""Runs are no fair draws if their median likelihood lies this far into the posterior's tails."""
TIE = 0.5
"""Log-likelihoods this close count as equal in that test, or a flat posterior would fail it."""
FARTHEST_MEAN = 5.0
"""Nor are they if their mean lies this many standard errors from the posterior's."""
NUISANCE_DRAWS = 20
"""A run has no nuisance parameters, so it is judged with the best of this many draws of them."""


@dataclass(frozen=True)
class PosteriorError:
    distance: float
    """The total variation between each emulated and exact marginal, averaged over parameters."""
    log_z: float
    """The standard deviation that the emulator's error gives the log evidence."""


@dataclass(frozen=True)
class Verification:
    verified: bool
    runs_agree: bool
    """Whether enough fresh runs finished, and the emulator foresaw them within its errors."""
    reason: str
    error: PosteriorError
    rows: Array
    """The finished runs that are fair draws from this posterior, and that it has not seen."""
    surprise: float | None = None
    """The chi^2 of the emulator's misses of them, over what its errors and the noise allow."""
    error_scale: float = 1.0
    """What they say that the emulator's own error should be multiplied by."""


def posterior_error(
    density: Density, chains: Chains, seed: int, scale: float = 1.0
) -> PosteriorError:
    """Draw errors that the emulator may have, see what each would do, and `scale` that.

    Each changes the log-likelihood over the draws. To first order, the part of that change that
    is linear or quadratic in a parameter's normal scores shifts or widens its marginal.
    """
    rng = np.random.default_rng([seed, DRAWS])
    points = rng.permutation(np.unique(chains.points, axis=0))[:DRAWS]
    unit = density.model_points(points)
    mean, emulated = density.emulator.mean(unit), density.log_like(points)
    fields = density.emulator.error_fields(unit, FIELDS, rng)
    changes = np.array([density.exact(density.observed(mean + e, points)) for e in fields])
    changes -= emulated
    # The weight of a draw cannot fall under zero, however much its logarithm does.
    changes = np.maximum(changes, np.quantile(changes, 0.1, axis=1, keepdims=True))
    overall = changes.mean(axis=1)
    changes -= overall[:, None]
    scores = ndtri((rankdata(points[:, : unit.shape[1]], axis=0) - 0.5) / len(points))
    moments = np.array([changes @ scores, changes @ (scores**2 - 1) / np.sqrt(2)]) / len(points)
    by_chance = len(moments) * changes.var(axis=1, keepdims=True) / len(points)
    widths = scale * np.sqrt(np.maximum(np.square(moments).sum(axis=0) - by_chance, 0))
    return PosteriorError(float(erf(widths / np.sqrt(8)).mean()), scale * float(overall.std()))


def verify(density: Density, chains: Chains, runs: Runs, seen: Array, seed: int) -> Verification:
    """Test the posterior with the last round of `verify` runs, if it has not seen them."""
    unseen = runs.has_role("verify") & runs.usual & ~seen & ~runs.pending
    unseen &= is_new(runs.unit, density.data.unit)
    last = unseen & (runs.rounds == runs.rounds[unseen].max(initial=-1))
    if last.any() and not _are_fair_draws(density, chains, runs.unit[last], seed):
        last[:] = False
    rows, failed = np.flatnonzero(last & runs.finished), int((last & runs.failed).sum())
    tested = _runs_at_all_draws(density, chains, runs)
    witnesses = "runs at all the posterior's whole values"
    enough = len(tested) > 0 or last.sum() >= FEWEST_VERIFICATIONS
    if not len(tested):
        tested, witnesses = runs.take(rows), f"{len(rows)} fresh runs"
    surprise, scale = _misses(density, chains, tested) if len(tested) else (None, 1.0)
    error = posterior_error(density, chains, seed, scale)
    lost = failed / max(1, int(last.sum()))
    checks = diagnostics(chains)
    verified = agree = False
    if lost > MOST_FAILED_SHARE:
        reason = f"The model failed at {failed} of {last.sum()} fresh posterior draws."
    elif surprise is None or not enough:
        reason = "No round of fresh runs has tested this posterior."
    elif surprise > MOST_SURPRISE:
        reason = (
            f"The emulator missed {witnesses} by {math.sqrt(surprise):.1f} times what "
            "its errors and the model's noise allow."
        )
    elif error.distance > MOST_DISTANCE:
        agree, shown = True, max(error.distance, MOST_DISTANCE + 0.01)  # Not rounded onto it.
        reason = (
            f"The emulator's error leaves the posterior about {shown:.2f} from the exact "
            f"one, where {MOST_DISTANCE} is allowed."
        )
    elif not checks.converged:
        agree = True
        reason = (
            f"The chains have not converged: R-hat is {checks.r_hat.max():.3f} and the effective "
            f"sample size {checks.ess.min():.0f}."
        )
    else:
        verified = agree = True
        reason = (
            f"{witnesses.capitalize()} agree with the emulator, and the posterior is about "
            f"{error.distance:.2f} from the exact one."
        )
    return Verification(verified, agree, reason, error, rows, surprise, scale)


def _runs_at_all_draws(density: Density, chains: Chains, runs: Runs) -> Runs:
    """A run for each of many draws, if whole values leave hardly any draw new; or else none."""
    made = runs.take(runs.usual & runs.finished)
    draws = density.model_points(chains.spaced(DRAWS))
    rows = same_rows(draws, made.unit)
    return made.take(rows[rows >= 0] if np.mean(rows < 0) <= RARE else rows[:0])


def _misses(density: Density, chains: Chains, fresh: Runs) -> tuple[float, float]:
    """The surprise and the error scale. Misses are weighed jointly, as the likelihood does."""
    emulator, precision = density.emulator, density.precision(chains.spaced(DRAWS))
    mean, own, noise = emulator.split(fresh.unit)
    misses = fresh.log_y - mean
    chi2 = np.vecdot(misses @ precision, misses).mean()
    own, noise = (
        precision @ (correlation * (error.T @ error) / len(fresh))
        for error, correlation in (
            (own, emulator.own_correlation),
            (noise, emulator.noise_correlation),
        )
    )
    expected = own + noise
    by_chance = 2 * np.sum(expected * expected.T) / len(fresh) + (NOISE_DOUBT * noise.trace()) ** 2
    doubt = (SCALE_DOUBT * own.trace()) ** 2
    excess = (chi2 - expected.trace()) * SCALE_DOUBT**2 * own.trace() / (doubt + by_chance + 1e-300)
    surprise = chi2 / (expected.trace() + HARMLESS_CHI2)
    return float(surprise), math.sqrt(max(LEAST_SCALE**2, 1 + excess))


def _are_fair_draws(density: Density, chains: Chains, unit: Array, seed: int) -> bool:
    """After an edit, an earlier round may belong to another posterior."""
    rng = np.random.default_rng(seed)
    draws = density.model_points(chains.spaced(DRAWS))
    if (
        np.abs(unit.mean(axis=0) - draws.mean(axis=0)) * np.sqrt(len(unit))
        > FARTHEST_MEAN * draws.std(axis=0) + 1e-9
    ).any():
        return False
    both = np.vstack([unit, draws])
    nuisances = rng.choice(chains.points[:, unit.shape[1] :], NUISANCE_DRAWS)
    values = np.max(
        [
            density(np.hstack([both, np.tile(row, (len(both), 1))]))
            for row in np.unique(nuisances, axis=0)
        ],
        axis=0,
    )
    low, high = np.quantile(values[len(unit) :], [RARE, 1 - RARE])
    return bool(low - TIE <= np.median(values[: len(unit)]) <= high + TIE)
