"""Runs that were made elsewhere, kept as one HDF5 file.

| Data set | Content |
|---|---|
| runs, parameter_names, datasets | names, each sorted |
| parameters | (runs, parameter_names) |
| sizes | (runs, datasets): points in each curve |
| points | (2, all points): x and y of the curves, in the order of `sizes` |
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.files import FORMAT, atomic, check_format, locked
from galcal.runs.import_tables import read_galform_outputs, read_parameters, read_plain_outputs
from galcal.simulators.curves import Curves

_NAMES = ("runs", "parameter_names", "datasets")
_NUMBERS = ("parameters", "sizes", "points")


@dataclass(frozen=True)
class ImportedRun:
    name: str
    parameters: dict[str, float]
    curves: Curves


def import_runs(
    destination: Path,
    parameters: Path,
    outputs: Path,
    *,
    run_column: str = "run",
    ignore_columns: Collection[str] = (),
    k_band: int | None = None,
    r_band: int | None = None,
    flux_limit: float | None = None,
    lf_files: str = "{run}/**/gal.lf",
    dndz_files: str = "{run}/**/*dndz*",
    skip_unmatched: bool = False,
    replace: bool = False,
) -> int:
    """Join parameters and outputs by run name, store them, and return the number of runs.

    `outputs` is a table of run, dataset, x and y, or a folder of GALFORM's tables. Those become
    `k_lf` and `r_lf` (M_AB - 5 log10 h; h^3 Mpc^-3 mag^-1) from the given positions in `idband`,
    counted from 1, and `halpha_dndz` (z; deg^-2) above `flux_limit` in erg/s/cm^2.
    """
    names, values = read_parameters(parameters, run_column, ignore_columns)
    bands = {name: band for name, band in (("k_lf", k_band), ("r_lf", r_band)) if band is not None}
    if outputs.is_dir():
        curves = read_galform_outputs(
            outputs, bands=bands, lf_files=lf_files, flux_limit=flux_limit, dndz_files=dndz_files
        )
    elif not outputs.is_file():
        raise InputError(f"{outputs}: no such file or folder.")
    elif bands or flux_limit is not None:
        raise InputError(f"{outputs} is a plain table, so bands and a flux limit do not apply.")
    else:
        curves = read_plain_outputs(outputs)
    runs = _matched(values.keys(), curves, parameters, outputs, skip_unmatched)
    datasets = sorted(curves[runs[0]])
    ordered = [curves[run][dataset] for run in runs for dataset in datasets]
    content = {
        "runs": np.array(runs, dtype=object),
        "parameter_names": np.array(names, dtype=object),
        "datasets": np.array(datasets, dtype=object),
        "parameters": np.array([values[run] for run in runs]),
        "sizes": np.reshape([curve.shape[1] for curve in ordered], (len(runs), -1)),
        "points": np.concatenate(ordered, axis=1),
    }
    _write(destination, content, replace)
    return len(runs)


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


def _matched(
    named: Collection[str],
    curves: Mapping[str, Curves],
    parameters: Path,
    outputs: Path,
    skip: bool,
) -> list[str]:
    """The runs that have parameters and every data set."""
    datasets = sorted(set().union(*(curves[run] for run in named if run in curves)))
    gaps = {
        f"are in {parameters} but not in {outputs}": set(named) - curves.keys(),
        f"are in {outputs} but not in {parameters}": curves.keys() - set(named),
    }
    for dataset in datasets:
        gaps[f"lack the data set '{dataset}'"] = {
            run for run in named if run in curves and dataset not in curves[run]
        }
    complete = sorted(set(named).difference(*gaps.values()))
    problems = [
        f"{len(runs)} run(s) {gap}: {', '.join(map(repr, sorted(runs)[:5]))}"
        + (", ..." if len(runs) > 5 else ".")
        for gap, runs in gaps.items()
        if runs
    ]
    if problems and not (skip and complete):
        advice = "Use --skip-unmatched to leave them out." if complete else "No run is complete."
        raise InputError("\n".join([*problems, advice]))
    return complete


def _write(path: Path, content: Mapping[str, Array], replace: bool) -> None:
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
