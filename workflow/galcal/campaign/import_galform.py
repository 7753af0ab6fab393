"""Read the outputs of runs made elsewhere from a folder of GALFORM's own tables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.models.galform.text_tables import (
    read_luminosity_functions,
    read_redshift_distribution,
)
from galcal.problem.statistics.curves import Curves, split_curves

_WILDCARDS = {"{run}": "(?P<run>[^/]+)", "**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]"}
_DNDZ = "halpha_dndz"


class GalformOutputs:
    """`bands` maps data set names to positions in `gal.lf`. Subvolumes are averaged."""

    def __init__(
        self,
        folder: Path,
        *,
        bands: dict[str, int],
        lf_files: str,
        flux_limit: float | None,
        dndz_files: str,
    ) -> None:
        if not bands and flux_limit is None:
            raise InputError(
                f"{folder} is a folder, so say what to read from GALFORM's tables: "
                "--k-band, --r-band or --flux-limit."
            )
        self._bands, self._flux_limit = bands, flux_limit
        self._lf = _files_by_run(folder, lf_files) if bands else {}
        self._dndz = _files_by_run(folder, dndz_files) if flux_limit is not None else {}
        self.holders = {name: set(self._lf) for name in bands}
        """The runs that have each data set."""
        self.holders |= {_DNDZ: set(self._dndz)} if self._dndz else {}

    def curves(self, runs: Sequence[str]) -> Iterator[Curves]:
        for run in runs:
            found = {}
            if paths := self._lf.get(run):
                by_file = [read_luminosity_functions(path, self._bands.values()) for path in paths]
                for name, curves in zip(self._bands, zip(*by_file, strict=True), strict=True):
                    found[name] = _mean(paths, curves)
            if self._flux_limit is not None and (paths := self._dndz.get(run)):
                distributions = [read_redshift_distribution(p, self._flux_limit) for p in paths]
                found[_DNDZ] = _mean(paths, distributions)
            yield found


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
