"""The folder of finished and failed runs that all studies share. Snakemake never owns it."""

import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from galcal.arrays import Array
from galcal.errors import DamagedFile
from galcal.files import locked, read_json_or, write_json
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import CURVES
from galcal.store import names
from galcal.store.names import Entry
from galcal.store.progress import Needs, Progress, progress
from galcal.store.runfile import combine, read_description, read_run, write_run


class Store:
    def __init__(self, results: Path) -> None:
        self.root = results / "store"
        self.cache = self.root / "cache"
        self._tables_of = cache(self._read_tables)

    def path(self, name: str) -> Path:
        return self.root / "runs" / name[:2] / name

    def import_path(self, name: str) -> Path:
        return self.root / "imports" / f"{name}.h5"

    def index(self, points: Iterable[str]) -> dict[str, list[Entry]]:
        """The stored entries of each point, at the cost of listing at most 256 folders."""
        wanted = set(points)
        found: dict[str, list[Entry]] = defaultdict(list)
        for name in self._names({point[:2] for point in wanted}):
            if name[:24] in wanted and (entry := names.parse(name, self._tables_of)):
                found[entry.point].append(entry)
        return found

    def described(
        self, but: Container[str] = (), *, every: bool = False
    ) -> Iterator[tuple[Entry, dict[str, Any]]]:
        """One finished run of each point, or all, with its description."""
        last = ""
        for name in self._names(f"{shard:02x}" for shard in range(256)):
            if (name[:24] == last and not every) or name[:24] in but or not name.endswith(".h5"):
                continue
            with suppress(DamagedFile, FileNotFoundError):
                if entry := names.parse(name, self._tables_of):
                    yield entry, read_description(self.path(name))
                    last = entry.point

    def progress(self, point: str, redshifts: Sequence[float], needs: Needs) -> Progress:
        return progress(self.index([point])[point], redshifts, needs)

    def read(
        self, finished: Iterable[Entry], needs: Needs, wanted: Mapping[float, Collection[str]]
    ) -> tuple[dict[float, dict[str, Array]], float]:
        """The `wanted` tables by redshift, averaged over subvolumes, and the seconds they cost."""
        found: dict[float, dict[int, Output]] = {}
        for entry in finished:
            if entry.redshift in wanted:
                outputs = read_run(self.path(entry.name), wanted[entry.redshift])
                found.setdefault(entry.redshift, {}).update(outputs)
        used = {z: [by[n] for n in sorted(needs.subvolumes & by.keys())] for z, by in found.items()}
        seconds = sum(output.seconds for outputs in used.values() for output in outputs)
        return {redshift: combine(outputs) for redshift, outputs in used.items()}, seconds

    def write(
        self,
        point: str,
        redshift: float,
        outputs: Mapping[int, Output],
        description: dict[str, Any],
        *,
        curves: bool,
    ) -> str:
        """All `outputs` hold the same tables."""
        tables = [CURVES] if curves else list(next(iter(outputs.values())).tables)
        if others := names.other_tables(tables):
            write_json(self._tables_path(names.tables_code(tables)), {"tables": others})
        name = names.run_name(point, redshift, outputs, tables)
        write_run(self.path(name), outputs, description | {"redshift": redshift}, curves=curves)
        return name

    def merge(self, entries: Sequence[Entry]) -> None:
        """Clusters limit the number of files, so a snapshot's subvolumes end in one."""
        for tables in {entry.tables for entry in entries}:
            parts = [self.path(entry.name) for entry in entries if entry.tables == tables]
            if len(parts) < 2:
                continue
            with suppress(FileNotFoundError):  # With no lock across nodes, another job was first.
                outputs = {n: output for part in parts for n, output in read_run(part).items()}
                first, description = entries[0], read_description(parts[0])
                merged = self.write(
                    first.point, first.redshift, outputs, description, curves=CURVES in tables
                )
                for part in set(parts) - {self.path(merged)}:
                    part.unlink(missing_ok=True)

    @contextmanager
    def claim(self, point: str, redshift: float) -> Iterator[None]:
        """Hold a run. Another job that wants it waits, and then finds it finished."""
        path = self._claim_path(point, redshift)
        with locked(path):
            yield
            path.unlink(missing_ok=True)

    def interrupted(self, point: str, redshift: float) -> bool:
        """Whether a job began this run and has not come to its end."""
        return self._claim_path(point, redshift).exists()

    def count_kill(self, point: str, redshift: float) -> int:
        """How many jobs have now seen this run killed."""
        path = self._claim_path(point, f"{redshift!r}_kills")
        kills = int(read_json_or(path, {"kills": 0})["kills"]) + 1
        write_json(path, {"kills": kills})
        return kills

    def record_failure(
        self, point: str, redshift: float, subvolume: int, limit: float, log: Path, **details: Any
    ) -> None:
        path = self.path(names.failure_name(point, redshift, subvolume, limit))
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(log, path.with_suffix(".log"))
        write_json(path, details)

    def failure(self, entry: Entry) -> dict[str, Any]:
        """The `reason` for a failure, its `log`, and the process `limits` that were in force."""
        path = self.path(entry.name)
        blank = {"reason": "its record is damaged", "limits": {}}
        return blank | read_json_or(path, {}) | {"log": path.with_suffix(".log")}

    def reopen(self, entry: Entry) -> None:
        self.path(entry.name).unlink(missing_ok=True)
        self._claim_path(entry.point, f"{entry.redshift!r}_kills").unlink(missing_ok=True)

    def quarantine(self, name: str) -> Path:
        """Set a run aside, which makes it a missing run."""
        (self.root / "damaged").mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            self.path(name).replace(self.root / "damaged" / name)
        return self.root / "damaged" / name

    def _names(self, shards: Iterable[str]) -> Iterator[str]:
        for shard in shards:
            with suppress(FileNotFoundError, NotADirectoryError):
                yield from sorted(os.listdir(self.root / "runs" / shard))  # noqa: PTH208

    def _claim_path(self, point: str, redshift: object) -> Path:
        return self.root / "claims" / f"{point}_z{redshift}"

    def _tables_path(self, code: str) -> Path:
        return self.root / "tables" / f"{code.partition('x')[2]}.json"

    def _read_tables(self, code: str) -> frozenset[str]:
        others = read_json_or(self._tables_path(code), {}) if "x" in code else {}
        return names.own_tables(code).union(others.get("tables", ()))
