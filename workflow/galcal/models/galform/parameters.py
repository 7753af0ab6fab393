"""The calibration parameters, and where each goes in GALFORM's input."""

import difflib
from collections.abc import Mapping
from typing import Any, TypeGuard

from galcal.errors import InputError, suggest
from galcal.models.galform.parameter_file import edit, format_value, lower_keys
from galcal.settings import Override

# Baugh et al. (2019), with the dust of Lacey et al. (2016).
FILE_PARAMETERS = {
    "nu_sf": 0.74,
    "fellip": 0.3,
    "fburst": 0.05,
    "stabledisk": 0.9,
    "tau_star_min_burst": 0.1,
    "vhotdisk": 320.0,
    "vhotburst": 320.0,
    "alphahot": 3.4,
    "alpha_reheat": 1.0,
    "F_SMBH": 0.005,
    "alpha_cool": 0.8,
}
DUST_PARAMETERS = {"fcloud": 0.5, "tesc": 0.001, "beta2_burst": 1.5}
FIDUCIAL_SLOPE = 1.0
FIDUCIAL = {**FILE_PARAMETERS, "imf_slope": FIDUCIAL_SLOPE, **DUST_PARAMETERS}
IMF_KEYS = ("burst_recycle", "burst_yield", "burst_seds")

# The statistics rely on these keys, so each is set only through the setting named here.
RESERVED = {
    **dict.fromkeys(("nout", "zout"), "the study's snapshots"),
    **dict.fromkeys(("idband", "iselect"), "simulator.bands"),
    **dict.fromkeys(("emlines", "nline", "lines"), "simulator.properties"),
    **dict.fromkeys(("omega0", "lambda0"), "simulator.omega_m"),
    **dict.fromkeys(("tesc_disk", "tesc_burst"), "the parameter tesc"),
    "append_ivolume": "simulator.subvolumes",
    "volume": "simulator.volume",
    "h0": "simulator.h",
}


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def is_universal(base: Mapping[str, Override], overrides: Mapping[str, Override]) -> bool:
    """Whether bursts share the IMF of discs."""
    return (lower_keys(base) | lower_keys(overrides)).get("nmf") == 1


def fiducial(base: Mapping[str, Override], overrides: Mapping[str, Override]) -> dict[str, float]:
    """An override wins over the base file, and the base file over Baugh et al. (2019)."""
    given = lower_keys(base) | lower_keys(overrides)
    values = {name: given.get(name.lower(), standard) for name, standard in FIDUCIAL.items()}
    if is_universal(base, overrides):
        del values["imf_slope"]
    return {name: float(value) for name, value in values.items() if is_number(value)}


def file_keys(values: Mapping[str, Override]) -> dict[str, Override]:
    """Leave out the parameters that are not keys of the parameter file."""
    return {k: v for k, v in values.items() if k in FILE_PARAMETERS or k not in FIDUCIAL}


def best_fit_file(
    parameters: Mapping[str, float], overrides: Mapping[str, Override], base: str = ""
) -> str:
    """The text of the base parameter file with these values set, or else just their keys."""
    values = {**overrides, **parameters}
    notes = [f"# {name} = {values[name]}\n" for name in DUST_PARAMETERS if name in values]
    if notes:
        notes.insert(0, "# Arguments of sample_gals; tesc (Gyr) also goes to neta_ave_*:\n")
    if "imf_slope" in values and not is_universal({}, overrides):
        notes.append(f"# {', '.join(IMF_KEYS)} must be those of the burst IMF slope:\n")
        notes.append(f"# imf_slope = {values['imf_slope']}\n")
    return edit(base, file_keys(values)) + "".join(notes)


def check_names(
    ranges: Mapping[str, tuple[float, float]],
    overrides: Mapping[str, Override],
    base: Mapping[str, Override],
) -> None:
    """Refuse what GALFORM would ignore or misread. `base` is empty if there is no base file."""
    in_base = lower_keys(base)
    spelling = {name.lower(): name for name in FIDUCIAL}
    given = [("parameters", name, low) for name, (low, _) in ranges.items()]
    for block, name, value in [*given, *(("overrides", *item) for item in overrides.items())]:
        where = f"{block}.{name}"
        if name.lower() in RESERVED:
            raise InputError(f"{where} is set by galcal. Use {RESERVED[name.lower()]}.")
        if spelling.setdefault(name.lower(), name) != name:
            raise InputError(f"{where}: write it as '{spelling[name.lower()]}'.")
        try:
            format_value(name, value)
        except InputError as error:
            raise InputError(f"{block}: {error}") from None
        if name in FIDUCIAL and not is_number(value):
            raise InputError(f"{where} must be a number.")
        if block == "overrides" and name in ranges and ranges[name] != (value, value):
            raise InputError(f"{where} is also a parameter. Keep one of the two.")
        if not base or name in FIDUCIAL:
            continue
        if name.lower() in in_base:
            if block == "parameters" and not is_number(in_base[name.lower()]):
                raise InputError(f"{where} is not a number in the base file. Use overrides.")
            continue
        # A base file may leave keys at their defaults, so only a near miss is surely a slip.
        known = [*FIDUCIAL, *IMF_KEYS, *base]
        near = difflib.get_close_matches(name.lower(), map(str.lower, known), cutoff=0.8)
        if block == "parameters" or (near and name not in IMF_KEYS):
            raise InputError(
                f"{where} is not in the base parameter file. {suggest(name, known)} "
                "If GALFORM does know this key, add it to that file."
            )
