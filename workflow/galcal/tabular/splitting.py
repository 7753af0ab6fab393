"""Cut lines of text into cells."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from galcal.tabular.cells import is_missing, is_number

Line = tuple[int, str]
"""Its number in the file, and its text."""
SPACE, LATEX = " ", "&"
_SAMPLE = 30
"""Lines at each end of a file that decide its separator."""
# A spreadsheet's #VALUE! or #N/A is a cell, not the start of a comment.
_COMMENT = re.compile(r'(^"?|[\s,;])#(?!N/A|[A-Z/0]{3,6}[!?]).*|^\s*(%|!|//).*')
_NO_CELLS = re.compile(r'[\s,;|"]*|```\w*\s*|(?=.*([-=_*~─]{3}|:-|-:))[-=_*~─+:\s,;|"]*')
_JOINS = re.compile(r"(?<=[\d)}$])\s*(±|\+/-|\\pm|\\times|×|x(?=\s*10\^))\s*(?=[\d.$])")
_LIMIT_SIGN = re.compile(r"(?<!\S)(\$?[<>≤≥]\$?)\s+(?=[-+$]?\.?\d)")
_LATEX_ROW = re.compile(r"&.*\\\\|^[-+$\d. ]+&", re.MULTILINE)
_LATEX_MARKUP = re.compile(
    r"(?<!\\)%.*|\\(hline|tableline|(top|mid|bottom)rule|startdata|enddata)\b"
    r"|\\(cline|cmidrule(\(\w+\))?|noalign|end)\{.{0,80}?\}+|\\begin\{.*|(?<=\\\\)\s*\[.{0,80}?\]"
    r"|\\tablehead\{|\\colhead"
)


def content(lines: Iterable[Line]) -> list[Line]:
    """Without comments, empty rows and rulers."""
    uncommented = ((number, _COMMENT.sub("", text)) for number, text in lines)
    return [(number, text) for number, text in uncommented if not _NO_CELLS.fullmatch(text)]


def without_markup(lines: Iterable[Line]) -> list[Line]:
    """A LaTeX table's rows without its rules and environments."""
    rows = []
    for number, text in lines:
        for row in map(str.strip, _LATEX_MARKUP.sub("", text).split("\\\\")):
            closes_the_head = row.count("}") > row.count("{")
            rows.append((number, row.removesuffix("}") if closes_the_head else row))
    return [(number, row) for number, row in rows if row.strip("{} ")]


def find_separator(lines: Sequence[Line]) -> str:
    """The one that gives the most numbers, and then the fewest other cells."""
    sample = [text for _, text in (*lines[:_SAMPLE], *lines[_SAMPLE:][-_SAMPLE:])]
    if _LATEX_ROW.search("\n".join(sample)):
        return LATEX

    def score(separator: str) -> tuple[int, int]:
        rows = [split(text, separator) for text in sample]
        numbers = [sum(map(is_number, cells)) for cells in rows]
        return sum(numbers), -sum(len(r) - n for r, n in zip(rows, numbers, strict=True) if n)

    def rows_found(separator: str) -> int:
        return sum(any(map(is_number, split(t, separator))) for t in sample if separator in t)

    marks = [mark for mark in (";", "|", SPACE, ",") if mark == SPACE or mark in "".join(sample)]
    best = max(marks, key=score)
    if best == "," and ";" in marks and rows_found(";") >= rows_found(","):
        return ";"  # The commas mark decimals.
    return "\t" if best == SPACE and _tabs_separate(lines) else best


def _tabs_separate(lines: Sequence[Line]) -> bool:
    """Whether each tab ends a cell, which may be empty. If not, tabs only line the columns up."""
    rows = [[cell.strip() for cell in text.split("\t")] for _, text in lines if "\t" in text]
    data = [cells for cells in rows if any(map(is_number, cells))]
    if not data or len({len(cells) for cells in data}) > 1:
        return False
    if any(" " in c and not is_number(c) and all(map(is_number, c.split())) for c in data[0]):
        return False
    blanks = {tuple(map(bool, cells)) for cells in rows if len(cells) == len(data[0])}
    return len(blanks) > 1 or all(trimmed(data[0]))


def split(text: str, separator: str) -> list[str]:
    if separator == LATEX:
        from astropy.io.ascii.latex import LatexSplitter

        cells = next(LatexSplitter()([text]))
        return [cell.replace(r"\_", "_") for cell in cells]
    if separator == SPACE:
        text = " ".join(_tied(text).split())
    elif separator == "|" and text.strip().startswith("|"):
        text = text.strip()[1:].removesuffix("|")
    reader = csv.reader([text], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader, [])]


def fixed_width(texts: Sequence[str]) -> list[list[str]] | None:
    """The cells of rows that line up in columns and leave some blank. None for any other rows."""
    if any("\t" in text or '"' in text for text in texts):
        return None
    texts = [_tied(text) for text in texts]
    words = [[word.span() for word in re.finditer(r"\S+", text)] for text in texts]
    if len({tuple(b[0] - a[1] for a, b in pairwise(row)) for row in words}) == 1:
        return None  # The same gaps in every row are separators.
    used = np.zeros(max(map(len, texts)) + 2, dtype=int)
    for start, end in {span for row in words for span in row}:
        used[start + 1 : end + 1] = 1
    starts, ends = (np.flatnonzero(np.diff(used) == step).tolist() for step in (1, -1))
    if all(len(row) >= len(starts) for row in words):
        return None
    import pandas as pd

    spans = list(zip(starts, ends, strict=True))
    frame = pd.read_fwf(
        io.StringIO("\n".join(texts)), colspecs=spans, header=None, dtype=str, na_filter=False
    )
    rows: list[list[str]] = frame.to_numpy().tolist()
    crowded = (cell.split() for row in rows for cell in row if " " in cell)
    if any(sum(is_number(word) or is_missing(word) for word in cell) > 1 for cell in crowded):
        return None
    return rows


def _tied(text: str) -> str:
    """`1.2 ± 0.3` and `< 5` as one word each, tied as in LaTeX so that no other word moves."""
    for pattern in (_JOINS, _LIMIT_SIGN):
        text = pattern.sub(lambda found: found[0].replace(" ", "~"), text)
    return text


def trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]
