"""The ways things go wrong, each with its own consequence."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The user's input is wrong. The message names the file, the key or line, and the cause."""


class ModelFailure(Exception):
    """The model gave no usable output. If every attempt does so, the failure is stored."""


class ModelTimeout(ModelFailure):
    """The model passed its time limit. A longer limit reopens the run."""


class MissingCurve(ModelFailure):
    """The output lacks a data set that the study fits."""


class NodeFault(Exception):
    """The machine, not the parameters, stopped a run. Nothing is stored, so it is tried again."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence offering the known word nearest to `word`, or all of them."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    if close:
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"Choose from: {', '.join(list(by_lower.values())[:40])}."
