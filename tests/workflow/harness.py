"""A user's working folder, in which real Snakemake runs a small `command` study."""

import copy
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from galcal.cli import main

TRUTH = {"level": 1.0, "slope": 0.3}
METHODS = {
    "optimise": {"kind": "optimise", "runs": 12, "refit": 2, "first_design": 8},
    "emulate": {"kind": "emulate", "runs": 18, "refit": 2, "first_design": 10, "per_round": 6},
}
BIN = Path(sys.executable).parent


class Project:
    def __init__(self, folder, kind="optimise"):
        self.folder = folder
        main(["init", str(folder)])
        shutil.copy(Path(__file__).with_name("model.py"), folder)
        self.write_data()
        self.study = {
            "name": "toy",
            "batch": 50,
            "simulator": {
                "kind": "command",
                "command": "python -S {study_dir}/model.py {parameters} {output} {redshift}",
                "ignore": ["faults.json"],
            },
            "parameters": {"level": [0, 2], "slope": [0, 1], "offset": 0},
            "datasets": {"line": {"file": "line.csv"}, "bump": {"file": "bump.csv"}},
            "method": METHODS[kind] | {"sampler": {"jobs": 1}},
            "figures": {"dpi": 40},
        }
        self.file = "study.yaml"
        self.config = {"study": self.file}

    def copy_to(self, folder):
        """Copying resets every modification time, as moving to another disk does."""
        shutil.copytree(self.folder, folder, symlinks=True, copy_function=shutil.copy)
        other = copy.deepcopy(self)
        other.folder = folder
        return other

    def write_data(self, level=TRUTH["level"], slope=TRUTH["slope"]):
        line = [f"{x},{10 ** (level + slope * x)}\n" for x in range(9)]
        bump = [f"{x},{10 ** (level - 0.02 * (x - 8 * slope) ** 2)}\n" for x in range(9)]
        (self.folder / "line.csv").write_text("x,y\n" + "".join(line))
        (self.folder / "bump.csv").write_text("x,y\n" + "".join(bump))

    def save(self):
        if self.study is not None:
            (self.folder / self.file).write_text(json.dumps(self.study))

    def set_faults(self, **faults):
        (self.folder / "faults.json").write_text(json.dumps(faults))

    def start(self, *arguments, cores=2, program="snakemake"):
        self.save()
        if cores and program == "snakemake" and "--profile" not in arguments:
            arguments = (*arguments, "--cores", str(cores))
        if self.config:
            arguments += ("--config", *(f"{key}={value}" for key, value in self.config.items()))
        log = self.folder / f"{time.monotonic_ns()}.out"
        with log.open("w") as output:
            process = subprocess.Popen(
                [BIN / program, *arguments],
                cwd=self.folder,
                env=os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"},
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        process.log = log
        return process

    def run(self, *arguments, ok=True, **options):
        return finish(self.start(*arguments, **options), ok)

    def galcal(self, *arguments, ok=True):
        return self.run(*arguments, ok=ok, program="galcal")

    def calls(self, log="calls.log"):
        path = self.folder / log
        return path.read_text().splitlines() if path.exists() else []

    def cost(self, *arguments):
        """Model calls of a real run, which must be within what a dry run announced."""
        said = self.run("-n")
        now = int(re.search(r"needed now: (\d+)", said)[1])
        later = int(found[1]) if (found := re.search(r"At most (\d+) more", said)) else 0
        before = self.calls()
        self.run(*arguments)
        new = self.calls()[len(before) :]
        assert now <= len({json.dumps(json.loads(call)[0]) for call in new}) <= now + later
        return len(new)

    def jobs(self, *arguments):
        """How many jobs of each rule a dry run lists."""
        listing = self.run(*arguments, "-n", "--quiet", "rules")
        return {rule: int(n) for rule, n in re.findall(r"^(\w+) +(\d+)$", listing, re.MULTILINE)}

    @property
    def results(self):
        return self.folder / self.config.get("results", "results")

    def summary(self):
        """Without the measured CPU time, which alone differs between equal campaigns."""
        text = (self.results / self.study["name"] / "summary.json").read_text()
        return json.loads(text, object_hook=lambda d: {k: d[k] for k in d if k != "cpu_hours"})

    def stored(self):
        return sorted(self.results.glob("store/runs/*/*.h5"))

    def status(self):
        """Counts, best fit and reasons, without the lines that name folders."""
        lines = self.galcal("status").splitlines()[1:]
        return [line for line in lines if "log:" not in line and "cost:" not in line]


def finish(process, ok=True):
    try:
        status = process.wait(timeout=900)
    finally:
        process.kill()
    output = process.log.read_text()
    assert (status == 0) == ok, output[-6000:]
    return output


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found
