"""The default emulator, waves and sampler against the method of Madar et al. (2024).

    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 TF_NUM_INTRAOP_THREADS=1 TF_NUM_INTEROP_THREADS=1 \\
        python -m tests.benchmarks.emulation --directory DIR

It prints the tables of docs/emulation.md. Run it again with the same DIR to resume.
"""

import argparse
from pathlib import Path

import numpy as np

from galcal.methods.design import design_points
from tests.benchmarks.emulation_stages import Stages
from tests.benchmarks.toy_models import TOY_PROBLEMS
from tests.methods.sampling.targets import LIGHT_MODE_WEIGHT


def stages_for(name, directory):
    results = directory / "emulation" / name
    if name in TOY_PROBLEMS:
        toy = TOY_PROBLEMS[name]
        dimensions = len(toy.space)
        return Stages(
            toy, lambda n: toy.evaluate(design_points("latin", dimensions, 0, n, 0)), results
        )
    from tests.benchmarks.problems import BuiltinProblem

    problem = BuiltinProblem(name, directory)
    return Stages(problem, problem.design, results)


def compared(measure, new, baseline):
    return measure, f"{new:.3g}", f"{baseline:.3g}", f"{new / baseline:.3g}"


def listed(values, spec=".3f"):
    return ", ".join(format(value, spec) for value in values)


def covered(measure, shares):
    return measure, listed(shares, ".0%"), "none", ""


def network_rows(stages, members, _seeds):
    new, old = stages.accuracy("residual", members), stages.accuracy("madar", members)
    yield compared("Hold-out error, 2,900 runs (dex)", new["error"], old["error"])
    filled = "error_in_filled_bins"
    yield compared("The same without empty bins", new[filled], old[filled])
    yield compared("The model's own noise (dex)", stages.roughness()["error"], old["error"])
    yield compared("Training the ensemble (CPU s)", new["seconds"], old["seconds"])
    yield covered("Hold-out bins inside 68%, 95% bars", new["coverage"])
    batched, loop = stages.paper_sampling(members)["seconds"], stages.keras_loop(members)["seconds"]
    yield compared("100 x 15,000 steps on `madar` (CPU s)", batched, loop)


def wave_rows(stages, members, seeds):
    fresh = [stages.posterior_accuracy(seed, members) for seed in seeds]
    errors = (np.mean([each[name] for each in fresh]) for name in ("error", "paper_error"))
    yield compared("Error on fresh posterior draws (dex)", *errors)
    shares = np.mean([each["coverage"] for each in fresh], axis=0)
    yield covered("Their bins inside 68%, 95% bars", shares)


def sampler_rows(stages, _members, _seeds):
    rival = max(("metropolis", "emcee"), key=lambda kind: stages.efficiency(kind)["rate"])
    rates = (stages.efficiency(kind)["rate"] for kind in ("smc", rival))
    yield compared(f"Effective samples per CPU s, against {rival}", *rates)
    new, *old = (stages.mode_weight(kind)["share"] for kind in ("smc", "metropolis", "emcee"))
    yield f"A mode of {LIGHT_MODE_WEIGHT}, against metropolis, emcee", f"{new:.3f}", listed(old), ""


PARTS = {"networks": network_rows, "waves": wave_rows, "samplers": sampler_rows}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--problems", nargs="+", default=["halpha", "empirical"])
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--members", type=int, default=5, help="networks in each ensemble")
    parser.add_argument("--seeds", type=int, default=3, help="studies in waves")
    options = parser.parse_args()
    members, seeds = options.members, range(options.seeds)
    for name in options.problems:
        stages = stages_for(name, options.directory)
        rows = [row for part in options.parts for row in PARTS[part](stages, members, seeds)]
        print(f"\n{name}\n\n| Measure | Default | Baseline | Ratio |\n{'|---' * 4}|")
        for row in rows:
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
