"""The `simulator` block for a user's own program."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from galcal.settings import Settings

Source = Annotated[int, Field(ge=1)] | Annotated[str, Field(min_length=1)]
Sources = Annotated[
    list[Source], BeforeValidator(lambda given: given if isinstance(given, list) else [given])
]
Syntax = Literal["plain", "yaml", "json", "xml", "namelist"]


class Column(Settings):
    """A name alone, or a list of names to add up, stands for `column`."""

    column: Sources = Field(
        min_length=1,
        description="The file's name for it, or several to add up. `name[2]` is one element of a "
        "vector, from 0; `@name` is an attribute; a number is a text column, from 1.",
    )
    log: bool = Field(False, description="The file holds log10 of the value.")
    luminosity: bool = Field(
        False, description="Of a `mag_` column: the file holds light, 1 at AB magnitude 0."
    )
    times: Sources = Field([], description="Columns to multiply it by.")
    over: Sources = Field([], description="Columns whose sum divides it; 0 where that is 0.")
    repeat: Source | None = Field(
        None, description="It has a row for each tree, and this column counts their galaxies."
    )
    factor: float = Field(1, gt=0, description="Multiplies it, or a magnitude's light.")
    h_power: int | None = Field(
        None,
        ge=-6,
        le=6,
        description="The power of h in the file's unit: -1 for Msun/h, 0 for Msun or a plain "
        "magnitude. By default it is that of galcal's unit.",
    )
    redshift_power: float = Field(
        0, ge=-6, le=6, description="Multiplies it by (1 + z) to this: -1 for a comoving size."
    )
    unit: str = Field("", description="Of a column that is not galcal's own, once converted.")

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, given: Any) -> Any:
        return {"column": given} if isinstance(given, str | int | list) else given


class CatalogueSettings(Settings):
    columns: dict[Annotated[str, Field(pattern=r"^[^\W\d][\w.+-]*$")], Column] = Field(
        min_length=1, description="By galcal's name, or a new one for the study's `statistics`."
    )
    volume: float | None = Field(
        None, gt=0, description="Of one run, (Mpc/h)^3. Not needed with a column `weight`."
    )
    h: float = Field(gt=0.2, lt=2, description="The model's H0 / (100 km/s/Mpc).")
    omega_m: float = Field(gt=0.05, le=1, description="The model's matter density; space is flat.")
    group: str = Field(
        "",
        coerce_numbers_to_str=True,
        description="The HDF5 group or table, or the FITS extension. A pattern, like `output`.",
    )
    redshift: Source | None = Field(
        None, description="A column or `@attribute`. Only galaxies at the snapshot's are kept."
    )
    expansion_factor: Source | None = Field(None, description="Likewise, for 1 / (1 + z).")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.volume and "weight" not in self.columns:
            raise ValueError("give `volume`, or a column `weight` of galaxies per volume")
        if not self.columns.keys() - {"weight"}:
            raise ValueError("columns: give one besides `weight`")
        if self.redshift and self.expansion_factor:
            raise ValueError("give `redshift` or `expansion_factor`, not both")
        for name, column in self.columns.items():
            if column.luminosity and not name.startswith("mag_"):
                raise ValueError(f"columns.{name}: `luminosity` is for columns named mag_...")
            if column.log and name.startswith("mag_") and not column.luminosity:
                raise ValueError(f"columns.{name}: a magnitude takes `log` only with `luminosity`")
        return self


class CommandSettings(Settings):
    kind: Literal["command"] = Field("command", description="Selects this simulator.")
    command: str = Field(
        min_length=1,
        description="Reads `{parameters}` and writes `{output}`. `{study_dir}`, `{seed}`, "
        "`{redshift}` and the other placeholders of docs/own-model.md are also filled in.",
    )
    template: Path | None = Field(
        None,
        description="The model's parameter file, with `{{name}}` for each value. `{parameters}` "
        "is then its filled copy, and otherwise JSON.",
    )
    syntax: Syntax | None = Field(
        None, description="How the template spells text, lists and booleans; by its extension."
    )
    output: str = Field(
        "output.csv",
        min_length=1,
        description="What the model writes in its working folder. It may hold `*`, `{redshift}`, "
        "`{snapshot}` and `{subvolume}`, with formats as in `{snapshot:03d}`.",
    )
    catalogue: CatalogueSettings | None = Field(
        None, description="For a model that writes galaxies, not curves (CSV: dataset,x,y)."
    )
    links: list[str] = Field(
        [], description="Files or folders beside the study that appear in the working folder too."
    )
    redshift_list: dict[int, Annotated[float, Field(ge=0)]] | Path | None = Field(
        None,
        description="The model's snapshots: redshifts by number, or a file of those two columns, "
        "or one of expansion factors numbered from 0.",
    )
    joint_snapshots: bool | None = Field(
        None,
        description="One call writes all snapshots. By default true unless the model is given "
        "one `{redshift}` or `{snapshot}`.",
    )
    subvolumes: int = Field(
        1, ge=1, le=100_000, description="Catalogues averaged, each with its own `{subvolume}`."
    )
    files: list[Path] = Field(
        [],
        description="Files or folders whose every edit makes new runs, with no test of its effect.",
    )
    ignore: list[str] = Field(
        [], description="Patterns of files, such as `plots/*`, whose edits are not the model's."
    )
    time_limit: float = Field(86_400, gt=0, description="Seconds allowed for one attempt.")
    seed: int = Field(1, description="The value of `{seed}`.")
    keep_files: bool = Field(False, description="Keep each run's working folder.")
    scratch: Path | None = Field(
        None, description="Where working folders go; by default in the run store."
    )
    label: str | None = Field(None, description="The model's name on figures.")
    fiducial: dict[str, int | float] = Field(
        {}, description="Standard values of the parameters, used where the study gives none."
    )
    study_dir: Path = Field(description="The study file's folder. Filled in by galcal.")

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.syntax and not self.template:
            raise ValueError("`syntax` describes a `template`")
        if self.subvolumes > 1 and not self.catalogue:
            raise ValueError("only a model with a `catalogue` has `subvolumes`")
        for key, path in [("output", self.output), *(("links", link) for link in self.links)]:
            if Path(path).is_absolute() or ".." in Path(path).parts or not Path(path).parts:
                raise ValueError(f"{key}: '{path}' must be a relative path, with no `..`")
        for number, link in enumerate(self.links):
            if Path(self.output).is_relative_to(link):
                raise ValueError(f"output lies in the link '{link}', which all runs share")
            if any(Path(link).is_relative_to(o) for n, o in enumerate(self.links) if n != number):
                raise ValueError(f"links: '{link}' is already part of another link")
        return self
