"""What the methods learn from, and what they answer with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from galcal.arrays import Array
from galcal.problem.objective import Objective

FEWEST_ALIKE = 4
"""Fewer runs may give the same curves by chance, on a plateau of the model."""


@dataclass(frozen=True)
class Evaluations:
    """Finished runs in the order they were proposed: what an emulator is fitted to."""

    unit: Array
    """Points in the unit cube: (runs, parameters)."""
    log_y: Array
    """log10 y, exactly the objective's floor in an empty bin: (runs, bins)."""
    noise: Array
    """Shot noise of `log_y` in dex, zero where unknown: (runs, bins)."""
    failed: Array
    """Points that broke the model: (failures, parameters)."""
    cheap: "Evaluations | None" = None
    """Runs of the model's cheap version, if there are any."""


@dataclass(frozen=True)
class Runs:
    """A row for every run so far, whether finished, failed or pending, in the order proposed."""

    unit: Array
    roles: Array
    """Why each was run: docs/formats.md lists the names."""
    rounds: Array
    replicate: Array
    """0 for the model's usual random numbers; 1, 2, ... for fresh seeds or subvolumes."""
    cheap: Array
    failed: Array
    log_y: Array
    """As in `Evaluations`, but NaN unless the run has finished."""
    noise: Array

    @classmethod
    def empty(cls, parameters: int, bins: int) -> Self:
        columns: list[Array] = [np.empty(0, dtype=kind) for kind in (str, int, int, bool, bool)]
        return cls(np.empty((0, parameters)), *columns, *np.empty((2, 0, bins)))

    def extended(self, proposal: "Proposal", log_y: Array, noise: Array) -> Self:
        """With one more round, whose failed runs have NaN for `log_y`."""
        role, replicate, cheap = map(proposal.column, ("role", "replicate", "cheap"))
        rounds = np.full(len(log_y), self.rounds.max(initial=-1) + 1)
        failed = np.isnan(log_y[:, 0])
        new: list[Any] = [proposal.unit, role, rounds, replicate, cheap, failed, log_y, noise]
        old = (getattr(self, column.name) for column in fields(self))
        return type(self)(*(np.concatenate(pair) for pair in zip(old, new, strict=True)))

    def __len__(self) -> int:
        return len(self.unit)

    @property
    def finished(self) -> Array:
        return ~np.isnan(self.log_y[:, 0])

    @property
    def pending(self) -> Array:
        return ~self.finished & ~self.failed

    @property
    def usual(self) -> Array:
        """Which are runs of the full model with its usual random numbers."""
        return (self.replicate == 0) & ~self.cheap

    def has_role(self, *roles: str) -> Array:
        return np.isin(self.roles, roles)

    def take(self, rows: Array) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def best(self, objective: Objective) -> int | None:
        """The row of the usual run with the lowest objective, if any has finished."""
        rows = np.flatnonzero(self.usual & self.finished)
        return int(rows[objective(self.log_y[rows]).argmin()]) if len(rows) else None

    def all_alike(self, floor: Array) -> bool:
        """Whether every usual run gave the same curves, and not just by being empty."""
        log_y = self.log_y[self.usual & self.finished]
        enough = len(log_y) >= FEWEST_ALIKE
        return bool(enough and not np.ptp(log_y, axis=0).any() and (log_y[0] > floor).any())

    def evaluations(self) -> Evaluations:
        def part(rows: Array, cheap: Evaluations | None = None) -> Evaluations:
            done, failed = rows & self.finished, self.unit[rows & self.failed]
            return Evaluations(self.unit[done], self.log_y[done], self.noise[done], failed, cheap)

        return part(self.usual, part(self.cheap) if self.cheap.any() else None)


@dataclass(frozen=True)
class Proposal:
    """The next round. `role`, `replicate` and `cheap` hold one value, or one for each point."""

    unit: Array
    role: str | Sequence[str] = "search"
    note: str = ""
    """Why the round is as it is or, with no points, why the search is over."""
    state: dict[str, Any] = field(default_factory=dict)
    """JSON that is stored with the round and handed back for the next one."""
    replicate: int | Sequence[int] = 0
    cheap: bool | Sequence[bool] = False
    last: bool = False
    """The search is over once these runs are made."""

    def column(self, name: str) -> list[Any]:
        return list(np.broadcast_to(getattr(self, name), len(self.unit)).tolist())
