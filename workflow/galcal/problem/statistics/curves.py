"""Finished curves, as a user's model or an imported table gives them."""

import re
from collections.abc import Callable
from pathlib import Path
from unicodedata import normalize

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.tabular import TextTable, read_table

Curves = dict[str, Array]
"""By data set name, a (2, points) array of x, ascending, and linear y. y = 0 is an empty bin.

Only the data set that a curve is compared with says whether y may be negative.
"""


def split_curves(
    labels: Array, x: Array, y: Array, locate: Callable[[int], str]
) -> dict[int, Array]:
    """One sorted curve for each integer label. `locate` names a row in error messages."""
    for bad, problem in (
        (~np.isfinite(x), "x is missing or not finite"),
        (~np.isfinite(y), "y is missing or not finite; write 0 for an empty bin"),
    ):
        if bad.any():
            raise InputError(f"{locate(int(bad.argmax()))}: {problem}.")
    order = np.lexsort((x, labels))
    labels, x, y = labels[order], x[order], y[order]
    repeated = np.r_[False, (labels[1:] == labels[:-1]) & (x[1:] == x[:-1])]
    if (clash := repeated & (y != np.roll(y, 1))).any():
        row = clash.argmax()
        raise InputError(f"{locate(order[row])}: x = {x[row]:g} came before with another y.")
    found, starts = np.unique(labels[~repeated], return_index=True)
    curves = np.split(np.array([x, y])[:, ~repeated], starts[1:], axis=1)
    return dict(zip(found.tolist(), curves, strict=True))


def read_curves(path: Path) -> Curves:
    """Read a table with the columns dataset, x and y."""
    table = read_table(path)
    dataset, x, y = ("dataset", "x", "y") if table.header else (1, 2, 3)
    _require_whole_last_row(table, table.text(y))
    if "" in (cells := table.text(dataset)):
        raise InputError(f"{path}, line {table.lines[cells.index('')]}: no data set is named.")
    names, labels = np.unique(cells, return_inverse=True)
    curves = split_curves(
        labels, table.numbers(x), table.numbers(y), lambda row: f"{path}, line {table.lines[row]}"
    )
    named = {str(names[label]): curve for label, curve in curves.items()}
    _require_one_spelling(path, named)
    return named


def _require_one_spelling(path: Path, curves: Curves) -> None:
    """`LF` among rows of `lf` would take a point out of the curve, and nothing would show it."""
    spellings: dict[str, str] = {}
    for name, curve in curves.items():
        first = spellings.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if first != name and not np.isin(curve[0], curves[first][0]).any():
            raise InputError(f"{path}: '{first}' and '{name}' look like parts of one data set.")


def _require_whole_last_row(table: TextTable, y: list[str]) -> None:
    """1.5e-07 cut to 1.5 or 1.5e-0 is still a number. A file of one fixed format gives it away."""
    formats = [re.sub(r"[\d+-]", "0", cell) for cell in y]
    usual = formats[0]
    is_short = formats[-1] != usual and usual.startswith(formats[-1])
    is_fixed = len(y) > 3 and set(formats[:-1]) == {usual} and "e" in usual.lower()
    if is_short and is_fixed and not table.path.read_bytes().endswith(b"\n"):
        raise InputError(f"{table.path}, line {table.lines[-1]}: the file is cut short.")
