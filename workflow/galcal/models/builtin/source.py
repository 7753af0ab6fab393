"""Hashes of the model's source, which name its runs, its trees and its compiled code."""

from functools import cache
from pathlib import Path

from galcal.files import code_digest

FOLDER = Path(__file__).parent
POPULATIONS = FOLDER / "populations.h5"


@cache
def physics_digest() -> str:
    """Covers every module that can change a result."""
    plumbing = {"__init__", "jit", "parameters", "settings", "simulator", "source"}
    return code_digest(path for path in FOLDER.glob("*.py") if path.stem not in plumbing)
