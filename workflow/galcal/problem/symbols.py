"""How GALFORM's parameters are written in print: the TeX symbol, then the unit in TeX and words."""

_SPEED, _TIME = (r"{\rm km\,s^{-1}}", "km/s"), (r"{\rm Gyr}", "Gyr")

SYMBOLS: dict[str, tuple[str, str, str]] = {
    "alpha_cool": (r"\alpha_{\rm cool}", "", ""),
    "alpha_reheat": (r"\alpha_{\rm ret}", "", ""),
    "alphahot": (r"\gamma_{\rm SN}", "", ""),
    "beta2_burst": (r"\beta_{\rm burst}", "", ""),
    "F_SMBH": (r"f_{\rm SMBH}", "", ""),
    "fburst": (r"f_{\rm burst}", "", ""),
    "fcloud": (r"f_{\rm cloud}", "", ""),
    "fellip": (r"f_{\rm ellip}", "", ""),
    "imf_slope": ("x", "", ""),
    "nu_sf": (r"\nu_{\rm SF}", r"{\rm Gyr^{-1}}", "1/Gyr"),
    "stabledisk": (r"F_{\rm stab}", "", ""),
    "tau_star_min_burst": (r"\tau_{\rm burst,min}", *_TIME),
    "tesc": (r"t_{\rm esc}", *_TIME),
    "vhotburst": (r"V_{\rm SN,burst}", *_SPEED),
    "vhotdisk": (r"V_{\rm SN,disc}", *_SPEED),
}


def symbol(name: str, *, with_unit: bool = True) -> str | None:
    if name not in SYMBOLS:
        return None
    tex, unit, _ = SYMBOLS[name]
    return rf"${tex}\ [{unit}]$" if unit and with_unit else f"${tex}$"


def unit_of(name: str) -> str:
    return SYMBOLS[name][2] if name in SYMBOLS else ""
