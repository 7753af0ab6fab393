"""The statistics that a data set can name, with the units in which galcal holds them."""

from dataclasses import dataclass
from typing import Literal

AB_MINUS_VEGA = {"K": 1.87, "r": 0.138, "i": 0.365}
QUENCHED_BELOW = 1e-11
"""Specific star formation rate per year: the usual cut at low redshift."""


@dataclass(frozen=True)
class Quantity:
    """An axis. Labels are Matplotlib text; `unit` is the same in plain words."""

    label: str
    unit: str
    h_power: int = 0
    """A value in physical units times h to this power is in h units."""
    log: bool = False
    """Held as log10."""
    band: str | None = None
    """Set for an absolute magnitude."""
    table_offset: float = 0.0
    """Added to reach the unit of the stored table."""
    imf: Literal["mass", "sfr"] | None = None
    """Set if observers need an IMF to infer it."""


@dataclass(frozen=True)
class Statistic:
    kind: Literal["density", "dndz", "counts", "median", "fraction", "history"]
    title: str
    table: str
    x: Quantity
    y: Quantity
    widest_bin: float = 0.5
    flux_unit: float = 1.0
    """Flux in the data's unit times 4 pi d_L^2, times this, is in the table's unit."""
    spectral_index: float | None = None
    """For a flux density: d ln L_nu / d ln nu, used between snapshots."""
    normalised: bool = False
    z_range: tuple[float, float] | None = None
    linear: bool = False
    """y may well be zero or negative, so it is compared linearly by default."""

    @property
    def at_one_redshift(self) -> bool:
        """False if x is redshift, or y an integral over it."""
        return self.kind in ("density", "median", "fraction")

    @property
    def compared_linearly(self) -> bool:
        """Under the rescaled objective."""
        return self.normalised or self.kind == "fraction"


def _magnitude(band: str) -> Quantity:
    return Quantity(rf"$M_{{{band},\rm AB}} - 5\log_{{10}}h$", f"{band} AB - 5 log h", band=band)


def _mass(symbol: str, h_power: int = 1, imf: Literal["mass"] | None = None) -> Quantity:
    label = rf"$\log_{{10}}(M_{{\rm {symbol}}}\,/\,h^{{-{h_power}}}M_\odot)$"
    return Quantity(label, f"log10 of mass in h^-{h_power} Msun", h_power, log=True, imf=imf)


def density(per: str) -> Quantity:
    label = rf"$\phi\ [h^3\,{{\rm Mpc}}^{{-3}}\,{{\rm {per}}}^{{-1}}]$"
    return Quantity(label, f"h^3 Mpc^-3 {per}^-1", -3)


_Z = Quantity("redshift $z$", "redshift")
_LINE_FLUX = Quantity(r"$F\ [{\rm erg\,s^{-1}\,cm^{-2}}]$", "erg/s/cm^2")
_SUBMM_FLUX = Quantity(r"$S_{870}\ [{\rm mJy}]$", "mJy")
_LINE_LUMINOSITY = Quantity(
    r"$\log_{10}(L\,/\,h^{-2}\,{\rm erg\,s^{-1}})$", "log10 of L in h^-2 erg/s", 2, True, None, -40
)
_SUBMM_LUMINOSITY = Quantity(
    r"$\log_{10}(L_{850}\,/\,h^{-2}\,{\rm W\,Hz^{-1}})$",
    "log10 of L in h^-2 W/Hz",
    2,
    True,
    None,
    7,
)
_DNDZ = Quantity(r"${\rm d}N/{\rm d}z\ [{\rm deg}^{-2}]$", "deg^-2 per unit redshift")
_PDZ = Quantity("$p(z)$", "probability per unit redshift")
_COUNTS = Quantity(r"$N({>}{\rm flux})\ [{\rm deg}^{-2}]$", "deg^-2")
_RADIUS = Quantity(r"$r_{50}\ [h^{-1}\,{\rm kpc}]$", "kpc/h", 1)
_FRACTION = Quantity("early-type fraction", "fraction by number")
_SPEED = Quantity(r"$V_{\rm c}\ [{\rm km\,s^{-1}}]$", "km/s")
_BLACK_HOLE = Quantity(r"$M_{\rm BH}\ [h^{-1}M_\odot]$", "Msun/h", 1)
_METALS = Quantity(r"$Z_\star$", "mass fraction")
_QUENCHED = Quantity("quenched fraction", "fraction by number")
_SFR_DENSITY = Quantity(
    r"$\rho_{\rm SFR}\ [h^2\,M_\odot\,{\rm yr}^{-1}\,{\rm Mpc}^{-3}]$",
    "h^2 Msun yr^-1 Mpc^-3",
    -2,
    imf="sfr",
)
_K, _R, _I, _UV = map(_magnitude, ("K", "r", "i", "UV"))
_STARS = _mass(r"\star", imf="mass")
_MAG, _DEX = density("mag"), density("dex")

STATISTICS: dict[str, Statistic] = {
    "k_lf": Statistic("density", "K-band luminosity function", "mag_k", _K, _MAG),
    "r_lf": Statistic("density", "r-band luminosity function", "mag_r", _R, _MAG),
    "halpha_dndz": Statistic(
        "dndz", "Hα+[NII] redshift distribution", "halpha_nii", _Z, _DNDZ, 0.4, 1e-40
    ),
    "halpha_counts": Statistic(
        "counts", "Hα+[NII] counts", "halpha_nii", _LINE_FLUX, _COUNTS, flux_unit=1e-40
    ),
    "halpha_lf": Statistic("density", "Hα luminosity function", "halpha", _LINE_LUMINOSITY, _DEX),
    "smg_counts": Statistic(
        "counts", "870 µm counts", "l870", _SUBMM_FLUX, _COUNTS, 0.5, 1e-26, 3.5, z_range=(0, 6)
    ),
    "smg_dndz": Statistic(
        "dndz", "870 µm redshift distribution", "l870", _Z, _PDZ, 0.4, 1e-26, 3.5, True, (0.8, 6)
    ),
    "lf_850": Statistic("density", "850 µm luminosity function", "l850", _SUBMM_LUMINOSITY, _DEX),
    "hi_mf": Statistic("density", "HI mass function", "hi_mass", _mass("HI", 2), _DEX),
    "stellar_mf": Statistic("density", "Stellar mass function", "stellar_mass", _STARS, _DEX),
    "early_sizes": Statistic("median", "Early-type sizes", "early_sizes", _R, _RADIUS),
    "late_sizes": Statistic("median", "Late-type sizes", "late_sizes", _R, _RADIUS),
    "early_fraction_k": Statistic(
        "fraction", "Early-type fraction", "type_by_mag_k", _K, _FRACTION
    ),
    "early_fraction_r": Statistic(
        "fraction", "Early-type fraction", "type_by_mag_r", _R, _FRACTION
    ),
    "early_fraction_mass": Statistic(
        "fraction", "Early-type fraction", "type_by_mass", _STARS, _FRACTION, 0.3
    ),
    "tully_fisher": Statistic("median", "Tully-Fisher relation", "tully_fisher", _I, _SPEED),
    "bh_bulge": Statistic(
        "median", "Black hole mass", "bh_bulge", _mass("bulge", imf="mass"), _BLACK_HOLE
    ),
    "stellar_metallicity": Statistic(
        "median", "Stellar metallicity", "metallicity", _STARS, _METALS, 0.3
    ),
    "uv_lf": Statistic("density", "UV luminosity function", "mag_uv", _UV, _MAG),
    "sfr_density": Statistic("history", "Star formation rate density", "sfr", _Z, _SFR_DENSITY, 0),
    "quenched_fraction": Statistic(
        "fraction", "Quenched fraction", "specific_sfr_by_mass", _STARS, _QUENCHED, linear=True
    ),
}


def plain_text(text: str) -> str:
    """Users' text, which Matplotlib must not read as mathematics."""
    return text.replace("$", r"\$")


def labelled(name: str, unit: str) -> str:
    return plain_text(f"{name} [{unit}]" if unit else name)
