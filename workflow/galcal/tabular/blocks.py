"""Read a table of millions of rows a block at a time.

The top of the file is read as any other table, and settles the layout. pandas parses each later
block, unless it meets anything but plain rows: that block is then read as the top was.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.tabular.layout import padded
from galcal.tabular.reader import described_format, read_table, read_text, require_file
from galcal.tabular.splitting import SPACE, content, split, trimmed
from galcal.tabular.table import TextTable, has_decimal_comma

MAX_BYTES = 4_000_000_000
TOP_CHARACTERS = 500_000
BLOCK_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Block:
    lines: Array
    names: list[tuple[Array, list[str]]]
    """For each column of text: each row's position among the distinct texts, and those."""
    numbers: Array
    """(rows, columns), with NaN where a value is missing."""


class LongTable:
    def __init__(self, path: Path) -> None:
        require_file(path, MAX_BYTES)
        self.path, self._separator = path, ""
        with self._open() as file:
            lines = file.readlines(TOP_CHARACTERS)
            is_whole = not file.read(1)
        top, self._top_lines = "".join(lines), len(lines)
        if is_whole or "\0" in top or top.startswith("SIMPLE") or described_format(top):
            self.top = read_table(path)
        else:
            self.top, self._separator = read_text(path, top)
            self._top_lines = self.top.lines[-1]

    def blocks(self, text: Sequence[str], numbers: Sequence[str]) -> Iterator[Block]:
        yield _block_of(self.top, text, numbers)
        if not self._separator:
            return
        with self._open() as file:
            for _ in range(done := self._top_lines):
                file.readline()
            while chunk := file.read(BLOCK_CHARACTERS) + file.readline():
                count = chunk.count("\n") + (not chunk.endswith("\n"))
                lines = np.arange(done + 1, done + count + 1)
                block = self._plain(chunk, lines, text, numbers)
                yield block or _block_of(self._any(chunk, done + 1), text, numbers)
                done += count

    def _open(self) -> io.TextIOWrapper:
        return self.path.open(encoding="utf-8-sig", errors="replace")

    def _plain(
        self, chunk: str, lines: Array, text: Sequence[str], numbers: Sequence[str]
    ) -> Block | None:
        import pandas as pd

        named, counted = ([self.top.position(c) for c in columns] for columns in (text, numbers))
        if any(mark in chunk for mark in "#%!"):
            return None
        try:
            frame = pd.read_csv(
                io.BytesIO(chunk.encode()),
                sep=r"\s+" if self._separator == SPACE else self._separator,
                decimal="," if self.top.decimal_commas and self._separator != "," else ".",
                header=None,
                dtype=dict.fromkeys(named, "object") | dict.fromkeys(counted, "float64"),
                na_filter=False,
                skipinitialspace=True,
                low_memory=False,
            )
        except ValueError:
            return None
        if frame.shape != (len(lines), self.top.width):
            return None
        coded = (frame[position].factorize() for position in named)
        names = [(codes, [name.strip() for name in distinct]) for codes, distinct in coded]
        return Block(lines, names, frame[counted].to_numpy())

    def _any(self, chunk: str, first: int) -> TextTable:
        top, separator = self.top, self._separator
        lines = content(enumerate(chunk.replace("−", "-").split("\n"), first))
        rows = {number: split(text, separator) for number, text in lines}
        rows = {number: cells for number, cells in rows.items() if trimmed(cells) != top.header}
        cells = padded(self.path, list(rows), list(rows.values()), top.width, separator)
        commas = top.decimal_commas or any(map(has_decimal_comma, cells))
        return replace(top, rows=cells, lines=list(rows), decimal_commas=commas)


def _block_of(table: TextTable, text: Sequence[str], numbers: Sequence[str]) -> Block:
    coded = (np.unique(np.array(table.text(c), dtype=object), return_inverse=True) for c in text)
    names = [(codes, distinct.tolist()) for distinct, codes in coded]
    values = np.column_stack([table.numbers(column) for column in numbers])
    return Block(np.array(table.lines, dtype=int), names, values)
