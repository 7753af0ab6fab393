"""One call of the model, in a working folder of its own."""

import os
import re
import resource
import shutil
import socket
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from galcal.campaign.level import Level
from galcal.campaign.points import Point
from galcal.errors import NodeFault
from galcal.files import digest
from galcal.models.base import Request
from galcal.problem.statistics.output import Output
from galcal.store.costs import Costs
from galcal.store.store import Store

_HOST = digest(socket.gethostname())[:4]


@dataclass(frozen=True)
class Piece:
    """One subvolume of a point, at one snapshot or at those that the model makes jointly."""

    point: Point
    redshifts: tuple[float, ...]
    subvolume: int

    def __str__(self) -> str:
        return f"z = {', '.join(f'{z:g}' for z in self.redshifts)}, subvolume {self.subvolume}"

    @property
    def place(self) -> tuple[bool, tuple[float, ...], int]:
        """What other points must share with it to show that the machine is sound."""
        return self.point.cheap, self.redshifts, self.subvolume


def scratch_root(level: Level, store: Store) -> Path:
    return (level.simulator.scratch or store.root / "scratch").absolute()


def working_folder(root: Path, piece: Piece) -> Path:
    """Named by this host and process too, so that no job can touch another's."""
    name = f"{piece.point.id[:12]}_z{piece.redshifts[0]:g}_v{piece.subvolume}"
    folder = root / f"{name}_{_HOST}-{os.getpid()}"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "log").touch()
    return folder


def remove_leftovers(root: Path) -> None:
    """Those of jobs on this host that are certainly dead."""
    for folder in root.glob(f"*_z*_v*_{_HOST}-*"):
        found = re.fullmatch(r"[0-9a-f]{12}_z.*-(\d+)", folder.name)
        if found and not _is_alive(int(found[1])):
            shutil.rmtree(folder, ignore_errors=True)


def call_model(
    level: Level, piece: Piece, attempt: int, folder: Path
) -> tuple[list[Output], Costs]:
    """Raises ModelFailure or NodeFault. The model's files are kept only with `keep_files`."""
    directory, point = Path(tempfile.mkdtemp(dir=folder, prefix="")), piece.point
    where = piece.redshifts, piece.subvolume, attempt, directory, folder / "log"
    start = time.monotonic()
    try:
        outputs = level.simulator.run(
            Request(point.parameters, point.overrides, *where, level.histograms)
        )
    except MemoryError:
        raise NodeFault("This job ran out of memory.") from None
    finally:
        seconds = time.monotonic() - start
        if not level.simulator.keep_files:
            shutil.rmtree(directory, ignore_errors=True)
        check_unchanged(level)
    timed = [replace(output, seconds=seconds / len(outputs)) for output in outputs]
    return timed, Costs(1, seconds, seconds, peak_memory_mb())


def check_unchanged(level: Level) -> None:
    if digest(level.simulator.identity()) != digest(level.frozen.identity):
        raise NodeFault(
            "The model's files have changed since this run was planned, so nothing is stored. "
            "Run snakemake again. If the model itself writes them, list them in `simulator.ignore`."
        )


def peak_memory_mb() -> float:
    both: Sequence[int] = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return max(resource.getrusage(who).ru_maxrss for who in both) / 1024


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
