"""Test a GALFORM site before queue time is spent."""

import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError, ModelFailure, NodeFault
from galcal.models.base import Request
from galcal.models.checks import Check
from galcal.models.galform import catalogue
from galcal.models.galform.chain import Chain
from galcal.models.galform.simulator import GalformSimulator
from galcal.models.galform.site import BINARIES, Site
from galcal.models.galform.snapshots import match_snapshots
from galcal.models.galform.text_tables import read_luminosity_functions
from galcal.models.process import node_faults

LF_TOLERANCE = 0.05
LF_MIN_GALAXIES = 20
_PROBLEMS = (InputError, ModelFailure, NodeFault)


def site_checks(simulator: GalformSimulator, redshifts: Sequence[float]) -> list[Check]:
    """What can be known without running GALFORM."""
    site, settings = simulator.site, simulator.settings

    def snapshots() -> str:
        matched = match_snapshots(redshifts, settings.redshift_list)
        return ", ".join(f"{number} (z = {z:g})" for number, z in matched.items())

    checks = [*site.path_checks(), _attempt("snapshots", snapshots)]
    if site.base_text():
        checks.append(_attempt("base keys", lambda: f"{len(site.base_keys())} keys"))
    if settings.imf_table:
        note = "a run takes the nearest row, so imf_slope is known no better than their spacing"
        checks.append(Check("burst IMF", True, note))
    if settings.trees:
        checks.append(_attempt("subvolumes", lambda: _last_subvolume(site)))
    checks.append(_attempt("modules and libraries", lambda: _libraries(site)))
    return checks


def first_run_checks(simulator: GalformSimulator, request: Request) -> list[Check]:
    """Test what the adapter infers, with one run that also asks for dust emission."""
    checks: list[Check] = []
    try:
        with node_faults(request.directory):
            _first_run(simulator, request, checks.append)
    except _PROBLEMS as error:
        checks.append(Check("run", False, str(error)))
    return checks


def _attempt(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, True, action())
    except _PROBLEMS as error:
        return Check(name, False, str(error))


def _last_subvolume(site: Site) -> str:
    last = site.settings.subvolumes - 1
    if not site.has_subvolume(last):
        raise InputError(f"{site.settings.trees} has no file for subvolume {last}.")
    return f"0 to {last}"


def _libraries(site: Site) -> str:
    binaries = [str(path) for name in BINARIES if (path := site.binary(name))]
    listing = subprocess.run(
        ["env", "ldd", *binaries], env=site.environment, capture_output=True, text=True
    )
    missing = {line.split()[0] for line in listing.stdout.splitlines() if "=> not found" in line}
    if missing:
        raise NodeFault(f"{', '.join(sorted(missing))} not found. `modules` must match the build.")
    return " ".join(site.settings.modules) or "no modules"


def _first_run(
    simulator: GalformSimulator, request: Request, report: Callable[[Check], None]
) -> None:
    settings = simulator.settings
    used = catalogue.requested(settings)
    # Dust emission is tried even with no unit set, so as to find the unit.
    dust = settings.properties.model_dump(include=set(catalogue.SUBMM_COLUMNS), exclude_none=True)
    chain = Chain(simulator.site, simulator.imf, request, used | dust)

    def keys() -> str:
        chain.read_keys_back()
        return f"all {len(chain.written)} are in /Parameters"

    chain.form_galaxies()
    report(_attempt("written keys", keys))
    chain.average_clouds()
    try:
        samples = {z: chain.sample_what_exists(z, used) for z in chain.redshifts}
    except ModelFailure as failure:
        report(Check("properties", False, _blame_properties(chain, used) or str(failure)))
        least = {quantity: used[quantity] for quantity in ("weight", "mag_k")}
        samples = {z: chain.sample(z, least) for z in chain.redshifts}
    else:
        report(_properties(used, list(samples.values())))
    redshift, raw = max(samples.items())
    report(_weights(raw["weight"], settings.volume))
    report(_attempt("K band against gal.lf", lambda: _compare_with_lf(chain, redshift, raw)))
    for check in _dust_checks(chain, redshift, dust):
        report(check)


def _properties(used: Mapping[str, str], samples: Sequence[Mapping[str, Array]]) -> Check:
    """These only inform: the comparison with each data set fails if the study needs one."""
    notes = []
    for quantity, name in used.items():
        if any(quantity not in raw for raw in samples):
            notes.append(f"{name} (properties.{quantity}) is left out, as sample_gals refused it")
        elif not all(np.isfinite(raw[quantity]).all() for raw in samples):
            notes.append(f"{name} is not finite")
    return Check("properties", True, f"{len(used)} asked for; {'; '.join(notes) or 'all finite'}")


def _blame_properties(chain: Chain, quantities: Mapping[str, str]) -> str:
    """`sample_gals` may stop at one unknown name, so ask for each alone."""
    refused = []
    for quantity, name in quantities.items():
        try:
            chain.sample(chain.redshifts[0], {"weight": "weight", quantity: name})
        except ModelFailure:
            refused.append(f"{name} (properties.{quantity})")
    if len(refused) in (0, len(quantities)):
        return ""
    return f"sample_gals cannot give {', '.join(refused)}. Correct the name, or set it to null."


def _weights(weight: Array, volume: float) -> Check:
    if not weight.size:
        return Check("weights", False, "the catalogue is empty")
    detail = f"weight x volume is {weight.min() * volume:.4g} to {weight.max() * volume:.4g}"
    return Check("weights", bool(np.allclose(weight * volume, 1, rtol=1e-3)), detail)


def _compare_with_lf(chain: Chain, redshift: float, raw: Mapping[str, Array]) -> str:
    path = chain.luminosity_functions(redshift)
    if not path.exists():
        raise ModelFailure(f"sample_gals wrote no {path.name}.")
    (curve,) = read_luminosity_functions(path, [1])
    centres, theirs = curve[:, curve[0].argsort()]
    widths = np.gradient(centres)
    edges = np.r_[centres - widths / 2, centres[-1] + widths[-1] / 2]
    filled = np.histogram(raw["mag_k"], edges)[0] >= LF_MIN_GALAXIES
    ours = np.histogram(raw["mag_k"], edges, weights=raw["weight"])[0] / widths
    if not filled.any():
        raise ModelFailure(f"No bin of {path.name} holds {LF_MIN_GALAXIES} galaxies.")
    difference = np.median(abs(theirs[filled] / ours[filled] - 1))
    detail = f"{filled.sum()} bins differ by a median of {difference:.1%}"
    if not difference <= LF_TOLERANCE:
        raise ModelFailure(detail)
    return detail


def _dust_checks(chain: Chain, redshift: float, dust: Mapping[str, str]) -> Iterator[Check]:
    """With no unit set no run asks for dust emission, so these inform and cannot fail."""
    settings = chain.settings
    for column, name in dust.items():
        wanted = {"weight": "weight", "mag_k": settings.properties.mag_k, column: name}
        notes, raw = [], None
        for dustem in (settings.dustem, not settings.dustem):
            try:
                raw = chain.sample(redshift, wanted, dustem=dustem)
                break
            except ModelFailure as failure:
                notes.append(str(failure))
        if raw is None or not np.isfinite(raw[column]).all():
            notes.append(f"{name} is not finite.")
            yield Check(name, not settings.submm_unit, f"No sub-mm data can be used. {notes[0]}")
            continue
        advice = catalogue.unit_advice(raw, column, redshift)
        ok = not notes
        try:
            catalogue.to_catalogue(raw, settings, redshift)
        except ModelFailure:
            ok = False
        needs = f" It needs dustem: {str(dustem).lower()}." if notes else ""
        unit = f" submm_unit is {settings.submm_unit or 'not set'}."
        yield Check(name, ok or not settings.submm_unit, advice + needs + unit)
