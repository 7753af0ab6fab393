"""A finished study in Python. It needs only the study's own folder, and never TensorFlow."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from galcal.arrays import Array
from galcal.errors import InputError, suggest
from galcal.files import read_json
from galcal.problem.parameter import Parameter
from galcal.problem.space import Space
from galcal.report.draws import read_draws

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Prediction:
    x: Array
    """The observed x."""
    y: Array
    """Linear, of shape (*shape of the parameters, points)."""
    sigma: Array
    """The emulator's error in dex, of the same shape. For linear data it is in units of y."""


def space_of(parameters: Sequence[Mapping[str, Any]]) -> Space:
    """From their entries in the summary."""
    declared = {p["name"]: {k: v for k, v in p.items() if k != "name"} for p in parameters}
    return Space.of({name: Parameter.model_validate(keys) for name, keys in declared.items()})


class StudyEmulator:
    def __init__(self, folder: Path, summary: dict[str, Any]) -> None:
        from galcal.methods.emulator.storage import load_emulator

        members = sorted(folder.glob("emulator/member*.h5"), key=lambda path: int(path.stem[6:]))
        self.trained = load_emulator(members)
        self.space = space_of(summary["parameters"])
        self._best, self._fixed = summary["best"]["parameters"], summary["fixed"]
        self._x = {data["name"]: np.array(data["x"]) for data in summary["datasets"]}
        self._scales = [data.get("scale") for data in summary["datasets"]]

    def predict(self, parameters: Mapping[str, ArrayLike]) -> dict[str, Prediction]:
        """Curves by data set. Values are scalars or arrays; those left out are the best fit's."""
        given = {name: np.asarray(value, dtype=float) for name, value in dict(parameters).items()}
        for name, value in given.items():
            self._check(name, value)
        columns = np.broadcast_arrays(*(given.get(n, self._best[n]) for n in self.space.names))
        unit = self.space.snap(self.space.to_unit(np.stack(columns, axis=-1)).clip(0, 1))
        ends = np.cumsum([len(x) for x in self._x.values()])[:-1]
        mean, sigma = (
            np.split(values.reshape(*unit.shape[:-1], -1), ends, axis=-1)
            for values in self.trained.predict(unit.reshape(-1, len(self.space)))
        )
        curves = zip(self._x.items(), self._scales, mean, sigma, strict=True)
        return {
            name: Prediction(x, y * scale, error * scale) if scale else Prediction(x, 10**y, error)
            for (name, x), scale, y, error in curves
        }

    def _check(self, name: str, value: Array) -> None:
        if name in self.space.names:
            position = self.space.names.index(name)
            low, high = self.space.low[position], self.space.high[position]
        elif name in self._fixed:
            low = high = self._fixed[name]
        else:
            raise InputError(f"There is no parameter '{name}'. {suggest(name, self.space.names)}")
        if (outside := value[~((low <= value) & (value <= high))]).size:
            raise InputError(
                f"{name} = {outside[0]:g} is outside the range that the emulator was trained on, "
                f"{low:g} to {high:g}. Widen the range in the study and run it again."
            )


class Variant:
    def __init__(self, folder: Path, summary: dict[str, Any]) -> None:
        self.folder, self.summary = folder, summary
        self.best: dict[str, Any] = summary["best"]
        """The best real run: its `parameters`, `objective` and error in each of its `datasets`."""

    def has(self, table: str) -> bool:
        return (self.folder / f"{table}.csv").exists()

    def table(self, name: str) -> "pd.DataFrame":
        from galcal.report.export import read_csv

        if not self.has(name):
            known = [path.stem for path in sorted(self.folder.glob("*.csv"))]
            raise InputError(f"There is no table '{name}'. {suggest(name, known)}")
        parameters = self.best["parameters"] if name.endswith("runs") else ()
        return read_csv(self.folder / f"{name}.csv", parameters)

    @cached_property
    def runs(self) -> "pd.DataFrame":
        return self.table("runs")

    @cached_property
    def posterior(self) -> "pd.DataFrame":
        """Draws of the parameters, and then of the nuisance parameters."""
        import pandas as pd

        names = [parameter["name"] for parameter in self.sampled]
        return pd.DataFrame(read_draws(self.folder / "posterior.nc", names))

    @property
    def sampled(self) -> list[dict[str, Any]]:
        """The varied parameters as the study declares them, the nuisance ones last."""
        return [*self.summary["parameters"], *self.summary.get("nuisance", [])]

    @cached_property
    def emulator(self) -> StudyEmulator:
        return StudyEmulator(self.folder, self.summary)


class Results(Variant):
    """The study's first variant, with all of them in `variants`."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.root = Path(folder).expanduser()
        if not (self.root / "summary.json").is_file():
            raise InputError(
                f"{self.root} has no summary.json. Give the folder of a study that has finished, "
                "such as results/halpha; `galcal status` shows one that has not."
            )
        summary = read_json(self.root / "summary.json")
        self.variants = {
            name: Variant(self.root / "variants" / name, own)
            for name, own in summary["variants"].items()
        }
        super().__init__(next(iter(self.variants.values())).folder, summary)
