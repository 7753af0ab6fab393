"""Hold-out error against the number of runs, the architecture and the ensemble size."""

from typing import Any

import numpy as np

from galcal.errors import InputError
from galcal.methods.emulator.base import Emulator
from galcal.methods.emulator.recipes import Recipe, choose_recipe, member_count
from galcal.methods.emulator.storage import assemble
from galcal.methods.emulator.training import FEWEST_NETWORK_RUNS, take, train_member
from galcal.methods.runs import Evaluations
from galcal.methods.settings import EmulatorSettings
from galcal.problem.objective import Objective
from galcal.problem.space import Space

MOST_GP_RUNS_COMPARED = 3000


def holdout_error(emulator: Emulator, holdout: Evaluations) -> float:
    """The mean absolute error in dex, over all bins."""
    return float(np.abs(emulator.mean(holdout.unit) - holdout.log_y).mean())


def learning_curves(
    training: Evaluations,
    holdout: Evaluations,
    space: Space,
    objective: Objective,
    settings: EmulatorSettings,
    *,
    seed: int,
) -> list[dict[str, Any]]:
    """Rows of `curve`, `recipe`, `runs`, `members` and `error` (dex).

    `curve` names what varies. "runs": the study's recipe on the first eighth, quarter, half and
    all of the runs. "architecture": each recipe on all runs. Both use single networks.
    "members": ever more networks of the study's recipe, or of `residual` if that is `gp`.
    """
    if not len(holdout.unit):
        raise InputError("Learning curves need hold-out runs. Set method.holdout above zero.")
    total = len(training.unit)
    own = choose_recipe(settings, total)
    trained: dict[tuple[Recipe, int, int], Any] = {}

    def row(curve: str, recipe: Recipe, runs: int, members: int) -> dict[str, Any]:
        chosen = settings.model_copy(update={"recipe": recipe})
        data = take(training, np.arange(runs))
        for member in range(members):
            if (recipe, runs, member) not in trained:
                trained[recipe, runs, member] = train_member(
                    data, space, objective, chosen, member=member, seed=seed
                )
        emulator = assemble([trained[recipe, runs, member] for member in range(members)])
        error = holdout_error(emulator, holdout)
        return {"curve": curve, "recipe": recipe, "runs": runs, "members": members, "error": error}

    sizes = [total // share for share in (8, 4, 2) if total // share >= 2 * FEWEST_NETWORK_RUNS]
    recipes: list[Recipe] = ["residual", "madar"]
    if total <= MOST_GP_RUNS_COMPARED:
        recipes.insert(0, "gp")
    network: Recipe = "residual" if own == "gp" else own
    most = member_count(settings.model_copy(update={"recipe": network}), total)
    return [
        *(row("runs", own, runs, 1) for runs in [*sizes, total]),
        *(row("architecture", recipe, total, 1) for recipe in recipes),
        *(row("members", network, total, members) for members in range(1, most + 1)),
    ]
