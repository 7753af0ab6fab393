"""The galaxies that the stand-in executables write. They are not GALFORM's."""

import numpy as np

DUST = {"fcloud": 0.5, "tesc": 0.001, "beta2_burst": 1.5}


def subvolume(source, cache, parameters, nmf, redshift, volume, seed):
    """Equally weighted galaxies, with the columns of galcal.problem.statistics.tables."""
    rng = np.random.default_rng([abs(number) for number in seed])
    if source == "toy":
        columns = toy(parameters, redshift, round(0.15 * volume), rng)
    else:
        model = builtin(cache, parameters, nmf, redshift)
        copies = rng.poisson(model["weight"] * volume * (model["mag_r"] < -10))
        columns = {name: np.repeat(values, copies).astype(float) for name, values in model.items()}
    return columns | {"weight": np.full(len(columns["mag_k"]), 1 / volume)}


def builtin(cache, parameters, nmf, redshift):
    from galcal.models.builtin.settings import BuiltinSettings
    from galcal.models.builtin.simulator import BuiltinSimulator

    model = BuiltinSimulator(BuiltinSettings(resolution="low"), cache)
    model.prepare([redshift])
    overrides = {"nmf": 1} if nmf == 1 else {}
    values = {name: parameters.get(name, v) for name, v in model.fiducial(overrides).items()}
    return model.observe(values, overrides, redshift).galaxies


def toy(p, redshift, count, rng):
    """Scaling relations in which every parameter acts, at almost no cost."""

    def scatter(dex):
        return 10 ** rng.normal(0, dex, count)

    halo = 10 ** (10.5 + rng.exponential(0.5, count).clip(max=4.5))
    velocity = 130 * (halo / 1e12) ** (1 / 3)
    loading = (p["vhotdisk"] * p["vhotburst"] / velocity**2) ** (p["alphahot"] / 4)
    quenching = 1 + p["alpha_cool"] * halo / 2e12
    stars = 0.15 * halo * p["alpha_reheat"] ** 0.3 / (1 + loading) / quenching * scatter(0.2)
    bulge = rng.uniform(0, 1, count) ** (p["fellip"] / 0.15 * 0.9 / p["stabledisk"])
    forming = stars * p["nu_sf"] * (1 + redshift) ** 1.5 * scatter(0.3)
    bursts = (0.05 / p["fburst"] * 0.1 / p["tau_star_min_burst"]) ** 0.1 * (2 - p["imf_slope"] / 2)
    hidden = p["fcloud"] * (p["tesc"] / 0.001) ** 0.2
    mag_k = -21 - 2.5 * np.log10(stars / 2e10)
    halpha = forming / 2e9 * (1.5 - hidden)
    return {
        "mag_k": mag_k,
        "mag_r": mag_k + 0.4 + 0.4 * hidden,
        "mag_i": mag_k + 0.2 + 0.2 * hidden,
        "mag_uv": -18 - 2.5 * np.log10(halpha),
        "sfr": forming / 1e10,
        "specific_sfr": forming / 1e10 / stars,
        "halpha": halpha,
        "halpha_nii": 1.3 * halpha,
        "l870": 1e20 * forming * hidden * bursts * (1 + redshift) / p["beta2_burst"],
        "l850": 3e19 * forming * hidden * bursts / p["beta2_burst"],
        "halo_mass": halo,
        "stellar_mass": stars,
        "bulge_mass": stars * bulge,
        "bh_mass": p["F_SMBH"] * stars * bulge * scatter(0.3),
        "hi_mass": 2e9 * (stars / 1e10) ** 0.5 / p["nu_sf"] * scatter(0.3),
        "bulge_fraction": bulge,
        "radius": 3 * (stars / 1e10) ** 0.3 * scatter(0.2),
        "disc_velocity": velocity * scatter(0.05),
        "stellar_metallicity": 0.02 * (stars / 1e11) ** 0.3 * scatter(0.1),
    }
