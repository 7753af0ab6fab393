"""Noise that moves all bins of a data set together, as cosmic variance does.

It hides a curve's level but not its shape. So one more process follows each data set's level,
and what that finds to be noise is taken out of every bin before the others see them.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import nnls

from galcal.arrays import Array
from galcal.methods.emulator.gp_kernel import expand, expand_slope
from galcal.methods.emulator.gp_likelihood import KernelFit
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import NNLS_ROUNDS, Conditioned, TrainingSet, condition
from galcal.methods.emulator.gp_views import RELEVANCE, Style, fit_view, flattery, rough_fit
from galcal.methods.emulator.residuals import FEWEST_RUNS_FOR_NOISE

PILOT_RUNS = 150
"""A rough fit to this many of the best runs shows which bins are easiest to emulate."""
MOST_EMPTY = 0.05
"""A bin that is empty in a larger share of the good runs does not help to measure the level."""
RIDGE = 0.05
"""Of each bin's variance, added so that the level rests on several bins."""
STYLE = Style(group_bins=1, directions=2, compression=1, from_top=False)
"""One noisy number from each run cannot fix more directions."""
LEAST_SHARE = 0.25
"""Shared noise is worth a process if it is this share of a typical bin's error variance."""


@dataclass(frozen=True)
class Levels:
    fitted: Conditioned
    kept: Array
    """The groups of `fitted` whose noise matters."""
    loadings: Array
    """(kept, bins): the amplitude of each process in dex, in the bins of its data set."""
    nuggets: Array
    """As `View.nuggets`, of the kept groups."""
    misses: Array
    """Of the level of each full run when it is left out: (runs, bins)."""
    variance: Array
    """The kernels' variance of those levels: (runs, kept)."""
    cleaned: Sample


def find_levels(sample: Sample, rng: np.random.Generator) -> Levels | None:
    """None if no data set has noise in common."""
    if sample.full.stop < FEWEST_RUNS_FOR_NOISE:
        return None
    usable = sample.near @ sample.empty[sample.full] < MOST_EMPTY
    members = np.zeros((len(sample.datasets), len(usable)), dtype=bool)
    for row, bins in zip(members, sample.datasets, strict=True):
        row[bins] = True
    members = members[(members & usable).sum(axis=1) > 1]
    if not len(members):
        return None
    misses = _pilot_misses(sample, rng)
    mixtures = np.array([_steadiest_mixture(misses, bins & usable) for bins in members]).T
    levels = replace(
        sample,
        log_y=sample.log_y @ mixtures,
        empty=sample.empty @ mixtures > 0,
        shot=np.zeros((len(sample.unit), len(members))),
        reference=sample.reference @ mixtures,
        datasets=tuple(slice(i, i + 1) for i in range(len(members))),
    )
    view = fit_view(levels, STYLE, np.array(False), rng.permutation(len(sample.unit)), rng)
    fitted, nuggets, full = view.fitted, view.nuggets(sample), sample.full
    typical = np.array([np.median(np.square(misses[:, bins]).sum(axis=0)) for bins in members])
    kept = np.flatnonzero(nuggets[0] * fitted.amplitudes > LEAST_SHARE * typical)
    if not len(kept):
        return None
    scatter = fitted.kernels.scatter(view.training).T
    noise = expand(fitted.latent, 1) - expand(fitted.latent - scatter * fitted.weights, 1)
    members, filled = members[kept], ~levels.empty[:, kept]
    cleaned = sample.log_y - (noise[:, kept] * filled) @ members * ~sample.empty
    expected = np.sqrt((view.variance + fitted.noise.T[full]) * fitted.amplitudes)
    factor = flattery([view], [expected], ~levels.empty * np.isin(range(len(typical)), kept))
    return Levels(
        fitted=fitted,
        kept=kept,
        loadings=factor * np.sqrt(fitted.amplitudes[kept, None]) * members,
        nuggets=nuggets[:, kept],
        misses=factor * ((view.left_out - fitted.latent[full])[:, kept] * filled[full]) @ members,
        variance=view.variance[:, kept],
        cleaned=replace(sample, log_y=cleaned),
    )


def _pilot_misses(sample: Sample, rng: np.random.Generator) -> Array:
    """Leave-one-out errors in dex, weighted so that their squares sum to the variance near the
    fit."""
    best = sample.take(np.argsort(-sample.near)[:PILOT_RUNS])
    training = TrainingSet.of(best, best.reference, 1)
    fit = KernelFit(training, 0, RELEVANCE)
    pilot = condition(fit.kernels(rough_fit(fit, rng)), training)
    misses = (pilot.left_out - pilot.latent) * expand_slope(training.latent, 1)
    # Each run counts in units of its own error, so that one wild run cannot set the mixture.
    spread = np.sqrt(pilot.left_out_variance).mean(axis=1, keepdims=True)
    return misses / spread * np.sqrt(best.near[:, None] / (best.near @ spread**-2))


def _steadiest_mixture(misses: Array, bins: Array) -> Array:
    """Weights of `bins`, summing to one, whose mixture is missed least. Noise that the bins share
    is the same in every such mixture, so it stands out best in this one."""
    chosen = misses[:, bins] / (np.linalg.norm(misses[:, bins]) + 1e-300)
    shape = chosen - chosen.mean(axis=1, keepdims=True)
    ridge = np.diag(np.sqrt(RIDGE * np.square(shape).sum(axis=0)) + 1e-6)
    rows = np.vstack([chosen, ridge, np.ones(len(ridge))])
    mixture = np.zeros(len(bins))
    mixture[bins] = nnls(rows, np.eye(len(rows))[-1], maxiter=NNLS_ROUNDS * len(ridge))[0]
    return mixture / mixture.sum()
