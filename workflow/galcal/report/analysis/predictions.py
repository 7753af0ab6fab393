"""What the chosen real runs predict beyond the data that they were fitted to."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from galcal.arrays import Array
from galcal.errors import InputError, ModelFailure
from galcal.problem.data.observations import Observation
from galcal.problem.statistics.observables import Snapshots
from galcal.report.analysis.fit import Fit
from galcal.report.observed import observed_columns


class Models:
    """The chosen runs' tables at all snapshots. Imported runs and failed ones have none."""

    def __init__(self, fit: Fit) -> None:
        setup, self.fit = fit.setup, fit
        self._stored: dict[int, Snapshots] = {}
        wanted = dict.fromkeys(setup.all_snapshots, setup.full.follow_up_tables)
        for row in fit.table.chosen(fit.objective).tolist():
            needs = setup.full.needs(int(fit.table.replicates[row]), follow_up=True)
            state = setup.store.progress(fit.table.ids[row], setup.all_snapshots, needs)
            if not (state.failed or state.missing):
                self._stored[row] = setup.store.read(state.finished, needs, wanted)[0]

    def spread(
        self, measure: Callable[[Snapshots], Array], size: int, name: str = ""
    ) -> dict[str, Array]:
        """As `Fit.spread`, for a measure that gives `size` values."""
        values = {}
        for row, model in self._stored.items():
            with suppress(ModelFailure):
                values[row] = measure(model)
        return self.fit.spread(lambda row: values.get(row, np.full(size, np.nan)), name)

    def measure(self, data: Observation) -> Callable[[Snapshots], Array]:
        """Linear y at the points of `data`."""
        full = self.fit.setup.full
        if not (full.gives_curves or data.tables().keys() <= full.follow_up_tables):
            return lambda _: np.full(len(data.x), np.nan)
        measure = full.measure(data, self.fit.setup.all_snapshots)
        if data.measured and data.measured.kind == "median":  # No galaxies, no median.
            return lambda model: np.where((y := measure(model)[0]) == 0, np.nan, y)
        return lambda model: measure(model)[0]

    def covered(self, at: Callable[[list[float]], Observation], x: Iterable[float]) -> list[float]:
        """Those `x` at which the snapshots and stored tables can give a statistic."""
        found = []
        for value in x:
            with suppress(InputError):
                self.measure(at([value]))
                found.append(value)
        return found


def comparison_table(models: Models) -> pd.DataFrame:
    """A model column is NaN where the simulator does not give the statistic."""
    parts = [
        observed_columns(name, data).assign(**models.spread(models.measure(data), len(data.x)))
        for name, data in models.fit.setup.plan.comparisons.items()
    ]
    return models.fit.marked(pd.concat(parts, ignore_index=True))


def from_redshift_zero(models: Models, name: str) -> pd.DataFrame:
    """A normalised redshift distribution continued down to z = 0, with unit area over the data."""
    data = models.fit.setup.plan.observations[name]
    edges = data.bins().T.tolist()
    start, end = edges[0]
    nearer = np.linspace(0, start, max(0, round(start / (end - start))) + 1)
    half = (nearer[-1] - nearer[-2]) / 2 if len(nearer) > 1 else 0

    def at(x: list[float], fitted: int = 0) -> Observation:
        bins = [(z - half, z + half) for z in x] + edges[:fitted]
        return data.model_copy(update={"x": x + data.x[:fitted], "x_edges": bins, "limit": None})

    added = models.covered(at, (nearer[:-1] + half).tolist())
    whole = at(added, len(edges))
    measure = models.measure(whole)

    def normalised(model: Snapshots) -> Array:
        y = measure(model)
        return y / data.normalisation(y[len(added) :])

    low, high = whole.bins()
    points = pd.DataFrame({"dataset": name, "x": whole.x, "x_low": low, "x_high": high})
    return models.fit.marked(points.assign(**models.spread(normalised, len(whole.x))))
