"""CPU time of importing 30,000 runs of 30 parameters and 100 bins, and of reading them back."""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from galcal.campaign.importing import import_runs
from galcal.store.imports import read_import

RUNS, PARAMETERS, BINS = 30_000, 30, 100


def write_tables(folder):
    rng = np.random.default_rng(0)
    with (folder / "p.csv").open("w") as parameters, (folder / "o.csv").open("w") as outputs:
        print("run", *(f"p{i}" for i in range(PARAMETERS)), sep=",", file=parameters)
        print("run,dataset,x,y", file=outputs)
        for run in range(RUNS):
            print(f"m{run}", *rng.random(PARAMETERS).tolist(), sep=",", file=parameters)
            values = enumerate(rng.random(BINS).tolist())
            outputs.writelines(f"m{run},d{i % 3},{i},{y:.6e}\n" for i, y in values)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_tables(folder)
        start = time.process_time()
        import_runs(folder / "runs.h5", folder / "p.csv", folder / "o.csv")
        imported = time.process_time()
        runs = read_import(folder / "runs.h5")
        print(f"import {imported - start:.1f} s, read {time.process_time() - imported:.2f} s")
        print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
