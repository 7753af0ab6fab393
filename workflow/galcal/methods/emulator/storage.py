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
from galcal.methods.emulator.gaussian_process import GaussianProcess

ROUNDING = 1e-9
"""A bound of a range may map this far outside the unit cube."""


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

    @property
    def cheap_gain(self) -> float | None:
        """The share of the full model's variation among the good fits that the cheap runs explain,
        from 0 to 1. None without cheap runs, and for networks, which do not learn from them."""
        if not isinstance(self.model, GaussianProcess) or np.isnan(self.model.cheap_gain[0]):
            return None
        return float(self.model.cheap_gain[0])

    @property
    def uses_cheap(self) -> bool:
        """Whether there were cheap runs, and they were good enough to learn from."""
        return isinstance(self.model, GaussianProcess) and self.model.uses_cheap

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

    def best_value(
        self,
        candidates: Array,
        targets: Array,
        budget: float,
        bin_weights: Array,
        taken: Array,
        taken_cheap: Array,
        cheap_cost: float,
    ) -> tuple[Array, Array]:
        """As `most_informative`, but each run is full or cheap by what it teaches for its cost.

        `budget` and `cheap_cost` are in full runs. Returns indices of candidates, and which of
        them to run cheaply: none unless `uses_cheap`. A candidate may be chosen at both fidelities.
        """
        if not (isinstance(self.model, GaussianProcess) and self.uses_cheap):
            rows = self.most_informative(candidates, targets, int(budget), bin_weights, taken)
            return rows, np.zeros(len(rows), dtype=bool)
        candidates, targets, taken = map(_inside, (candidates, targets, taken))
        return self.model.best_value(
            candidates, targets, budget, bin_weights, taken, _inside(taken_cheap), cheap_cost
        )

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
