"""config/config.yaml and `--config`: which study to run, and the settings of the site."""

import os
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from galcal.settings import Settings


class Resources(Settings):
    mem_mb: int | None = Field(
        None, ge=1, description="Memory; for `simulate`, per thread, in place of what was measured."
    )
    runtime: int | None = Field(
        None, ge=1, description="Minutes; for `simulate`, per run, likewise."
    )
    threads: int | None = Field(None, ge=1, description="Most threads of a `simulate` job.")


class RuleResources(Settings):
    trees: Resources = Field(default_factory=Resources)
    simulate: Resources = Field(default_factory=Resources)
    train: Resources = Field(default_factory=Resources)
    sample: Resources = Field(default_factory=Resources)
    analyse: Resources = Field(default_factory=Resources)
    max_mem_mb: int = Field(250_000, ge=1, description="No job asks for more memory.")
    max_runtime: int = Field(4320, ge=1, description="No job asks for more minutes.")


class Config(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    study: str = Field("halpha", description="A shipped study's name, or a study file's path.")
    results: str = Field(
        "results", pattern=r"^[^{}<>]+$", description="Where all is written. `$USER` is filled in."
    )
    batch: int | None = Field(None, ge=1, description="Replaces the study's `batch`.")
    resources: RuleResources = Field(
        default_factory=RuleResources, description="For the first attempt of each rule."
    )
    galform: dict[str, Any] | None = Field(
        None, description="Site settings, laid under the `simulator` block of a GALFORM study."
    )

    @property
    def results_path(self) -> Path:
        return Path(os.path.expandvars(self.results)).expanduser()
