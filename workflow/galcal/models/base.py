"""The interface that every model implements.

Planning creates a simulator on every invocation of Snakemake, so a simulator's module imports
nothing heavy until `prepare` or `run`.
"""

import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from galcal.files import code_digest
from galcal.models.checks import Check
from galcal.problem.cosmology import Cosmology
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import CURVES, TABLES, Table, tables_from
from galcal.settings import Override, Settings

ATTEMPTS = 3


class ModelSettings(Settings):
    kind: str = Field(description="Selects the simulator.")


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
    """A model. `run` is all that a subclass must write."""

    schema: ClassVar[type[Settings]] = ModelSettings
    """Of the study's `simulator` block."""

    label = "model"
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

    best_fit_name: str | None = None
    """The file that `best_fit_file` is written to, if it gives one."""
    column_units: Mapping[str, str] = {}
    """Of the columns of its catalogue that galcal does not know."""
    reads_redshift = True
    """False if its curves are the same at every snapshot, and so are told apart by name."""
    memory_mb = 2000
    """What a job asks for each thread until runs have been measured."""
    usual_seconds: float | None = None
    """Of one run, if that is known beforehand."""

    def __init__(self, settings: Any, cache: Path) -> None:
        """`cache` is a folder for what `prepare` makes."""
        self.settings, self.cache = settings, cache

    @classmethod
    def complete(cls, given: dict[str, Any], folder: Path, site: dict[str, Any]) -> dict[str, Any]:
        """The `simulator` block, with what the study's folder and the site's settings add."""
        return given

    @classmethod
    def usual_cheap(cls, given: dict[str, Any]) -> dict[str, Any] | None:
        """The `cheap` block of a study that gives none."""
        return None

    def identity(self) -> dict[str, Any]:
        """All that certainly shapes a run besides parameters, overrides, redshift and subvolume.

        It is JSON, reads the content of files afresh, and holds no path that changes when the
        study or the results move. It must also answer when the model is not installed.
        """
        code = code_digest([Path(inspect.getfile(type(self)))])
        return {"settings": self.settings.model_dump(mode="json"), "code": code}

    def surroundings(self) -> dict[str, Path | str]:
        """What else may shape a run, by name: files, folders, or hashes of values.

        After a change here, stored runs are repeated to see whether the model has changed.
        """
        package = sys.modules[type(self).__module__.partition(".")[0]]
        folder = next(iter(getattr(package, "__path__", ())), None)
        own = package.__name__ == "galcal"
        return {} if own or folder is None else {f"module {package.__name__}": Path(folder)}

    def tables(self) -> frozenset[str]:
        """The names of galcal's own tables that runs will hold."""
        return tables_from(self.columns()) if self.columns() else frozenset({CURVES})

    def nearest_snapshot(self, redshift: float) -> float:
        """The redshift nearest to this one at which it can give output."""
        return redshift

    def columns(self) -> frozenset[str]:
        """Those of its catalogue; none if it gives finished curves."""
        return frozenset()

    @abstractmethod
    def run(self, request: Request) -> list[Output]:
        """One output per redshift. Raises ModelFailure or NodeFault. Safe in threads."""

    @property
    def credit(self) -> str:
        """Stands on every figure and table."""
        return f"Simulator: {self.label}"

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

    def check_table(self, table: Table) -> None:
        """Raise InputError if its catalogue cannot fill this table, though it has the columns."""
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
        self,
        parameters: Mapping[str, float],
        overrides: Mapping[str, Override],
        redshifts: Sequence[float] = (0.0,),
    ) -> str:
        """These values as the text of the model's own parameter file."""
        return ""

    def site_checks(self, redshifts: Sequence[float]) -> list[Check]:
        """What `galcal check` tests besides `require_installed`."""
        return []

    def first_run_checks(self, request: Request) -> list[Check]:
        """The model's own checks of a trial run, which explain more than a plain one."""
        return []
