"""A variant's runs with their observables: what `gather` makes and all later stages read."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import DamagedFile
from galcal.files import FORMAT, atomic, check_format
from galcal.methods.runs import Runs
from galcal.problem.objective import Objective
from galcal.problem.problem import Problem

_TEXT = ("ids", "signatures", "roles", "reasons", "logs")
FEWEST_GOOD, MOST_GOOD = 3, 50
"""Of the runs that stand for good fits where there are no confirmations."""


@dataclass(frozen=True)
class RunTable:
    """A row for each point, the fiducial last. `y` is NaN if it is pending or has a reason."""

    ids: Array
    signatures: Array
    roles: Array
    reasons: Array
    logs: Array
    rounds: Array
    replicates: Array
    cheap: Array
    seconds: Array
    values: Array
    """Of the varied parameters: (runs, parameters)."""
    y: Array
    """Linear, and zero in an empty bin: (runs, bins)."""
    noise: Array
    """Shot noise of `y`."""

    @property
    def finished(self) -> Array:
        return ~np.isnan(self.y[:, 0])

    def rows(self, *roles: str) -> Array:
        """The finished runs with these roles; or all usual runs of the full model."""
        usual = (self.roles != "fiducial") & (self.replicates == 0) & ~self.cheap
        return np.flatnonzero((np.isin(self.roles, roles) if roles else usual) & self.finished)

    def runs(self, problem: Problem) -> Runs:
        """All rows but the fiducial model's."""
        own, objective = slice(int((self.roles != "fiducial").sum())), problem.objective
        y, failed = self.y[own], self.reasons[own] != ""
        unit = problem.space.to_unit(self.values[own]).clip(0, 1)
        details = self.roles[own], self.rounds[own], self.replicates[own], self.cheap[own]
        noise = objective.encode_noise(y, self.noise[own])
        return Runs(unit, *details, failed, objective.encode(y), noise)

    def scores(self, objective: Objective, rows: Array) -> Array:
        parts = np.array_split(rows, 1 + len(rows) // 1000)
        return np.concatenate([objective(objective.encode(self.y[part])) for part in parts])

    def confirmed(self, objective: Objective) -> Array:
        """The good models, best first: the best run and the better half of the confirmations.

        A study with no confirmations keeps its best tenth.
        """
        rows = self.rows()
        ranked = rows[np.argsort(self.scores(objective, rows), kind="stable")]
        checks = ranked[self.roles[ranked] == "confirm"]
        if not checks.size:
            return ranked[: max(FEWEST_GOOD, min(MOST_GOOD, len(ranked) // 10))]
        size = np.bincount(self.rounds[self.roles == "confirm"]).max()
        return np.array(list(dict.fromkeys([ranked[0], *checks]))[: -(-size // 2)])

    def latest(self, role: str) -> Array:
        """The finished runs of the last round that had this role."""
        rows = self.rows(role)
        return rows[self.rounds[rows] == self.rounds[rows].max(initial=0)]

    def chosen(self, objective: Objective) -> Array:
        """The runs that forecasts and comparisons are made from."""
        others = self.latest("verify"), self.latest("score"), self.rows("fiducial")
        return np.unique(np.concatenate([self.confirmed(objective), *others]))


def write_tables(path: Path, tables: Mapping[str, RunTable], outcome: dict[str, Any]) -> None:
    with atomic(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs["format"], file.attrs["outcome"] = FORMAT, json.dumps(outcome)
        for variant, table in tables.items():
            group = file.create_group(variant)
            for name, column in vars(table).items():
                if name in _TEXT:
                    group[name] = json.dumps(column.tolist())
                else:
                    packed = "lzf" if name == "noise" else None
                    group.create_dataset(name, data=column, fletcher32=True, compression=packed)


def read_outcome(path: Path) -> dict[str, Any]:
    """What `Standing.outcome` gave for these tables; nothing if they are absent or damaged."""
    try:
        with h5py.File(path, locking=False) as file:
            return dict(json.loads(file.attrs["outcome"]))
    except (OSError, KeyError, ValueError, RuntimeError):
        return {}


def read_tables(path: Path, variant: str | None = None) -> dict[str, RunTable]:
    def column(group: h5py.Group, name: str) -> Array:
        return np.array(json.loads(group[name][()]), object) if name in _TEXT else group[name][()]

    try:
        with h5py.File(path, locking=False) as file:
            check_format(path, file.attrs["format"])
            return {
                name: RunTable(*(column(file[name], field.name) for field in fields(RunTable)))
                for name in ([variant] if variant else file)
            }
    except (OSError, KeyError, RuntimeError, json.JSONDecodeError, UnicodeError) as error:
        raise DamagedFile(path, error) from None
