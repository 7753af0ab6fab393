"""A data set's points, in the units of its statistic. `observations` makes them from a study."""

from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.problem.nuisance import Nuisance
from galcal.problem.statistics.defined import DefinedStatistic
from galcal.problem.statistics.quantities import (
    QUENCHED_BELOW,
    STATISTICS,
    Statistic,
    labelled,
    plain_text,
)
from galcal.problem.statistics.snapshots import ladder
from galcal.problem.statistics.tables import TABLES, Table
from galcal.settings import Settings

BARE_LIMIT_SIGMA = 0.01
"""The softness of a limit that comes with no error, in dex."""
_DESCRIPTIONS = {"label", "caveat", "entry", "name", "undated", "of_curves", "definition"}
_DESCRIPTIONS |= {"x_label", "y_label", "x_unit", "y_unit"}
_DIFFERENTIAL = r"${\rm d}N/{\rm d\,flux}\ [{\rm deg}^{-2}]$", "deg^-2 per unit of flux"


class Observation(Settings):
    """Points in ascending x, and what they were selected by. y is above zero unless `linear`."""

    statistic: str | None
    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    covariance: list[list[float]] | None = None
    """Of `encoded()`."""
    bin_width: float = 0.0
    x_edges: list[tuple[float, float]] | None = None
    limit: list[int] | None = None
    """1 where y is an upper limit, -1 where it is a lower one."""
    linear: bool = False
    redshift: float = 0.0
    """The middle of `z_range`, for a slice."""
    undated: bool = False
    """Neither the study nor the statistic ties it to a redshift."""
    of_curves: bool = False
    """The model gives finished curves, so that one snapshot serves any statistic."""
    flux_limit: float | None = None
    z_range: tuple[float, float] | None = None
    differential: bool = False
    quenched_below: float = QUENCHED_BELOW
    log_x: bool = False
    nuisance: Nuisance | None = None
    definition: DefinedStatistic | None = None
    """Of a statistic that is not galcal's own."""
    label: str = ""
    caveat: str = ""
    x_label: str = ""
    y_label: str = ""
    x_unit: str = ""
    y_unit: str = ""
    entry: str = ""
    """Its key in the study file, which may stand for several redshift slices."""
    name: str = ""
    """`entry`, followed for one of several slices by its redshift."""

    @property
    def measured(self) -> Statistic | None:
        """Its statistic: galcal's own or a defined one."""
        if self.definition:
            return self.definition.statistic(self.statistic or "")
        return STATISTICS[self.statistic] if self.statistic else None

    @property
    def table(self) -> Table:
        return next(iter(self.tables().values()))

    @property
    def at_one_redshift(self) -> bool:
        return self.measured is None or self.measured.at_one_redshift

    @property
    def logarithmic_x(self) -> bool:
        return self.log_x or (self.measured is not None and self.measured.kind == "counts")

    @property
    def scale(self) -> float | None:
        """What linear data are divided by: near the typical y, differences are then in dex."""
        if not self.linear:
            return None
        sizes = (np.abs(values).mean() for values in (self.y, self.high or self.y, [1.0]))
        return float(np.log(10) * next(size for size in sizes if size > 0))

    def tables(self) -> dict[str, Table]:
        """The histogram, by name, that a model with a catalogue must store for it."""
        if not (statistic := self.measured):
            return {}
        table = self.definition.table if self.definition else TABLES[statistic.table]
        return {statistic.table: table}

    def bins(self) -> Array:
        """(2, points): the lower and upper edges."""
        if self.x_edges:
            return np.array(self.x_edges).T
        return np.array(self.x) + self.bin_width * np.array([[-0.5], [0.5]])

    def sides(self) -> Array:
        return np.array(self.limit or [0] * len(self.x))

    def encoded(self) -> Array:
        """y as the methods see it: log10 y, or y / `scale`."""
        return np.array(self.y) / self.scale if self.scale else np.log10(self.y)

    def normalisation(self, y: Array) -> float:
        """The area under `y` over the bins, limits aside, if the statistic is normalised; else 1.

        Data and models are both divided by this.
        """
        if not (self.measured and self.measured.normalised):
            return 1.0
        if self.x_edges:
            area = (y * np.diff(self.bins(), axis=0)[0])[self.sides() == 0].sum()
        else:
            spacing = float(np.median(np.diff(self.x))) if len(self.x) > 1 else 1.0
            area = y[self.sides() == 0].sum() * min(spacing, 1.0)
        return float(area) if area > 0 else 1.0

    def redshift_limits(self) -> tuple[float, float]:
        """The lowest and highest redshift at which a catalogue is needed."""
        if self.measured and self.measured.kind in ("dndz", "history"):
            low, high = self.bins()
            return max(float(low.min()), 0.0), float(high.max())
        return self.z_range or (self.redshift, self.redshift)

    def needed_redshifts(self) -> list[float]:
        """Snapshots that would serve it, for a study that lists none."""
        if self.of_curves or not self.measured:
            return [self.redshift]
        if self.measured.kind == "history":  # Its points may lie far apart.
            return sorted({z for ends in self.bins().T.clip(0).tolist() for z in ladder(*ends)})
        return ladder(*self.redshift_limits())

    def fitted_content(self) -> dict[str, Any]:
        """All that can change a fit. Defaults are left out, so that later versions can add keys."""
        content = self.model_dump(exclude=_DESCRIPTIONS, exclude_defaults=True)
        return content | ({"table": next(iter(self.tables()))} if self.definition else {})

    def as_read(self) -> dict[str, list[Any]]:
        """What `galcal check --json` prints."""
        sides, bare = self.sides(), self.bare_limits()
        low, high = (
            [ends[i] if ends and not bare[i] else None for i in range(len(bare))]
            for ends in (self.low, self.high)
        )
        read: dict[str, list[Any]] = {"x": self.x, "y": self.y, "y_low": low, "y_high": high}
        read["upper_limit"] = (sides > 0).tolist()
        if (sides < 0).any():
            read["lower_limit"] = (sides < 0).tolist()
        if self.x_edges:
            read["x_low"], read["x_high"] = self.bins().tolist()
        return read

    def bare_limits(self) -> Array:
        """Where a limit comes with no error."""
        return np.asarray((self.sides() != 0) & np.equal(self.low or 0, self.high or 0))

    def sigma(self) -> Array | None:
        """Errors of `encoded()`: the mean of both sides, or the upper where the bar reaches 0."""
        if self.low is None or self.high is None:
            return np.full(len(self.x), BARE_LIMIT_SIGMA) if self.sides().all() else None
        y, low, high = np.array(self.y), np.array(self.low), np.array(self.high)
        if self.scale:
            sigma = (high - low) / 2 / self.scale
        else:
            up = np.log10(high / y)
            sigma = np.where(low > 0, (up + np.log10(y / np.where(low > 0, low, y))) / 2, up)
        return np.where(self.bare_limits(), BARE_LIMIT_SIGMA, sigma)

    def axes(self) -> dict[str, Any]:
        """For figures. The title and labels are Matplotlib text; the units are plain words."""
        statistic, name = self.measured, self.entry or self.name
        is_named_for_it = statistic and (name == self.statistic or name != self.name or not name)
        title = statistic.title if statistic and is_named_for_it else plain_text(name)
        if self.z_range and (self.at_one_redshift or self.name != self.entry):
            title += ", ${:g} < z < {:g}$".format(*self.z_range)
        elif self.at_one_redshift and (self.redshift or self.name != self.entry):
            title += f", $z = {self.redshift:g}$"
        x = (statistic.x.label, statistic.x.unit) if statistic else ("", self.x_unit)
        y = (statistic.y.label, statistic.y.unit) if statistic else ("", self.y_unit)
        y = _DIFFERENTIAL if self.differential else y
        return {
            "title": title,
            "x_label": labelled(self.x_label or "x", x[1]) if self.x_label or not x[0] else x[0],
            "y_label": labelled(self.y_label or "y", y[1]) if self.y_label or not y[0] else y[0],
            "x_unit": x[1],
            "y_unit": y[1],
            "log_x": self.logarithmic_x,
            "reversed": bool(statistic and statistic.x.band),
            "log_y": not (self.linear or (statistic and statistic.compared_linearly)),
        }
