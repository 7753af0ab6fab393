"""Read the outputs of runs made elsewhere, by run name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.simulators.curves import Curves, split_curves
from galcal.simulators.galform.text_tables import (
    read_luminosity_functions,
    read_redshift_distribution,
)

COLUMNS = ("run", "dataset", "x", "y")
MAX_BYTES = 4_000_000_000
_WILDCARDS = {"{run}": "(?P<run>[^/]+)", "**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}


def read_plain_outputs(path: Path) -> dict[str, Curves]:
    """A table of run, dataset, x and y. It can have millions of rows, so pandas reads it."""
    import pandas as pd

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
    skipped, separator, header = _header(path)
    try:
        table = pd.read_csv(
            path,
            sep=separator,
            skiprows=skipped,
            header=None,
            names=header,
            index_col=False,
            dtype={"run": "category", "dataset": "category"},
            keep_default_na=False,
            skipinitialspace=True,
            float_precision="round_trip",
            low_memory=False,
            encoding_errors="replace",
        )
    except ValueError as error:
        raise InputError(f"{path} is not a table: {str(error).strip()}") from None
    if table.empty:
        raise InputError(f"{path} has no rows of numbers.")

    def numbers(column: str) -> Array:
        cells = table[column]
        if not pd.api.types.is_numeric_dtype(cells):
            cells = pd.to_numeric(cells.str.lower().str.replace("d", "e"), errors="coerce")
        return cells.to_numpy(float)

    def locate(row: int) -> str:
        run, dataset, x, y = table.iloc[row][list(COLUMNS)]
        return f"{path}, run '{run}', data set '{dataset}', x = '{x}', y = '{y}'"

    runs, datasets = table["run"].cat, table["dataset"].cat
    run_names, dataset_names = list(runs.categories), list(datasets.categories)
    labels = runs.codes.to_numpy(np.int64) * len(dataset_names) + datasets.codes.to_numpy()
    outputs: dict[str, Curves] = defaultdict(dict)
    for label, curve in split_curves(labels, numbers("x"), numbers("y"), locate).items():
        run, dataset = divmod(label, len(dataset_names))
        outputs[run_names[run].strip()][dataset_names[dataset].strip()] = curve
    return outputs


def _header(path: Path) -> tuple[int, str, list[str]]:
    """The lines up to the header's end, the separator, and the column names in lower case."""
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in zip(range(1, 1000), lines, strict=False):
            separator = next((mark for mark in ",;\t" if mark in line), r"\s+")
            names = [name.strip(' "').lower() for name in re.split(separator, line.strip("# \n"))]
            if all(names.count(column) == 1 for column in COLUMNS):
                return number, separator, names
    raise InputError(f"{path} has no header with the columns {', '.join(COLUMNS)}.")


def read_galform_outputs(
    folder: Path,
    *,
    bands: dict[str, int],
    lf_files: str,
    flux_limit: float | None,
    dndz_files: str,
) -> dict[str, Curves]:
    """`bands` maps data set names to positions in `gal.lf`. Subvolumes are averaged."""
    if not bands and flux_limit is None:
        raise InputError(
            f"{folder} is a folder, so say what to read from GALFORM's tables: "
            "--k-band, --r-band or --flux-limit."
        )
    outputs: dict[str, Curves] = defaultdict(dict)
    for run, paths in _files_by_run(folder, lf_files).items() if bands else ():
        by_file = [read_luminosity_functions(path, bands.values()) for path in paths]
        for name, curves in zip(bands, zip(*by_file, strict=True), strict=True):
            outputs[run][name] = _mean(paths, curves)
    if flux_limit is not None:
        for run, paths in _files_by_run(folder, dndz_files).items():
            distributions = [read_redshift_distribution(path, flux_limit) for path in paths]
            outputs[run]["halpha_dndz"] = _mean(paths, distributions)
    return outputs


def _files_by_run(folder: Path, pattern: str) -> dict[str, list[Path]]:
    if pattern.count("{run}") != 1 or Path(pattern).is_absolute():
        raise InputError(f"The pattern '{pattern}' must be relative, and hold {{run}} once.")
    pattern = Path(pattern).as_posix()
    pieces = re.split("(" + "|".join(map(re.escape, _WILDCARDS)) + ")", pattern)
    matcher = re.compile("".join(_WILDCARDS.get(piece, re.escape(piece)) for piece in pieces))
    found = defaultdict(list)
    for path in sorted(folder.glob(re.sub(r"\*?\{run\}\*?", "*", pattern))):
        if path.is_file() and (match := matcher.fullmatch(path.relative_to(folder).as_posix())):
            found[match["run"]].append(path)
    if not found:
        raise InputError(f"{folder} has no file like '{pattern}'.")
    for run, paths in found.items():
        # Only subvolumes may be averaged: not snapshots, dust variants or counts of other lines.
        kinds = {re.sub(r"ivol_?\d+", "ivol", str(path)): path for path in paths}
        if len(kinds) > 1:
            first, second, *_ = kinds.values()
            raise InputError(
                f"Run '{run}' has files that differ by more than the ivol number: {first} and "
                f"{second}. Narrow the pattern '{pattern}'."
            )
    return found


def _mean(paths: Sequence[Path], curves: Sequence[Array]) -> Array:
    """Each of GALFORM's files is normalised to its own subvolume."""
    for path, curve in zip(paths, curves, strict=True):
        if not np.array_equal(curve[0], curves[0][0], equal_nan=True):
            raise InputError(f"{path} and {paths[0]} have different bins. Is one cut short?")
    x, y = np.concatenate(curves, axis=1)
    files = np.repeat(np.arange(len(paths)), curves[0].shape[1])
    ordered = list(split_curves(files, x, y, lambda row: str(paths[files[row]])).values())
    return np.array([ordered[0][0], np.mean([curve[1] for curve in ordered], axis=0)])
