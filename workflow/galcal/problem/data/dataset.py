"""A data set as the study file declares it."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from galcal.problem.nuisance import Nuisance
from galcal.settings import Settings

Column = int | str
MAX_REDSHIFT = 40
"""As far as galcal's distances reach."""


def _ascending(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] >= pair[1]:
        raise ValueError(f"write the lower limit first, not [{pair[0]:g}, {pair[1]:g}]")
    return pair


Interval = Annotated[tuple[float, float], AfterValidator(_ascending)]


class Columns(Settings):
    x: Column | None = Field(
        None, description="Column name, in any letter case, or number counted from 1."
    )
    y: Column = Field(description="Likewise. Its cells may hold errors, or start with < or >.")
    error: Column | None = Field(None, description="Symmetric 1-sigma error.")
    error_down: Column | None = Field(None, description="Lower error, with `error_up`.")
    error_up: Column | None = Field(None, description="Upper error.")
    upper_limit: Column | None = Field(None, description="True or 1 where y is an upper limit.")
    lower_limit: Column | None = Field(None, description="True or 1 where y is a lower limit.")
    x_low: Column | None = Field(None, description="Lower edge of each bin, with `x_high`.")
    x_high: Column | None = Field(None, description="Upper edge. `x` is then not needed.")
    x_half_width: Column | None = Field(None, description="Half of each bin's width, with `x`.")
    redshift: Column | None = Field(None, description="Each of its values makes a data set.")
    z_low: Column | None = Field(None, description="Likewise for slices, with `z_high`.")
    z_high: Column | None = Field(None, description="Upper edge of each slice.")

    @model_validator(mode="after")
    def _check_pairs(self) -> Self:
        given = self.model_dump(exclude_none=True).keys()
        if not given & {"x", "x_low", "x_high"}:
            raise ValueError("give `x`, or `x_low` and `x_high`")
        for low, high in (("x_low", "x_high"), ("z_low", "z_high"), ("error_down", "error_up")):
            if (low in given) != (high in given) and not ("error" in low and "error" in given):
                raise ValueError(f"give both `{low}` and `{high}`")
        if given >= {"x_low", "x_half_width"}:
            raise ValueError("give `x_low` and `x_high`, or `x_half_width`, not both")
        return self


class Units(Settings):
    x: Literal["linear", "log"] | None = Field(
        None, description="Whether the x column is a log10. By default as the statistic holds it."
    )
    y: Literal["linear", "log"] = Field(
        "linear", description="Whether the y column, and so its errors, is a log10."
    )
    errors: Literal["offsets", "bounds"] | None = Field(
        None, description="Whether errors are distances from y (the default) or the bar's ends."
    )
    per_bin: float | None = Field(
        None, gt=0, description="y is per bin of this width, not per unit of x."
    )
    magnitudes: Literal["ab", "vega"] = Field("ab", description="Magnitude system.")
    h: float | None = Field(
        None, gt=0.3, le=1, description="The h that the table assumes. Unset means h units."
    )
    x_h_power: int | None = Field(
        None, ge=-6, le=6, description="The power of h in the table's x: -2 for h^-2 Msun."
    )
    y_h_power: int | None = Field(None, ge=-6, le=6, description="Likewise: 3 for h^3 Mpc^-3.")
    model_h: float | None = Field(
        None, gt=0.3, le=1, description="The model's h, for those two, if galcal does not know it."
    )
    imf: Literal["chabrier", "kroupa", "salpeter"] | None = Field(
        None, description="Of the table's stellar masses or star formation rates."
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
        None, description="What the table measures. By default its own word, or the set's name."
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
        None,
        description="Redshifts that the data cover. Of a table with slices, or of `smg_dndz`, "
        "those to keep.",
    )
    redshift: float | None = Field(
        None,
        ge=0,
        le=MAX_REDSHIFT,
        description="Of the data; 0 by default. Picks one of a table's slices.",
    )
    quenched_below: float | None = Field(
        None, ge=1e-13, le=1e-7, description="Of `quenched_fraction`: sSFR per year, or 1e-11."
    )
    compare: Literal["log", "linear"] | None = Field(
        None, description="`linear` for y that may be zero or negative. `log` for most statistics."
    )
    missing: list[float | Literal["blank"]] | None = Field(
        None, description="Values of y that mean no measurement. `blank` is an empty cell or NaN."
    )
    zero_error: Literal["upper_limit", "lower_limit", "exact"] | None = Field(
        None, description="What a row is whose error is zero or absent, while others have one."
    )
    bin_width: float | None = Field(
        None, gt=0, description="The model is averaged over this width; by default the x spacing."
    )
    error_dex: float | None = Field(
        None, gt=0, description="An error to assume at every point, in place of the table's."
    )
    covariance: Path | None = Field(
        None, description="A matrix, with a row for each row of the table or each point kept."
    )
    covariance_of: Literal["log_y", "y"] | None = Field(
        None, description="log10 y, in dex^2 (the default), or linear y in the table's own unit."
    )
    covariance_order: Literal["ascending", "table"] | None = Field(
        None, description="Its rows follow ascending x (the default) or the table's rows."
    )
    nuisance: Nuisance | None = Field(None, description="Systematic errors to sample.")
    x_label: str | None = Field(None, description="Plain text for the axis.")
    y_label: str | None = Field(None, description="Likewise.")
    x_unit: str | None = Field(None, description="Plain text, for data with no `statistic`.")
    y_unit: str | None = Field(None, description="Likewise.")
    log_x: bool = Field(
        False, description="For data with no `statistic`: interpolate and draw in log x."
    )
    allow_distant: bool = Field(
        False, description="Go on although every run lies several dex to one side of the data."
    )

    @model_validator(mode="after")
    def _check_redshifts(self) -> Self:
        if self.z_range and not 0 <= self.z_range[0] < self.z_range[1] <= MAX_REDSHIFT:
            raise ValueError(f"z_range must lie between 0 and {MAX_REDSHIFT}")
        return self
