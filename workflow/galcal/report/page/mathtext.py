"""The Matplotlib text of an axis, for the browser."""

import re

from galcal.report.latex import MATHEMATICS

_MACROS = {macro: char for char, macro in MATHEMATICS.items()} | {r"\log": "log"}
_MACROS |= {r"\,": "\u2009", r"\ ": " ", r"\rm": ""}
_DOLLAR = re.compile(r"(?<!\\)\$")
_MACRO = r"\\[a-zA-Z]+|\\."
_SCRIPT = re.compile(rf"([_^])(\{{[^}}]*\}}|{_MACRO}|.)")


def as_runs(text: str) -> list[tuple[str, str]]:
    """Pieces of plain text, each after its place: "_" lowered, "^" raised, or "" on the line."""
    runs = []
    for position, part in enumerate(_DOLLAR.split(text)):
        if position % 2 == 0:
            runs.append(("", part.replace(r"\$", "$")))
            continue
        pieces = ["", *_SCRIPT.split(part)]
        for place, script, after in zip(
            ["", *pieces[2::3]], pieces[::3], pieces[1::3], strict=True
        ):
            runs += [(place, _plain(script)), ("", _plain(after))]
    return [run for run in runs if run[1]]


def _plain(mathematics: str) -> str:
    text = re.sub(_MACRO, lambda found: _MACROS.get(found[0], ""), mathematics.replace(r"\rm ", ""))
    return re.sub("[{}]", "", text).replace("-", "−")
