"""The study file."""

import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, SerializeAsAny

from galcal.errors import located
from galcal.methods.settings import Method
from galcal.methods.strategies.kinds import strategy_class
from galcal.models.kinds import simulator_class
from galcal.problem.data.dataset import Dataset
from galcal.problem.parameter import Parameter
from galcal.problem.statistics.defined import DefinedStatistic
from galcal.problem.survey import Survey
from galcal.problem.targets import ObjectiveSettings
from galcal.settings import Override, Settings

MAX_PARAMETERS = 100
MAX_ENTRIES = 100
MAIN_VARIANT = "main"


def _folder_name(name: str) -> str:
    unsafe = set(name) & set("/\\{}") or any(unicodedata.category(c) == "Cc" for c in name)
    if unsafe or not 0 < len(name.encode()) <= 100 or name != name.strip() or name[0] == ".":
        raise ValueError(
            f"{name!r} also names a file, so it needs 1 to 100 bytes, no slashes, braces or "
            "control characters, and no leading dot or outer space"
        )
    return name


def _not_a_path_variable(name: str) -> str:
    if re.search(r"<\w+>", name):
        raise ValueError(f"{name!r} names a folder, and Snakemake would replace its <word>")
    return name


def _as_text(given: Any) -> Any:
    return str(given) if isinstance(given, int) and not isinstance(given, bool) else given


def _of_its_kind(schema_of: Callable[[object], type[Settings]], default: str) -> BeforeValidator:
    """Validate a block by the schema that its `kind` selects."""

    def validate(given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        with located("kind"):
            schema = schema_of(given.get("kind", default))
        return schema.model_validate(given)

    return BeforeValidator(validate)


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[Text, AfterValidator(_folder_name)]
FolderName = Annotated[Name, AfterValidator(_not_a_path_variable)]
SimulatorSettings = Annotated[
    SerializeAsAny[Settings], _of_its_kind(lambda kind: simulator_class(kind).schema, "builtin")
]
MethodSettings = Annotated[
    SerializeAsAny[Method], _of_its_kind(lambda kind: strategy_class(kind).settings, "emulate")
]
Redshifts = Annotated[
    list[Annotated[float, Field(ge=0, le=30)]], Field(max_length=300), AfterValidator(sorted)
]


class Variant(Settings):
    label: str | None = Field(None, description="Legend text.")
    parameters: dict[Name, Parameter | None] = Field(
        {},
        max_length=MAX_PARAMETERS,
        description="Replace the study's; `null` returns one to its fiducial value.",
    )
    weights: dict[Text, Annotated[float, Field(ge=0)]] = Field({}, description="By data set.")
    overrides: dict[str, Override] = Field({}, description="Added to the study's.")


class FigureSettings(Settings):
    dpi: int = Field(150, ge=30, le=600, description="Of the PNG files.")
    font_size: float = Field(9, ge=4, le=24, description="In points.")


class Validation(Settings):
    repeats: int = Field(5, ge=1, le=100, description="Optimisations of the emulator.")
    runs: int | None = Field(None, ge=4, le=2000, description="Of each; by default `method.runs`.")


class Cheap(Settings):
    """A rough version of the model."""

    simulator: SimulatorSettings
    cost: float | None = Field(None, gt=0, lt=1)


class Study(Settings):
    name: FolderName = Field(description="Folder under `results`; by default the file's name.")
    seed: int = Field(1, ge=0, lt=2**31, description="Of the design, emulator and sampler.")
    simulator: SimulatorSettings = Field(
        description="By default `builtin`. Every kind also takes `cheap`: the settings that differ "
        "in a [rough version](own-model.md#a-cheap-version), and its `cost`."
    )
    snapshots: Redshifts = Field(
        [], description="Redshifts of each run; by default those that the data need."
    )
    parameters: dict[Name, Parameter] = Field(
        max_length=MAX_PARAMETERS, description="Each `[low, high]`, a fixed number or a mapping."
    )
    overrides: dict[str, Override] = Field({}, description="Other GALFORM keys and their values.")
    datasets: dict[Name, Dataset] = Field(
        min_length=1, max_length=MAX_ENTRIES, description="What the model is fitted to."
    )
    comparisons: dict[Name, Dataset] = Field(
        {}, max_length=MAX_ENTRIES, description="Data shown beside the best fits, never fitted."
    )
    statistics: dict[Name, DefinedStatistic] = Field(
        {}, max_length=MAX_ENTRIES, description="Further statistics of the model's catalogue."
    )
    objective: ObjectiveSettings = Field(default_factory=ObjectiveSettings)
    method: MethodSettings = Field(default_factory=Method)
    variants: dict[FolderName, Variant] = Field(
        {}, max_length=20, description="Calibrations that share runs. The first is the headline."
    )
    surveys: dict[Name, Survey] = Field({}, max_length=20, description="Surveys to forecast.")
    forecast_snapshots: Redshifts = Field(
        [], description="Further redshifts at which only the confirmed models are run."
    )
    imports: list[Name] = Field(
        [], max_length=MAX_ENTRIES, description="Sets of runs taken in by `galcal import`."
    )
    batch: int | None = Field(
        None,
        ge=1,
        description="Runs (one point at one snapshot) in a job: by default 1, but an even share "
        "of runs that take under a second.",
    )
    figures: FigureSettings = Field(default_factory=FigureSettings)
    validation: Validation = Field(default_factory=Validation)

    def variant_names(self) -> list[str]:
        return list(self.variants) or [MAIN_VARIANT]

    def variant(self, name: str) -> Variant:
        return self.variants.get(name) or Variant.model_validate({})

    def parameters_of(self, variant: str) -> dict[str, Parameter]:
        """Sorted by name, so that the order of keys in the file changes nothing."""
        merged = self.parameters | self.variant(variant).parameters
        ordered = sorted(merged.items(), key=lambda item: (item[0].casefold(), item[0]))
        return {name: parameter for name, parameter in ordered if parameter is not None}

    def overrides_of(self, variant: str) -> dict[str, Override]:
        return self.overrides | self.variant(variant).overrides

    def weights_of(self, variant: str) -> dict[str, float]:
        """By entry of `datasets`."""
        weights = {name: self.datasets[name].weight for name in sorted(self.datasets)}
        return weights | self.variant(variant).weights
