"""A finished calibration of one variant, from which every table is made."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.campaign.table import RunTable
from galcal.methods.assessment import Assessment
from galcal.methods.emulator.storage import TrainedEmulator
from galcal.methods.failures import Failures
from galcal.methods.ranges import posterior_ranges
from galcal.methods.runs import Runs
from galcal.methods.sampling.chains import Chains
from galcal.problem.objective import Objective
from galcal.problem.problem import Problem
from galcal.problem.space import Space

RANGE_COLUMNS = ("median", "p16", "p84", "p2.5", "p97.5")
"""The fields of `Ranges`, as tables name them."""


@dataclass(frozen=True)
class Fit:
    setup: Setup
    variant: str
    table: RunTable
    runs: Runs
    """The same rows, but for the fiducial model's."""
    seen: Array
    """Which of them the posterior rests on."""
    emulator: TrainedEmulator
    chains: Chains
    assessment: Assessment

    @property
    def problem(self) -> Problem:
        return self.setup.problem(self.variant)

    @property
    def space(self) -> Space:
        return self.problem.space

    @property
    def objective(self) -> Objective:
        return self.problem.objective

    @property
    def best(self) -> int:
        return self.assessment.best.row

    @cached_property
    def confirmed(self) -> Array:
        """Rows of the good models, the best first. All are real runs."""
        others = self.table.confirmed(self.objective)
        return np.append(self.best, others[others != self.best])

    @cached_property
    def fiducial(self) -> int | None:
        return next(iter(self.table.rows("fiducial").tolist()), None)

    @cached_property
    def failures(self) -> Failures:
        return Failures(self.runs.evaluations(), self.space)

    def log_y(self, rows: Array | list[int] | int) -> Array:
        return self.objective.encode(self.table.y[rows])

    def unit(self, rows: Array | int) -> Array:
        return self.space.to_unit(self.table.values[rows]).clip(0, 1)

    def emulates_fiducial(self) -> bool:
        """Whether the fiducial model is a point of this variant, inside its ranges."""
        setup, standard = self.setup, self.setup.fiducial()
        if self.fiducial is None or standard is None:
            return False
        values = self.table.values[self.fiducial]
        inside = ((self.space.low <= values) & (values <= self.space.high)).all()
        same = setup.plan.fixed[self.variant].items() <= standard.items()
        return bool(inside and same and not setup.study.variant(self.variant).overrides)

    def bins(self, **columns: Array | float | str) -> pd.DataFrame:
        """A row for each bin of each data set, with these columns."""
        return pd.DataFrame(self._bins | columns)

    def spread(self, measure: Callable[[int], Array], name: str = "") -> dict[str, Array]:
        """Columns for what `measure` makes of a real run's row.

        They are the `best` run's, the `low`, `high` and `confirmed_median` of the confirmed models,
        RANGE_COLUMNS over the posterior, and the `fiducial` model's: NaN with no such runs.
        """

        def of(rows: Any) -> Array:
            return np.reshape([measure(row) for row in rows], (len(rows), len(best)))

        best = measure(self.best)
        models, ranges = of(self.confirmed), np.full((len(best), len(RANGE_COLUMNS)), np.nan)
        draws, fresh = of(self.assessment.verify_rows), of(self.assessment.best.fresh_rows)
        for point, usual in enumerate(best):
            if found := posterior_ranges(draws[:, point], usual, fresh[:, point]):
                ranges[point] = astuple(found)
        columns = {"best": best, "low": np.fmin.reduce(models), "high": np.fmax.reduce(models)}
        columns["confirmed_median"] = pd.DataFrame(models).median().to_numpy()
        columns |= dict(zip(RANGE_COLUMNS, ranges.T, strict=True))
        columns["fiducial"] = best * np.nan if self.fiducial is None else measure(self.fiducial)
        return {f"{name}_{key}" if name else key: values for key, values in columns.items()}

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table with posterior ranges says in every row how far they can be trusted."""
        likelihood = self.problem.likelihood
        kind = (
            f"laplace (b = {likelihood.b:g})" if likelihood.kind == "laplace" else likelihood.kind
        )
        return table.assign(posterior=self.assessment.posterior, likelihood=kind)

    @cached_property
    def _bins(self) -> dict[str, Any]:
        targets = self.objective.targets
        names = pd.Series([target.name for target in targets for _ in target.x])
        return {"dataset": names, "x": np.concatenate([target.x for target in targets])}
