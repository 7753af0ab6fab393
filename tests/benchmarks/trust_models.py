"""Analytic galaxy-like models, so cheap that their exact posteriors can be sampled.

`schechter` (9 parameters) is the one to tune on. `haloes` (12) and `history` (8) are held out.
Each maps parameters (..., 1) to log10 y by data set. `altered` changes the physics in a way that no
choice of parameters undoes, by 0.05 to 0.15 dex.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from galcal.problem.objective import Objective, Target
from galcal.problem.space import Space

FLOOR_DEPTH = 2.5
PLAUSIBLE = 1.0
"""In dex, from the curves of the usual values."""
LN10 = np.log(10)


def schechter(p, altered):
    """An evolving luminosity function with dust, at three redshifts."""
    curves = {}
    for z, x in [
        (0, np.linspace(-23, -17, 16)),
        (1, np.linspace(-23, -18, 12)),
        (3, np.linspace(-22.5, -18.5, 10)),
    ]:
        back = np.log10(1 + z)
        dust = p["dust"] * expit(-(x + 20.5) * p["dust_slope"]) * (1 + z) ** 0.3
        ratio = 10 ** (0.4 * (p["m_star"] - p["brightening"] * back - x + dust))
        slope = p["alpha"] + p["steepening"] * back
        cut = ratio ** (p["cut"] * (1 - 0.25 * back * altered))
        log_y = (
            np.log10(p["phi"]) - p["thinning"] * back + (slope + 1) * np.log10(ratio) - cut / LN10
        )
        curves[f"z{z}"] = x, log_y + altered * (z == 0) * 0.2 * expit(2 * (x + 18))
    return curves


def haloes(p, altered):
    """Stars, gas and quenching painted on a halo mass function, with scatter."""
    mass = np.linspace(10, 15, 36)

    def counts(x, centre, weights, scatter):
        pulls = (x[:, None] - centre[..., None, :]) / scatter[..., None]
        total = np.matvec(np.exp(-0.5 * np.minimum(pulls**2, 200)), weights)
        return x, np.log10(total / scatter)

    curves = {}
    for z in (0, 2):
        back = z / (1 + z)
        density = 10 ** (-3.5 - 0.9 * (mass - 12)) * np.exp(
            -(10 ** (0.7 * (mass - 14.2 + 0.6 * z)))
        )
        above = mass - p["peak"] - p["peak_z"] * back
        low = p["low_slope"] + altered * 0.35 * back
        fall = np.log10(10 ** (-low * above) + 10 ** (p["high_slope"] * above))
        stars = mass + np.log10(0.3 * p["efficiency"]) + p["efficiency_z"] * back - fall
        x = np.linspace(9.2, 11.4, 12)
        curves[f"stars{z}"] = counts(x, stars, density + 0 * stars, p["scatter"])
        if z == 0:
            red = expit((stars - p["quench_mass"]) / p["quench_width"])
            red = red + (1 - red) * (p["satellites"] + altered * 0.1 * expit(3 * (11.2 - mass)))
            curves["red"] = counts(x, stars, density * red, p["scatter"])
            gas = 9.5 + np.log10(p["gas"]) + p["gas_slope"] * (stars - 10)
            width = np.hypot(p["scatter"], 0.15 + 0.05 * altered)
            curves["gas"] = counts(np.linspace(9, 10.3, 9), gas, density * (1 - red), width)
    return curves


def history(p, altered):
    """A cosmic star formation history, the stars and metals it leaves, and its infrared counts."""
    z = np.linspace(8, 0, 33)
    rate = p["rate"] * (1 + z) ** p["rise"] / (1 + ((1 + z) / p["turn"]) ** p["fall"])
    rate = rate * (1 + altered * 0.6 * np.exp(-((z - 5) ** 2)))
    formed = np.cumsum(rate * 4e9 * (1 + z) ** -2.4, axis=-1)
    stars = formed * (1 - p["returned"]) * (1 + altered * 0.25 * np.exp(-z))
    metals = p["yield"] * np.log1p(formed / 1e8)
    hidden = -np.expm1(-p["opacity"] * metals / 0.02)
    flux = np.linspace(-0.5, 1, 8)
    brighter = ndtr(
        (np.log10(8 * rate * hidden)[..., None, :] - flux[:, None]) / p["spread"][..., None]
    )
    return {
        "rate": (z[2::2], np.log10(rate * (1 - 0.7 * hidden))[..., 2::2]),
        "stars": (z[12::2], np.log10(stars)[..., 12::2]),
        "metals": (z[16::3], np.log10(metals)[..., 16::3]),
        "counts": (flux, np.log10(brighter.sum(axis=-1) + 1e-30)),
    }


@dataclass(frozen=True)
class Model:
    physics: Callable
    parameters: dict
    """Low, high and a usual value."""
    error: float
    """Of the mock observations, in dex; it doubles towards the ends of each data set."""

    @cached_property
    def space(self):
        low, high, _ = np.array(list(self.parameters.values())).T
        return Space(tuple(self.parameters), low, high, np.zeros(len(low), dtype=bool))

    def curves(self, unit, altered=False):
        values = np.moveaxis(self.space.from_unit(unit)[..., None], -2, 0)
        return self.physics(dict(zip(self.space.names, values, strict=True)), altered)

    def __call__(self, unit):
        return np.hstack([log_y for _, log_y in self.curves(unit).values()])

    def mock(self, seed, altered=False):
        """A truth from the prior, and noisy data from it.

        Only truths whose curves are PLAUSIBLE are kept. That selects on the data, so a right
        posterior still holds the truth as often as it claims.
        """
        rng = np.random.default_rng([seed, len(self.space)])
        usual = self.space.to_unit(np.array([entry[2] for entry in self.parameters.values()]))
        truths = rng.random((2000, len(usual)))
        truth = truths[np.abs(self(truths) - self(usual)).max(axis=1) < PLAUSIBLE][0]
        targets = []
        for name, (x, log_y) in self.curves(truth, altered).items():
            sigma = self.error * (1 + np.linspace(-1, 1, len(x)) ** 2)
            observed = log_y + sigma * rng.normal(size=len(x))
            targets.append(Target(name, x, observed, observed - FLOOR_DEPTH, sigma))
        return truth, Objective(tuple(targets), len(targets))


MODELS = {
    "schechter": Model(
        schechter,
        {
            "phi": (0.001, 0.03, 0.008),
            "m_star": (-22.5, -19.5, -21.2),
            "alpha": (-1.8, -0.6, -1.2),
            "cut": (0.5, 1.5, 0.9),
            "brightening": (0, 4, 1.8),
            "thinning": (0, 3, 1.2),
            "steepening": (-1.2, 0.4, -0.6),
            "dust": (0, 2, 0.7),
            "dust_slope": (0.2, 3, 1.2),
        },
        0.04,
    ),
    "haloes": Model(
        haloes,
        {
            "peak": (11, 12.6, 11.8),
            "peak_z": (-0.5, 1.5, 0.6),
            "efficiency": (0.04, 0.6, 0.2),
            "efficiency_z": (-0.8, 0.6, -0.1),
            "low_slope": (0.4, 2, 1.1),
            "high_slope": (0.2, 0.9, 0.55),
            "scatter": (0.17, 0.45, 0.25),
            "quench_mass": (9.6, 11.4, 10.5),
            "quench_width": (0.1, 0.8, 0.3),
            "satellites": (0.01, 0.6, 0.2),
            "gas": (0.2, 4, 1.4),
            "gas_slope": (0.1, 0.9, 0.45),
        },
        0.04,
    ),
    "history": Model(
        history,
        {
            "rate": (0.003, 0.05, 0.015),
            "rise": (1, 4, 2.7),
            "turn": (1.8, 4.5, 2.9),
            "fall": (3.5, 7.5, 5.6),
            "returned": (0.1, 0.6, 0.3),
            "yield": (0.002, 0.03, 0.01),
            "opacity": (0.2, 4, 1.5),
            "spread": (0.25, 0.8, 0.45),
        },
        0.05,
    ),
}
