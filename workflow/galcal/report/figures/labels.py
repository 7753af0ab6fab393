"""Text for Matplotlib, which must fit its place whatever the user wrote."""

import re
from collections.abc import Mapping
from typing import Any

from galcal.problem.statistics.quantities import plain_text
from galcal.report.cells import has_symbol, symbol

_MATHEMATICS = r"(?<!\\)\$.*?(?<!\\)\$"
_WORD = re.compile(rf"(?:{_MATHEMATICS}|\S)+")
_MARKUP = re.compile(r"\\(?:rm|mathrm|,| )|[${}^_]|(?<=\\[a-zA-Z])[a-zA-Z]+|\\")


def plain(text: str) -> str:
    """Users' text on one line, which Matplotlib reads neither as mathematics nor as hidden."""
    return "\u200b" * text.startswith("_") + plain_text(" ".join(text.split()))


def length(text: str) -> int:
    """About how many characters its longest line shows."""
    shown = re.sub(_MATHEMATICS, lambda found: _MARKUP.sub("", found[0]), text)
    return max(map(len, shown.split("\n")))


def wrapped(text: str, width: int, most_lines: int = 2) -> str:
    """Broken between words and never inside mathematics; what does not fit becomes an ellipsis."""
    lines: list[str] = []
    for word in _WORD.findall(text):
        if len(word) > width and not re.search(_MATHEMATICS, word):
            word = word[: width // 2] + "…" + word[-(width // 2 - 1) :].lstrip("$")
        if lines and length(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return "\n".join(lines[:most_lines]) + "…" * (len(lines) > most_lines)


def parameter_label(parameter: Mapping[str, Any], *, with_unit: bool = True) -> str:
    if parameter["label"] or not has_symbol(parameter):
        return wrapped(plain(parameter["label"] or parameter["name"]), 26)
    return symbol(parameter, with_unit=with_unit).tex
