"""The records that compiled code works on. Units are those of constants.py."""

from typing import Any

import numpy as np

from galcal.models.builtin.constants import EPOCHS, LIGHTS
from galcal.models.builtin.parameters import PARAMETERS

Record = Any


def _record(floats: str, integers: str = "", precision: str = "f8", **vectors: int) -> np.dtype:
    return np.dtype(
        [(name, precision) for name in floats.split()]
        + [(name, "i4") for name in integers.split()]
        + [(name, "f4", (length,)) for name, length in vectors.items()],
        align=True,
    )


# A galaxy and the gas of its halo. `ejected` is the reservoir beyond the virial radius. `cooled`
# has left the hot phase since the halo formed, and has not come back; `reached` is the fraction
# of the notional gas inside the radius from which gas last arrived. `*_j` is specific angular
# momentum, and `bulge_dark` the dark matter inside the half-mass radius. `burst_formed` is the mass
# of all stars ever formed in bursts, and `formed` that of all formed in this step. Light is what
# the stars will emit at the snapshot, then their ultraviolet at each epoch; `burst_light` is that
# of the burst under way.
GALAXY = _record(
    """hot hot_metals ejected ejected_metals cooled reached
    cold cold_metals disc disc_metals disc_j disc_radius disc_velocity
    disc_sfr molecular_fraction formed
    bulge bulge_metals bulge_j bulge_radius bulge_velocity bulge_dark
    burst burst_metals burst_age burst_timescale burst_loading burst_efold burst_formed
    black_hole black_hole_metals""",
    disc_light=LIGHTS,
    bulge_light=LIGHTS,
    burst_light=LIGHTS,
)

# A halo during one step. `weight` is its number density in (Mpc/h)^-3, `baryons` the primordial
# gas that it gains, `age` the time from its formation to the end of the step, and `phase` a
# uniform number that places events within the step. `nfw_mass` is the mass over m(concentration).
# `infalls` and `mergers` count its entries in the forest's lists.
HALO = _record(
    """mass weight baryons velocity radius scale_radius nfw_mass age free_fall_radius gas_j
    primordial_cooling metal_cooling phase""",
    "branch formed photoheated infalls mergers",
    precision="f4",
)

# The history of a galaxy after its halo falls into another. It starts at step `first` as a copy
# of the central galaxy of `branch`, and is needed until step `last`. `weight` is the number
# density of the copies that are still satellites at the snapshot, and `halo_mass` the host of one.
# `epoch_weight` is that density at each epoch.
SATELLITE = _record("weight halo_mass", "branch first last", epoch_weight=EPOCHS)

# `count` haloes like that of `satellite` fall in.
INFALL = _record("", "satellite count")

# `start` and `end` are times before the snapshot, so negative after it. Bursts are sampled if
# `sampling`, which is one over the length of the window, is positive. `haloes` is a count.
# `epoch` is the one that the step ends at, or -1.
STEP = _record("start end sampling", "haloes epoch")

# A galaxy at the snapshot. `weight` is in (Mpc/h)^-3.
ROW = _record("weight halo_mass cos_inclination")

# A moment in a starburst. `weight` is in (Mpc/h)^-3.
BURST_SAMPLE = _record("weight halo_mass gas metals radius sfr efold age")

# A galaxy at one of the epochs: the ultraviolet light that has left its birth clouds, and its dust.
GLIMPSE = _record(
    "weight disc bulge burst cold_metals burst_metals disc_radius bulge_radius", precision="f4"
)

# The parameters, with the recycled fraction and yield of each IMF.
MODEL = _record(" ".join(PARAMETERS) + " disc_recycled disc_yield burst_recycled burst_yield")
