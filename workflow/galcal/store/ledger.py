"""The append-only record of the points that a variant proposed: one JSON file a round."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from galcal.files import locked, read_json, write_json

Role = Literal["design", "holdout", "search", "confirm", "fiducial", "imported"]


@dataclass(frozen=True)
class Round:
    """A round with no points records that the search stopped, and `note` says why."""

    goal: str
    """Hash of the objective, ranges and method that the round served."""
    budget: int
    """`method.runs` at the time."""
    names: list[str]
    points: list[list[float]]
    roles: list[Role]
    note: str = ""
    state: dict[str, Any] = field(default_factory=dict)


def read_rounds(folder: Path, start: int = 0) -> list[Round]:
    contents = [read_json(path) for path in sorted(folder.glob("[0-9]*.json"))[start:]]
    return [Round(**{k: v for k, v in content.items() if k != "format"}) for content in contents]


def append_round(folder: Path, position: int, new: Round) -> None:
    """Write round number `position`, unless a job that outlived its Snakemake already has."""
    path = folder / f"{position:06d}.json"
    with locked(folder / ".lock"):
        if not path.exists():
            write_json(path, asdict(new))
