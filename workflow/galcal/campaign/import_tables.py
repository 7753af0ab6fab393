"""Read the parameters and outputs of runs made elsewhere, by run name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.models.galform.text_tables import (
    read_luminosity_functions,
    read_redshift_distribution,
)
from galcal.problem.statistics.curves import Curves, split_curves
from galcal.tabular import MAX_PREAMBLE_LINES

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 4_000_000_000
_WILDCARDS = {"{run}": "(?P<run>[^/]+)", "**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}


def read_parameters(
    path: Path, run_column: str, ignore: Collection[str]
) -> tuple[list[str], dict[str, Array]]:
    """The parameters' names, sorted, and each run's values."""
    table = _read_frame(path, text=[run_column], others=ignore)
    names = sorted(set(table.columns) - {"", run_column, *ignore})
    if not names:
        raise InputError(f"{path} has no column of parameters.")
    values = np.column_stack([_numbers(table[name]) for name in names])
    for row, column in np.argwhere(~np.isfinite(values)):
        raise InputError(
            f"{path}, line {table.index[row]}: {names[column]} has no finite value. "
            "Use --ignore-columns for a column that is not a parameter."
        )
    lines: dict[str, int] = {}
    for line, run in table[run_column].str.strip().items():
        if not run:
            raise InputError(f"{path}, line {line}: the run has no name.")
        if lines.setdefault(run, line) != line:
            raise InputError(f"{path}, line {line}: run '{run}' is also on line {lines[run]}.")
    return names, dict(zip(lines, values, strict=True))


def read_plain_outputs(path: Path) -> dict[str, Curves]:
    """A table of run, dataset, x and y."""
    table = _read_frame(path, text=["run", "dataset"], others=["x", "y"])
    (runs, run_names), (datasets, dataset_names) = map(_coded, (table["run"], table["dataset"]))
    labels = runs * len(dataset_names) + datasets

    def locate(row: int) -> str:
        return f"{path}, line {table.index[row]}, run '{table['run'].iloc[row]}'"

    x, y = _numbers(table["x"]), _numbers(table["y"])
    outputs: dict[str, Curves] = defaultdict(dict)
    for label, curve in split_curves(labels, x, y, locate).items():
        run, dataset = divmod(label, len(dataset_names))
        outputs[run_names[run]][dataset_names[dataset]] = curve
    return outputs


def _coded(cells: "pd.Series") -> tuple[Array, list[str]]:
    """The distinct names, without outer spaces, and each cell's position among them."""
    codes, written = cells.factorize(use_na_sentinel=False)
    names, merged = np.unique([str(name).strip() for name in written], return_inverse=True)
    return merged[codes], names.tolist()


def _read_frame(path: Path, text: Sequence[str], others: Collection[str]) -> "pd.DataFrame":
    """The rows below the header that names these columns, indexed by line number.

    There can be millions, which is beyond study/tabular.py.
    """
    import pandas as pd

    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e9:g} GB.")
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        above, separator, header = _find_header(path, lines, [*text, *others])
        lines.seek(0)
        starts = (line.lstrip(' \t,;"\n')[:1] for line in islice(lines, above, None))
        is_data = np.fromiter((start not in ("", "#") for start in starts), bool)
    if not is_data.any():
        raise InputError(f"{path} has no rows of numbers.")
    try:
        table = pd.read_csv(
            path,
            sep=separator,
            skiprows=[*range(above), *(np.flatnonzero(~is_data) + above)],
            header=None,
            dtype={header.index(column): object for column in text},
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
            encoding_errors="replace",
        )
        return table.set_axis(header, axis=1).set_axis(np.flatnonzero(is_data) + above + 1)
    except ValueError as error:
        raise InputError(f"{path} is not a table: {str(error).strip()}") from None


def _find_header(
    path: Path, lines: Iterable[str], columns: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The header's line number, the separator, and the names, with `columns` spelt as given."""
    spelling = {column.lower(): column for column in columns}
    found = None
    for number, line in enumerate(islice(lines, MAX_PREAMBLE_LINES), 1):
        separator = next((mark for mark in ",;\t" if mark in line), r"\s+")
        cells = [cell.strip(' "') for cell in re.split(separator, line.strip("# \n"))]
        names = [spelling.get(cell.lower(), cell) for cell in cells]
        if set(columns) <= set(names):
            found = number, separator, names
        if found and line.strip() and not line.startswith("#"):  # else a later line may be it
            break
    if not found:
        raise InputError(f"{path} has no header with the columns {', '.join(columns)}.")
    for name, count in Counter(filter(None, found[2])).items():
        if count > 1:
            raise InputError(f"{path}, line {found[0]}: {count} columns are named '{name}'.")
    return found


def _numbers(cells: "pd.Series") -> Array:
    """NaN for what is not a number. Fortran's 1.0D-3 is one."""
    import pandas as pd

    if not pd.api.types.is_numeric_dtype(cells):
        cells = pd.to_numeric(cells.astype(str).str.lower().str.replace("d", "e"), errors="coerce")
    return cells.to_numpy(float)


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
