"""The HDF5 file of one snapshot of one point."""

import io
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import DamagedFile
from galcal.files import FORMAT, atomic, check_format
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import COUNT, DENSITY, DENSITY_SQUARED

_SUBVOLUME = np.dtype([("subvolume", "i8"), ("volume", "f8"), ("seed", "i8")])


def write_run(
    path: Path, outputs: Mapping[int, Output], description: dict[str, Any], *, curves: bool
) -> None:
    """Histograms are stacked over subvolumes. Metadata and data both carry checksums."""
    buffer = io.BytesIO()
    rows = [(number, output.volume, output.seed) for number, output in sorted(outputs.items())]
    names = sorted(set.intersection(*(set(output.tables) for output in outputs.values())))
    with h5py.File(buffer, "w", libver=("v110", "v110")) as file:
        file.attrs["format"] = FORMAT
        file.attrs["subvolumes"] = np.array(rows, _SUBVOLUME)
        file.attrs["seconds"] = [outputs[row[0]].seconds for row in rows]
        file["description"] = np.bytes_(json.dumps(description))
        group = file.create_group("curves" if curves else "tables")
        for name in names:
            stack = np.array(
                [outputs[row[0]].tables[name] for row in rows], "f8" if curves else "f4"
            )
            # Users name their curves, and a slash in a name would make a group.
            key = name.encode().hex() if curves else name
            group.create_dataset(
                key, data=stack, chunks=stack.shape, compression=1, shuffle=True, fletcher32=True
            )
    with atomic(path) as temporary:
        temporary.write_bytes(buffer.getbuffer())


def read_run(path: Path, tables: Collection[str] | None = None) -> dict[int, Output]:
    """Outputs by subvolume, with the named tables or all of them. Curves are always all read."""
    with _opened(path) as file:
        rows = file.attrs["subvolumes"].tolist()
        seconds = file.attrs.get("seconds", np.zeros(len(rows))).tolist()
        if "curves" in file:
            group = file["curves"]
            stacks = {bytes.fromhex(name).decode(): group[name][()] for name in group}
        else:
            group = file["tables"]
            stacks = {name: group[name][()] for name in (group if tables is None else tables)}
    return {
        number: Output({n: s[row] for n, s in stacks.items()}, volume, seed, seconds=seconds[row])
        for row, (number, volume, seed) in enumerate(rows)
    }


def read_description(path: Path) -> dict[str, Any]:
    with _opened(path) as file:
        return dict(json.loads(file["description"][()]))


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    content = io.BytesIO(path.read_bytes())  # A fault of the file system is no damage to the run.
    try:
        with h5py.File(content) as file:
            check_format(path, int(file.attrs["format"]))
            yield file
    except (OSError, KeyError, RuntimeError, json.JSONDecodeError) as error:
        cause = str(error)
    else:
        return
    raise DamagedFile(path, cause)  # Not chained: HDF5 objects in a traceback crash at exit.


def combine(outputs: Sequence[Output]) -> dict[str, Array]:
    """Average subvolumes by volume, so a run that lost some is normalised by what survived."""
    if len(outputs) == 1:
        return {name: table.astype(float) for name, table in outputs[0].tables.items()}
    volumes = np.array([output.volume for output in outputs])
    shares = np.ones((len(outputs), 3))
    shares[:, COUNT] = 1
    shares[:, DENSITY] = volumes / volumes.sum()
    shares[:, DENSITY_SQUARED] = shares[:, DENSITY] ** 2
    return {
        name: np.einsum("vk,vk...->k...", shares, np.array([o.tables[name] for o in outputs]))
        for name in outputs[0].tables
    }
