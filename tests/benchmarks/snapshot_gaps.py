"""The bias of interpolating a statistic to the middle of a gap between snapshots.

python tests/benchmarks/snapshot_gaps.py FOLDER

The truth is the fiducial built-in model run at that redshift, at `low` resolution, averaged over
four sets of trees. FOLDER keeps the runs, so the command resumes.
"""

import sys
from pathlib import Path

import numpy as np

from galcal.models.builtin.resolution import MAX_REDSHIFT
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from galcal.problem.cosmology import Cosmology
from galcal.problem.data.observations import Observation
from galcal.problem.statistics import snapshots
from galcal.problem.statistics.abundance import Abundance
from galcal.problem.statistics.history import History
from galcal.problem.statistics.tables import histograms

SEEDS, STEP = (1, 2, 3, 4), 0.25
GAPS = (0.5, 1, 1.5, 2, 3, 6)
STARTS = {"0": [0], "0.5-1.5": [0.5, 1, 1.5], "2-5": [2, 3, 4, 5], "6-11": [6, 7, 8, 9, 10, 11]}
POINTS = {
    "stellar_mf": np.arange(8, 11.6, 0.25),
    "k_lf": np.arange(-24, -16.9, 0.5),
    "halpha_lf": np.arange(40.5, 43.1, 0.25),
    "uv_lf": np.arange(-22, -15.9, 0.5),
}
RAREST, NOISIEST = 1e-6, 0.5


def run(folder, z):
    """Tables at z, averaged over the seeds."""
    tables = []
    for seed in SEEDS:
        path = folder / f"{seed}_{z:.2f}.npz"
        if not path.exists():
            model = BuiltinSimulator(BuiltinSettings(resolution="low", seed=seed), folder)
            np.savez(path, **histograms(model.catalogues(model.fiducial({}), {}, z)))
        tables.append(np.load(path))
    return {name: np.mean([table[name] for table in tables], axis=0) for name in tables[0]}


def predict(statistic, z, runs):
    """The values at z and their noise. The 870 micron dN/dz, above 2 mJy, is not normalised."""
    keys = {"x": [z], "flux_limit": 2, "bin_width": 1e-6 * (statistic == "smg_dndz")}
    if statistic in POINTS:
        x = POINTS[statistic]
        keys = {"x": x.tolist(), "redshift": z, "bin_width": x[1] - x[0]}
    data = Observation(statistic=statistic, y=[], **keys)
    kind = History if statistic == "sfr_density" else Abundance
    measure = kind(data, sorted(runs), Cosmology().distances)
    return measure([runs[z][data.measured.table] for z in measure.redshifts])


def bias(statistic, runs, start, gap):
    middle = start + gap / 2
    truth, noise = predict(statistic, middle, {middle: runs[middle]})
    guess, _ = predict(statistic, middle, {z: runs[z] for z in (start, start + gap)})
    good = (truth > RAREST) & (noise < NOISIEST * len(SEEDS) ** 0.5 * truth) & (guess > 0)
    return np.log10(guess[good] / truth[good]).tolist()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    snapshots.WIDEST_GAP = np.inf
    runs = {z: run(folder, z) for z in np.arange(0, MAX_REDSHIFT + STEP / 2, STEP).tolist()}
    print("Mean bias in dex for gaps in z of", *GAPS)
    for statistic in (*POINTS, "smg_dndz", "sfr_density"):
        if Observation(statistic=statistic, x=[], y=[]).measured.table not in runs[0]:
            continue
        for label, starts in STARTS.items():
            errors = [
                [e for z in starts if z + gap in runs for e in bias(statistic, runs, z, gap)]
                for gap in GAPS
            ]
            cells = (f"{np.mean(found):+.2f}" if found else "    -" for found in errors)
            print(f"{statistic:12} from z = {label:8}", *cells)
