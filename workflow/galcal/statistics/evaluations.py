"""What the methods learn from, and what they answer with."""

from dataclasses import dataclass, field
from typing import Any, Literal

from galcal.arrays import Array


@dataclass(frozen=True)
class Evaluations:
    """Finished runs in the order they were proposed."""

    unit: Array
    """Points in the unit cube: (runs, parameters)."""
    log_y: Array
    """log10 y, exactly the objective's floor in an empty bin: (runs, bins)."""
    noise: Array
    """Shot noise of `log_y` in dex, zero where unknown: (runs, bins)."""
    failed: Array
    """Points that broke the model: (failures, parameters)."""


@dataclass(frozen=True)
class Proposal:
    """The next round. With no points, the search is over and `note` says why."""

    unit: Array
    role: Literal["search", "confirm"] = "search"
    note: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    """JSON that is stored with the round and handed back for the next one."""
