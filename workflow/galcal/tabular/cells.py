"""What one cell says: a number, perhaps with its errors or the sign of a limit."""

import math
import re
from typing import NamedTuple

NOT_MEASURED = re.compile(r"[-–—]+|\.{2,}|…|\$?\\(nodata|[lc]?dots)\$?|\$-+\$")
"""An author's mark for a bin with no measurement."""
_UNKNOWN = {"", "nan", "-nan", "+nan", "na", "n/a", "null", "none", "#n/a"}
_DIGITS = r"(?:\d+(?:\.\d*|,\d+)?|[.,]\d+)"
# Fortran leaves the E out of a three-digit exponent, and always writes a point before it.
_BARE_EXPONENT = r"\d*\.\d{3,}[+-]\d{3}(?![\d.])"
_POWER = r"(?:[ed][+-]?\d+|[x*]10\^?[+-]\d+|[x*]10\^\d+)"
_SIZE = rf"(?:{_BARE_EXPONENT}|10\^[+-]?\d+|{_DIGITS}{_POWER}?|inf(?:inity)?)"
_MEASUREMENT = re.compile(
    rf"""(?P<limit>[<>])?=?(?P<open>\()?(?P<value>[+-]?{_SIZE})
    (?: ±(?P<error>{_SIZE})
      | \^?\+(?P<up>{_SIZE})[_/]?-(?P<down>{_SIZE})
      | _?-(?P<down_first>{_SIZE})[\^/]?\+(?P<up_last>{_SIZE})
      | _(?P<down_unsigned>{_SIZE})\^(?P<up_unsigned>{_SIZE})
    )?(?(open)\)(?P<power>{_POWER}))""",
    re.VERBOSE | re.ASCII,
)
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"\\tablenotemark\{\w+\}|\^\{?(\\rm )?([a-h*]|\\dd?agger)\}?(?=\$?$)|[†‡]": "",
        r"\\phantom\{[^}]*\}|\\ph[nsd]|\\(mathrm|rm|mathbf|textbf|bf|left|right)|\\[,;! ]": "",
        r"\\pm|\+/?-": "±",
        r"\\times|\\cdot|[×·]": "x",
        r"\\(leq?|lesssim|lt)|[≤≲]": "<",
        r"\\(geq?|gtrsim|gt)|[≥≳]": ">",
        r"\\infty|∞": "inf",
        r"\*\*|(?<=10)(?=[⁰¹²³⁴-⁹])": "^",
        r"[${}~]": "",
        r"(?<![\d.,])\s+|\s+(?![\d.,])": "",  # A space between digits is not for us to close.
    }.items()
]
_SIGNS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")


class Cell(NamedTuple):
    value: float
    down: float = math.nan
    up: float = math.nan
    limit: int = 0
    """1 for an upper limit, -1 for a lower one."""


def is_missing(text: str) -> bool:
    return text.lower() in _UNKNOWN or NOT_MEASURED.fullmatch(text) is not None


def is_number(text: str) -> bool:
    return not is_missing(text) and parse(text) is not None


def is_limit(text: str) -> bool:
    cell = parse(text)
    return cell is not None and cell.limit != 0


def parse(text: str) -> Cell | None:
    """None if it is no number. A missing value is NaN, and a comma marks decimals."""
    if text.isascii() and "_" not in text:
        try:
            return Cell(float(text))
        except ValueError:
            pass
    if is_missing(text):
        return Cell(math.nan)
    found = _MEASUREMENT.fullmatch(text.lower()) or _MEASUREMENT.fullmatch(_plain(text))
    if not found:
        return None
    down = found["error"] or found["down"] or found["down_first"] or found["down_unsigned"]
    up = found["error"] or found["up"] or found["up_last"] or found["up_unsigned"]
    value, power = found["value"], found["power"] or ""
    last = found["down"] or up
    if not power and last and re.search(_POWER, last) and not re.search(_POWER, value):
        # In 1.2±0.3e-4 the power may be that of both numbers.
        mantissa = _number(re.sub(_POWER, "", last))
        if _number(last) < 1e-2 * abs(_number(value)) <= mantissa or _number(last) > 1e2 * mantissa:
            return None
    factor = _number("1" + power)
    centre, below, above = (_number(part or "nan") * factor for part in (value, down, up))
    return Cell(centre, below, above, {"<": 1, ">": -1}.get(found["limit"], 0))


def _plain(text: str) -> str:
    text = text.lower()
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text)
    return text.translate(_SIGNS)


def _number(text: str) -> float:
    text = re.sub(r"^([+-]?)10\^", r"\g<1>1e", text)
    text = re.sub(r"[x*]10\^?|d|(?<=\d)(?=[+-])", "e", text, count=1)
    return float(text.replace(",", "."))
