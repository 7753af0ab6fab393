"""Read a table as its user saved it: text with any common separator, ECSV or FITS."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, suggest

MAX_BYTES = 200_000_000
MAX_PREAMBLE_LINES = 1000
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eEdD][+-]?\d+)?")
_MISSING = {"", "nan", "na", "n/a", "null", "--", "-", "#n/a"}
# A spreadsheet's #VALUE! or #N/A is a cell, not the start of a comment.
_COMMENT = re.compile(r'(^"?|[\s,;])#(?!N/A|[A-Z/0]{3,6}[!?]).*|^\s*[%!].*')
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class TextTable:
    """Cells as text, each row with its line number in the file."""

    path: Path
    header: list[str] | None
    rows: list[list[str]]
    lines: list[int]

    @property
    def width(self) -> int:
        return len(self.header or self.rows[0])

    def has(self, column: str) -> bool:
        return _plain(column) in map(_plain, self.header or ())

    def position(self, column: str | int) -> int:
        """Find a column by its name in any letter case, or by its number counted from 1."""
        if isinstance(column, int):
            if not 1 <= column <= self.width:
                raise InputError(f"{self.path} has no column {column}: it has {self.width}.")
            return column - 1
        if self.header is None:
            raise InputError(
                f"{self.path} has no header row, so no column '{column}'. "
                "Give the column's number, counted from 1."
            )
        exact = [i for i, name in enumerate(self.header) if name == column]
        found = exact or [i for i, name in enumerate(self.header) if _plain(name) == _plain(column)]
        if not found:
            raise InputError(
                f"{self.path} has no column '{column}'. {suggest(column, self.header)}"
            )
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns named '{column}'.")
        return found[0]

    def text(self, column: str | int) -> list[str]:
        position = self.position(column)
        return [row[position] for row in self.rows]

    def numbers(self, column: str | int) -> Array:
        """A column as floats, with NaN where a value is missing."""
        cells = self.text(column)
        commas = [i for i, cell in enumerate(cells) if "," in cell and _is_number(cell)]
        if commas and (
            any("." in cell for cell in cells)
            or all(_THOUSANDS.fullmatch(cells[i]) for i in commas)
        ):
            raise InputError(
                f"{self.path}, line {self.lines[commas[0]]}: the comma in '{cells[commas[0]]}' "
                "may mark decimals or thousands. Write a decimal point and no thousands separator."
            )
        values = np.full(len(cells), np.nan)
        for index, cell in enumerate(cells):
            if _is_number(cell):
                values[index] = float(cell.lower().replace("d", "e").replace(",", "."))
            elif cell.lower() not in _MISSING:
                raise InputError(
                    f"{self.path}, line {self.lines[index]}: '{cell[:40]}' in column "
                    f"{column!r} is not a finite number."
                )
        return values

    def select(self, keep: Array) -> "TextTable":
        chosen = np.flatnonzero(keep)
        return TextTable(
            self.path, self.header, [self.rows[i] for i in chosen], [self.lines[i] for i in chosen]
        )


def read_table(path: Path, *, max_bytes: int = MAX_BYTES) -> TextTable:
    """Read the rows of data, skipping comments, titles and empty rows."""
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB.")
    if path.suffix.lower() in (".ecsv", ".fits", ".fit"):
        return _read_with_astropy(path)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    try:
        return _parse(path, text.replace("−", "-").split("\n"))
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None


def _parse(path: Path, raw_lines: list[str]) -> TextTable:
    uncommented = (_COMMENT.sub("", line) for line in raw_lines)
    lines = [(n, line) for n, line in enumerate(uncommented, 1) if line.strip(' \t\xa0,;|"')]
    separator = _separator([line for _, line in lines[-20:]])
    rows = [(number, _split(line, separator)) for number, line in lines]
    start = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if start is None or start > MAX_PREAMBLE_LINES:
        raise InputError(f"{path} has no rows of numbers.")
    header = _header(rows[:start], len(_trimmed(rows[start][1])))
    body = [(number, cells) for number, cells in rows[start:] if _trimmed(cells) != header]
    if header is None:
        header = _commented_header(raw_lines[: body[0][0] - 1], separator, body[0][1])
    width = len(header) if header else max(len(_trimmed(cells)) for _, cells in body)
    for number, cells in body:
        if len(_trimmed(cells)) > width or (len(cells) < width and separator is None):
            raise InputError(f"{path}, line {number}: {len(cells)} values where {width} are due.")
    padded = [(cells + [""] * width)[:width] for _, cells in body]
    return TextTable(path, header, padded, [number for number, _ in body])


def _separator(lines: list[str]) -> str | None:
    """The separator that splits the last lines into the most numbers. None means white space."""

    def numbers_found(separator: str | None) -> int:
        return sum(_is_number(cell) for line in lines for cell in _split(line, separator))

    return max((";", "|", None, "\t", ","), key=lambda s: (numbers_found(s), _keeps(s, lines)))


def _keeps(separator: str | None, lines: list[str]) -> bool:
    """Whether tabs are true separators, which keep empty cells and spaces in names."""
    return separator == "\t" and not any("\t\t" in line or line[0] == "\t" for line in lines)


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        line, separator = " ".join(line.split()), " "
    reader = csv.reader([line], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def _is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _is_data(cells: list[str]) -> bool:
    """At least half of two or more cells are numbers, or marks of a missing one."""
    if len(cells) >= 2 and _is_number(cells[0]) and not cells[0].isdigit():
        return True  # However garbled the rest: a row of data must never pass for a header.
    filled = [cell for cell in cells if cell]
    numeric = sum(_is_number(c) or c.lower().lstrip("+-") in {*_MISSING, "inf"} for c in filled)
    return (
        len(cells) >= 2
        and numeric > 0
        and 2 * numeric >= len(filled)
        and (numeric >= 2 or _is_number(cells[0]) or (cells[-1] == "" and len(filled) > 1))
    )


def _header(above: list[tuple[int, list[str]]], width: int) -> list[str] | None:
    if above and len(names := _trimmed(above[-1][1])) >= width:
        return names
    return None


def _commented_header(
    above: list[str], separator: str | None, first: list[str]
) -> list[str] | None:
    """The last comment before the data, if it has one name per column."""
    comments = [line.strip() for line in above if line.strip().startswith("#")]
    names = _split(comments[-1].lstrip("# ") or "-", separator) if comments else []
    return names if len(names) == len(first) and not any(map(_is_number, names)) else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())


def _read_with_astropy(path: Path) -> TextTable:
    from astropy.table import Table

    try:
        table = Table.read(path, format="ascii.ecsv" if path.suffix.lower() == ".ecsv" else "fits")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
    if not len(table):
        raise InputError(f"{path} has no rows of numbers.")
    rows = [[str(cell).strip() for cell in row] for row in table.iterrows()]
    return TextTable(path, list(table.colnames), rows, list(range(1, len(rows) + 1)))
