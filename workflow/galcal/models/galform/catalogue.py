"""From the properties of `sample_gals` to the columns that statistics/tables.py bins."""

from collections.abc import Iterable, Mapping

import numpy as np

from galcal.arrays import Array
from galcal.errors import ModelFailure
from galcal.models.command.finite import ratio
from galcal.models.galform.settings import GalformSettings

HYDROGEN_FRACTION = 0.74
BULGE_PROJECTION = 1.35
"""A bulge's 3-D half-mass radius over its projected one."""
NO_LIGHT = 50.0
"""The magnitude that GALFORM gives to zero luminosity."""
AB_LUMINOSITY = 4.3447e20
"""L_nu of absolute AB magnitude 0, erg/s/Hz."""
LIGHT_SPEED = 2.99792458e14
"""Micron/s."""
SUBMM_UNITS = ("l_nu", "nu_l_nu", "band")
SUBMM_COLUMNS = ("l870", "l850")
PLAUSIBLE_DUST = (-3.0, 4.5)
"""log10 of summed sub-mm over summed K-band L_nu. The named units are 7 dex or more apart."""

DISPENSABLE = (("mag_uv",), ("disc_sfr", "burst_sfr"))
"""If `sample_gals` refuses one of these groups, a run goes on without its tables."""
YEARS_PER_GYR = 1e9
UNITS = {
    "nii": "1e40 h^-2 erg/s",
    "mag_r_bulge": "AB - 5 log h",
    **dict.fromkeys(("cold_gas", "molecular_gas"), "Msun/h"),
    **dict.fromkeys(("disc_radius", "bulge_radius"), "Mpc/h"),
    **dict.fromkeys(("disc_sfr", "burst_sfr"), "Msun/h/Gyr"),
}
"""Of the quantities that are not among galcal's own columns."""

_DERIVED = {
    "halpha_nii": {"halpha", "nii"},
    "hi_mass": {"cold_gas", "molecular_gas"},
    "bulge_fraction": {"mag_r", "mag_r_bulge"},
    "radius": {"mag_r", "mag_r_bulge", "disc_radius", "bulge_radius"},
    "sfr": {"disc_sfr", "burst_sfr"},
    "specific_sfr": {"disc_sfr", "burst_sfr", "stellar_mass"},
}


def requested(settings: GalformSettings) -> dict[str, str]:
    """GALFORM's name for each quantity that a run asks for."""
    names = {"weight": "weight", **settings.properties.model_dump(exclude_none=True)}
    return {q: name for q, name in names.items() if settings.submm_unit or q not in SUBMM_COLUMNS}


def columns_from(quantities: Iterable[str]) -> set[str]:
    given = set(quantities)
    return given | {column for column, needed in _DERIVED.items() if needed <= given}


def to_catalogue(
    raw: Mapping[str, Array], settings: GalformSettings, redshift: float
) -> dict[str, Array]:
    """`raw` holds GALFORM's values by quantity."""
    catalogue, columns = dict(raw), columns_from(raw)
    if "halpha_nii" in columns:
        catalogue["halpha_nii"] = raw["halpha"] + raw["nii"]
    if "hi_mass" in columns:
        atomic = HYDROGEN_FRACTION * raw["cold_gas"] - raw["molecular_gas"]
        catalogue["hi_mass"] = atomic * settings.h
    if "bulge_fraction" in columns:
        share = 10 ** (-0.4 * np.maximum(raw["mag_r_bulge"] - raw["mag_r"], 0))
        catalogue["bulge_fraction"] = np.where(raw["mag_r_bulge"] >= NO_LIGHT, 0, share)
    if "radius" in columns:
        bulge = catalogue["bulge_fraction"]
        radius = (1 - bulge) * raw["disc_radius"] + bulge * raw["bulge_radius"] / BULGE_PROJECTION
        catalogue["radius"] = 1e3 * radius
    if "sfr" in columns:
        catalogue["sfr"] = (raw["disc_sfr"] + raw["burst_sfr"]) / YEARS_PER_GYR
    if "specific_sfr" in columns:
        catalogue["specific_sfr"] = ratio(catalogue["sfr"], raw["stellar_mass"])
    for column in SUBMM_COLUMNS:
        if column in raw and settings.submm_unit:
            catalogue[column] = raw[column] * _factor(settings.submm_unit, column, redshift)
            if not _is_plausible(catalogue[column], raw):
                raise ModelFailure(
                    f"With submm_unit {settings.submm_unit}, {requested(settings)[column]} is far "
                    f"from any plausible dust emission. {unit_advice(raw, column, redshift)} "
                    "Correct the setting, then use `galcal retry`."
                )
    if "l870" in catalogue:
        catalogue["l870"] = catalogue["l870"] * (1 + redshift) ** settings.submm_redshift_power
    return catalogue


def plausible_units(raw: Mapping[str, Array], column: str, redshift: float) -> list[str]:
    return [
        u for u in SUBMM_UNITS if _is_plausible(raw[column] * _factor(u, column, redshift), raw)
    ]


def unit_advice(raw: Mapping[str, Array], column: str, redshift: float) -> str:
    units = " or ".join(plausible_units(raw, column, redshift)) or "none of the named units"
    return f"Its largest value is {np.nanmax(raw[column], initial=0):.3g}, which suits {units}."


def _factor(unit: str | float, column: str, redshift: float) -> float:
    """What turns GALFORM's value into L_nu in h^-2 erg/s/Hz."""
    if not isinstance(unit, str):
        return unit
    rest_wavelength = 870 / (1 + redshift) if column == "l870" else 850
    nu_l_nu = 1e40 * rest_wavelength / LIGHT_SPEED
    return {"l_nu": 1e40, "nu_l_nu": nu_l_nu, "band": AB_LUMINOSITY}[unit]


def _is_plausible(dust: Array, raw: Mapping[str, Array]) -> bool:
    """Starlight is the yardstick, so a model that merely forms few stars still passes."""
    shining = (raw["mag_k"] < NO_LIGHT) & np.isfinite(raw["mag_k"]) & np.isfinite(dust)
    stars = AB_LUMINOSITY * raw["weight"][shining] @ 10 ** (-0.4 * raw["mag_k"][shining])
    low, high = stars * 10 ** np.array(PLAUSIBLE_DUST)
    return bool(low <= raw["weight"][shining] @ dust[shining] <= high)
