"""The figures in docs/builtin-model.md. Takes about seven CPU minutes and 3 GB.

python -m tests.benchmarks.builtin_model [--cache FOLDER] [PART ...]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import qmc

from galcal.models.base import Request
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from tests.models.builtin import measures, real_galform
from tests.shared_files import SHARED

HALPHA = (0.0, 0.69207, 0.89586, 1.14442, 1.60423, 2.00203)
SMG = (0.0, 0.51, 1.01, 1.5, 2.00203, 2.51, 2.99, 3.47, 4.01, 5.02, 6.01)
HIGHZ = (0.0, 2.00203, 4.01, 5.02, 6.01, 7.0, 8.0, 9.0, 10.0, 12.0)
# Densities, in log10 per Mpc^3 and bin, below which the surveys find nothing.
RAREST = -6.5
# The parameters that matter most to luminosity functions, over the ranges that studies search.
RANGES = {
    "vhotdisk": (100, 550),
    "vhotburst": (100, 550),
    "alphahot": (1, 4),
    "alpha_reheat": (0.2, 1.2),
    "alpha_cool": (0.2, 4),
    "stabledisk": (0.6, 1.1),
}


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def simulator(cache, **settings):
    return BuiltinSimulator(BuiltinSettings(**settings), cache)


def speed(cache):
    for resolution in ("low", "default", "high"):
        with tempfile.TemporaryDirectory() as empty:
            model = simulator(Path(empty), resolution=resolution)
            model.prepare([15.0])
            print(f"{resolution}: trees of halpha {cpu_seconds(model.prepare, HALPHA, 1):.1f} s")
        for study, redshifts in {"halpha": HALPHA, "smg": SMG, "highz": HIGHZ}.items():
            model = simulator(cache, resolution=resolution)
            request = Request(model.fiducial({}), {}, redshifts, 0, 0, cache, cache)
            times = [
                cpu_seconds(model.run, request) for _ in range(2 if resolution == "high" else 6)
            ]
            print(f"{resolution}: one run of {study} {np.median(times[1:]):.3f} s")


def checks(cache):
    model = simulator(cache)
    errors = measures.conservation_errors(model, 0.0, model.fiducial({}))
    print("relative error of baryons {:.0e}, of metals {:.0e}".format(*errors))
    for z in (1, 2, 4):
        print(f"over Sheth-Tormen at z = {z}:", measures.progenitor_ratios(model, z))
    for band in measures.MAGNITUDES:
        distances = [measures.distance_from_driver(m, band) for m in seeds(cache)]
        print(f"{band}: {np.mean(distances):.3f} +- {np.std(distances, ddof=1):.3f} from Driver")
    for metallicity in (0.002, 0.019):
        kappa = measures.ultraviolet_conversion(1.35, metallicity)
        print(f"SFR / L_UV at Z = {metallicity}: {kappa:.3g}")
    redshifts = np.array([0.02, 0.05, 0.1, 0.15, 0.25, 0.35, *SMG[1:]])
    for flux in (1, 4, 8, 12):
        dndz = [measures.sources_above(model, "l870", z, flux) for z in redshifts]
        near, every = np.trapezoid(dndz[:7], redshifts[:7]), np.trapezoid(dndz, redshifts)
        print(f"above {flux} mJy: {every:.1f} per square degree, {near / every:.0%} at z < 0.5")


def seeds(cache):
    return (simulator(cache, seed=seed) for seed in (1, 2, 3, 4))


def statistics(model):
    """log10 of each statistic at the fiducial values."""

    def sources(column, redshifts, flux):
        return [measures.sources_above(model, column, z, flux) for z in redshifts]

    def at(redshifts, function):
        return np.concatenate([function(model, z) for z in redshifts])

    counts = [np.trapezoid(sources("l870", SMG[1:], flux), SMG[1:]) for flux in (0.2, 1, 4)]
    galaxies = (measures.catalogues(model, z)[0] for z in HIGHZ)
    return {
        "K": measures.luminosity_function(model, "mag_k"),
        "r": measures.luminosity_function(model, "mag_r"),
        "H-alpha dN/dz": np.log10(sources("halpha_nii", HALPHA[2:5], 2e-16)),
        "870 counts": np.log10(counts),
        "870 dN/dz": np.log10(sources("l870", SMG[3:9], 4)),
        "UV, z = 4-8": at(HIGHZ[2:7], measures.ultraviolet_function),
        "UV, z = 9-14.5": at((*HIGHZ[7:], 14.5), measures.ultraviolet_function),
        "mass function, z = 2-8": at(HIGHZ[1:7], measures.mass_function),
        "SFR density": np.log10([rows["weight"] @ rows["sfr"] for rows in galaxies]),
    }


def convergence(cache):
    runs = [statistics(model) for model in seeds(cache)]
    for name, reference in statistics(simulator(cache, resolution="high")).items():
        seen = reference > RAREST
        values = np.array([found[name][seen] for found in runs])
        bias, noise = abs(values.mean(axis=0) - reference[seen]), values.std(axis=0, ddof=1)
        print(
            f"{name}: {bias.mean():.3f} dex from high (worst bin {bias.max():.2f}); "
            f"scatter between seeds {np.median(noise):.3f} (worst bin {noise.max():.2f})"
        )


def cheap(cache):
    """How closely `low` follows `default` across parameter space."""
    models = simulator(cache, resolution="low"), simulator(cache)
    points = qmc.scale(qmc.Sobol(len(RANGES), rng=0).random(32), *np.transpose([*RANGES.values()]))
    changes = [dict(zip(RANGES, point, strict=True)) for point in points]
    for name, measure, argument in [
        ("K", measures.luminosity_function, "mag_k"),
        ("UV at z = 6", measures.ultraviolet_function, 6.01),
    ]:
        low, full = (np.array([measure(m, argument, **c) for c in changes]) for m in models)
        correlation = pd.DataFrame(low).corrwith(pd.DataFrame(full))
        print(
            f"{name}: correlation {correlation.median():.2f} (worst bin {correlation.min():.2f}), "
            f"median difference {np.median(abs(low - full)):.2f} dex"
        )


def galform(cache):
    if not (SHARED / "galform-samples").exists():
        print("the comparison with GALFORM needs ../shared")
        return
    model = simulator(cache)
    offsets = {"Lacey16 dwarfs": real_galform.lacey16_dwarfs(model)}
    for dusty in (False, True):
        offsets[f"P-Millennium, {dusty=}"] = real_galform.p_millennium_sizes(model, dusty=dusty)
    for log_masses in real_galform.HALO_RANGES:
        offsets[f"GP20 {log_masses}"] = real_galform.gp20_centrals(model, *log_masses)
    print(pd.DataFrame(offsets).T.round(2).to_string(na_rep=""))
    for name, changes in {"Baugh19": {}, "Lacey16": real_galform.LACEY16}.items():
        densities = [real_galform.stellar_density(model, z, **changes) for z in HIGHZ[:3]]
        print(f"stellar density at z = 0, 2 and 4, {name} values:", np.array(densities))
    ours, theirs = real_galform.ultraviolet_dimming(model)
    error = np.sqrt(np.mean((ours - theirs) ** 2))
    print(f"UV dimming of {len(ours)} galaxies, up to {theirs.max():.1f} mag: {error:.2f} rms")


def main():
    parts = {part.__name__: part for part in (speed, checks, convergence, cheap, galform)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="keep the trees here")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    arguments = parser.parse_args()
    np.set_printoptions(precision=2)
    with tempfile.TemporaryDirectory() as temporary:
        for name in arguments.parts:
            parts[name](arguments.cache or Path(temporary))


if __name__ == "__main__":
    main()
