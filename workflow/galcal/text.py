"""Users' text in a CSV file, which a spreadsheet must not run as a formula."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def as_typed(text: str) -> str:
    """The inverse of `inert`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text
