"""Find what a program wrote for one snapshot, and turn it into curves or histograms."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from galcal.errors import InputError, ModelFailure
from galcal.models.base import Request
from galcal.models.command.finite import finite_histograms
from galcal.models.command.patterns import Pattern
from galcal.models.command.settings import CommandSettings
from galcal.problem.statistics.curves import Curves, read_curves
from galcal.problem.statistics.output import Output

MOST_LISTED = 8


class Outputs:
    def __init__(self, settings: CommandSettings) -> None:
        self._catalogue = catalogue = settings.catalogue
        self.files = Pattern("simulator.output", settings.output)
        self._group = Pattern("simulator.catalogue.group", catalogue.group if catalogue else "")
        self.used = self.files.used | self._group.used
        selects = bool(catalogue and (catalogue.redshift or catalogue.expansion_factor))
        self.by_snapshot = selects or bool(self.used & {"redshift", "snapshot"})
        """Whether the snapshots of one call can be told apart."""

    def make_folders(self, directory: Path, values: Mapping[str, object]) -> None:
        """Many models expect the folder that they write in to exist."""
        for part in Path(self.files.fill(values)).parts[:-1]:
            if Pattern("simulator.output", part).is_wild:
                return
            (directory := directory / part).mkdir(exist_ok=True)

    def read(
        self, request: Request, values: Mapping[str, object], seed: int, last_words: str
    ) -> Output:
        """`values` are those of the placeholders for one snapshot."""
        pattern = self.files.fill(values)
        paths = sorted(path for path in request.directory.glob(pattern) if path.is_file())
        if not paths:
            held = (p.relative_to(request.directory) for p in request.directory.rglob("*.*"))
            raise ModelFailure(
                f"The command wrote no output {pattern}. Its folder holds "
                f"{', '.join(map(str, islice(held, MOST_LISTED)))}.{last_words}"
            )
        try:
            if not self._catalogue:
                return Output(_curves(paths), volume=1.0, seed=seed)
            from galcal.models.command.catalogue import read_catalogue

            group, redshift = self._group.fill(values), float(str(values["redshift"]))
            galaxies = read_catalogue(paths, group, self._catalogue, redshift)
        except InputError as error:
            cause = str(error).replace(f"{request.directory}/", "The output ")
            raise ModelFailure(cause) from None
        tables = finite_histograms(galaxies, request.tables, request.log)
        return Output(tables, self._catalogue.volume or 1.0, seed, [galaxies])


def _curves(paths: list[Path]) -> Curves:
    curves: Curves = {}
    for path in paths:
        own = read_curves(path)
        for name in sorted(own.keys() & curves.keys()):
            raise InputError(f"{path}: another file also has the data set '{name}'.")
        curves |= own
    return curves
