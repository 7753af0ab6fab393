"""Which emulator a study gets. The planner imports this, so it stays light."""

from typing import Literal

from galcal.methods.settings import EmulatorSettings

Recipe = Literal["gp", "residual", "madar"]

MOST_GP_RUNS = 600


def choose_recipe(settings: EmulatorSettings, runs: int) -> Recipe:
    if settings.recipe != "auto":
        return settings.recipe
    return "gp" if runs <= MOST_GP_RUNS else "residual"


def member_count(settings: EmulatorSettings, runs: int) -> int:
    return 1 if choose_recipe(settings, runs) == "gp" else settings.members
