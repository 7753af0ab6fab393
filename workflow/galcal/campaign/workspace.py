"""results/work: the manifests that jobs read, and what they derive from the runs.

A task is a folder `<study>/<stage>-<key>` with a task.json. Its key is a hash of all that its
results depend on, so a result that exists is current. The whole folder may be deleted between
invocations: that costs no model run.
"""

from pathlib import Path
from typing import Any

from galcal.files import read_json, write_json


class Workspace:
    def __init__(self, results: Path) -> None:
        self.results = results
        self.root = results / "work"
        self._known: dict[str, dict[str, Any]] = {}
        self._unwritten: list[str] = []

    def declare(self, task: str, content: dict[str, Any]) -> str:
        """Make a task known. Only `flush` writes it, so a dry run changes nothing."""
        self._known[task] = content
        self._unwritten.append(task)
        return task

    def flush(self) -> None:
        while self._unwritten:
            task = self._unwritten.pop(0)
            write_json(self.root / task / "task.json", self._known[task])

    def read(self, task: str) -> dict[str, Any]:
        if task not in self._known:
            self._known[task] = read_json(self.root / task / "task.json")
        return self._known[task]

    def paths(self, names: list[str]) -> list[Path]:
        return [self.root / name for name in names]

    def inputs(self, task: str, rule: str) -> list[str]:
        """The files that a rule's job for this task waits for."""
        return [f"{self.root}/{name}" for name in self.read(task)["inputs"][rule]]
