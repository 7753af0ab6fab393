"""Planning and gathering at the size of madar2024, beside a bare Snakemake fan-out.

python -m tests.benchmarks.campaign [--scale 10]

The store is filled with copies of built-in runs, as no GALFORM is at hand. Scales above 1 time
only the first dry run and gathering.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from galcal.campaign.calibration import Calibration
from galcal.campaign.config import Config
from galcal.campaign.opening import opening_round
from galcal.campaign.standing import Standing
from galcal.campaign.validate import open_study
from galcal.cli import main
from galcal.document import read_yaml
from galcal.models.base import Request
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from galcal.store.ledger import append_round
from galcal.store.names import run_name
from galcal.store.runfile import write_run

BIN = Path(sys.executable).parent
BARE = """
rule all:
    input: expand("out/{{point}}_{{z}}.txt", point=range({points}), z=range(6))
rule simulate:
    output: "out/{{point}}_{{z}}.txt"
    shell: "touch {{output}}"
"""
DISTINCT_RUNS = 8


def timed(label, *command, cwd="."):
    """Print the CPU time of a command and its children, and its peak memory if above our own."""
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [BIN / command[0], *command[1:]], cwd=cwd, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        log.seek(0)
        assert status == 0, log.read()[-3000:]
    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # A child starts from this.
    memory = f", {usage.ru_maxrss / 1e3:.0f} MB" * (usage.ru_maxrss > own)
    print(f"{label}: {usage.ru_utime + usage.ru_stime:.2f} CPU s{memory}", flush=True)


def fill_store(setup):
    calibration = Calibration(setup, "main")
    append_round(calibration.ledger, 0, opening_round(calibration, []))
    model = BuiltinSimulator(BuiltinSettings(resolution="low"), setup.store.cache)
    for z in setup.study.snapshots:
        copies = []
        for number in range(DISTINCT_RUNS):
            parameters = model.fiducial({}) | {"vhotdisk": 200 + 20 * number}
            (output,) = model.run(Request(parameters, {}, [z], 0, 0, Path(), Path()))
            write_run(Path("copy.h5"), dict.fromkeys(range(5), output), {}, curves=False)
            copies.append(Path("copy.h5").rename(f"copy{z}-{number}.h5"))
        for number, (point, *_) in enumerate(Standing(setup).points):
            path = setup.store.path(run_name(point, z, range(5), setup.simulator.tables()))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(copies[number % DISTINCT_RUNS])
    calibration.refresh()
    append_round(calibration.ledger, 1, calibration.as_round(calibration.strategy.stop("")))


def benchmark(scale):
    points, dry = 3000 * scale, ("snakemake", "-n", "--quiet", "rules")
    main(["init", "."])
    study = read_yaml(Path("config/studies/madar2024.yaml"))
    study["method"] |= {"runs": points + 100, "emulator": {"members": 1, "epochs": 2}}
    study["method"]["sampler"] |= {"steps": 100, "jobs": 1}
    study["forecast_snapshots"] = []
    Path("study.yaml").write_text(json.dumps(study))
    chosen = ("--config", "study=study.yaml")
    timed("galcal --help", "galcal", "--help")
    timed("dry run of the default study", *dry)
    timed(f"dry run of {6 * points} jobs", *dry, *chosen)
    if scale == 1:
        Path("bare/out").mkdir(parents=True)
        Path("bare/Snakefile").write_text(BARE.format(points=points))
        timed("  bare fan-out", *dry, cwd="bare")
        slurm = ("--profile", str(Path("profiles/slurm").absolute()))
        timed("the same with --profile slurm", *dry, *slurm, *chosen)
        timed("  bare fan-out", *dry, *slurm, cwd="bare")
        for name in (f"bare/out/{point}_{z}.txt" for point in range(points) for z in range(6)):
            Path(name).touch()
        timed("  bare fan-out, finished", "snakemake", "--cores", "2", cwd="bare")
    fill_store(open_study(Config(study="study.yaml")))
    timed("planning and gathering the finished runs", "snakemake", "runs", "--cores", "2", *chosen)
    timed("galcal status", "galcal", "status", "study.yaml")
    if scale == 1:
        timed("analysis, with a token emulator", "snakemake", "--cores", "2", *chosen)
        timed("rerun with nothing to do", "snakemake", "--cores", "2", *chosen)
        load = "import galcal; galcal.load('results/study').emulator.predict({})"
        timed("galcal.load and one prediction", "python", "-c", load)
    study["datasets"]["k_lf"]["weight"] = 2
    Path("study.yaml").write_text(json.dumps(study))
    timed("dry run after a change of weights", *dry, *chosen)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--scale", type=int, default=1)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        benchmark(parser.parse_args().scale)
