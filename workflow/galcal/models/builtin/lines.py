"""H-alpha and [NII] from HII regions."""

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin.constants import SOLAR_METALLICITY

HALPHA_PER_IONISING = 1.37e-12 * 1e46  # case B: erg/s per 1e46 photons/s


def nii_ratio(metallicity: Array) -> Array:
    """The [NII] doublet over H-alpha: a fit to Gutkin et al. (2016) at log U = -3, to Z = 0.04."""
    z = np.minimum(metallicity / SOLAR_METALLICITY, 2)
    return 0.408 * z**1.152 / (1 + 0.228 * z**3.186)
