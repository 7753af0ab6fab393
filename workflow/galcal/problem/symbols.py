"""How GALFORM's parameters are written in print."""

from typing import NamedTuple


class Symbol(NamedTuple):
    letter: str
    subscript: str = ""
    unit: str = ""


SYMBOLS = {
    "alpha_cool": Symbol("α", "cool"),
    "alpha_reheat": Symbol("α", "ret"),
    "alphahot": Symbol("γ", "SN"),
    "beta2_burst": Symbol("β", "burst"),
    "F_SMBH": Symbol("f", "SMBH"),
    "fburst": Symbol("f", "burst"),
    "fcloud": Symbol("f", "cloud"),
    "fellip": Symbol("f", "ellip"),
    "imf_slope": Symbol("x"),
    "nu_sf": Symbol("ν", "SF", "1/Gyr"),
    "stabledisk": Symbol("F", "stab"),
    "tau_star_min_burst": Symbol("τ", "burst,min", "Gyr"),
    "tesc": Symbol("t", "esc", "Gyr"),
    "vhotburst": Symbol("V", "SN,burst", "km/s"),
    "vhotdisk": Symbol("V", "SN,disc", "km/s"),
}


def unit_of(name: str) -> str:
    return SYMBOLS[name].unit if name in SYMBOLS else ""
