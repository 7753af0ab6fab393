"""Numbers, names and tables, each written once for both LaTeX and the page."""

import html
import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from galcal.problem.symbols import SYMBOLS
from galcal.report.latex import MATHEMATICS, latex_text

PLAIN_POWERS = range(-3, 6)
"""Numbers of these powers of ten are written out in full."""
MOST_DIGITS = 10
NOTE_WIDTH = 80
"""In characters: a LaTeX table's notes are broken by hand, as its width is not known."""
ROW_HEIGHT = 1.25
"""In lines, which keeps the errors of one row off those of the next."""
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Cell:
    tex: str
    html: str

    def __add__(self, other: "Cell") -> "Cell":
        return Cell(self.tex + other.tex, self.html + other.html)

    def __html__(self) -> str:
        return self.html


def words(text: str) -> Cell:
    return Cell(latex_text(text), html.escape(text))


DASH = words("–")


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str]

    def latex(self, credit: str) -> str:
        """A `tabular` that needs no package. Its notes are part of it, so they reach the paper."""
        rows = [list(map(words, self.header)), *self.rows]
        head, *body = (" & ".join(cell.tex for cell in row) + r" \\" for row in rows)
        lines = textwrap.wrap(" ".join([*self.notes, f"{credit}."]), NOTE_WIDTH)
        across = rf"\multicolumn{{{len(self.header)}}}{{l}}"
        notes = [rf"{across}{{\footnotesize {latex_text(line)}}} \\" for line in lines]
        opening, rule = rf"\begin{{tabular}}{{l{'c' * (len(self.header) - 1)}}}", r"\hline"
        tabular = "\n".join([opening, rule, head, rule, *body, rule, *notes, r"\end{tabular}"])
        return f"{{\\renewcommand{{\\arraystretch}}{{{ROW_HEIGHT}}}%\n{tabular}}}\n"


def number_text(value: float | None, width: float = 0) -> str:
    """Three significant figures, or more where an interval of this `width` needs them."""
    if value is None or not math.isfinite(value):
        return "–"
    mantissa, power = _rounded(value, width)
    return mantissa.replace("-", "−") + _times(power).html


def number(value: float | None, width: float = 0) -> Cell:
    if value is None or not math.isfinite(value):
        return DASH
    mantissa, power = _rounded(value, width)
    return Cell(f"${mantissa}{_times(power).tex}$", number_text(value, width))


def exact(value: float) -> Cell:
    """For a number that the user wrote, or a whole one."""
    return number(value, abs(value) * 10**-MOST_DIGITS)


def span(low: float, high: float, width: float | None = None) -> Cell:
    if not math.isfinite(low + high):
        return DASH
    width = high - low if width is None else width
    return number(low, width) + words(" to ") + number(high, width)


def interval(low: float, middle: float, high: float) -> Cell:
    """All three numbers end at the second significant figure of the smaller error."""
    if not math.isfinite(low + middle + high):
        return DASH
    values = middle, high - middle, middle - low
    smaller = min((error for error in values[1:] if error > 0), default=abs(middle) or 1)
    power = _power(max(map(abs, values)))
    places = min(MOST_DIGITS, 1 - math.floor(math.log10(smaller)) + power)
    if not power and all(float(value).is_integer() for value in values):
        places = 0
    centre, up, down = (f"{round(v / 10.0**power, places) + 0:.{max(0, places)}f}" for v in values)
    opening, closing = ("(", ")") if power else ("", "")
    errors = f'<span class="errors"><sup>+{up}</sup><sub>−{down}</sub></span>'
    return Cell(
        f"${opening}{centre}^{{+{up}}}_{{-{down}}}{closing}{_times(power).tex}$",
        f"{opening}{centre.replace('-', '−')}{errors}{closing}{_times(power).html}",
    )


def plus_minus(value: float | None, error: float | None) -> Cell:
    if value is None or not error:
        return number(value)
    return number(value, error) + words(" ± ") + number(float(f"{error:.2g}"))


def logarithm_text(value: float, error: float) -> str:
    """For a log evidence. The error is rounded up, so that it never reads as zero."""
    return f"{value:.1f} ± {math.ceil(round(10 * error, 6)) / 10 or 0.1:.1f}".replace("-", "−")


def symbol(parameter: Mapping[str, Any], *, with_unit: bool = True) -> Cell:
    """The study's label for a parameter, or else its symbol in print, or else its name."""
    if parameter["label"] or parameter["name"] not in SYMBOLS:
        return words(parameter["label"] or parameter["name"])
    letter, subscript, unit = SYMBOLS[parameter["name"]]
    tex = MATHEMATICS.get(letter, letter) + (rf"_{{\mathrm{{{subscript}}}}}" if subscript else "")
    after = f" [{unit}]" if unit and with_unit else ""
    return Cell(f"${tex}${after}", f"<i>{letter}</i><sub>{subscript}</sub>{after}")


def has_symbol(parameter: Mapping[str, Any]) -> bool:
    return bool(parameter["label"]) or parameter["name"] in SYMBOLS


def raised(power: int) -> str:
    return str(power).translate(_RAISED)


def _power(size: float) -> int:
    power = math.floor(math.log10(size)) if size else 0
    return 0 if power in PLAIN_POWERS else power


def _rounded(value: float, width: float) -> tuple[str, int]:
    ratio = abs(value) / width if width > 0 and value else 1
    value = float(f"{value:.{min(MOST_DIGITS, max(3, 2 + math.floor(math.log10(ratio))))}g}")
    power = _power(abs(value))
    return f"{value / 10.0**power + 0:.{MOST_DIGITS}g}", power


def _times(power: int) -> Cell:
    if not power:
        return Cell("", "")
    return Cell(rf"\times10^{{{power}}}", f" × 10{raised(power)}")
