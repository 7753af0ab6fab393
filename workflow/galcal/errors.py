"""The ways things go wrong, each with its own consequence."""

import difflib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """The user's input is wrong. The message names the file, the key or line, and the cause."""


class DamagedFile(InputError):
    """One of galcal's own files cannot be read."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged ({cause})")
        self.path = path


class ModelFailure(Exception):
    """The model gave no usable output. It is stored if other parameters still work."""


class ModelTimeout(ModelFailure):
    """The model passed its time limit. A longer limit reopens the run."""


class ModelKilled(ModelFailure):
    """The model was killed outright, as it is when memory runs out."""


class MissingCurve(ModelFailure):
    """The output lacks a data set that the study fits."""


class NodeFault(Exception):
    """The machine, not the parameters, stopped a run. Nothing is stored, so it is tried again."""


@contextmanager
def located(where: object) -> Iterator[None]:
    """Put `where` in front of any complaint about the input."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}" if where else str(error)) from None


@contextmanager
def disk_faults() -> Iterator[None]:
    """Turn a full, read-only or unreachable disk into a message."""
    try:
        yield
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        cause = os.strerror(error.errno) if error.errno else error
        raise NodeFault(f"{where}{cause}. Mend that and run the same command again.") from None


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence offering the known word nearest to `word`, or all of them."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    if close:
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"Choose from: {', '.join(list(by_lower.values())[:40])}."
