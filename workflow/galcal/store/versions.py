"""Which versions of a model have made runs, and what surrounded each.

A model's identity covers what certainly shapes its runs. Its surroundings are what may: a mapping
from names of files or variables to hashes. A change in them either leaves the model the same
version, in a new state, or begins a new version whose runs have other addresses.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from galcal.files import digest, read_json_or, write_json

State = Mapping[str, str]
MOST_STATES = 20
"""Of one version. Older ones are forgotten, which at worst costs a repeated run."""


class Versions:
    def __init__(self, store: Path, identity: str) -> None:
        self.identity, self._path = identity, store / "models" / f"{identity}.json"
        self._versions: list[dict[str, Any]] = read_json_or(self._path, {}).get("versions", [])
        self._written_path = store / "models" / "written.json"
        self.written: set[str] = set(read_json_or(self._written_path, {}).get("names", ()))
        """What models change themselves, such as a count of their calls."""

    @property
    def latest(self) -> str | None:
        return self._versions[-1]["id"] if self._versions else None

    def changes(self, now: State, before: State | None = None) -> list[str]:
        """What differs from `before`, by default the latest state. A new name is no change."""
        if before is None:
            before = self._versions[-1]["states"][-1] if self._versions else {}
        return [k for k, value in before.items() if k not in self.written and now.get(k) != value]

    def find(self, now: State) -> str | None:
        for version in reversed(self._versions):
            if any(not self.changes(now, state) for state in version["states"]):
                return str(version["id"])
        return None

    def new_id(self, now: State) -> str:
        return digest([self.identity, {k: v for k, v in now.items() if k not in self.written}])

    def record(self, version: str, now: State) -> None:
        if self.latest == version and self._versions[-1]["states"][-1] == now:
            return
        states = [s for old in self._versions if old["id"] == version for s in old["states"]]
        states = [*(state for state in states if self.changes(now, state)), dict(now)]
        others = [old for old in self._versions if old["id"] != version]
        self._versions = [*others, {"id": version, "states": states[-MOST_STATES:]}]
        write_json(self._path, {"versions": self._versions})

    def mark_written(self, names: Iterable[str]) -> None:
        if new := set(names) - self.written:
            self.written |= new
            write_json(self._written_path, {"names": sorted(self.written)})
