"""Two cheap galaxy-like models for benchmarks. Neither is GALFORM nor the built-in model.

`feedback` (13 parameters) is the one to tune methods on. `empirical` (15) is held out.
Both paint galaxies on a fixed sample of haloes, so their curves have frozen shot noise and empty
bins. Their "observations" are one parameter set's curves plus scatter, so no fit is perfect.

As a `command` model: python toy_models.py NAME PARAMETERS.json OUTPUT.csv
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.methods.runs import Evaluations
from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

HALOES = 2500
SCATTER = 0.04
"""Of the observations, in dex."""
FLOOR_DEPTH = 2.0

Curve = tuple[Array, Array, Array]
"""x, linear y and its shot noise in dex."""


@cache
def haloes(z: float) -> tuple[Array, Array, Array]:
    """log10 mass, number density and five standard normal deviates of each halo."""
    log_mass = np.linspace(10, 15, HALOES)
    ratio = 10 ** (log_mass - 14.2 + 0.65 * z)
    density = 6e-3 * 10 ** (-0.88 * (log_mass - 12)) * np.exp(-(ratio**0.7)) * 5 / HALOES
    return log_mass, density, np.random.default_rng(round(10 * z)).normal(size=(5, HALOES))


def sigmoid(x: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(x / 2)


def histogram(x: Array, values: Array, weights: Array) -> Curve:
    """Density per unit x, each object spread over a triangle of 1.5 bins' half-width."""
    width = 1.5 * (x[1] - x[0])
    shares = np.maximum(0, 1 - np.abs(values - x[:, None]) / width) / width
    y = shares @ weights
    return x, y, np.sqrt(shares**2 @ weights**2) / np.maximum(y, 1e-30) / np.log(10) * (y > 0)


def feedback_galaxies(p: dict[str, float], z: float) -> tuple[Array, Array, Array, Array]:
    """Stellar mass, disc and burst star formation rates, and the burst duty cycle."""
    log_mass, _, deviates = haloes(z)
    speed = 160 * 10 ** ((log_mass - 12) / 3 + 0.04 * deviates[0]) * (1 + z) ** 0.4
    age = 13.8 / (1 + z) ** 1.3
    quenched = sigmoid((log_mass - 12.1 + 0.9 * np.log10(p["alpha_cool"] + 0.1) - 0.2 * z) / 0.2)
    cooled = 0.16 * 10**log_mass * (1 - quenched * (1 - 0.05 / (1 + 100 * p["f_smbh"])))
    cooled *= 10 ** (-0.35 * quenched * (log_mass - 12))
    unstable = sigmoid((p["f_stab"] - 0.95 + 0.12 * deviates[1] + 0.1 * (log_mass - 12)) / 0.08)
    merged = sigmoid((np.log(0.05 / p["f_burst"]) + deviates[2]) / 0.7) * 0.15 / p["f_ellip"] ** 0.5
    burst_share = 1 - (1 - 0.7 * unstable) * (1 - merged)
    returned = 1 + 1.5 * p["alpha_ret"] * age / 13.8
    disc = cooled * (1 - burst_share) / (1 + (p["v_disc"] / speed) ** p["gamma"] / returned)
    disc *= 1 - np.exp(-0.25 * p["nu_sf"] * age)
    burst = cooled * burst_share / (1 + (p["v_burst"] / speed) ** p["gamma"] / returned)
    locked = 0.08 + 0.35 * p["x"]
    disc_rate = disc * (1 - 0.9 * quenched) / age * 10 ** (0.2 * deviates[3])
    duration = np.hypot(p["tau_burst"], 0.04)
    duty = np.full(HALOES, duration / (age + duration))
    return 0.55 * disc + locked * burst, disc_rate / 1e9, burst / duration / 3e9, duty


def feedback(p: dict[str, float]) -> dict[str, Curve]:
    """Cooling, supernovae, AGN and bursts: K-band and line luminosity functions, and counts."""
    mass, *_ = feedback_galaxies(p, 0.0)
    _, density, deviates = haloes(0.0)
    magnitude = 3.3 - 2.5 * np.log10(mass / 0.7) + 0.3 * deviates[4]
    curves = {"k_lf": histogram(np.linspace(-25.5, -18.7, 18), magnitude, density)}
    light = 10 ** (0.6 * (1.35 - p["x"]))
    for name, z, x, zero_point in [
        ("line_lf", 1.2, np.linspace(41.2, 43.2, 14), 41.3),
        ("counts", 2.5, np.linspace(-1.0, 0.65, 12), -2.2),
    ]:
        mass, disc, burst, duty = feedback_galaxies(p, z)
        depth = p["tau_dust"] * (mass / 1e10) ** 0.4 + 1e-6
        escaped = -np.expm1(-depth) / depth
        seen = escaped if name == "line_lf" else 1.02 - escaped
        values = zero_point + np.log10(np.concatenate([disc * seen, (disc + light * burst) * seen]))
        weights = np.concatenate([1 - duty, duty]) * np.tile(haloes(z)[1], 2)
        curves[name] = histogram(x, values, weights)
    return curves


def empirical_galaxies(p: dict[str, float], z: float) -> tuple[Array, Array]:
    """log10 stellar mass and the chance of being passive."""
    log_mass, _, deviates = haloes(z)
    back = z / (1 + z)
    ratio = 10 ** (log_mass - p["peak_mass"] - p["peak_mass_z"] * back)
    efficiency = p["efficiency"] * (1 + z) ** p["efficiency_z"]
    low_slope = p["low_slope"] + p["low_slope_z"] * back
    efficiency = 2 * efficiency / (ratio**-low_slope + ratio ** p["high_slope"])
    stars = log_mass + np.log10(0.16 * efficiency) + p["scatter"] * deviates[0]
    by_mass = -np.expm1(-((10**stars / (1e10 * p["quench_mass"] * (1 + z))) ** p["quench_slope"]))
    by_halo = p["satellite_quench"] / (1 + z) * sigmoid(2 * deviates[1] + log_mass - 11.5)
    return stars, 1 - (1 - by_mass) * (1 - by_halo)


def empirical(p: dict[str, float]) -> dict[str, Curve]:
    """An evolving stellar-to-halo mass relation with quenching, gas and quasars.

    With `thinning`, one halo in so many stands for the rest, as in a small box.
    """
    thinning = p.get("thinning", 1)
    kept = thinning * (np.arange(HALOES) % thinning == 0)
    stars, passive = empirical_galaxies(p, 0.0)
    _, density, deviates = haloes(0.0)
    density = density * kept
    x = np.linspace(8.8, 11.4, 14)
    everything = histogram(x, stars, density)
    _, red, red_noise = histogram(x, stars, density * passive)
    gas = stars + np.log10(p["gas_ratio"]) - p["gas_slope"] * (stars - 10) + 0.25 * deviates[2]
    curves = {
        "mass_function": everything,
        "passive_fraction": (x[2:], (red / (everything[1] + 1e-30))[2:], red_noise[2:] / 3),
        "gas_function": histogram(np.linspace(8.9, 10.3, 8), gas, density * (1 - passive)),
    }
    stars, passive = empirical_galaxies(p, 2.0)
    _, density, deviates = haloes(2.0)
    density = density * kept
    curves["early_mass_function"] = histogram(np.linspace(9.2, 11.2, 9), stars, density)
    hole = 10**stars * p["hole_ratio"] * (0.15 + passive)
    power = np.log10(hole) + 37.3 + (0.3 + p["scatter"]) * deviates[3]
    active = p["duty_cycle"] * (0.05 + 4 * passive * (1 - passive))
    curves["quasar_lf"] = histogram(np.linspace(43.6, 46.0, 9), power, density * active)
    return curves


@dataclass(frozen=True)
class ToyProblem:
    curves: Callable[[dict[str, float]], dict[str, Curve]]
    parameters: dict[str, tuple[float, float, float]]
    """Low, high and the value that made the observations."""
    linear: tuple[str, ...] = ()

    @cached_property
    def space(self) -> Space:
        low, high, _ = np.array(list(self.parameters.values())).T
        return Space(tuple(self.parameters), low, high, np.zeros(len(low), dtype=bool))

    @cached_property
    def objective(self) -> Objective:
        truth = self.curves({name: entry[2] for name, entry in self.parameters.items()})
        rng = np.random.default_rng(1)
        targets = []
        for name, (x, y, _) in truth.items():
            observed = np.log10(y) + SCATTER * rng.normal(size=len(x))
            floor, sigma = observed - FLOOR_DEPTH, np.full(len(x), SCATTER)
            targets.append(Target(name, x, observed, floor, sigma, linear=name in self.linear))
        return Objective(tuple(targets), divisor=len(targets))

    def evaluate(self, unit: Array, **settings: int) -> Evaluations:
        """Run the model at points (n, parameters) of the unit cube."""
        rows = []
        for values in self.space.from_unit(unit):
            curves = self.curves(dict(zip(self.space.names, values, strict=True)) | settings)
            rows.append(np.hstack(list(curves.values())))
        _, y, noise = np.stack(rows, axis=1)
        log_y = np.maximum(np.log10(y + 1e-300), self.objective.floor)
        return Evaluations(unit, log_y, noise, failed=np.empty((0, len(self.space))))


TOY_PROBLEMS = {
    "feedback": ToyProblem(
        feedback,
        {
            "v_disc": (10, 800, 310),
            "v_burst": (10, 800, 240),
            "gamma": (1, 4, 3.1),
            "alpha_ret": (0.2, 1.2, 0.7),
            "alpha_cool": (0, 4, 0.8),
            "nu_sf": (0.1, 4, 0.9),
            "f_stab": (0.5, 1.2, 0.85),
            "f_ellip": (0.2, 0.5, 0.3),
            "f_burst": (0.01, 0.3, 0.06),
            "tau_burst": (0.01, 0.5, 0.12),
            "f_smbh": (0.001, 0.05, 0.008),
            "x": (0, 1.35, 0.8),
            "tau_dust": (0.1, 10, 1.5),
        },
    ),
    "empirical": ToyProblem(
        empirical,
        {
            "peak_mass": (11, 12.8, 11.7),
            "peak_mass_z": (-0.5, 2, 0.9),
            "efficiency": (0.02, 0.8, 0.2),
            "efficiency_z": (-1.5, 1, -0.4),
            "low_slope": (0.3, 2.5, 1.3),
            "low_slope_z": (-0.3, 1, 0.1),
            "high_slope": (0.1, 1, 0.6),
            "scatter": (0.05, 0.5, 0.18),
            "quench_mass": (0.5, 30, 4.5),
            "quench_slope": (0.4, 3, 1.1),
            "satellite_quench": (0.01, 0.8, 0.3),
            "gas_ratio": (0.03, 3, 0.4),
            "gas_slope": (0, 0.9, 0.55),
            "hole_ratio": (2e-4, 1e-2, 2e-3),
            "duty_cycle": (0.005, 0.5, 0.08),
        },
        linear=("passive_fraction",),
    ),
}


def main(name: str, parameters: str, output: str) -> None:
    curves = TOY_PROBLEMS[name].curves(json.loads(Path(parameters).read_text()))
    rows = [
        f"{dataset},{x:.17g},{y:.17g}"
        for dataset, (xs, ys, _) in curves.items()
        for x, y in zip(xs, ys, strict=True)
    ]
    Path(output).write_text("\n".join(["dataset,x,y", *rows]) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
