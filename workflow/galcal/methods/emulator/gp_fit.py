"""From runs to a Gaussian-process emulator with calibrated errors."""

from dataclasses import replace

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.gaussian_process import GaussianProcess
from galcal.methods.emulator.gp_cheap import explained_share
from galcal.methods.emulator.gp_errors import (
    error_terms,
    fit_error_model,
    latent_error,
    level_variance,
)
from galcal.methods.emulator.gp_kernel import blend, expand_slope
from galcal.methods.emulator.gp_levels import find_levels
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_views import fit_views, flattery
from galcal.methods.emulator.residuals import NEAR_SHARE, bin_correlation, joint_correlation
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

HEADROOM = 0.3
"""Predictions stop this far above the highest run and the observations, in compressed units."""
BENEFIT_OF_DOUBT = 0.1
"""Errors from few runs are uncertain by about this share, and a cheap model that follows the full
one will help once it has run at more points. So it is kept even if it seems that much worse."""
NEAR_EMPHASIS = 0.5
"""The share of the error bars' calibration that favours the best runs."""


def fit(data: Evaluations, space: Space, objective: Objective, seed: int) -> GaussianProcess:
    sample = Sample.of(data, space, objective)
    alone = Fit(sample, objective, seed)
    if data.cheap is None or not len(data.cheap.unit):
        return alone.process()
    helped = Fit(sample.with_cheap(data.cheap, objective.floor), objective, seed)
    gain = explained_share(helped.sample, helped.views[0])
    no_worse = helped.typical_error() < (1 + BENEFIT_OF_DOUBT * gain) * alone.typical_error()
    best = helped if no_worse else alone
    return replace(best.process(), cheap_gain=np.array([gain]))


class Fit:
    """The views of one sample, and how they miss each full run when its point is left out."""

    def __init__(self, sample: Sample, objective: Objective, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.floor, self.levels = objective.floor, find_levels(sample, rng)
        self.sample = sample = self.levels.cleaned if self.levels else sample
        self.views = views = fit_views(sample, np.isnan(objective.scale), rng)
        self.centres = np.concatenate([view.training.centre for view in views])
        self.compressions = np.repeat([v.training.compression for v in views], len(self.floor))
        self.nuggets = np.hstack([view.nuggets(sample) for view in views])
        first, full = views[0], sample.full

        columns = np.hstack([view.left_out for view in views])
        self.left_out, spread, slope = blend(
            columns, self.centres, self.compressions, sample.reference
        )
        scale = first.fitted.amplitudes * slope**2
        own = scale * first.variance + spread
        total = own + scale * self.nuggets[0, first.training.group_of_bin]
        self.own_share, terms = own / total, error_terms(self.left_out, total)
        self.misses = self.left_out - sample.latent[full]
        # A prediction below the floor of an empty bin is no miss, and no test of the error bar.
        self.informative = ~sample.empty[full] | (self.misses > 0)
        emphasis = 1 + NEAR_EMPHASIS * (len(self.misses) * sample.near - 1)
        self.weights = self.informative * emphasis[:, None]
        self.error_model = fit_error_model(terms, self.misses, self.weights)
        in_dex = latent_error(self.error_model, terms) * expand_slope(sample.latent[full], 1)
        slopes = (expand_slope(v.training.latent[full], v.training.compression) for v in views)
        self.flattery = flattery(views, [in_dex / slope for slope in slopes], self.weights)
        self.error_model[:, 0] += np.log(self.flattery)
        self.errors = latent_error(self.error_model, terms)

    def typical_error(self) -> float:
        """Against a fresh run, in compressed units."""
        sizes = np.hypot(self.flattery * self.misses, self.levels.misses if self.levels else 0)
        return float((self.weights * sizes).mean())

    def process(self) -> GaussianProcess:
        sample, views, levels = self.sample, self.views, self.levels
        parts = [(view.fitted, np.arange(len(view.fitted.noise))) for view in views]
        nuggets, loadings = self.nuggets, np.empty((0, len(self.floor)))
        if levels:
            parts.append((levels.fitted, levels.kept))
            nuggets, loadings = np.hstack([nuggets, levels.nuggets]), levels.loadings
        matrices = [fitted.kernels.matrices[rows] for fitted, rows in parts]
        features = max(matrix.shape[2] for matrix in matrices)
        padded = [np.pad(m, [(0, 0), (0, 0), (0, features - m.shape[2])]) for m in matrices]
        return GaussianProcess(
            unit=sample.unit,
            edges=np.cumsum([0, *np.concatenate([np.diff(v.training.edges) for v in views])]),
            bends=np.concatenate([fitted.kernels.bends[rows] for fitted, rows in parts]),
            matrices=np.concatenate(padded),
            trends=np.concatenate([fitted.kernels.trends[rows] for fitted, rows in parts]),
            noise=np.concatenate([fitted.noise[rows] for fitted, rows in parts]),
            nuggets=nuggets,
            weights=np.hstack([view.fitted.weights for view in views]),
            centres=self.centres,
            compressions=self.compressions,
            amplitudes=views[0].fitted.amplitudes,
            levels=loadings,
            observed=sample.reference,
            floor=self.floor,
            ceiling=np.maximum(sample.latent.max(axis=0), 0) + HEADROOM,
            error_model=self.error_model,
            correlations=self._correlations(),
            cheap_gain=np.full(1, np.nan),
        )

    def _correlations(self) -> Array:
        """Runs whose misses are mostly the emulator's own say most about its correlation."""
        near, levels, share = self.sample.near, self.levels, self.own_share
        scores = np.where(self.informative, self.misses / self.errors, np.nan)
        own, noise = (bin_correlation(scores, near * p.mean(axis=1)) for p in (share, 1 - share))
        if not levels:
            return np.array([own, noise, own])
        best = np.argsort(-near)[: 1 + int(NEAR_SHARE * len(near))]
        variance = np.square(self.errors * expand_slope(self.left_out, 1))
        parts = [
            (own, share, level_variance(levels.variance[best], levels.nuggets[0])),
            (noise, 1 - share, np.tile(levels.nuggets[0], (len(best), 1))),
        ]
        joint = [
            joint_correlation(c, (p * variance)[best], levels.loadings, v) for c, p, v in parts
        ]
        return np.array([*joint, own])
