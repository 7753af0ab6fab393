"""Trained members on disk, and the emulator that they make together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.files import FORMAT, atomic, check_format
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.ensemble import Ensemble

ROUNDING = 1e-9


@dataclass(frozen=True)
class TrainedEmulator(Emulator):
    """Answers only inside the training ranges, and never below an empty bin's floor."""

    recipe: str
    model: Emulator
    floor: Array

    @property
    def own_correlation(self) -> Array:
        return self.model.own_correlation

    @property
    def noise_correlation(self) -> Array:
        return self.model.noise_correlation

    def split(self, unit: Array) -> tuple[Array, Array, Array]:
        mean, own, noise = self.model.split(_inside(unit))
        return np.maximum(mean, self.floor), own, noise

    def error_fields(self, unit: Array, count: int, rng: np.random.Generator) -> Array:
        return self.model.error_fields(_inside(unit), count, rng)

    def most_informative(
        self, candidates: Array, targets: Array, count: int, bin_weights: Array, taken: Array
    ) -> Array:
        candidates, targets, taken = map(_inside, (candidates, targets, taken))
        return self.model.most_informative(candidates, targets, count, bin_weights, taken)

    def mean(self, unit: Array) -> Array:
        return np.maximum(self.model.mean(_inside(unit)), self.floor)


def save_member(path: Path, arrays: Mapping[str, Array]) -> None:
    with atomic(path) as temporary, h5py.File(temporary, "w") as file:
        file.attrs["format"] = FORMAT
        for name, values in arrays.items():
            file[name] = values


def read_member(path: Path) -> dict[str, Array]:
    with h5py.File(path) as file:
        check_format(path, file.attrs["format"])
        return {name: np.asarray(values[()]) for name, values in file.items()}


def assemble(members: Sequence[Mapping[str, Array]]) -> TrainedEmulator:
    """Join the results of `train_member`."""
    first = members[0]
    recipe = first["recipe"].item().decode()
    if recipe == "gp":
        from galcal.methods.emulator.gaussian_process import GaussianProcess

        own = {name[3:]: values for name, values in first.items() if name.startswith("gp_")}
        return TrainedEmulator(recipe, GaussianProcess.from_arrays(own), first["floor"])
    return TrainedEmulator(recipe, Ensemble(recipe, members), first["floor"])


def load_emulator(paths: Sequence[Path]) -> TrainedEmulator:
    return assemble([read_member(path) for path in paths])


def training_curves(paths: Sequence[Path]) -> list[dict[str, Array]]:
    """`loss` and `validation_loss` of each network by epoch, in dex; none for the `gp` recipe."""
    curves = ("loss", "validation_loss")
    members = map(read_member, paths)
    return [{name: member[name] for name in curves} for member in members if "loss" in member]


def _inside(unit: Array) -> Array:
    unit = np.asarray(unit, dtype=float)
    inside = np.abs(unit - 0.5) <= 0.5 + ROUNDING
    if not inside.all():
        parameter = np.argwhere(~inside)[0, -1] + 1
        raise InputError(
            f"Varied parameter {parameter} is outside the range that the emulator was trained on. "
            "Widen the range in the study and run it again."
        )
    return unit
