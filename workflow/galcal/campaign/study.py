"""The study file."""

import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field

from galcal.methods.settings import Method
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.command.settings import CommandSettings
from galcal.models.galform.settings import GalformSettings
from galcal.models.imported import ImportedSettings
from galcal.problem.data.dataset import Dataset
from galcal.problem.parameter import Parameter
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


Name = Annotated[str, AfterValidator(_folder_name)]
Redshifts = Annotated[
    list[Annotated[float, Field(ge=0, le=30)]], Field(max_length=300), AfterValidator(sorted)
]


class Variant(Settings):
    label: str | None = Field(None, description="Legend text.")
    parameters: dict[Name, Parameter | None] = Field(
        {}, description="Replace the study's; `null` returns one to its fiducial value."
    )
    weights: dict[str, Annotated[float, Field(ge=0)]] = Field({}, description="By data set.")
    overrides: dict[str, Override] = Field({}, description="Added to the study's.")


class FigureSettings(Settings):
    dpi: int = Field(150, ge=30, le=600, description="Of the PNG files.")
    font_size: float = Field(9, ge=4, le=24, description="In points.")


class Validation(Settings):
    repeats: int = Field(5, ge=1, le=100, description="Optimisations of the emulator.")
    runs: int | None = Field(None, ge=4, le=2000, description="Of each; by default `method.runs`.")


SimulatorSettings = BuiltinSettings | GalformSettings | CommandSettings | ImportedSettings


class Study(Settings):
    name: Name = Field(description="Folder under `results`; by default the file's name.")
    seed: int = Field(1, ge=0, lt=2**31, description="Of the design, emulator and sampler.")
    simulator: SimulatorSettings = Field(discriminator="kind", description="By default `builtin`.")
    snapshots: Redshifts = Field([0.0], min_length=1, description="Redshifts of each run.")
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
    objective: ObjectiveSettings = Field(default_factory=ObjectiveSettings)
    method: Method = Field(default_factory=Method)
    variants: dict[Name, Variant] = Field(
        {}, max_length=20, description="Calibrations that share runs. The first is the headline."
    )
    surveys: dict[Name, Survey] = Field({}, max_length=20, description="Surveys to forecast.")
    forecast_snapshots: Redshifts = Field(
        [], description="Further redshifts at which only the confirmed models are run."
    )
    imports: list[Name] = Field([], description="Sets of runs taken in by `galcal import`.")
    batch: int | None = Field(
        None,
        ge=1,
        description="Runs (one point at one snapshot) in a job: by default 1, but an even share "
        "for the built-in model.",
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
        weights = {name: self.datasets[name].weight for name in sorted(self.datasets)}
        return weights | self.variant(variant).weights
