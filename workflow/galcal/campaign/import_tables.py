"""Read the parameters and outputs of runs made elsewhere from plain tables, by run name."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.statistics.curves import Curves, split_curves
from galcal.store.imports import Design
from galcal.tabular.blocks import Block, LongTable
from galcal.tabular.cells import is_number

_ROW = np.dtype([("run", "i4"), ("dataset", "i4"), ("line", "i4"), ("x", "f8"), ("y", "f8")])
_BYTES_AT_ONCE = 10_000_000
"""Of the table's text: the runs are put in order in groups of about this size."""
_NOT_A_PARAMETER = "Use --ignore-columns for a column that is not a parameter."


def read_parameters(path: Path, run_column: str, ignore: Collection[str]) -> Design:
    """Runs and parameters, each sorted by name."""
    table = _with_columns(path, [run_column, *ignore])
    others = {table.top.position(column) for column in (run_column, *ignore)}
    names = sorted(n for i, n in enumerate(table.top.header or ()) if n and i not in others)
    if not names:
        raise InputError(f"{path} has no column of parameters.")
    for name in names:
        if not any(map(is_number, table.top.text(name))):
            raise InputError(f"{path}: {name} holds no numbers. {_NOT_A_PARAMETER}")
    lines: dict[str, int] = {}
    values = []
    for block in table.blocks([run_column], names):
        for row, column in np.argwhere(~np.isfinite(block.numbers)):
            raise InputError(
                f"{path}, line {block.lines[row]}: {names[column]} has no finite value. "
                + _NOT_A_PARAMETER
            )
        codes, runs = block.names[0]
        for line, code in zip(block.lines.tolist(), codes.tolist(), strict=True):
            if not (run := runs[code]):
                raise InputError(f"{path}, line {line}: the run has no name.")
            if lines.setdefault(run, line) != line:
                raise InputError(f"{path}, line {line}: run '{run}' is also on line {lines[run]}.")
        values.append(block.numbers)
    order = np.argsort(np.array(list(lines), dtype=object))
    return Design(sorted(lines), names, np.concatenate(values)[order])


def _with_columns(path: Path, columns: Sequence[str]) -> LongTable:
    table = LongTable(path)
    if not all(map(table.top.has, columns)):
        raise InputError(f"{path} has no header with the columns {', '.join(columns)}.")
    return table


class PlainOutputs:
    """A table of run, dataset, x and y, in any order and of any size.

    Its rows are sorted by run a block at a time into `scratch`, and come back a group of runs at
    a time, so that memory does not grow with the table.
    """

    def __init__(self, path: Path, runs: Sequence[str], scratch: IO[bytes]) -> None:
        self._path, self._runs, self._scratch = path, runs, scratch
        self._numbers = {run: number for number, run in enumerate(runs)}
        self._datasets: dict[str, int] = {}
        groups = min(len(runs), path.stat().st_size // _BYTES_AT_ONCE + 1)
        self._group_starts = np.arange(groups + 1) * len(runs) // groups
        self._offsets: list[Array] = []
        """For each block, where each group's rows start in `scratch`."""
        self.holders: dict[str, set[str]] = defaultdict(set)
        """The runs that have each data set."""
        table = _with_columns(path, ["run", "dataset", "x", "y"])
        for block in table.blocks(["run", "dataset"], ["x", "y"]):
            self._spill(block)

    def curves(self, runs: Sequence[str]) -> Iterator[Curves]:
        """Of these runs, which are sorted."""
        wanted = np.array([self._numbers[run] for run in runs])
        datasets = list(self._datasets)
        for group in range(len(self._group_starts) - 1):
            rows = self._rows_of(group)
            rows = rows[np.isin(rows["run"], wanted)]
            if not len(rows):
                continue
            labels = rows["run"].astype(int) * len(datasets) + rows["dataset"]
            found: dict[int, Curves] = defaultdict(dict)
            split = split_curves(labels, rows["x"], rows["y"], partial(self._locate, rows))
            for label, curve in split.items():
                found[label // len(datasets)][datasets[label % len(datasets)]] = curve
            yield from found.values()

    def _spill(self, block: Block) -> None:
        (run_codes, runs), (dataset_codes, datasets) = block.names
        if "" in datasets:
            line = block.lines[dataset_codes == datasets.index("")][0]
            raise InputError(f"{self._path}, line {line}: no data set is named.")
        numbers = [self._numbers.get(run, -1) for run in runs]
        for pair in np.unique(run_codes.astype(int) * len(datasets) + dataset_codes).tolist():
            run, dataset = divmod(pair, len(datasets))
            known = numbers[run] >= 0  # One string then serves all of a run's data sets.
            self.holders[datasets[dataset]].add(self._runs[numbers[run]] if known else runs[run])
        rows = np.empty(len(block.lines), _ROW)
        rows["run"], rows["line"] = np.array(numbers)[run_codes], block.lines
        own = [self._datasets.setdefault(name, len(self._datasets)) for name in datasets]
        rows["dataset"], (rows["x"], rows["y"]) = np.array(own)[dataset_codes], block.numbers.T
        rows = rows[np.argsort(rows["run"], kind="stable")]
        starts = np.searchsorted(rows["run"], self._group_starts)
        self._offsets.append(self._scratch.tell() + starts * _ROW.itemsize)
        self._scratch.write(rows.tobytes())

    def _rows_of(self, group: int) -> Array:
        parts = []
        for offsets in self._offsets:
            self._scratch.seek(offsets[group])
            parts.append(self._scratch.read(offsets[group + 1] - offsets[group]))
        return np.frombuffer(b"".join(parts), _ROW)

    def _locate(self, rows: Array, row: int) -> str:
        return f"{self._path}, line {rows['line'][row]}, run '{self._runs[rows['run'][row]]}'"
