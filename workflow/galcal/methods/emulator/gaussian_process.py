"""A Gaussian-process emulator of every bin. Predicting needs only NumPy."""

from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.fields import draw_fields
from galcal.methods.emulator.gp_errors import error_terms, latent_error, level_variance
from galcal.methods.emulator.gp_kernel import CHEAP, FULL, at_fidelity, blend, expand
from galcal.methods.emulator.gp_posterior import Posterior
from galcal.methods.emulator.informative import Belief, greedy_choice
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

CHUNK = 128
"""Points predicted at a time, so that the work stays in the processor's cache."""
SMALLEST_ERROR = 1e-4
"""In dex. A likelihood divides by the error."""


@dataclass(frozen=True)
class GaussianProcess(Emulator):
    """There is a column for each bin of each view. For kernel g and its columns
    c = edges[g]:edges[g + 1], with the functions of `gp_kernel`,

    z(u) = warp(u, bends[g]) @ matrices[g]
    columns[c] = covariance(z(u), z(unit), trends[g]) @ weights[:, c]
    latent = blend(columns, centres, compressions, observed)
    log10 y = max(floor, observed + expand(min(latent, ceiling), 1))

    The first view's kernels give the error. The last kernels, one for each row of `levels`, have
    no columns: they give the error that is left by noise which a data set's bins share.
    """

    unit: Array
    edges: Array
    bends: Array
    matrices: Array
    trends: Array
    noise: Array
    """Of each run, in units of each kernel: (kernels, runs)."""
    nuggets: Array
    """The same for a good new run, if full and then, with cheap runs, if cheap."""
    weights: Array
    centres: Array
    compressions: Array
    amplitudes: Array
    """Each bin's variance, in units of its kernel in the first view."""
    levels: Array
    """Standard deviations in dex: (data sets with shared noise, bins)."""
    observed: Array
    floor: Array
    ceiling: Array
    error_model: Array
    correlations: Array
    """Between bins: of the own error, of the noise, and of the own error without `levels`."""
    cheap_gain: Array
    """NaN without cheap runs."""

    @property
    def own_correlation(self) -> Array:
        return self.correlations[0]

    @property
    def noise_correlation(self) -> Array:
        return self.correlations[1]

    @property
    def uses_cheap(self) -> bool:
        return len(self.nuggets) > 1

    def mean(self, unit: Array) -> Array:
        columns, _ = self._columns(unit, with_variance=False)
        return self._log_y(blend(columns, self.centres, self.compressions, self.observed)[0])

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        mean, own, noise, level_variances = self._parts(unit)
        squares = np.square(self.levels)
        noise += self.nuggets[0, self._level_kernels] @ squares
        return mean, np.sqrt(own + level_variances @ squares), np.sqrt(noise)

    def _parts(self, unit: Array) -> tuple[Array, Array, Array, Array]:
        """The mean; the own and noise variances in dex^2, without what a data set's bins share;
        and the variance of each level in units of its kernel."""
        columns, variances = self._columns(unit, with_variance=True)
        latent, spread, slope = blend(columns, self.centres, self.compressions, self.observed)
        scale = self.amplitudes * slope**2
        own = scale * variances[:, self._kernel_of_bin] + spread
        total = own + scale * self.nuggets[0, self._kernel_of_bin]
        error = latent_error(self.error_model, error_terms(latent, total))
        middle = np.minimum(latent, self.ceiling)
        high, low = self.observed + expand(middle + error, 1), self._log_y(middle - error)
        variance = np.maximum((high - low) / 2, SMALLEST_ERROR) ** 2
        share = own / total
        level, nugget = variances[:, self._level_kernels], self.nuggets[0, self._level_kernels]
        level_variances = level_variance(level, nugget)
        return self._log_y(middle), variance * share, variance * (1 - share), level_variances

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        _, own, _, level_variances = self._parts(unit)
        points, kernels = self._at(unit, FULL), self._kernels
        between = np.zeros((len(unit), len(unit)))
        for g, bins in enumerate(np.bincount(self._kernel_of_bin)):
            between += bins / len(self.observed) * kernels[g].correlation(points)
        fields = np.sqrt(own) * draw_fields(between, self.correlations[2], count, rng)
        for i, g in enumerate(self._level_kernels):
            draws = draw_fields(kernels[g].correlation(points), np.eye(1), count, rng)
            fields += np.sqrt(level_variances[:, i, None]) * draws * self.levels[i]
        return fields

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        points = self._at(np.vstack([candidates, taken]), FULL)
        beliefs = self._beliefs(points, np.zeros(len(points), dtype=int), targets, bin_weights)
        return greedy_choice(beliefs, np.ones(len(candidates)), count)

    def best_value(
        self,
        candidates: Array,
        targets: Array,
        budget: float,
        bin_weights: Array,
        taken: Array,
        taken_cheap: Array,
        cheap_cost: float,
    ) -> tuple[Array, Array]:
        """As `TrainedEmulator.best_value`, for an emulator that `uses_cheap`."""
        sets = [(candidates, FULL), (candidates, CHEAP), (taken, FULL), (taken_cheap, CHEAP)]
        points = np.vstack([at_fidelity(*pair) for pair in sets])
        beliefs = self._beliefs(points, (points[:, -1] == CHEAP).astype(int), targets, bin_weights)
        chosen = greedy_choice(beliefs, np.repeat([1, cheap_cost], len(candidates)), budget)
        return chosen % len(candidates), chosen >= len(candidates)

    def to_arrays(self, *, correlations: bool = False) -> dict[str, Array]:
        """What the forward pass needs, and the large `correlations` if they are asked for."""
        names = [
            field.name for field in fields(self) if correlations or field.name != "correlations"
        ]
        return {name: getattr(self, name) for name in names}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        """Format 1 stored one view, centred on the observations, whose bins err independently."""
        bins = len(arrays["observed"])
        plain = {
            "nuggets": arrays["noise"].min(axis=1)[None],
            "centres": arrays["observed"],
            "compressions": np.ones(bins),
            "amplitudes": np.ones(bins),
            "levels": np.empty((0, bins)),
            "correlations": np.broadcast_to(np.eye(bins), (3, bins, bins)),
            "cheap_gain": np.full(1, np.nan),
        }
        return cls(**{field.name: (plain | arrays)[field.name] for field in fields(cls)})

    @cached_property
    def _kernels(self) -> list[Posterior]:
        parts = zip(self.bends, self.matrices, self.trends, self.noise, strict=True)
        return [Posterior(self.unit, *part) for part in parts]

    @cached_property
    def _kernel_of_bin(self) -> Array:
        return np.searchsorted(self.edges, np.arange(len(self.observed)), side="right") - 1

    @cached_property
    def _level_kernels(self) -> Array:
        return np.arange(len(self.edges) - 1, len(self.trends))

    def _at(self, unit: Array, fidelity: float) -> Array:
        return at_fidelity(unit, fidelity) if self.uses_cheap else unit

    def _log_y(self, latent: Array) -> Array:
        return np.maximum(self.floor, self.observed + expand(np.minimum(latent, self.ceiling), 1))

    def _columns(self, unit: Array, *, with_variance: bool) -> tuple[Array, Array]:
        """The latent values (points, columns), and the variances (points, kernels) that count."""
        unit = self._at(unit, FULL)
        columns = np.empty((len(unit), self.edges[-1]))
        variances = np.zeros((len(unit), len(self.trends)))
        spans = list(pairwise(self.edges)) + [(0, 0)] * len(self.levels) * with_variance
        for g, (first, last) in enumerate(spans):
            kernel = self._kernels[g]
            features = kernel.features(unit)
            for start in range(0, len(unit), CHUNK):
                rows = slice(start, start + CHUNK)
                k = kernel.with_runs(features[rows])
                columns[rows, first:last] = k @ self.weights[:, first:last]
                if with_variance and first < len(self.observed):
                    variances[rows, g : g + 1] = kernel.variance(features[rows], k)
        return columns, variances

    def _beliefs(
        self, points: Array, cheap: Array, targets: Array, bin_weights: Array
    ) -> list[Belief]:
        """One for each kernel that gives an error, weighted by the dex^2 that it stands for."""
        _, own, _, level_variances = self._parts(targets)
        variances = self._columns(targets, with_variance=True)[1]
        at_stake = np.zeros_like(variances)
        np.add.at(at_stake.T, self._kernel_of_bin, (own * bin_weights).T)
        at_stake[:, self._level_kernels] = level_variances * (self.levels**2 @ bin_weights)
        beliefs = []
        for g in np.union1d(self._kernel_of_bin, self._level_kernels):
            among = self._kernels[g].covariance(points, points)
            across = self._kernels[g].covariance(points, self._at(targets, FULL))
            across *= np.sqrt(at_stake[:, g] / (variances[:, g] + 1e-300))
            beliefs.append(Belief(among, across, self.nuggets[cheap, g]))
        return beliefs


def fit_gaussian_process(
    data: Evaluations, space: Space, objective: Objective, *, seed: int
) -> GaussianProcess:
    """Fit to all of `data`, and to its cheap runs if they help. Data-set weights play no part."""
    from galcal.methods.emulator.gp_fit import fit

    return fit(data, space, objective, seed)
