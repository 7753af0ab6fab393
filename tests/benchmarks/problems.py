"""The shipped studies' objectives on the built-in model, evaluated in process for benchmarks.

To fill a shared design:  python -m tests.benchmarks.problems DIRECTORY STUDY POINTS
"""

import sys
from pathlib import Path

import numpy as np

from galcal.campaign.config import Config
from galcal.campaign.validate import open_study
from galcal.files import atomic, digest
from galcal.methods.design import design_points
from galcal.methods.runs import Evaluations
from galcal.models.base import Request

DESIGN_SIZES = {"halpha": 3000, "smg": 600}


class BuiltinProblem:
    """Each point's observables are cached in `directory`, so benchmarks resume and share runs."""

    def __init__(self, study, directory):
        self.setup = open_study(Config(study=study, results=str(directory)))
        self.variant = self.setup.study.variant_names()[0]
        self.space = self.setup.space(self.variant)
        self.objective = self.setup.objective(self.variant)
        key = digest([self.setup.identity, self.setup.data_key])
        self.folder = Path(directory) / f"{study}-{key}"

    def evaluate(self, unit):
        y, noise = np.stack([self._observe(point) for point in unit], axis=1)
        with np.errstate(divide="ignore"):
            log_y = np.maximum(np.log10(y), self.objective.floor)
        return Evaluations(unit, log_y, np.minimum(noise / 10**log_y, 1) / np.log(10), unit[:0])

    def design(self, count):
        """The first `count` points of one shared Latin hypercube."""
        size = DESIGN_SIZES[self.setup.study.name]
        return self.evaluate(design_points("latin", len(self.space), 0, size, 2024)[:count])

    def _observe(self, unit):
        path = self.folder / f"{digest(unit.tolist())}.npy"
        if not path.exists():
            setup = self.setup
            values = dict(zip(self.space.names, self.space.from_unit(unit).tolist(), strict=True))
            parameters = setup.fixed(self.variant) | values
            overrides = setup.study.overrides_of(self.variant)
            if not setup.simulator.is_prepared(setup.study.snapshots):
                setup.simulator.prepare(setup.study.snapshots)
            run = {}
            for z in set().union(*(measure.redshifts for measure in setup.measures.values())):
                request = Request(
                    parameters, overrides, [z], 0, 0, self.folder, self.folder / "log"
                )
                run[z] = setup.simulator.run(request)[0].tables
            parts = [measure(run) for measure in setup.measures.values()]
            with atomic(path) as temporary, temporary.open("wb") as file:
                np.save(file, np.concatenate(parts, axis=1))
        return np.load(path)


if __name__ == "__main__":
    directory, study, points = sys.argv[1:]
    problem = BuiltinProblem(study, Path(directory))
    print(f"Best of {points}: {problem.objective(problem.design(int(points)).log_y).min():.4f}")
