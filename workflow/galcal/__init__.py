"""Calibrate galaxy formation models to observations."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"
# Jobs reach the package through a link in each working folder, and numba caches by path.
__path__ = [str(Path(__file__).resolve().parent)]

if TYPE_CHECKING:
    from galcal.models.function import Model
    from galcal.report.results import Results


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open a finished study, such as "results/halpha"."""
    from galcal.report.results import Results

    return Results(folder)


def calibrate(
    study: str | os.PathLike[str] | dict[str, Any],
    model: "Model | None" = None,
    results: str | os.PathLike[str] = "results",
    *,
    progress: bool = True,
) -> "Results":
    """Run a study to its end in this process, going on from what `results` already holds.

    `study` is a study file, or the same keys as a dict. `model` stands in for its `simulator`:
    it takes a dict of parameters, and returns x and linear y for each data set.
    """
    from galcal.jobs import in_process

    return load(in_process.calibrate(study, model, Path(results), progress=progress))
