"""Runs that were made elsewhere, kept as one HDF5 file.

| Data set | Content |
|---|---|
| runs, parameter_names, datasets | names, each sorted |
| parameters | (runs, parameter_names) |
| sizes | (runs, datasets): points in each curve |
| points | (2, all points): x and y of the curves, in the order of `sizes` |
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.files import FORMAT, atomic, check_format, locked
from galcal.problem.statistics.curves import Curves

_NAMES = ("runs", "parameter_names", "datasets")
_NUMBERS = ("parameters", "sizes", "points")


@dataclass(frozen=True)
class ImportedRun:
    name: str
    parameters: dict[str, float]
    curves: Curves


def read_import(path: Path) -> list[ImportedRun]:
    """The runs, sorted by name."""
    content = _read(path)
    runs, names, datasets = (content[key].tolist() for key in _NAMES)
    ends = content["sizes"].cumsum().tolist()
    points = content["points"]
    curves = (points[:, start:end] for start, end in zip([0, *ends], ends, strict=False))
    return [
        ImportedRun(run, dict(zip(names, row, strict=True)), {d: next(curves) for d in datasets})
        for run, row in zip(runs, content["parameters"].tolist(), strict=True)
    ]


def write_import(path: Path, content: Mapping[str, Array], replace: bool) -> None:
    with locked(path.with_name(".lock")):
        if path.exists() and not replace:
            stored = _read(path)
            if all(np.array_equal(stored[key], content[key]) for key in content):
                return
            raise InputError(f"{path} holds other runs. Choose another name, or use --replace.")
        with atomic(path) as temporary, h5py.File(temporary, "w") as file:
            file.attrs["format"] = FORMAT
            for key in _NAMES:
                file.create_dataset(key, data=content[key], dtype=h5py.string_dtype())
            for key in _NUMBERS:
                file.create_dataset(key, data=content[key], fletcher32=True)


def _read(path: Path) -> dict[str, Array]:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Make it with `galcal import {path.stem}`.")
    try:
        with h5py.File(path, locking=False) as file:
            check_format(path, file.attrs["format"])
            names = {key: file[key].asstr()[()] for key in _NAMES}
            return names | {key: file[key][()] for key in _NUMBERS}
    except (OSError, KeyError) as error:
        raise InputError(f"{path} is damaged ({error}). Import it again with --replace.") from None
