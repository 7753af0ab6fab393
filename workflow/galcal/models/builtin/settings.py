"""The `simulator` block for the built-in model."""

from typing import Literal

from pydantic import Field

from galcal.settings import Settings


class BuiltinSettings(Settings):
    kind: Literal["builtin"] = Field("builtin", description="galcal's own semi-analytic model.")
    resolution: Literal["low", "default", "high"] = Field(
        "default",
        description="`high` has four times the trees, half the time step and half the mass "
        "resolution. `low` is too noisy to use alone, and serves as the `cheap` model.",
    )
    seed: int = Field(1, ge=0, description="Seed of the merger trees, spins and orbits.")
    disc_imf: Literal["kennicutt", "chabrier"] = Field(
        "kennicutt", description="The IMF of quiescent star formation."
    )
