"""posterior.nc, in the layout that arviz.from_netcdf reads."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.files import FORMAT, atomic

DIMENSIONS = ("chain", "draw")


def distinct(names: Sequence[str], taken: Collection[str]) -> dict[str, str]:
    """Each name's own: itself, or with underscores after it if it is `taken`."""
    found: dict[str, str] = {}
    for name in names:
        found[name] = name
        while found[name] in taken or (found[name] != name and found[name] in names):
            found[name] += "_"
    return found


def write_draws(
    path: Path, draws: Mapping[str, Array], log_density: Array, marks: Mapping[str, str]
) -> None:
    """All arrays are (chains, draws). `marks` become the file's attributes."""
    import h5netcdf

    stored = {own: draws[name] for name, own in distinct(list(draws), DIMENSIONS).items()}
    with atomic(path) as temporary, h5netcdf.File(temporary, "w") as file:
        file.attrs.update({"format": FORMAT, **marks})
        for name, variables in {"posterior": stored, "sample_stats": {"lp": log_density}}.items():
            group = file.create_group(name)
            group.dimensions = dict(zip(DIMENSIONS, log_density.shape, strict=True))
            for dimension, size in zip(DIMENSIONS, log_density.shape, strict=True):
                group.create_variable(dimension, (dimension,), data=np.arange(size))
            for variable, values in variables.items():
                group.create_variable(variable, DIMENSIONS, data=values)


def read_draws(path: Path, names: Sequence[str]) -> dict[str, Array]:
    """Each parameter's draws from all chains."""
    import h5py

    with h5py.File(path) as file:
        stored = distinct(names, DIMENSIONS).items()
        return {name: file["posterior"][own][()].ravel() for name, own in stored}
