"""A finished calibration of one variant, from which every table is made."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.campaign.setup import Setup
from galcal.campaign.table import RunTable
from galcal.methods.emulator.base import Emulator
from galcal.methods.sampling.chains import Chains
from galcal.problem.data.observations import Observation
from galcal.problem.objective import Objective
from galcal.problem.space import Space


@dataclass(frozen=True)
class Fit:
    setup: Setup
    variant: str
    table: RunTable
    emulator: Emulator
    chains: Chains

    @cached_property
    def space(self) -> Space:
        return self.setup.problem(self.variant).space

    @cached_property
    def objective(self) -> Objective:
        return self.setup.problem(self.variant).objective

    @cached_property
    def confirmed(self) -> Array:
        """Rows of the good models, the best first. All are real runs."""
        return self.table.confirmed(self.objective)

    @cached_property
    def fiducial(self) -> int | None:
        return next(iter(self.table.rows("fiducial").tolist()), None)

    @cached_property
    def log_y(self) -> Array:
        return self.objective.encode(self.table.y)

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
        targets = self.objective.targets
        names = [target.name for target in targets for _ in target.x]
        return pd.DataFrame(
            {"dataset": names, "x": np.concatenate([t.x for t in targets]), **columns}
        )


def observed_columns(name: str, data: Observation) -> pd.DataFrame:
    ends = {"observed_low": data.low or np.nan, "observed_high": data.high or np.nan}
    return pd.DataFrame({"dataset": name, "x": data.x, "observed": data.y} | ends)


def model_columns(models: Array, name: str = "") -> dict[str, Array]:
    """The first of the confirmed `models` (models, points), and the range over all of them."""
    prefix = f"{name}_" if name else ""
    low, high = np.fmin.reduce(models), np.fmax.reduce(models)
    return {f"{prefix}best": models[0], f"{prefix}low": low, f"{prefix}high": high}
