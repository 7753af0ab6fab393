"""All that the runs at one snapshot share, and its file."""

from pathlib import Path
from typing import NamedTuple

import h5py

from galcal.arrays import Array
from galcal.files import FORMAT, atomic, check_format
from galcal.models.builtin.records import HALO, INFALL, ROW, SATELLITE, STEP


class Forest(NamedTuple):
    """Arrays of the records in records.py. Haloes, infalls and mergers are in order of step."""

    steps: Array
    haloes: Array
    satellites: Array
    infalls: Array
    mergers: Array
    """The index of the satellite in each merger."""
    rows: Array
    """The central galaxies of the snapshot in order, then the satellites that have a weight."""
    extinction: Array
    """k / k_V in each band."""


def write_forest(path: Path, forest: Forest) -> None:
    with atomic(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs["format"] = FORMAT
        for name, array in forest._asdict().items():
            file[name] = array


def read_forest(path: Path) -> Forest:
    with h5py.File(path, locking=False) as file:
        check_format(path, file.attrs["format"])
        # HDF5 forgets that records are aligned, and numba would compile again for the new type.
        kinds = zip(Forest._fields, (STEP, HALO, SATELLITE, INFALL, int, ROW, float), strict=True)
        return Forest(*(file[name][()].view(kind) for name, kind in kinds))
