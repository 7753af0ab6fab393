"""Ejection of gas by supernovae, and its return to the hot halo."""

import math

from galcal.models.builtin.constants import GYR_PER_CROSSING
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record


@kernel
def mass_loading(velocity: float, v_hot: float, model: Record) -> float:
    """beta, the mass ejected per mass of stars formed."""
    return (v_hot / velocity) ** model.alphahot


@kernel
def returning_fractions(halo: Record, model: Record, dt: float) -> tuple[float, float]:
    """What returns within a step: of gas ejected before it, and of gas ejected during it."""
    x = model.alpha_reheat * dt * halo.velocity / (GYR_PER_CROSSING * halo.radius)
    if x < 1e-6:
        return x, x / 2
    earlier = 1 - math.exp(-x)
    return earlier, 1 - earlier / x


@kernel
def reincorporate(galaxy: Record, mass: float, metals: float) -> None:
    galaxy.ejected -= mass
    galaxy.ejected_metals = max(galaxy.ejected_metals - metals, 0.0)
    galaxy.hot += mass
    galaxy.hot_metals += metals
    galaxy.cooled = max(galaxy.cooled - mass, 0.0)
