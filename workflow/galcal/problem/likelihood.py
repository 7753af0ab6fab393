"""How well a prediction, with its error, explains the observations."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import (
    Field,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from galcal.arrays import Array
from galcal.problem.discrepancy import Discrepancy
from galcal.problem.gaussian import GaussianTerm
from galcal.problem.laplace import LaplaceTerm
from galcal.problem.objective import Objective
from galcal.settings import Settings


class LikelihoodSettings(Settings):
    kind: Literal["inferred", "gaussian", "laplace"] = Field(
        "inferred",
        description="`inferred`: the observed errors, and a model discrepancy of inferred size. "
        "`gaussian`: the observed errors and a stated `discrepancy`. `laplace`: the papers' "
        "exp(-objective / b), which `b` or `emulator_error: false` selects if no kind is given.",
    )
    b: float = Field(0.005, gt=0, description="Scale of the `laplace` likelihood.")
    discrepancy: float = Field(
        0.05, ge=0, description="Model discrepancy of `gaussian`: a standard deviation in dex."
    )
    least_discrepancy: float = Field(
        0,
        ge=0,
        description="What `inferred` allows at every point besides, however good the fit: the "
        "model's known accuracy, as a standard deviation in dex. Weights scale it.",
    )
    emulator_error: bool = Field(True, description="Include the emulator's own error.")

    @model_validator(mode="before")
    @classmethod
    def _imply_kind(cls, given: Any) -> Any:
        if isinstance(given, dict) and _implies_laplace(given):
            return {"kind": "laplace"} | given
        return given

    @model_validator(mode="after")
    def _check_least_discrepancy(self) -> Self:
        if self.least_discrepancy and self.kind != "inferred":
            raise ValueError(f"least_discrepancy belongs to kind `inferred`, not `{self.kind}`")
        return self

    @model_serializer(mode="wrap")
    def _omit_implied_kind(
        self, dump: SerializerFunctionWrapHandler, info: SerializationInfo
    ) -> Any:
        """An implied kind counts as a default, and a search's goal is a hash of what does not."""
        written = dump(self)
        if info.exclude_defaults and _implies_laplace(written):
            written["kind"] = self.kind
            if self.kind == "laplace":
                del written["kind"]
        return written


def _implies_laplace(keys: dict[str, Any]) -> bool:
    return "b" in keys or keys.get("emulator_error") is False


class Likelihood:
    """A normalised density in the observed log10 y; a limit adds the chance that it is kept.

    `typical` is the covariance (bins, bins) of an emulator's error where the fit is good, and
    `frozen` that of an error which all predictions share. Data sets count as independent.
    """

    def __init__(
        self,
        objective: Objective,
        settings: LikelihoodSettings,
        typical: Array | None = None,
        frozen: Array | None = None,
    ) -> None:
        self.objective = objective
        self.terms: dict[str, GaussianTerm | LaplaceTerm] = {}
        fitted = [target for target in objective.targets if target.weight > 0]
        usual_weight = np.exp(np.mean([np.log(target.weight) for target in fitted] or 0))
        for target in fitted:
            bins, none = objective.slices[target.name], np.zeros((len(target.x),) * 2)
            own, shared = (none if c is None else c[bins, bins] for c in (typical, frozen))
            if settings.kind == "laplace":
                rate = objective.bin_weights[bins] / settings.b
                self.terms[target.name] = LaplaceTerm(target, rate, np.diag(shared))
                continue
            if settings.kind == "gaussian":
                discrepancy = Discrepancy.stated(target, settings.discrepancy)
            else:
                weight = target.weight / usual_weight
                discrepancy = Discrepancy.inferred(target, weight)
                shared = shared + (settings.least_discrepancy / weight) ** 2 * np.eye(len(none))
            self.terms[target.name] = GaussianTerm(target, discrepancy, own, shared)

    def __call__(self, log_y: Array, error: Array | None = None) -> Array:
        """The log-likelihood (n,) of curves (n, bins) that an emulator gave with this `error`."""
        log_y, total = np.maximum(log_y, self.objective.floor), np.zeros(len(log_y))
        for name, term in self.terms.items():
            bins = self.objective.slices[name]
            total += term(log_y[:, bins], None if error is None else error[:, bins])
        return total

    def precision(self, log_y: Array) -> Array:
        """P (bins, bins), such that an error e in curves like these is worth a chi^2 of e.P.e."""
        matrix = np.zeros((log_y.shape[1],) * 2)
        for name, term in self.terms.items():
            bins = self.objective.slices[name]
            matrix[bins, bins] = np.linalg.inv(term.tolerance(log_y[:, bins]))
        return matrix
