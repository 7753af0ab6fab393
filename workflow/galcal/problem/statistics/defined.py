"""A statistic that a study file, or another package, defines from a catalogue's columns."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator

from galcal import plugins
from galcal.errors import InputError
from galcal.files import digest
from galcal.problem.statistics.quantities import Quantity, Statistic, density, labelled, plain_text
from galcal.problem.statistics.tables import TABLES, Axis, Cut, Table
from galcal.settings import Settings

MOST_BINS = {"histogram": (400,), "fraction": (150,), "median": (60, 40)}
"""Along each axis. They keep a table under 32 kB before compression."""
_ROUND_STEPS = (1, 2, 2.5, 5, 10)
_WIDEST_BIN_STEPS = {"histogram": 25, "fraction": 10, "median": 5}
"""The model is averaged over no more fine bins than these, unless the data give a width."""
_KNOWN_AXES = {axis.column: axis for table in reversed(TABLES.values()) for axis in table.axes}
_KNOWN_UNITS: dict[str, tuple[str, int]] = {
    **dict.fromkeys(("halo_mass", "stellar_mass", "bulge_mass", "bh_mass"), ("Msun/h", -1)),
    **dict.fromkeys(("halpha", "halpha_nii"), ("1e40 h^-2 erg/s", -2)),
    **dict.fromkeys(("l850", "l870"), ("h^-2 erg/s/Hz", -2)),
    **dict.fromkeys(("mag_k", "mag_r", "mag_i", "mag_uv"), ("AB - 5 log h", 0)),
    "hi_mass": ("h^-2 Msun", -2),
    "radius": ("kpc/h", -1),
    "disc_velocity": ("km/s", 0),
    "sfr": ("Msun/h/yr", -1),
    "specific_sfr": ("1/yr", 0),
}
_BANDS = {"mag_k": "K", "mag_r": "r", "mag_i": "i", "mag_uv": "UV"}
_NEEDS_IMF: dict[str, Literal["mass", "sfr"]] = {
    "stellar_mass": "mass",
    "bulge_mass": "mass",
    "sfr": "sfr",
}


def _check_cut(cut: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    low, high = cut
    if low == high or (low is not None and high is not None and low > high):
        raise ValueError("write [low, high] with low below high; null leaves one side open")
    return cut


Cuts = dict[str, Annotated[tuple[float | None, float | None], AfterValidator(_check_cut)]]


class Variable(Settings):
    """A column's name alone will do for galcal's own columns."""

    column: str = Field(description="A column of the catalogue.")
    log: bool = Field(False, description="Binned in log10; true for most of galcal's own columns.")
    range: tuple[float, float] = Field(
        description="[low, high] of the bins, in log10 if `log`. galcal's own columns have one."
    )
    label: str = Field("", description="Plain text for figures; by default the column's name.")
    unit: str = Field("", description="The column's unit, in plain words.")
    h_power: int = Field(0, ge=-6, le=6, description="The power of h in that unit: -1 for Msun/h.")

    @model_validator(mode="before")
    @classmethod
    def _fill_in_known_column(cls, given: Any) -> Any:
        given = {"column": given} if isinstance(given, str) else given
        if not isinstance(given, dict) or not (axis := _KNOWN_AXES.get(str(given.get("column")))):
            return given
        unit, h_power = _KNOWN_UNITS.get(axis.column, ("", 0))
        bins = {"range": (axis.low, axis.high)} if given.get("log", axis.log) == axis.log else {}
        return {"log": axis.log, "unit": unit, "h_power": h_power} | bins | given

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        low, high = self.range
        if not 1e-9 * max(abs(low), abs(high), 1e-90) < high - low < 1e100:
            raise ValueError(f"range: write [low, high], not [{low:g}, {high:g}]")
        if self.log and max(abs(low), abs(high)) > 100:
            raise ValueError(f"range: with `log`, give log10 of the limits, not {high:g}")
        return self

    def axis(self, most_bins: int) -> Axis:
        """The finest round bins, of which `most_bins` span the range."""
        low, high = self.range
        least = (high - low) / most_bins
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(s * decade for s in _ROUND_STEPS if s * decade >= least * (1 - 1e-9))
        ends = math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step
        low, high, step = (float(f"{value:.12g}") for value in (*ends, step))
        return Axis(self.column, low, high, step, self.log)

    def quantity(self, *, as_log: bool) -> Quantity:
        name = self.label or self.column
        unit = f"log10 of {self.unit or name}" if as_log else self.unit
        label = labelled(f"log10 {name}" if as_log else name, self.unit)
        band, imf = _BANDS.get(self.column), _NEEDS_IMF.get(self.column)
        return Quantity(label, unit, -self.h_power, as_log, band, imf=imf)


class DefinedStatistic(Settings):
    kind: Literal["histogram", "median", "fraction"] = Field(
        description="Galaxies per volume and unit of x, the median of `y`, or the share `counted`."
    )
    x: Variable = Field(description="What the galaxies are binned in.")
    y: Variable | None = Field(None, description="Of a `median`.")
    counted: Cuts = Field(
        {}, max_length=20, description="Of a `fraction`: the galaxies that count, as in `where`."
    )
    where: Cuts = Field(
        {},
        max_length=20,
        description="Keep galaxies with low <= value < high in each `column: [low, high]`. "
        "Values are never logarithms, and null leaves a side open.",
    )
    title: str = Field("", description="Plain text for figures; by default the statistic's name.")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        for key, kind in (("y", "median"), ("counted", "fraction")):
            if bool(getattr(self, key)) != (self.kind == kind):
                raise ValueError(f"a {kind} needs `{key}`, and no other kind takes it")
        return self

    @property
    def table(self) -> Table:
        variables = zip(filter(None, (self.x, self.y)), MOST_BINS[self.kind], strict=True)
        selection, split = (
            tuple(Cut(column, *ends) for column, ends in sorted(cuts.items()))
            for cuts in (self.where, self.counted)
        )
        return Table(tuple(v.axis(bins) for v, bins in variables), None, selection, split)

    def statistic(self, name: str) -> Statistic:
        """Its table is named by all that determines the content, so a stored one is never stale."""
        table, x = self.table, self.x.quantity(as_log=self.x.log)
        if self.y:
            y = self.y.quantity(as_log=False)
        elif self.counted:
            y = Quantity("fraction", "fraction by number")
        else:
            y = density("dex" if x.log else "mag" if x.band else "x")
            y = replace(y, h_power=y.h_power - (0 if x.log else x.h_power))
        return Statistic(
            "density" if self.kind == "histogram" else self.kind,
            plain_text(self.title or name),
            f"defined_{digest(asdict(table))}",
            x,
            y,
            widest_bin=_WIDEST_BIN_STEPS[self.kind] * table.axes[0].step,
            linear=self.kind == "fraction" or (self.y is not None and not self.y.log),
        )


def find_definition(name: str, defined: Mapping[str, DefinedStatistic]) -> DefinedStatistic | None:
    """From the study, or else from an entry point in the group `galcal.statistics`."""
    if name in defined or name not in plugins.installed("statistics"):
        return defined.get(name)
    try:
        return DefinedStatistic.model_validate(plugins.load("statistics", name, {}))
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"the installed statistic '{name}' is wrongly defined: "
            f"{'.'.join(map(str, first['loc']))} {first['msg']}."
        ) from None
