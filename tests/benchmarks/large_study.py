"""Every stage on 30,000 imported runs of 30 parameters and 1,000 bins.

python -m tests.benchmarks.large_study

Training and sampling are cut short, so this times what grows with the size of the study.
"""

import json
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from galcal.cli import main
from tests.benchmarks.campaign import timed

RUNS, PARAMETERS, DATASETS, POINTS = 30_000, 30, 10, 100


def write_study():
    rng = np.random.default_rng(0)
    unit, x = rng.random((RUNS, PARAMETERS)), np.arange(POINTS)
    names = [f"p{i}" for i in range(PARAMETERS)]
    pl.DataFrame(unit, names).with_row_index("run").write_csv("design.csv")
    with Path("outputs.csv").open("wb") as outputs:
        for number in range(DATASETS):
            shapes = np.cos(rng.uniform(0, 0.1, (PARAMETERS, 1)) * x + rng.random((PARAMETERS, 1)))
            y = 10 ** (0.3 * (unit - 0.5) @ shapes)
            rows = {"run": np.arange(RUNS).repeat(POINTS), "x": np.tile(x, RUNS), "y": y.ravel()}
            table = pl.DataFrame(rows).with_columns(dataset=pl.lit(f"d{number}"))
            table.write_csv(outputs, include_header=number == 0, float_precision=6)
            pl.DataFrame({"x": x, "y": y[0]}).write_csv(f"d{number}.csv")
    study = {
        "imports": ["old"],
        "parameters": dict.fromkeys(names, (0, 1)),
        "datasets": {f"d{number}": {"file": f"d{number}.csv"} for number in range(DATASETS)},
        "method": {"emulator": {"members": 1, "epochs": 2}, "sampler": {"steps": 100, "jobs": 1}},
    }
    Path("study.yaml").write_text(json.dumps(study))


def benchmark():
    main(["init", "."])
    # In another process, since each stage's peak memory starts from this one's.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(write_study).result()
    chosen = ("--cores", "2", "--config", "study=study.yaml")
    timed("import", "galcal", "import", "old", "--parameters=design.csv", "--outputs=outputs.csv")
    for path in ("outputs.csv", *Path("results").rglob("old.h5")):
        print(f"{path}: {Path(path).stat().st_size / 1e6:.0f} MB")
    timed("dry run", "snakemake", "-n", *chosen)
    for rule in ("gather", "train", "sample", "analyse"):
        timed(rule, "snakemake", "--until", rule, *chosen)
    timed("figures and report", "snakemake", *chosen)
    timed("rerun with nothing to do", "snakemake", *chosen)
    timed("galcal status", "galcal", "status", "study.yaml")
    print(f"report.html: {Path('results/study/report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark()
