"""Read and edit GALFORM's `key = value` files. Keys match whole, in any letter case."""

import math
import re
from collections.abc import Mapping

from galcal.errors import InputError
from galcal.settings import Override, Scalar

_KEY = r"[A-Za-z]\w*"
_ASSIGNMENT = re.compile(
    rf"(?P<start>[ \t]*(?P<key>{_KEY})[ \t]*=[ \t]*)(?P<value>[^#]*?)(?P<end>\s*(#.*)?)"
)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eEdD][+-]?\d+)?", re.ASCII)
_BOOLEANS = {".true.": True, ".false.": False}


def parse(text: str, source: object = "The parameter file") -> dict[str, Override]:
    """The values by key, as the file spells it. Every number is a float."""
    values: dict[str, Override] = {}
    seen: dict[str, tuple[int, Override]] = {}
    for number, line in enumerate(_lines(text), 1):
        if not line.partition("#")[0].strip():
            continue
        found = _ASSIGNMENT.fullmatch(line)
        if not found or not found["value"]:
            raise InputError(f"{source}, line {number}: '{line.strip()[:60]}' is not key = value.")
        if found["value"].startswith("[") != found["value"].endswith("]"):
            raise InputError(f"{source}, line {number}: a list opens and closes on one line.")
        key, value = found["key"], parse_value(found["value"])
        first, earlier = seen.setdefault(key.lower(), (number, value))
        if earlier != value:
            raise InputError(
                f"{source}, line {number}: {key} has another value on line {first}, "
                "and it is not known which GALFORM would use. Delete one."
            )
        if first == number:
            values[key] = value
    return values


def edit(text: str, values: Mapping[str, Override]) -> str:
    """Set each key exactly once: in its place if it is there, else at the end."""
    wanted = {key.lower(): key for key in values}
    waiting = dict(wanted)
    lines = []
    for line in _lines(text):
        found = _ASSIGNMENT.fullmatch(line)
        if not found or found["key"].lower() not in wanted:
            lines.append(line)
        elif key := waiting.pop(found["key"].lower(), None):
            lines.append(found["start"] + format_value(key, values[key]) + found["end"])
    lines += [f"{key} = {format_value(key, values[key])}" for key in waiting.values()]
    return "".join(f"{line}\n" for line in lines)


def parse_value(text: str) -> Override:
    if text.startswith("["):
        return [_parse_scalar(item.strip()) for item in text[1:-1].split(",")]
    return _parse_scalar(text)


def format_value(key: str, value: Override) -> str:
    if not re.fullmatch(_KEY, key, re.ASCII):
        raise InputError(f"{key!r} cannot be a GALFORM key: use letters, digits and underscores.")
    if not isinstance(value, list):
        return _format_scalar(key, value, forbidden="#[]")
    if not value:
        raise InputError(f"{key}: GALFORM cannot read an empty list.")
    return f"[{', '.join(_format_scalar(key, item, forbidden='#[],') for item in value)}]"


def format_number(value: float) -> str:
    """Exact. A whole number has no point, as Fortran reads that into integers and reals alike."""
    return str(int(value)) if value == int(value) and abs(value) < 2**31 else repr(float(value))


def lower_keys(values: Mapping[str, Override]) -> dict[str, Override]:
    return {key.lower(): value for key, value in values.items()}


def _lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff").rstrip("\r\n")) if text else []


def _parse_scalar(text: str) -> Scalar:
    if _NUMBER.fullmatch(text):
        return float(text.lower().replace("d", "e"))
    return _BOOLEANS.get(text.lower(), text)


def _format_scalar(key: str, value: Scalar, forbidden: str) -> str:
    if isinstance(value, bool):
        return ".true." if value else ".false."
    if not isinstance(value, str):
        if not math.isfinite(value):
            raise InputError(f"{key}: {value} is not a finite number.")
        return format_number(value)
    if not value.strip() or not value.isprintable() or set(value) & set(forbidden):
        raise InputError(
            f"{key}: GALFORM cannot read {value!r}. Text is one line without any of {forbidden}"
        )
    return value.strip()
