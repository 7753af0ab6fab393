"""The model's parameters, under GALFORM's names."""

from typing import NamedTuple


class Parameter(NamedTuple):
    """The value of Baugh et al. (2019), and the range that the model accepts."""

    fiducial: float
    low: float
    high: float


PARAMETERS = {
    "nu_sf": Parameter(0.74, 1e-3, 100),
    "fellip": Parameter(0.3, 0, 1),
    "fburst": Parameter(0.05, 0, 1),
    "stabledisk": Parameter(0.9, 0, 5),
    "tau_star_min_burst": Parameter(0.1, 1e-4, 10),
    "vhotdisk": Parameter(320.0, 0, 2000),
    "vhotburst": Parameter(320.0, 0, 2000),
    "alphahot": Parameter(3.4, 0, 6),
    "alpha_reheat": Parameter(1.0, 0, 100),
    "F_SMBH": Parameter(0.005, 0, 1),
    "alpha_cool": Parameter(0.8, 0, 100),
    "imf_slope": Parameter(1.0, 0, 1.35),
    "fcloud": Parameter(0.5, 0, 1),
    "tesc": Parameter(0.001, 0, 1),
    "beta2_burst": Parameter(1.5, 1, 3),
}
