"""The interface that every model implements.

Planning creates a simulator on every invocation of Snakemake, so a simulator's module imports
nothing heavy until `prepare` or `run`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from galcal.models.checks import Check, Cost
from galcal.problem.cosmology import Cosmology
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import TABLES, Table
from galcal.settings import Override

ATTEMPTS = 3


@dataclass(frozen=True)
class Request:
    """One parameter set on one subvolume."""

    parameters: Mapping[str, float]
    overrides: Mapping[str, Override]
    redshifts: Sequence[float]
    """Ascending. More than one only if the simulator has `joint_snapshots`."""
    subvolume: int
    attempt: int
    """Counts from 0. A ModelFailure is tried again, ATTEMPTS times in all."""
    directory: Path
    """Absolute, empty and private to this attempt. Removed afterwards, unless `keep_files`."""
    log: Path
    """Append what the model prints here. It is kept if the run fails."""
    tables: Mapping[str, Table] = field(default_factory=lambda: TABLES)
    """The histograms to fill, as far as the model's catalogue allows."""


class Simulator(ABC):
    """A model. Subclasses are built from (settings, cache), a folder for what `prepare` makes."""

    label: str
    """The name on figures."""
    cosmology = Cosmology()
    volume: float | None = None
    """Of one subvolume in (Mpc/h)^3; sets the floor of half a galaxy."""
    subvolumes: Sequence[int] = (0,)
    min_subvolumes = 1
    """A snapshot with fewer surviving subvolumes makes its parameter set a failure."""
    replicates = 0
    """Further sets of as many subvolumes, numbered on from the first, that it can run."""
    joint_snapshots = False
    """Whether one call of `run` serves all of a point's snapshots."""
    keep_files = False
    scratch: Path | None = None
    """Where working directories go; by default in the run store."""
    time_limit: float | None = None
    """Seconds allowed for one attempt."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that determines a run besides parameters, overrides, redshift and subvolume.

        It is JSON, reads the content of files afresh, and holds no path that changes when the
        study or the results move. It must also answer when the model is not installed.
        """

    @abstractmethod
    def tables(self) -> frozenset[str]:
        """The names of the tables that runs will hold."""

    def columns(self) -> frozenset[str]:
        """Those of its catalogue; none if it gives finished curves."""
        return frozenset()

    @abstractmethod
    def run(self, request: Request) -> list[Output]:
        """One output per redshift. Raises ModelFailure or NodeFault. Safe in threads."""

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        """Standard values of the parameters, if the model has any."""
        return {}

    def validate(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float],
    ) -> None:
        """Raise InputError, starting with the study's key, for what the model cannot run.

        A fixed parameter has equal bounds. This needs no installed model.
        """
        return

    def require_installed(
        self,
        ranges: Mapping[str, tuple[float, float]],
        overrides: Mapping[str, Override],
        tables: frozenset[str],
    ) -> None:
        """Raise InputError unless the model can really give `tables`. Dry runs skip this."""
        return

    def prepare(self, redshifts: Sequence[float], subvolume: int = 0) -> None:
        """Make what all runs share. Does nothing if that is already there."""
        return

    def is_prepared(self, redshifts: Sequence[float], subvolume: int = 0) -> bool:
        return True

    def best_fit_file(
        self, parameters: Mapping[str, float], overrides: Mapping[str, Override]
    ) -> str:
        """These values as the text of a GALFORM parameter file, if they are GALFORM's."""
        return ""

    def site_checks(self, redshifts: Sequence[float]) -> list[Check]:
        """What `galcal check` tests besides `require_installed`."""
        return []

    def first_run_checks(self, directory: Path) -> tuple[list[Check], Cost] | None:
        """The model's own trial run, where a plain one would not do."""
        return None
