"""Train one member of an emulator."""

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.methods.emulator.gaussian_process import fit_gaussian_process
from galcal.methods.emulator.networks import NETWORKS
from galcal.methods.emulator.recipes import choose_recipe
from galcal.methods.emulator.residuals import distance_from_data
from galcal.methods.runs import Evaluations
from galcal.methods.settings import EmulatorSettings
from galcal.problem.objective import Objective
from galcal.problem.space import Space

FEWEST_NETWORK_RUNS = 4
MOST_STORED_RESIDUALS = 600
HEADROOM_DEX = 1.0
"""A network may run wild in a corner of the cube, so it is capped this far above every run."""


def train_member(
    data: Evaluations,
    space: Space,
    objective: Objective,
    settings: EmulatorSettings,
    *,
    member: int,
    seed: int,
) -> dict[str, Array]:
    """The arrays of one member. All members of an emulator take the same `data` and `seed`."""
    recipe = choose_recipe(settings, len(data.unit))
    common = {"recipe": np.array(recipe.encode()), "floor": objective.floor}
    if recipe == "gp":
        process = fit_gaussian_process(data, space, objective, seed=seed)
        return common | {
            f"gp_{name}": values for name, values in process.to_arrays(correlations=True).items()
        }
    if len(data.unit) < FEWEST_NETWORK_RUNS:
        raise InputError(
            f"method.emulator.recipe: {recipe} needs at least {FEWEST_NETWORK_RUNS} finished runs, "
            f"and there are {len(data.unit)}. Raise method.runs."
        )
    rng = np.random.default_rng([seed, member, 1])
    shared, checked, fitted = _split(len(data.unit), recipe, seed, rng)
    training, validation = take(data, fitted), take(data, checked)
    if recipe == "madar":
        from galcal.methods.emulator.madar import fit_madar

        arrays = fit_madar(training, validation, objective.floor, settings.epochs, rng)
    else:
        from galcal.methods.emulator.residual import fit_residual

        arrays = fit_residual(training, validation, space, objective.floor, settings.epochs, rng)
    arrays["ceiling"] = data.log_y.max(axis=0) + HEADROOM_DEX
    stored = take(data, checked[:MOST_STORED_RESIDUALS])
    mean, errors = NETWORKS[recipe](arrays).predict(stored.unit)
    residuals = (np.maximum(mean, objective.floor) - stored.log_y).astype(np.float32)
    residuals[np.maximum(mean, stored.log_y) <= objective.floor] = np.nan
    arrays |= {"checked": stored.unit, "distances": distance_from_data(stored.log_y, objective)}
    return common | arrays | {"residuals": residuals, "errors": errors, "shared": np.array(shared)}


def take(data: Evaluations, rows: Array) -> Evaluations:
    return Evaluations(data.unit[rows], data.log_y[rows], data.noise[rows], data.failed)


def _split(runs: int, recipe: str, seed: int, rng: np.random.Generator) -> tuple[int, Array, Array]:
    """How many validation runs all members share, the validation rows and the training rows.

    The shared runs come first and measure what averaging gains. `madar` shares none, as published.
    """
    if recipe == "madar":
        shared, checked = 0, max(1, runs // 5)
    else:
        checked = max(2, min(runs // 8, 60 + runs // 50))
        shared = min(checked // 3, MOST_STORED_RESIDUALS // 3)
    order = np.random.default_rng(seed).permutation(runs)
    rng.shuffle(order[shared:])
    return shared, order[:checked], order[checked:]
