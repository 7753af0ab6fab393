"""CPU time and peak memory of importing many runs, and of streaming them back.

python tests/benchmarks/imports.py [RUNS BINS]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from galcal.campaign.importing import import_runs
from galcal.store.imports import read_import_parameters, stream_import

RUNS, BINS = map(int, sys.argv[1:] or (30_000, 1000))
PARAMETERS, DISTINCT_CURVES = 30, 50


def write_tables(folder):
    rng = np.random.default_rng(0)
    curves = [
        "".join(f"@,d{i % 10},{i},{y:.6e}\n" for i, y in enumerate(rng.random(BINS).tolist()))
        for _ in range(DISTINCT_CURVES)
    ]
    with (folder / "p.csv").open("w") as parameters, (folder / "o.csv").open("w") as outputs:
        print("run", *(f"p{i}" for i in range(PARAMETERS)), sep=",", file=parameters)
        print("run,dataset,x,y", file=outputs)
        for run in range(RUNS):
            print(f"m{run}", *rng.random(PARAMETERS).tolist(), sep=",", file=parameters)
            outputs.write(curves[run % DISTINCT_CURVES].replace("@", f"m{run}"))


def timed(what, action):
    start = time.process_time()
    action()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    print(f"{what}: {time.process_time() - start:.2f} CPU s; peak so far {peak:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, path = Path(name), Path(name) / "runs.h5"
        write_tables(folder)
        size = (folder / "o.csv").stat().st_size
        print(f"{size / 1e6:.0f} MB of text, {16 * RUNS * BINS / 1e6:.0f} MB of x and y")
        timed("import", lambda: import_runs(path, folder / "p.csv", folder / "o.csv"))
        timed("parameters", lambda: read_import_parameters(path))
        timed("curves", lambda: sum(1 for _ in stream_import(path)))
