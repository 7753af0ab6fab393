"""Calibrate galaxy formation models to observations."""

import os
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from galcal.report.results import Results


def load(folder: str | os.PathLike[str]) -> "Results":
    """Open a finished study, such as "results/halpha"."""
    from galcal.report.results import Results

    return Results(folder)
