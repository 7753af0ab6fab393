"""Read GALFORM's HDF5 files, and refuse any that do not show the run that was asked for."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import ModelFailure
from galcal.models.galform.parameter_file import format_value, parse_value
from galcal.models.galform.snapshots import REDSHIFT_TOLERANCE
from galcal.settings import Override, Scalar

FLOAT32_TOLERANCE = 2.5e-7


def require_complete(folder: Path, last_words: str) -> None:
    """`galform2` can fail with status 0."""
    if not (folder / "global").exists():
        raise ModelFailure(f"galform2 wrote no `global` file.{last_words}")
    with _opened(folder / "galaxies.hdf5") as file:
        if "CompletionFlag" not in file or _values(file["CompletionFlag"]) != [1]:
            raise ModelFailure(f"galaxies.hdf5 has no CompletionFlag of 1.{last_words}")


def require_keys(
    folder: Path, written: Mapping[str, Override], unrecorded: Collection[str]
) -> None:
    """Every written key must come back in /Parameters. Those in `unrecorded` may be absent."""
    problems = []
    with _opened(folder / "galaxies.hdf5") as file:
        group = file.get("Parameters", {})
        spelling = {key.lower(): key for key in group}
        for key, value in written.items():
            text = format_value(key, value)
            if key.lower() not in spelling:
                if key.lower() not in unrecorded:
                    problems.append(f"{key} is not in /Parameters (is it misspelt?)")
                continue
            recorded = _values(group[key if key in group else spelling[key.lower()]])
            meant = parse_value(text)
            items = meant if isinstance(meant, list) else [meant]
            slack = REDSHIFT_TOLERANCE if key == "zout" else 0
            if len(items) != len(recorded) or not all(
                _same(item, back, slack) for item, back in zip(items, recorded, strict=True)
            ):
                used = ", ".join(f"{v:.7g}" if isinstance(v, float) else str(v) for v in recorded)
                problems.append(f"{key} was written as {text} but recorded as {used}")
    if problems:
        raise ModelFailure(f"GALFORM did not use every key: {'; '.join(problems)}.")


def read_properties(path: Path, names: Mapping[str, str], redshift: float) -> dict[str, Array]:
    """A catalogue of `sample_gals` by quantity; `names` gives GALFORM's name for each."""
    with _opened(path) as file:
        group = _output_group(file, redshift)
        if missing := [
            f"{name} (properties.{q})" for q, name in names.items() if name not in group
        ]:
            raise ModelFailure(
                f"sample_gals wrote no {', '.join(missing)}. Correct the name, or set it to null."
            )
        raw = {quantity: np.ravel(group[name]).astype(float) for quantity, name in names.items()}
    for quantity, values in raw.items():
        if len(values) != len(raw["weight"]):
            raise ModelFailure(
                f"The catalogue has {len(values)} values of {names[quantity]} for "
                f"{len(raw['weight'])} galaxies."
            )
    return raw


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    if not path.exists():
        raise ModelFailure(f"{path.name} was not written.")
    try:
        with h5py.File(path, locking=False) as file:
            yield file
    except (OSError, KeyError, RuntimeError) as error:
        if getattr(error, "errno", None):  # from the system, not from the file's content
            raise
        raise ModelFailure(f"{path.name} is damaged: {error}") from None


def _output_group(file: h5py.File, redshift: float) -> h5py.Group:
    groups = [file[name] for name in file if name.removeprefix("Output").isdigit()]
    for group in groups:
        if "redshift" not in group:
            if len(groups) == 1:
                return group
        elif abs(_values(group["redshift"])[0] - redshift) <= REDSHIFT_TOLERANCE:
            return group
    raise ModelFailure(f"The catalogue has no output at z = {redshift:g}.")


def _values(dataset: h5py.Dataset) -> list[Any]:
    values = np.ravel(dataset[()]).tolist()
    return [v.decode(errors="replace").strip() if isinstance(v, bytes) else v for v in values]


def _same(written: Scalar, recorded: Any, slack: float) -> bool:
    if isinstance(written, bool):
        spellings = ("true", "t", "1") if written else ("false", "f", "0")
        return str(recorded).strip(".").lower() in spellings
    if isinstance(written, str):
        # GALFORM puts its data folder before a relative path.
        return f"/{recorded}".rstrip("/").endswith("/" + written.strip("/"))
    if isinstance(recorded, float):
        return math.isclose(written, recorded, rel_tol=FLOAT32_TOLERANCE, abs_tol=slack)
    return written == (parse_value(recorded) if isinstance(recorded, str) else recorded)
