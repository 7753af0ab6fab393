"""The figures in docs/builtin-model.md. Takes about five CPU minutes and 2.5 GB.

python -m tests.benchmarks.builtin_model [--cache FOLDER]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from galcal.problem.statistics.tables import histograms
from tests.models.builtin import measures

HALPHA = (0.0, 0.69207, 0.89586, 1.14442, 1.60423, 2.00203)
SMG = (0.0, 0.51, 1.01, 1.5, 2.00203, 2.51, 2.99, 3.47, 4.01, 5.02, 6.01)
MODELS = {"Baugh19": {}}
FIRST_RUN = """
import sys, pathlib
from galcal.models.builtin.simulator import BuiltinSettings, BuiltinSimulator
simulator = BuiltinSimulator(BuiltinSettings(), pathlib.Path(sys.argv[1]))
simulator.catalogues(simulator.fiducial({}), {}, 2.00203)
"""


def cpu_seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def run(simulator, redshifts):
    for redshift in redshifts:
        histograms(measures.catalogues(simulator, redshift))


def report_speed(simulator):
    name = simulator.settings.resolution
    for study, redshifts in {"halpha": HALPHA, "smg": SMG}.items():
        build = cpu_seconds(simulator.prepare, redshifts)
        times = [cpu_seconds(run, simulator, redshifts) for _ in range(4)]
        print(f"{name}, {study}: missing trees {build:.1f} s, run {np.median(times[1:]):.2f} s")


def report_start_up(cache):
    subprocess.run([sys.executable, "-c", FIRST_RUN, cache], check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"a new process and one run at z = 2: {usage.ru_utime + usage.ru_stime:.2f} s")


def statistics(simulator, changes):
    """log10 of each calibrated statistic."""

    def sources(column, redshifts, flux):
        return [measures.sources_above(simulator, column, z, flux, **changes) for z in redshifts]

    counts = [np.trapezoid(sources("l870", SMG[1:], flux), SMG[1:]) for flux in (0.2, 1, 4)]
    return {
        "K": measures.luminosity_function(simulator, "mag_k", **changes),
        "r": measures.luminosity_function(simulator, "mag_r", **changes),
        "H-alpha dN/dz": np.log10(sources("halpha_nii", HALPHA[2:5], 2e-16)),
        "870 counts": np.log10(counts),
        "870 dN/dz": np.log10(sources("l870", SMG[3:9], 4)),
    }


def report_accuracy(seeds, high):
    for model, changes in MODELS.items():
        runs = [statistics(simulator, changes) for simulator in seeds]
        for name, reference in statistics(high, changes).items():
            values = np.array([found[name] for found in runs])
            noise = values.std(axis=0, ddof=1)
            print(
                f"{model}, {name}: {abs(values[0] - reference).mean():.3f} dex from high; "
                f"scatter between seeds {np.median(noise):.3f} (worst bin {noise.max():.2f})"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="keep the trees here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        cache = arguments.cache or Path(temporary)
        seeds = [BuiltinSimulator(BuiltinSettings(seed=seed), cache) for seed in (1, 2, 3, 4)]
        default, high = seeds[0], BuiltinSimulator(BuiltinSettings(resolution="high"), cache)
        report_speed(default)
        report_start_up(cache)
        errors = measures.conservation_errors(default, 0.0, default.fiducial({}))
        print("relative error of baryons {:.0e}, of metals {:.0e}".format(*errors))
        for z in (1, 2, 4):
            print(f"over Sheth-Tormen at z = {z}:", measures.progenitor_ratios(default, z).round(2))
        for model, changes in MODELS.items():
            for band in measures.MAGNITUDES:
                distance = measures.distance_from_driver(default, band, **changes)
                print(f"{model}, {band}: {distance:.2f} dex from Driver et al.")
        report_speed(high)
        report_accuracy(seeds, high)


if __name__ == "__main__":
    main()
