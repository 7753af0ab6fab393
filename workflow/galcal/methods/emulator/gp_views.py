"""Several views of the same runs. Each groups and compresses the bins in its own way.

A few runs leave the hyperparameters uncertain, and the average of views beats each of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.gp_likelihood import KernelFit, Prior
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import Conditioned, TrainingSet, condition, group_edges
from galcal.methods.emulator.residuals import width


class Style(NamedTuple):
    group_bins: int
    directions: int
    compression: float
    """In dex."""
    from_top: bool
    """Compress below the highest run, which straightens an exponential cut-off, rather than on
    both sides of the observations."""

    def training_set(self, sample: Sample, logarithmic: Array) -> TrainingSet:
        """`logarithmic` marks the bins whose values are logarithms."""
        centre = np.where(logarithmic & self.from_top, sample.log_y.max(axis=0), sample.reference)
        return TrainingSet.of(sample, centre, self.compression, self.group_bins)


STYLES = (
    Style(group_bins=7, directions=4, compression=0.8, from_top=True),
    Style(group_bins=4, directions=4, compression=1.0, from_top=False),
    Style(group_bins=14, directions=4, compression=0.5, from_top=True),
    Style(group_bins=3, directions=2, compression=0.7, from_top=True),
)
"""The first does best alone. The others differ from it as much as they can and still do well."""
RELEVANCE = Prior(0.0, 1.2, 0.7)
"""Wider than the optimiser's, since a design has runs enough to tell which parameters are idle."""
MOST_WORK = 2500
"""Groups times runs, to which a prediction's time is proportional. Views are added up to this:
about what one view of 45 bins and 300 runs takes."""
MOST_AVERAGED_RUNS = 250
"""More runs fix the hyperparameters well enough for one view."""
MOST_KERNEL_RUNS, MOST_CHEAP_KERNEL_RUNS = 600, 250
"""Kernels are learned from at most this many full and cheap runs, then conditioned on all."""
RUNS_PER_DIRECTION = 8
STEPS = (25, 35, 30)
"""Of the kernels' fit: empty bins at their floors, then below them, then with every run."""
START = 0.3
"""The spread of the first deviates. Directions that start alike would stay alike."""
FOLDS = 5
"""Leave-one-out errors flatter kernels that were fitted to the same runs. One full run in FOLDS
joins late, and how much their errors then fall measures that."""


@dataclass(frozen=True)
class View:
    training: TrainingSet
    fitted: Conditioned
    left_out: Array
    """The latent value of each full run, predicted without any run at its point: (runs, bins)."""
    variance: Array
    """The kernel's variance of that prediction."""
    late: Array
    """The rows of the full runs that joined late."""
    unflattered: Array
    """`left_out` by kernels that had not seen those runs."""

    def nuggets(self, sample: Sample) -> Array:
        """The scatter of a good full run and, if there are any, of a cheap one, in each group."""
        scatter = self.fitted.kernels.scatter(self.training)
        cheap = [np.median(scatter[:, sample.cheap], axis=1)] if sample.cheap.any() else []
        return np.array([scatter[:, sample.full] @ sample.near, *cheap])


def fit_views(sample: Sample, logarithmic: Array, rng: np.random.Generator) -> list[View]:
    runs = len(sample.unit)
    work = np.cumsum([runs * (len(group_edges(sample.datasets, s.group_bins)) - 1) for s in STYLES])
    count = max(1, int(sum(work <= MOST_WORK))) if runs <= MOST_AVERAGED_RUNS else 1
    order = rng.permutation(runs)
    return [
        fit_view(sample, style, logarithmic, np.roll(order, fold * runs // FOLDS), rng)
        for fold, style in enumerate(STYLES[:count])
    ]


def fit_view(
    sample: Sample, style: Style, logarithmic: Array, order: Array, rng: np.random.Generator
) -> View:
    """Kernels learn from the runs that come first in `order`, but the very first full ones late."""
    training = style.training_set(sample, logarithmic)
    twins, full = sample.twins, order[~sample.cheap[order]][:MOST_KERNEL_RUNS]
    # Twins show best how the two fidelities differ, so they come first.
    cheap = sorted(order[sample.cheap[order]], key=lambda row: row not in twins)
    rows = np.array([*full, *cheap[:MOST_CHEAP_KERNEL_RUNS]])
    late, early = np.split(rows, [len(full) // FOLDS])
    directions = min(style.directions, sample.unit.shape[1] - 1, len(rows) // RUNS_PER_DIRECTION)
    fit = KernelFit(training.take(early), directions, RELEVANCE)
    deviates = rough_fit(fit, rng)
    deviates = fit.improve(
        deviates, condition(fit.kernels(deviates), fit.training).latent, STEPS[1]
    )
    before = condition(fit.kernels(deviates), training)
    fit = KernelFit(training.take(rows), directions, RELEVANCE)
    fitted = condition(fit.kernels(fit.improve(deviates, before.latent[rows], STEPS[2])), training)
    unflattered, _ = leave_out(before, training, twins)
    return View(training, fitted, *leave_out(fitted, training, twins), late, unflattered)


def rough_fit(fit: KernelFit, rng: np.random.Generator) -> Array:
    """Deviates from a random start, with empty bins at their floors."""
    return fit.improve(START * rng.normal(size=fit.shape), fit.training.latent, STEPS[0])


def flattery(views: Sequence[View], expected: Sequence[Array], weights: Array) -> float:
    """How much more the late runs were missed before the kernels had seen them, each miss in units
    of its view's `expected` one."""
    before, after = [], []
    for view, scale in zip(views, expected, strict=True):
        values, late = view.training.latent[view.late], view.late
        before.append((view.unflattered[late] - values) / scale[late])
        after.append((view.left_out[late] - values) / scale[late])
    worth = np.vstack([weights[view.late] for view in views])
    return max(1, width(np.vstack(before), worth) / width(np.vstack(after), worth))


def leave_out(model: Conditioned, training: TrainingSet, twins: Array) -> tuple[Array, Array]:
    """The mean and variance at each full run, from the runs at other points. A cheap twin must
    go too, since a new point has none."""
    rows, groups = np.arange(len(twins)), training.group_of_bin
    own, across, other = (
        model.precisions[:, i, j][groups].T
        for i, j in ((rows, rows), (rows, twins), (twins, twins))
    )
    pull = across / other * (twins != rows)[:, None]
    variance = 1 / (own - pull * across)
    mean = model.latent[rows] - variance * (model.weights[rows] - pull * model.weights[twins])
    return mean, np.abs(variance - model.noise[groups][:, rows].T)
