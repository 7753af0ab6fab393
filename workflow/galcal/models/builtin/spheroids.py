"""The two ways to make a bulge: galaxy mergers and disc instabilities."""

from galcal.models.builtin.bursts import ignite
from galcal.models.builtin.constants import IONISING, LIGHTS, G
from galcal.models.builtin.jit import kernel
from galcal.models.builtin.records import Record
from galcal.models.builtin.sizes import bulge_mass, disc_mass, place_bulge

# Binding energies are c G M^2 / r, and the mutual energy is f G M1 M2 / (r1 + r2).
BULGE_BINDING, DISC_BINDING, MUTUAL_BINDING = 0.45, 0.49, 2.0


@kernel
def is_unstable(galaxy: Record, model: Record) -> bool:
    """The criterion of Efstathiou, Lake & Negroponte (1982)."""
    self_gravity = 1.68 * G * disc_mass(galaxy) * model.stabledisk**2
    return galaxy.disc_velocity**2 * galaxy.disc_radius < self_gravity


@kernel
def collapse_disc(galaxy: Record, halo: Record, model: Record) -> None:
    """Turn the whole disc into bulge, conserving energy, and its gas into a burst."""
    disc, bulge = disc_mass(galaxy), bulge_mass(galaxy)
    energy = DISC_BINDING * disc**2 / galaxy.disc_radius
    if bulge > 0:
        energy += BULGE_BINDING * bulge**2 / galaxy.bulge_radius
        energy += MUTUAL_BINDING * disc * bulge / (galaxy.disc_radius + galaxy.bulge_radius)
    _gas_to_burst(galaxy)
    _stars_to_bulge(galaxy)
    place_bulge(galaxy, halo, BULGE_BINDING * (disc + bulge) ** 2 / energy)
    ignite(galaxy, model)


@kernel
def merge(central: Record, satellite: Record, halo: Record, model: Record) -> None:
    """Add a copy of `satellite` to `central`."""
    masses = disc_mass(central) + bulge_mass(central), disc_mass(satellite) + bulge_mass(satellite)
    if masses[1] <= 0:
        return
    ratio = min(masses) / max(masses)
    # A satellite may outweigh the central galaxy, and then leaves no disc standing.
    major = ratio >= model.fellip or masses[1] > masses[0]
    burst = major or ratio >= model.fburst

    from_disc = disc_mass(central) if major else central.cold if burst else 0.0
    mass1, radius1 = _progenitor(central, from_disc)
    mass2, radius2 = _progenitor(satellite, disc_mass(satellite) if burst else satellite.disc)
    if disc_mass(central) <= 0:
        central.disc_j = max(satellite.disc_j, satellite.bulge_j)
    _add_satellite(central, satellite)
    if burst:
        _gas_to_burst(central)
    if major:
        _stars_to_bulge(central)
    if mass1 + mass2 > 0:
        # Energy is conserved, and that of the orbit is zero.
        energy = mass1**2 / radius1 + mass2**2 / radius2
        place_bulge(central, halo, (mass1 + mass2) ** 2 / energy)
    if burst:
        ignite(central, model)


@kernel
def _progenitor(galaxy: Record, from_disc: float) -> tuple[float, float]:
    """The mass and half-mass radius of the bulge together with `from_disc` of the disc.

    Dark matter is left out. The remnant does not inherit a satellite's, and counting it would let
    nearly starless dwarfs swell a giant bulge.
    """
    bulge = bulge_mass(galaxy)
    baryons = bulge + from_disc
    if baryons <= 0:
        return 0.0, 1.0
    radius = (bulge * galaxy.bulge_radius + from_disc * galaxy.disc_radius) / baryons
    return baryons, radius


@kernel
def _add_satellite(central: Record, satellite: Record) -> None:
    """Its stars join the bulge, and all its cold gas the disc."""
    central.ejected += satellite.ejected
    central.ejected_metals += satellite.ejected_metals
    central.cold += satellite.cold + satellite.burst
    central.cold_metals += satellite.cold_metals + satellite.burst_metals
    central.bulge += satellite.disc + satellite.bulge
    central.bulge_metals += satellite.disc_metals + satellite.bulge_metals
    central.formed += satellite.formed
    central.burst_formed += satellite.burst_formed
    central.black_hole += satellite.black_hole
    central.black_hole_metals += satellite.black_hole_metals
    for band in range(LIGHTS):
        central.bulge_light[band] += (
            satellite.disc_light[band] + satellite.bulge_light[band] + satellite.burst_light[band]
        )


@kernel
def _gas_to_burst(galaxy: Record) -> None:
    galaxy.burst += galaxy.cold
    galaxy.burst_metals += galaxy.cold_metals
    galaxy.cold = galaxy.cold_metals = galaxy.disc_sfr = 0.0
    galaxy.disc_light[IONISING] = 0.0


@kernel
def _stars_to_bulge(galaxy: Record) -> None:
    galaxy.bulge += galaxy.disc
    galaxy.bulge_metals += galaxy.disc_metals
    galaxy.disc = galaxy.disc_metals = 0.0
    for band in range(LIGHTS):
        galaxy.bulge_light[band] += galaxy.disc_light[band]
        galaxy.disc_light[band] = 0.0
