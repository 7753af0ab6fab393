"""How each kind of parameter file spells a value, so that the model reads back just that value."""

import html
import json
import re
from dataclasses import dataclass

from galcal.errors import InputError
from galcal.models.command.settings import Syntax
from galcal.settings import Override, Scalar

_HARMLESS = re.compile(r"[\w./+-]*")
"""Text that may be part of an unquoted value in any syntax."""


@dataclass(frozen=True)
class Place:
    """Where a placeholder stands in its line."""

    quote: str = ""
    """The quotation mark that is open there."""
    alone: bool = True
    """False if it is only part of a word, as in `{{directory}}/galaxies`."""
    separator: str | None = None
    """Between the items of a list, if the template gives one."""


def spell(value: Override, syntax: Syntax, place: Place) -> str:
    if isinstance(value, list):
        bracketed = syntax in ("yaml", "json") and not place.quote and place.separator is None
        usual = " " if syntax in ("plain", "xml") or place.quote else ", "
        items = (place.separator or usual).join(spell(item, syntax, place) for item in value)
        return f"[{items}]" if bracketed else items
    return _text(value, syntax, place) if isinstance(value, str) else _number(value, syntax)


def _number(value: Scalar, syntax: Syntax) -> str:
    if isinstance(value, bool):
        return f".{value}.".lower() if syntax == "namelist" else str(value).lower()
    if isinstance(value, int):
        return str(value)
    # The shortest digits that read back exactly. YAML 1.1 takes 1e-05, with no point, for text.
    return re.sub(r"^(-?\d+)e", r"\1.0e", repr(float(value)))


def _text(text: str, syntax: Syntax, place: Place) -> str:
    if re.search(r"[\x00-\x1f\x7f\x85\u2028\u2029]", text):
        raise InputError(f"{text!r} holds a line break or control character.")
    if syntax == "xml":
        return html.escape(text)
    if syntax == "plain":
        if place.quote and place.quote in text:
            raise InputError(f"{text!r} holds the quotation mark that stands around it.")
        return text
    if not place.quote and not place.alone:
        if not _HARMLESS.fullmatch(text):
            raise InputError(f"{text!r} is only part of a value. Put quotes around all of it.")
        return text
    quote = place.quote or ("'" if syntax == "namelist" else '"')
    doubled = syntax == "namelist" or quote == "'"
    inner = (
        text.replace(quote, quote * 2) if doubled else json.dumps(text, ensure_ascii=False)[1:-1]
    )
    return inner if place.quote else f"{quote}{inner}{quote}"
