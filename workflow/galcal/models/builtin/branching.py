"""Progenitors of haloes, by the algorithm of Parkinson, Cole & Helly (2008).

Masses are in Msun/h, and time is omega = 1.686 / D(z).
"""

import math
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.jit import cached_kernel, kernel

G0, GAMMA1, GAMMA2 = 0.57, 0.38, -0.01
EPSILON = 0.1


class Variance(NamedTuple):
    """sigma(M) and alpha = -dln sigma / dln M on an even grid of ln M."""

    log_mass: Array
    sigma: Array
    alpha: Array


@kernel
def _look_up(variance: Variance, mass: float) -> tuple[float, float]:
    grid = variance.log_mass
    position = (math.log(mass) - grid[0]) / (grid[1] - grid[0])
    i = int(position)
    above = position - i
    return (
        variance.sigma[i] + above * (variance.sigma[i + 1] - variance.sigma[i]),
        variance.alpha[i] + above * (variance.alpha[i + 1] - variance.alpha[i]),
    )


@kernel
def unresolved_integral(u: float) -> float:
    """J(u), the integral of (1 + 1/y^2)^(gamma1/2) from 0 to u, to 0.3 per cent."""
    if u > 1:
        return u + 0.8441 - 0.19 / u + 0.0197 / u**3
    power = 1 - GAMMA1
    return u**power * (1 / power + 0.0725 * u**2 - 0.0125 * u**4)


@kernel
def _split(
    variance: Variance,
    mass: float,
    resolution: float,
    omega: float,
    longest: float,
    rng: np.random.Generator,
) -> tuple[float, float, float]:
    """One step back: its length, the unresolved fraction F and the fraction q that splits off."""
    sigma, _ = _look_up(variance, mass)
    sigma_half, alpha_half = _look_up(variance, mass / 2)
    sigma_res, _ = _look_up(variance, resolution)
    gap_half, gap_res = sigma_half**2 - sigma**2, max(sigma_res**2 - sigma**2, 1e-12)
    g = math.sqrt(2 / math.pi) * G0 * (omega / sigma) ** GAMMA2
    step = min(EPSILON * math.sqrt(2 * gap_half), longest)
    q, q_res = 0.0, resolution / mass
    if q_res < 0.4999:
        v_half = sigma_half**2 / (gap_half * math.sqrt(gap_half))
        v_res = sigma_res**2 / (gap_res * math.sqrt(gap_res))
        b = math.log(v_res / v_half) / math.log(2 * q_res)
        eta = b - 1 - GAMMA1 * alpha_half  # below -1 for cold dark matter, so never zero
        lowest = (2 * q_res) ** eta
        rate = 2 * v_half * alpha_half * g * (sigma_half / sigma) ** GAMMA1 * (1 - lowest) / eta
        # Drawing the wait for a split is the limit of the paper's short steps, and much faster.
        wait = rng.standard_exponential() / rate
        if wait < step:
            step = wait
            q = (lowest + (1 - lowest) * rng.random()) ** (1 / eta) / 2
            sigma_q, alpha_q = _look_up(variance, q * mass)
            v = sigma_q**2 / (sigma_q**2 - sigma**2) ** 1.5
            keep = alpha_q / alpha_half * v / (v_half * (2 * q) ** b)
            if rng.random() > keep * ((2 * q) ** alpha_half * sigma_q / sigma_half) ** GAMMA1:
                q = 0.0
    return step, g * unresolved_integral(sigma / math.sqrt(gap_res)) * step / sigma, q


@cached_kernel
def progenitors(
    variance: Variance,
    masses: Array,
    resolutions: Array,
    omega_start: float,
    omega_end: float,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """The index of the descendant, and the mass, of every resolved progenitor at `omega_end`."""
    descendants, found = [0][:0], [0.0][:0]
    for i in range(len(masses)):
        pending = [(masses[i], omega_start)]
        while pending:
            mass, omega = pending.pop()
            while mass > resolutions[i] and omega < omega_end - 1e-12:
                step, unresolved, q = _split(
                    variance, mass, resolutions[i], omega, omega_end - omega, rng
                )
                omega += step
                if q > 0:
                    pending.append((q * mass, omega))
                mass *= 1 - unresolved - q
            if mass > resolutions[i]:
                descendants.append(i)
                found.append(mass)
    return np.array(descendants), np.array(found)
