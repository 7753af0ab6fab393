"""Read named columns from HDF5, FITS or text. The format is known by the file's first bytes."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, suggest
from galcal.tabular import read_table

Reader = Callable[[int | str], Array]
"""A column as floats, or a single value with no dimensions. Raises InputError."""

_ELEMENT = re.compile(r"(.+)\[(\d+)\]")


@contextmanager
def opened(path: Path, group: str) -> Iterator[list[Reader]]:
    """One reader for each group that matches the pattern."""
    with path.open("rb") as file:
        is_fits = file.read(9) == b"SIMPLE  ="
    try:
        if is_fits:
            from astropy.io import fits

            with warnings.catch_warnings(action="ignore"), fits.open(path, memmap=False) as hdus:
                yield [partial(_numbers, _fits_finder(hdu)) for hdu in _extensions(hdus, group)]
        elif h5py.is_hdf5(path):
            with h5py.File(path, locking=False) as root:
                yield [partial(_numbers, _hdf5_finder(node)) for node in _groups(root, group)]
        elif group:
            raise InputError("it is neither HDF5 nor FITS, so it has no `group`.")
        else:
            table = read_table(path)
            yield [lambda column: table.measurements(column)[0]]
    except InputError:
        raise
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        if getattr(error, "errno", None):  # from the system, not from the file's content
            raise
        raise InputError(f"it is damaged: {error}") from None


def _numbers(find: Callable[[str], Any], name: int | str) -> Array:
    if isinstance(name, int):
        raise InputError(f"only a text file has a column {name}. Give its name.")
    element = _ELEMENT.fullmatch(name)
    values = np.asarray(find(element[1] if element else name))
    if values.dtype.kind not in "biuf":
        raise InputError(f"'{name}' does not hold numbers.")
    if element:
        if values.ndim != 2 or int(element[2]) >= values.shape[1]:
            raise InputError(f"'{element[1]}' has the shape {values.shape}, so there is no {name}.")
        values = values[:, int(element[2])]
    if values.ndim > 1 and values.shape[1:] != (1,):
        raise InputError(f"'{name}' has the shape {values.shape}. Choose one, as in {name}[0].")
    single = values.ndim == 0 or ("@" in name and values.size == 1)
    return values.astype(float).reshape(() if single else -1)


def _groups(root: h5py.File, pattern: str) -> list[Any]:
    nodes = [root]
    for part in filter(None, pattern.split("/")):
        inside = [(name, node) for node in nodes if isinstance(node, h5py.Group) for name in node]
        nodes = [node[name] for name, node in inside if fnmatchcase(name, part)]
        if not nodes:
            raise InputError(f"it has no group '{pattern}'. {suggest(part, dict(inside))}")
    return nodes


def _hdf5_finder(node: Any) -> Callable[[str], Any]:
    def find(name: str) -> Any:
        path, _, attribute = name.partition("@")
        if isinstance(node, h5py.Dataset) and path[:1] not in ("", "/"):
            _require(path, dict.fromkeys(node.dtype.names or ()), node.name)
            return node[path]
        found = node.file if path.startswith("/") else node
        for part in filter(None, path.split("/")):
            _require(part, found if isinstance(found, h5py.Group) else {}, found.name)
            found = found[part]
        if attribute:
            _require(attribute, found.attrs, f"the attributes of {found.name}")
            return found.attrs[attribute]
        return found[()] if isinstance(found, h5py.Dataset) else None

    return find


def _extensions(hdus: Any, pattern: str) -> list[Any]:
    tables = {n: hdu for n, hdu in enumerate(hdus) if hasattr(hdu, "columns")}
    if not pattern and len(tables) == 1:
        return [*tables.values()]
    found = [
        h for n, h in tables.items() if pattern == str(n) or fnmatchcase(h.name, pattern.upper())
    ]
    if not found or not pattern:
        names = [hdu.name or str(number) for number, hdu in tables.items()]
        raise InputError(f"`group` must name one of its tables, which are {names}.")
    return found


def _fits_finder(hdu: Any) -> Callable[[str], Any]:
    def find(name: str) -> Any:
        if name.startswith("@"):
            _require(name[1:].upper(), hdu.header, "the header")
            return hdu.header[name[1:]]
        columns = {column.name.upper(): column for column in hdu.columns}
        _require(name.upper(), columns, "the table")
        values, null = hdu.data[name], columns[name.upper()].null
        return values if null is None else np.where(values == null, np.nan, values)

    return find


def _require(name: str, known: Mapping[str, Any], where: str) -> None:
    if name not in known:
        raise InputError(f"there is no '{name}' in {where}. {suggest(name, known)}")
