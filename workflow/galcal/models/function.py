"""A Python function as the model, for `galcal.calibrate`."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from galcal.errors import InputError, ModelFailure
from galcal.models.base import Request, Simulator
from galcal.models.function_state import code_hash, reachable_state
from galcal.problem.statistics.curves import split_curves
from galcal.problem.statistics.output import Output
from galcal.settings import Override, Settings

Model = Callable[[dict[str, Any]], Mapping[str, tuple[ArrayLike, ArrayLike]]]
"""From parameters to x and linear y, by data set."""


class FunctionSettings(Settings):
    kind: Literal["function"] = "function"
    label: str = Field("function", description="The model's name on figures.")
    fiducial: dict[str, float] = Field({}, description="Standard values of the parameters.")


class FunctionSimulator(Simulator):
    schema = FunctionSettings
    reads_redshift = False

    def __init__(self, settings: FunctionSettings, cache: Path, model: Model | None = None) -> None:
        if model is None:
            raise InputError("simulator.kind: a `function` is given to `galcal.calibrate`.")
        self.settings, self.label, self._model = settings, settings.label, model

    def identity(self) -> dict[str, Any]:
        return {"kind": "function", "code": code_hash(self._model)}

    def surroundings(self) -> dict[str, Path | str]:
        return reachable_state(self._model)

    def fiducial(self, overrides: Mapping[str, Override]) -> dict[str, float]:
        return {key: value for key, value in self.settings.fiducial.items() if key not in overrides}

    def run(self, request: Request) -> list[Output]:
        try:
            answer = self._model({**request.overrides, **request.parameters})
        except Exception as error:
            with request.log.open("a", encoding="utf-8") as log:
                traceback.print_exc(file=log)
            raise ModelFailure(f"The function raised {error!r}"[:300]) from None
        try:
            return [Output({str(name): _curve(name, *pair) for name, pair in answer.items()})]
        except InputError as error:
            raise ModelFailure(str(error)) from None
        except (AttributeError, TypeError, ValueError):
            shape = "a mapping from each data set's name to its x and y, of one length"
            raise ModelFailure(f"The function must return {shape}.") from None


def _curve(name: str, x: ArrayLike, y: ArrayLike) -> Any:
    x, y = np.array([np.ravel(x), np.ravel(y)], dtype=float)
    (curve,) = split_curves(np.zeros(len(x), int), x, y, lambda row: f"'{name}'[{row}]").values()
    return curve
