"""What a model's runs were measured to need, for sizing jobs and forecasting CPU hours."""

from dataclasses import dataclass
from pathlib import Path

from galcal.files import locked, read_json_or, write_json


@dataclass(frozen=True)
class Costs:
    """A run here is one call of the model: one subvolume, usually at one snapshot."""

    runs: int = 0
    seconds: float = 0.0
    """Their sum."""
    longest: float = 0.0
    memory_mb: float = 0.0
    """The greatest."""

    @property
    def mean(self) -> float:
        return self.seconds / max(1, self.runs)

    def __add__(self, other: "Costs") -> "Costs":
        peaks = max(self.longest, other.longest), max(self.memory_mb, other.memory_mb)
        return Costs(self.runs + other.runs, self.seconds + other.seconds, *peaks)


def read_costs(store: Path, identity: str) -> Costs:
    return Costs(*read_json_or(_path(store, identity), {}).get("costs", ()))


def add_costs(store: Path, identity: str, new: Costs) -> None:
    path = _path(store, identity)
    with locked(path.with_name(".lock")):
        write_json(path, {"costs": list(vars(read_costs(store, identity) + new).values())})


def _path(store: Path, identity: str) -> Path:
    return store / "models" / f"{identity}-costs.json"
