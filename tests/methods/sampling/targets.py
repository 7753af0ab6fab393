"""Posteriors whose answers are known."""

import numpy as np

LIGHT_MODE_WEIGHT = 0.3


def two_modes(unit):
    """Normal modes of unequal width at 0.25 and 0.7 in every coordinate; the first is lighter."""
    logs = [
        np.log(weight) - (0.5 * ((unit - centre) / width) ** 2 + np.log(width)).sum(axis=1)
        for weight, centre, width in [
            (LIGHT_MODE_WEIGHT, 0.25, 0.03),
            (1 - LIGHT_MODE_WEIGHT, 0.7, 0.05),
        ]
    ]
    return np.logaddexp(*logs)


def light_mode_share(draws):
    return float((draws.mean(axis=1) < 0.45).mean())
