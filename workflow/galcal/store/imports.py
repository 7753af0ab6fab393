"""Runs that were made elsewhere, kept as one HDF5 file.

| Data set | Content |
|---|---|
| runs, parameter_names, datasets | names, each sorted |
| parameters | (runs, parameter_names) |
| sizes | (runs, datasets): points in each curve |
| points | (2, all points): x and y of the curves, in the order of `sizes` |
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.files import FORMAT, atomic, check_format, locked
from galcal.problem.statistics.curves import Curves

_CHUNK_POINTS = 4096
_POINTS_AT_ONCE = 500_000
_LAST_DIGIT = 1e-12
"""Parsers round a decimal's last digits differently."""


class Design(NamedTuple):
    runs: list[str]
    parameter_names: list[str]
    values: Array
    """(runs, parameter_names)."""


def read_import_parameters(path: Path) -> Design:
    """Reads no curves."""
    with _opened(path) as file:
        return Design(_names(file, "runs"), _names(file, "parameter_names"), file["parameters"][()])


def stream_import(path: Path) -> Iterator[Curves]:
    """Each run's curves, in the order of `read_import_parameters`, with few in memory at once."""
    with _opened(path) as file:
        datasets, sizes = _names(file, "datasets"), file["sizes"][()]
        step = max(1, _POINTS_AT_ONCE // sizes.sum(axis=1).max())
        offset = 0
        for first in range(0, len(sizes), step):
            ends = sizes[first : first + step].cumsum().tolist()
            points = file["points"][:, offset : offset + ends[-1]]
            offset += ends[-1]
            curves = (points[:, start:end] for start, end in pairwise([0, *ends]))
            for _ in sizes[first : first + step]:
                yield {dataset: next(curves) for dataset in datasets}


def write_import(
    path: Path, design: Design, datasets: Sequence[str], curves: Iterable[Curves], replace: bool
) -> None:
    """`curves` follows the runs of `design`, and is read once."""
    with locked(path.with_name(".lock")):
        if path.exists() and not replace:
            if _holds(path, design, curves):
                return
            raise InputError(f"{path} holds other runs. Choose another name, or use --replace.")
        with atomic(path) as temporary, h5py.File(temporary, "w", locking=False) as file:
            file.attrs["format"] = FORMAT
            names = {"runs": design.runs, "parameter_names": design.parameter_names}
            for key, texts in (names | {"datasets": datasets}).items():
                file.create_dataset(key, data=np.array(texts, object), dtype=h5py.string_dtype())
            file.create_dataset("parameters", data=design.values, fletcher32=True)
            ordered = (run[dataset] for run in curves for dataset in datasets)
            sizes = np.reshape(_write_points(file, ordered), (len(design.runs), len(datasets)))
            file.create_dataset("sizes", data=sizes, fletcher32=True)


def _write_points(file: h5py.File, curves: Iterable[Array]) -> list[int]:
    layout = {"maxshape": (2, None), "chunks": (2, _CHUNK_POINTS), "fletcher32": True}
    points = file.create_dataset("points", (2, 0), "f8", **layout)
    sizes, waiting, count = [], [], 0
    for curve in chain(curves, [None]):
        if curve is not None:
            sizes.append(curve.shape[1])
            waiting.append(curve)
            count += sizes[-1]
        if waiting and (curve is None or count >= _POINTS_AT_ONCE):
            points.resize(points.shape[1] + count, axis=1)
            points[:, -count:] = np.concatenate(waiting, axis=1)
            waiting, count = [], 0
    return sizes


def _holds(path: Path, design: Design, curves: Iterable[Curves]) -> bool:
    def same(a: Array, b: Array) -> bool:
        return a.shape == b.shape and bool((abs(a - b) <= _LAST_DIGIT * abs(b)).all())

    stored = read_import_parameters(path)
    if stored[:2] != design[:2] or not same(stored.values, design.values):
        return False
    return all(
        old.keys() == new.keys() and all(same(old[name], new[name]) for name in old)
        for old, new in zip(stream_import(path), curves, strict=True)
    )


def _names(file: h5py.File, key: str) -> list[str]:
    return list(file[key].asstr()[()])


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Make it with `galcal import {path.stem}`.")
    try:
        with h5py.File(path, locking=False) as file:
            check_format(path, file.attrs["format"])
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} is damaged ({error}). Import it again with --replace.") from None
