"""The append-only record of the points that a variant proposed: one JSON file a round."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from galcal.files import locked, read_json_or, write_json


@dataclass(frozen=True)
class Round:
    """A round with no points records that the search stopped, and `note` says why."""

    goal: str
    """Hash of the objective, ranges and method that the round served."""
    budget: int
    """`method.runs` at the time."""
    names: list[str]
    points: list[list[float]]
    roles: list[str]
    note: str = ""
    state: dict[str, Any] = field(default_factory=dict)
    replicates: list[int] = field(default_factory=list)
    """Of each point, unless all are 0."""
    cheap: list[bool] = field(default_factory=list)
    """Likewise."""
    cheap_cost: float = 0.0
    """What the budget was charged for each cheap run."""
    last: bool = False


def read_rounds(folder: Path, start: int = 0) -> list[Round]:
    """They end at a missing or damaged round, which is then proposed again."""
    rounds: list[Round] = []
    while found := _read(folder / f"{start + len(rounds):06d}.json"):
        rounds.append(found)
    return rounds


def append_round(folder: Path, position: int, new: Round) -> None:
    """Write round number `position`, unless a job that outlived its Snakemake already has."""
    path = folder / f"{position:06d}.json"
    with locked(folder / ".lock"):
        if _read(path) is None:
            write_json(path, vars(new))


def _read(path: Path) -> Round | None:
    content = read_json_or(path, {"format": 0})
    try:
        found = Round(**{key: value for key, value in content.items() if key != "format"})
        whole = [len(point) for point in found.points] == [len(found.names)] * len(found.roles)
    except TypeError:
        return None
    if content["format"] == 1:  # Its searches ended with their confirmations.
        found = replace(found, last="confirm" in found.roles)
    return found if whole else None
