"""A round's folder, and the manifest that tells its jobs what to do.

Every cluster job's Snakemake reads this, so it imports nothing heavy.
"""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from galcal.errors import DamagedFile
from galcal.files import read_json, write_json

FINAL = "final"
"""The name of the stage after the last round. Unlike a round's, its files may be replaced."""


@dataclass(frozen=True)
class Fit:
    """A variant's emulator and chains. An earlier round's serve while their inputs are the same."""

    recipe: str
    emulator_key: str
    emulator_round: str
    members: int
    chains_key: str
    chains_round: str
    jobs: int
    rough: bool
    """Whether the chains serve only to plan a wave."""


@dataclass(frozen=True)
class Manifest:
    key: str = ""
    """A hash of all that the round's results depend on, but for which runs fail."""
    settled: str = ""
    """The same, without its requests for proposals."""
    plan: str = ""
    ledgers: dict[str, int] = field(default_factory=dict)
    """How many rounds of each variant's ledger it covers."""
    points: list[dict[str, Any]] = field(default_factory=list)
    controls: list[dict[str, Any]] = field(default_factory=list)
    """Earlier points that are known to work."""
    redshifts: list[float] = field(default_factory=list)
    joint: bool = False
    follow_up: bool = False
    prepare: list[str] = field(default_factory=list)
    jobs: list[str] = field(default_factory=list)
    resources: dict[str, int] = field(default_factory=dict)
    cluster: bool = False
    data: str = ""
    """Tables of runs with the same hash here share rows."""
    table: str = ""
    """The round whose table of runs it uses."""
    earlier_table: str = ""
    fits: dict[str, dict[str, Any]] = field(default_factory=dict)
    requests: dict[str, dict[str, Any]] = field(default_factory=dict)
    cheap_cost: float | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """For `recheck`, and for the final stage."""

    def fit(self, variant: str) -> Fit:
        return Fit(**self.fits[variant])

    @cached_property
    def runs(self) -> dict[str, tuple[int, list[float]]]:
        """By a name such as p017_z0.69: the position of the point, and its redshifts."""
        if self.joint:
            return {f"p{i:03d}": (i, self.redshifts) for i in range(len(self.points))}
        places = next(
            n
            for n in range(2, 20)
            if len({f"{z:.{n}f}" for z in self.redshifts}) == len(self.redshifts)
        )
        labels = [(f"z{z:.{places}f}", [z]) for z in self.redshifts]
        return {f"p{i:03d}_{name}": (i, z) for i in range(len(self.points)) for name, z in labels}

    def runs_of(self, job: str) -> list[tuple[int, list[float]]]:
        """A job is named by its one run, or by its first and last."""
        names, ends = list(self.runs), job.split("-")
        return [self.runs[n] for n in names[names.index(ends[0]) : names.index(ends[-1]) + 1]]


class Rounds:
    """The folder `rounds` of a study. Paths are text, as Snakemake takes them by the thousand."""

    def __init__(self, study_folder: Path) -> None:
        self.study_folder, self.root = study_folder, study_folder / "rounds"
        self._known: dict[str, Manifest] = {}

    def __getitem__(self, name: str) -> Manifest:
        if name not in self._known:
            content = read_json(path := self.root / name / "round.json")
            try:
                self._known[name] = Manifest(**{k: v for k, v in content.items() if k != "format"})
            except TypeError as error:
                raise DamagedFile(path, error) from None
        return self._known[name]

    def numbered(self) -> list[str]:
        """The rounds whose manifest can be read, the latest first."""
        found = []
        for name in sorted(self._numbers(), key=int, reverse=True):
            try:
                self[name]
            except (OSError, DamagedFile):
                continue
            found.append(name)
        return found

    def next_name(self) -> str:
        return f"{max(map(int, self._numbers()), default=-1) + 1:02d}"

    def declare(self, name: str, manifest: Manifest) -> None:
        """Only `write` stores it, so a dry run changes nothing."""
        self._known[name] = manifest

    def write(self, name: str) -> None:
        content = {key: value for key, value in vars(self[name]).items() if key != "runs"}
        write_json(self.root / name / "round.json", content)

    def plan(self, name: str) -> Path:
        return self.root / "plans" / f"{self[name].plan}.json"

    def points(self, name: str) -> str:
        return f"{self.root}/{name}/points.csv"

    def preparations(self, name: str) -> list[str]:
        return [f"{self.root}/{name}/prepared/{part}.done" for part in self[name].prepare]

    def receipts(self, name: str) -> list[str]:
        return [f"{self.root}/{name}/runs/{job}.done" for job in self[name].jobs]

    def abandoned(self, name: str) -> Path:
        """Holds the reason why the round's jobs gave up, if they did."""
        return self.root / name / "abandoned.json"

    def table(self, name: str) -> str:
        return f"{self.root}/{self[name].table}/table.h5"

    def members(self, name: str, variant: str) -> list[str]:
        fit = self[name].fit(variant)
        folder = f"{self.root}/{fit.emulator_round}/emulator"
        return [f"{folder}/{variant}_{member}.h5" for member in range(fit.members)]

    def chains(self, name: str, variant: str) -> list[str]:
        fit = self[name].fit(variant)
        return [f"{self.root}/{fit.chains_round}/chains/{variant}_{j}.h5" for j in range(fit.jobs)]

    def proposal(self, name: str) -> Path:
        return self.root / name / "proposal.json"

    def _numbers(self) -> set[str]:
        names = {*self._known, *(path.name for path in self.root.glob("*"))}
        return {name for name in names if name.isdecimal()}
