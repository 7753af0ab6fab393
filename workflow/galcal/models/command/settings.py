"""The `simulator` block for a user's own program."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from galcal.settings import Settings


class CommandSettings(Settings):
    kind: Literal["command"] = Field("command", description="Selects this simulator.")
    command: str = Field(
        min_length=1,
        description="Reads `{parameters}` (JSON) and writes `{output}` (CSV: dataset,x,y). "
        "`{study_dir}`, `{seed}` and `{redshift}` are also filled in.",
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
    label: str | None = Field(None, description="The model's name on figures.")
    fiducial: dict[str, float] = Field(
        {}, description="Standard values of the parameters, used where the study gives none."
    )
    study_dir: Path = Field(description="The study file's folder. Filled in by galcal.")
