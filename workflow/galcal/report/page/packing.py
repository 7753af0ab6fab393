"""An emulator as the arrays that emulator.js reads."""

import base64
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.ensemble import Ensemble
from galcal.methods.emulator.storage import TrainedEmulator
from galcal.report.results import Variant

MOST_FACTORISED = 3e9
"""Kernels times runs cubed: a browser factorises this much of a Gaussian process in a second."""
BASE64 = 4 / 3


def packed_emulator(variant: Variant, budget: int) -> dict[str, Any]:
    """One that is too large or slow for the page gives way to a stand-in."""
    trained = variant.emulator.trained
    members, recipe, misses = member_arrays(trained), trained.recipe, None
    size = BASE64 * sum(values.nbytes for member in members for values in member.values())
    work = len(members[0]["trends"]) * len(members[0]["unit"]) ** 3 if recipe == "gp" else 0
    if size > budget or work > MOST_FACTORISED:
        from galcal.report.page.stand_in import fit_stand_in

        space = variant.emulator.space
        draws = space.to_unit(variant.posterior[list(space.names)].to_numpy()).clip(0, 1)
        arrays, misses = fit_stand_in(trained, space, draws, int(budget / BASE64))
        members, recipe = [arrays], "stand-in"
    encoded = [{name: packed(values) for name, values in member.items()} for member in members]
    return {"recipe": recipe, "members": encoded, "misses": misses}


def member_arrays(trained: TrainedEmulator) -> list[dict[str, Array]]:
    model: Any = trained.model
    if not isinstance(model, Ensemble):
        return [model.to_arrays()]
    needed = ("weights_", "bias_", "centre", "spread", "offset", "ceiling")
    return [
        {name: values for name, values in network.arrays.items() if name.startswith(needed)}
        | {"error_factor": model.error_factor}
        for network in model.networks
    ]


def packed(values: Array) -> dict[str, Any]:
    size = 4 if values.dtype == np.float32 else 8
    content = base64.b64encode(values.astype(f"<f{size}").tobytes()).decode()
    return {"shape": values.shape, "size": size, "bytes": content}
