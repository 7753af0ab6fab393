"""A table's cells, and its columns as text or numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import SupportsIndex

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, suggest
from galcal.tabular.cells import Cell, is_number, parse

Column = int | str
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class TextTable:
    """Cells as text, each row with its line number in the file (in a binary file, its row)."""

    path: Path
    header: list[str] | None
    rows: list[list[str]]
    lines: list[int]
    other_headers: Sequence[list[str]] = ()
    """Further rows above the data that have a word for each column."""
    preamble: str = ""
    """All text above the first row."""
    decimal_commas: bool = False
    """Some cell, such as 0,25, shows that commas mark decimals."""

    @property
    def width(self) -> int:
        return len(self.header or self.rows[0])

    def has(self, column: str) -> bool:
        return any(plain_name(column) in map(plain_name, names) for names in self._headers)

    def position(self, column: Column) -> int:
        """Find a column by its name in any letter case, or by its number counted from 1."""
        if isinstance(column, int):
            if not 1 <= column <= self.width:
                raise InputError(f"{self.path} has no column {column}: it has {self.width}.")
            return column - 1
        if self.header is None:
            raise InputError(
                f"{self.path} has no header with a name for each column, so no column '{column}'. "
                "Give the column's number, counted from 1."
            )
        for names in self._headers:
            found = [i for i, name in enumerate(names) if name == column] or [
                i for i, name in enumerate(names) if plain_name(name) == plain_name(column)
            ]
            if len(found) > 1:
                raise InputError(f"{self.path} has {len(found)} columns named '{column}'.")
            if found:
                return found[0]
        raise InputError(f"{self.path} has no column '{column}'. {suggest(column, self.header)}")

    def text(self, column: Column) -> list[str]:
        position = self.position(column)
        return [row[position] for row in self.rows]

    def numbers(self, column: Column) -> Array:
        """A column of plain, finite numbers, with NaN where a value is missing."""
        value, down, _, limit = self.measurements(column)
        for row in np.flatnonzero(np.isinf(value) | ~np.isnan(down) | (limit != 0)):
            raise self.complaint(row, column, "is not a finite number")
        return np.asarray(value)

    def measurements(self, column: Column) -> Array:
        """(4, rows): the fields of each `Cell`, for columns that hold `1.2 ± 0.3` or `<5`."""
        texts = self.text(column)
        commas = [i for i, text in enumerate(texts) if "," in text and is_number(text)]
        if commas and (
            any("." in text and is_number(text) for text in texts)
            or not (self.decimal_commas or has_decimal_comma(texts))
        ):
            raise InputError(
                f"{self.path}, line {self.lines[commas[0]]}: the comma in '{texts[commas[0]]}' "
                "may mark decimals or thousands. Write a decimal point and no thousands separator."
            )
        cells = list(map(parse, texts))
        if None in cells:
            raise self.complaint(cells.index(None), column, "is not a finite number")
        return np.array(cells, dtype=float).reshape(-1, len(Cell._fields)).T

    def select(self, keep: Array) -> "TextTable":
        chosen = np.flatnonzero(keep)
        return replace(
            self, rows=[self.rows[i] for i in chosen], lines=[self.lines[i] for i in chosen]
        )

    def complaint(self, row: SupportsIndex, column: Column, cause: str) -> InputError:
        text = self.rows[row][self.position(column)][:40]
        return InputError(
            f"{self.path}, line {self.lines[row]}: '{text}' in column {column!r} {cause}."
        )

    @property
    def _headers(self) -> list[list[str]]:
        return [self.header, *self.other_headers] if self.header else []


def has_decimal_comma(texts: Sequence[str]) -> bool:
    return any("," in text and not _THOUSANDS.fullmatch(text) and is_number(text) for text in texts)


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
