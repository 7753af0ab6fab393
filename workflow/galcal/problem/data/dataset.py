"""A data set as the study file declares it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from galcal.settings import Settings

Column = int | str


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError(f"write the lower limit first, not [{pair[0]:g}, {pair[1]:g}]")
    return pair


Interval = Annotated[tuple[float, float], AfterValidator(_ascending)]


class Columns(Settings):
    x: Column = Field(description="Column name, in any letter case, or number counted from 1.")
    y: Column = Field(description="Likewise.")
    error: Column | None = Field(None, description="Symmetric 1-sigma error.")
    error_down: Column | None = Field(None, description="Lower error, with `error_up`.")
    error_up: Column | None = Field(None, description="Upper error.")


class Units(Settings):
    x: Literal["linear", "log"] | None = Field(
        None, description="Whether the x column is a log10. By default as the statistic holds it."
    )
    y: Literal["linear", "log"] = Field(
        "linear", description="Whether the y column, and so its errors, is a log10."
    )
    errors: Literal["offsets", "bounds"] = Field(
        "offsets", description="Whether errors are distances from y or the ends of the bar."
    )
    per_bin: float | None = Field(
        None, gt=0, description="y is per bin of this width, not per unit of x."
    )
    magnitudes: Literal["ab", "vega"] = Field("ab", description="Magnitude system.")
    h: float | None = Field(
        None, gt=0.3, le=1, description="The h that the table assumes. Unset means h units."
    )
    area: Literal["deg2", "arcmin2", "sr"] = Field("deg2", description="Area that y is per.")
    counts: Literal["cumulative", "differential"] = Field(
        "cumulative", description="N(>flux), or dN/dflux per unit of flux."
    )
    x_scale: float = Field(1, gt=0, description="Factor on linear x, or on a magnitude's flux.")
    x_shift: float = Field(0, description="Added to the x column before all else.")
    y_scale: float = Field(1, gt=0, description="Factor on linear y and its errors.")


class Dataset(Settings):
    file: Path = Field(description="A table, or the name of one in `config/observations`.")
    statistic: str | None = Field(
        None, description="What the table measures. By default the data set's own name."
    )
    weight: float = Field(1, ge=0, description="Weight in the objective.")
    label: str | None = Field(None, description="Legend text; by default the `# label:` line.")
    caveat: str | None = Field(
        None, description="Marks substitute or derived data; by default the `# caveat:` line."
    )
    columns: Columns | None = Field(
        None, description="Needed unless the columns are x, y and, optionally, errors."
    )
    where: dict[Column, float | str] = Field(
        {}, description="Keep the rows whose columns hold these values."
    )
    lines: Interval | None = Field(None, description="Keep these lines of the file: [first, last].")
    x_range: Interval | None = Field(None, description="Keep these x, in the statistic's unit.")
    units: Units = Field(default_factory=Units)
    flux_limit: float | None = Field(
        None, gt=0, description="Of a redshift distribution: erg/s/cm^2, or mJy at 870 µm."
    )
    z_range: Interval | None = Field(
        None, description="Redshifts that counts cover, or that `smg_dndz` is normalised over."
    )
    redshift: float = Field(0, ge=0, description="Of a luminosity function or relation.")
    bin_width: float | None = Field(
        None, gt=0, description="The model is averaged over this width; by default the x spacing."
    )
    error_dex: float | None = Field(
        None, gt=0, description="An error to assume at every point, in place of the table's."
    )
    covariance: Path | None = Field(
        None, description="Matrix of the covariance of log10 y, in dex^2, in ascending x."
    )
    allow_distant: bool = Field(
        False, description="Go on although every run lies several dex to one side of the data."
    )
