"""How well a prediction, with its error, explains the observations."""

from typing import Literal

from pydantic import Field

from galcal.settings import Settings


class LikelihoodSettings(Settings):
    kind: Literal["laplace", "gaussian"] = Field(
        "laplace",
        description="`laplace`: the papers' exp(-objective / b). `gaussian`: the observed errors.",
    )
    b: float = Field(0.005, gt=0, description="Scale of the `laplace` likelihood.")
    discrepancy: float = Field(
        0.05, ge=0, description="Model discrepancy of `gaussian`: a standard deviation in dex."
    )
    emulator_error: bool = Field(True, description="Include the emulator's own error.")
