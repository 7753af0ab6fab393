"""The shipped studies' objectives on the built-in model, evaluated in process for benchmarks.

To fill a shared design:  python -m tests.benchmarks.problems DIRECTORY STUDY POINTS
"""

import sys
import time
from pathlib import Path

import numpy as np

from galcal.campaign.config import Config
from galcal.campaign.load import find_study
from galcal.campaign.validate import open_content
from galcal.document import read_yaml
from galcal.files import atomic, digest
from galcal.methods.design import design_points
from galcal.methods.runs import Evaluations, Proposal
from galcal.models.base import Request

DESIGN_SIZES = {"halpha": 3000, "smg": 600}
ALTERED = {"resolution": "low", "seed": 7, "disc_imf": "chabrier"}
ALTERED_VALUES = {"imf_slope": 0.5, "fcloud": 0.8, "tesc": 0.004}
ALTERED_FACTORS = {"vhotdisk": 1.25, "alphahot": 0.9, "alpha_cool": 1.5, "nu_sf": 0.6}
"""An altered cheap model has other trees, IMFs and dust, and feels some parameters otherwise."""


class BuiltinProblem:
    """Each point's observables are cached in `directory`, so benchmarks resume and share runs."""

    def __init__(self, study, directory, altered=False):
        content = read_yaml(path := find_study(study))
        content["simulator"]["cheap"] = ALTERED if altered else {"resolution": "low"}
        self.altered = altered
        self.setup = open_content(content, path, Config(results=str(directory)))
        self.variant = self.setup.study.variant_names()[0]
        self.problem = self.setup.problem(self.variant)
        self.space, self.objective = self.problem.space, self.problem.objective
        key = digest([self.setup.full.frozen.version, self.setup.data_key])
        self.folder = Path(directory) / f"{study}-{key}"
        self.seconds = 0.0
        """The CPU time that the model took for all runs asked for so far, cached or not."""

    def answer(self, proposal):
        rows = zip(proposal.unit, *map(proposal.column, ("replicate", "cheap")), strict=True)
        y, noise = np.stack([self._observe(*row) for row in rows], axis=1)
        return self.objective.encode(y), self.objective.encode_noise(y, noise)

    def evaluate(self, unit):
        return Evaluations(unit, *self.answer(Proposal(unit)), unit[:0])

    def design(self, count=None):
        """The first `count` points of one shared Latin hypercube."""
        size = DESIGN_SIZES[self.setup.study.name]
        return self.evaluate(design_points("latin", len(self.space), 0, size, 2024)[:count])

    def _observe(self, unit, replicate, cheap):
        kind = "altered" if cheap and self.altered else cheap
        path = self.folder / f"{digest([unit.tolist(), replicate, kind])}.npz"
        if not path.exists():
            setup, level = self.setup, self.setup.levels[cheap]
            values = dict(zip(self.space.names, self.space.from_unit(unit).tolist(), strict=True))
            if kind == "altered":
                values = {k: v * ALTERED_FACTORS.get(k, 1) for k, v in values.items()}
                values |= ALTERED_VALUES
            model = setup.plan.fixed[self.variant] | values, setup.study.overrides_of(self.variant)
            redshifts = setup.study.snapshots
            level.simulator.prepare(redshifts, replicate)
            start = time.process_time()
            request = Request(*model, redshifts, replicate, 0, self.folder, self.folder / "log")
            outputs = level.simulator.run(request)
            seconds = time.process_time() - start
            run = {z: output.tables for z, output in zip(redshifts, outputs, strict=True)}
            curves = np.concatenate([measure(run) for measure in level.measures.values()], axis=1)
            with atomic(path) as temporary, temporary.open("wb") as file:
                np.savez(file, curves=curves, seconds=seconds)
        with np.load(path) as file:
            self.seconds += float(file["seconds"])
            return file["curves"]


if __name__ == "__main__":
    directory, study, points = sys.argv[1:]
    problem = BuiltinProblem(study, Path(directory))
    print(f"Best of {points}: {problem.objective(problem.design(int(points)).log_y).min():.4f}")
