"""A variant's runs with their observables: what `gather` makes and all later stages read."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.files import FORMAT, atomic, check_format
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective
from galcal.problem.space import Space

TRAINING_ROLES = ("imported", "design", "search")
_TEXT = ("ids", "signatures", "roles", "reasons", "logs")


@dataclass(frozen=True)
class RunTable:
    """A row for each point. Those with a reason have failed, and their `y` is NaN."""

    ids: Array
    signatures: Array
    roles: Array
    reasons: Array
    logs: Array
    rounds: Array
    values: Array
    """Of the varied parameters: (runs, parameters)."""
    y: Array
    """Linear, and zero in an empty bin: (runs, bins)."""
    noise: Array
    """Shot noise of `y`."""

    def rows(self, *roles: str) -> Array:
        """The completed runs with these roles, or all but the fiducial one."""
        chosen = np.isin(self.roles, roles) if roles else self.roles != "fiducial"
        return np.flatnonzero(chosen & (self.reasons == ""))

    def log_y(self, objective: Objective, rows: Array) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.maximum(np.log10(self.y[rows]), objective.floor))

    def evaluations(self, space: Space, objective: Objective, rows: Array) -> Evaluations:
        log_y = self.log_y(objective, rows)
        noise = np.minimum(self.noise[rows] / 10**log_y, 1) / np.log(10)
        failed = self.values[(self.reasons != "") & (self.roles != "fiducial")]
        unit, failed = (space.to_unit(v).clip(0, 1) for v in (self.values[rows], failed))
        return Evaluations(unit, log_y, noise, failed)

    def training_rows(self, kind: str) -> Array:
        """An emulator never sees the runs that test it."""
        return self.rows(*TRAINING_ROLES) if kind == "emulate" else self.rows()

    def confirmed(self, objective: Objective) -> Array:
        """The good models, best first: the best run and the better half of the confirmations.

        A study with no confirmations keeps its best tenth.
        """
        rows = self.rows()
        ranked = rows[np.argsort(objective(self.log_y(objective, rows)), kind="stable")]
        checks = ranked[self.roles[ranked] == "confirm"]
        if not checks.size:
            return ranked[: max(3, min(50, len(ranked) // 10))]
        size = np.bincount(self.rounds[self.roles == "confirm"]).max()
        return np.array(list(dict.fromkeys([ranked[0], *checks]))[: -(-size // 2)])


def write_tables(path: Path, tables: Mapping[str, RunTable]) -> None:
    with atomic(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs["format"] = FORMAT
        for variant, table in tables.items():
            group = file.create_group(variant)
            for name, column in vars(table).items():
                group[name] = json.dumps(column.tolist()) if name in _TEXT else column


def read_tables(path: Path) -> dict[str, RunTable]:
    def column(group: h5py.Group, name: str) -> Array:
        return np.array(json.loads(group[name][()]), object) if name in _TEXT else group[name][()]

    with h5py.File(path) as file:
        check_format(path, file.attrs["format"])
        return {
            variant: RunTable(*(column(group, field.name) for field in fields(RunTable)))
            for variant, group in file.items()
        }
