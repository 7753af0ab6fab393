"""From galaxies and bursts to the catalogue columns of galcal.problem.statistics.tables."""

from dataclasses import dataclass

import numpy as np

from galcal.arrays import Array
from galcal.models.builtin import attenuation as dust
from galcal.models.builtin import constants as c
from galcal.models.builtin import ultraviolet
from galcal.models.builtin.constants import TINY
from galcal.models.builtin.dust_emission import dust_luminosity
from galcal.models.builtin.lines import HALPHA_PER_IONISING, nii_ratio
from galcal.models.builtin.records import Record
from galcal.models.builtin.starlight import Population, recent_light

ATOMIC_HYDROGEN = 0.74  # of the atomic gas, by mass
YEARS_PER_GYR = 1e9


@dataclass(frozen=True)
class Observer:
    """Makes the catalogues of one model at one snapshot."""

    model: Record
    disc_stars: Population
    burst_stars: Population
    extinction: Array
    redshift: float
    h: float

    def galaxies(self, galaxies: Array, rows: Array, last_step: float) -> dict[str, Array]:
        """All columns but `mag_uv`. Lines and dust emission are those of the disc alone.

        Star formation is averaged over the `last_step`, in Gyr.
        """
        g, cos_i = galaxies, rows["cos_inclination"]
        disc_light, bulge_light = _at_snapshot(g["disc_light"]), _at_snapshot(g["bulge_light"])
        metallicity = g["cold_metals"] / (g["cold"] + TINY)
        steady = np.zeros(len(g))
        in_clouds = self._absorbed_by_clouds(
            self.disc_stars, disc_light, metallicity, steady + np.inf, g["disc_sfr"], steady
        )
        disc = disc_light - in_clouds
        depth = dust.central_depth(g["cold_metals"], g["disc_radius"], self.model)
        bulge_radius = dust.PROJECTED_BULGE * g["bulge_radius"]
        size = dust.bulge_size(g["bulge_radius"], g["disc_radius"])

        broad, filters = self.extinction[c.BROAD_BANDS], self.extinction[c.FILTERS]
        passed = [dust.bulge_transmission(depth, broad, i, size) for i in dust.MEAN_INCLINATIONS]
        from_bulge = _total(bulge_light[:, c.BROAD_BANDS] * (1 - sum(passed) / len(passed)))
        emission = self._emission(
            disc_light, in_clouds, from_bulge, g["cold_metals"], metallicity, depth, cos_i, 2.0
        )

        disc = disc[:, c.FILTERS] * dust.disc_transmission(depth, filters, cos_i)
        bulge = bulge_light[:, c.FILTERS] * dust.bulge_transmission(depth, filters, cos_i, size)
        bulge += self._burst_starlight(g, cos_i)
        light = disc + bulge + TINY
        magnitudes = -2.5 * np.log10(light * self.h**2)
        bulge_fraction = bulge[:, c.R_BAND] / light[:, c.R_BAND]
        stars = g["disc"] + g["bulge"]
        sfr = g["formed"] / (last_step * YEARS_PER_GYR)
        radius = half_light_radius(g["disc_radius"], bulge_radius, bulge_fraction)
        return emission | {
            "weight": rows["weight"],
            "halo_mass": rows["halo_mass"] * self.h,
            "mag_k": magnitudes[:, c.K_BAND],
            "mag_r": magnitudes[:, c.R_BAND],
            "mag_i": magnitudes[:, c.I_BAND],
            "stellar_mass": stars * self.h,
            "bulge_mass": g["bulge"] * self.h,
            "bh_mass": g["black_hole"] * self.h,
            "hi_mass": ATOMIC_HYDROGEN * g["cold"] * (1 - g["molecular_fraction"]) * self.h**2,
            "bulge_fraction": bulge_fraction,
            "radius": radius * self.h,
            "disc_velocity": g["disc_velocity"].copy(),
            "stellar_metallicity": (g["disc_metals"] + g["bulge_metals"]) / (stars + TINY),
            "sfr": sfr * self.h,
            "specific_sfr": sfr / stars,
        }

    def bursts(self, samples: Array) -> dict[str, Array]:
        """The lines and dust emission of moments in starbursts."""
        metallicity = samples["metals"] / (samples["gas"] + TINY)
        history = (metallicity, samples["age"].copy(), samples["sfr"].copy(), 1 / samples["efold"])
        light = _at_snapshot(recent_light(self.burst_stars, *history))
        in_clouds = self._absorbed_by_clouds(self.burst_stars, light, *history)
        depth = dust.central_depth(samples["metals"], samples["radius"], self.model)
        cos_i = (samples["age"] / samples["efold"] * 7 + np.log(samples["halo_mass"]) * 1e3) % 1
        slope = self.model["beta2_burst"]
        emission = self._emission(
            light, in_clouds, 0.0, samples["metals"], metallicity, depth, cos_i, slope
        )
        return emission | {
            "weight": samples["weight"].copy(),
            "halo_mass": samples["halo_mass"] * self.h,
        }

    def mag_uv(self, views: Array, cos_i: Array) -> Array:
        """Of GLIMPSE records."""
        magnitudes = ultraviolet.magnitudes(views, cos_i, self.model, self.extinction)
        return magnitudes - 5 * np.log10(self.h)

    def _absorbed_by_clouds(
        self,
        stars: Population,
        light: Array,
        metallicity: Array,
        duration: Array,
        rate: Array,
        decline: Array,
    ) -> Array:
        """The part of `light` that never leaves the birth clouds."""
        embedded = dust.still_in_clouds(stars, self.model)
        duration = np.minimum(duration, 2 * self.model["tesc"] + stars.age_edges[1])
        inside = _at_snapshot(recent_light(embedded, metallicity, duration, rate.copy(), decline))
        absorbed = dust.cloud_absorption(metallicity, self.extinction[: c.ULTRAVIOLET])
        return np.minimum(inside, light) * absorbed

    def _burst_starlight(self, g: Array, cos_i: Array) -> Array:
        """The filters' view of the burst under way, through its own dust."""
        seen = g["burst_light"][:, c.FILTERS].astype(float)
        active = g["burst"] > 0
        g = g[active]
        history = (
            g["burst_metals"] / g["burst"],
            g["burst_age"],
            g["burst"] / g["burst_timescale"],
            1 / g["burst_efold"],
        )
        light = _at_snapshot(g["burst_light"])
        in_clouds = self._absorbed_by_clouds(self.burst_stars, light, *history)
        depth = dust.central_depth(g["burst_metals"], g["bulge_radius"], self.model)
        passed = dust.disc_transmission(depth, self.extinction[c.FILTERS], cos_i[active])
        seen[active] = (light - in_clouds)[:, c.FILTERS] * passed
        return seen

    def _emission(
        self,
        light: Array,
        in_clouds: Array,
        other_heating: Array | float,
        metals: Array,
        metallicity: Array,
        depth: Array,
        cos_i: Array,
        slope: float,
    ) -> dict[str, Array]:
        """The lines and dust emission of stars and gas mixed in a disc."""
        broad = self.extinction[c.BROAD_BANDS]
        passed = [dust.disc_transmission(depth, broad, i) for i in dust.MEAN_INCLINATIONS]
        escaped = (light - in_clouds)[:, c.BROAD_BANDS]
        diffuse = _total(escaped * (1 - sum(passed) / len(passed))) + other_heating
        wavelengths = np.array([870 / (1 + self.redshift), 850])
        cloud_metals = self.model["fcloud"] * metals
        l870, l850 = self.h**2 * (
            dust_luminosity(_total(in_clouds[:, c.BROAD_BANDS]), cloud_metals, slope, wavelengths)
            + dust_luminosity(diffuse, metals - cloud_metals, slope, wavelengths)
        )

        # The lines are dimmed like the continuum beside them.
        clouds = 1 - in_clouds[:, c.R_BAND] / (light[:, c.R_BAND] + TINY)
        line = dust.disc_transmission(depth, self.extinction[[c.IONISING]], cos_i)[:, 0]
        halpha = HALPHA_PER_IONISING * light[:, c.IONISING] * clouds * line * self.h**2 / 1e40
        halpha_nii = halpha * (1 + nii_ratio(metallicity))
        return {"halpha": halpha, "halpha_nii": halpha_nii, "l870": l870, "l850": l850}


def _at_snapshot(light: Array) -> Array:
    """Without the ultraviolet, in double precision, and with each band contiguous."""
    return light[:, : c.ULTRAVIOLET].astype(float, order="F")


def _total(bands: Array) -> Array:
    return np.einsum("ij->i", bands)


def half_light_radius(disc: Array, bulge: Array, bulge_fraction: Array) -> Array:
    """Of a face-on disc and a bulge together: the light-weighted mean of their ln r."""
    return (disc + TINY) ** (1 - bulge_fraction) * (bulge + TINY) ** bulge_fraction
