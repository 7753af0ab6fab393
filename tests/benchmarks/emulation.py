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


def compared(measure, new, baseline, target):
    return measure, f"{new:.3g}", f"{baseline:.3g}", f"{new / baseline:.3g}", target


def listed(values, spec=".3f"):
    return ", ".join(format(value, spec) for value in values)


def covered(measure, shares):
    return measure, listed(shares, ".0%"), "none", "", "60-76%, 90-98%"


def emulator_rows(stages, members):
    new, old = stages.accuracy("residual", members), stages.accuracy("madar", members)
    yield compared("Hold-out error, 2,900 runs (dex)", new["error"], old["error"], "≤ 0.5")
    filled = "error_in_filled_bins"
    yield compared("The same without empty bins", new[filled], old[filled], "")
    yield compared("The model's own noise (dex)", stages.roughness()["error"], old["error"], "")
    yield compared("Training the ensemble (CPU s)", new["seconds"], old["seconds"], "≤ 0.1")
    yield covered("Hold-out bins inside 68%, 95% bars", new["coverage"])


def wave_rows(stages, members, seeds):
    goal = stages.paper_fit(members)["best"]
    studies = [stages.waves(seed)["rounds"] for seed in seeds]
    runs = [min((r["runs"] for r in s if r["best"] <= goal), default=np.inf) for s in studies]
    equal = f"{np.median(runs):.0f} ({listed(runs, '.0f')})"
    yield "Runs to equal the paper's best fit", equal, "3,100", "", "≤ 400"
    bests = listed(study[-1]["best"] for study in studies)
    yield "Best confirmed objective", bests, f"{goal:.3f}", "", ""
    fresh = [stages.posterior_accuracy(seed, members) for seed in seeds]
    errors = (np.mean([each[name] for each in fresh]) for name in ("error", "paper_error"))
    yield compared("Error on fresh posterior draws (dex)", *errors, "≤ 0.5")
    shares = np.mean([each["coverage"] for each in fresh], axis=0)
    yield covered("Their bins inside 68%, 95% bars", shares)


def sampler_rows(stages, members):
    batched, loop = stages.paper_sampling(members)["seconds"], stages.keras_loop(members)["seconds"]
    speed = f"{batched:,.0f}", f"{loop:,.0f}", f"1/{loop / batched:.0f}"
    yield "100 x 15,000 steps on `madar` (CPU s)", *speed, "≤ 1/100"
    rival = max(("metropolis", "emcee"), key=lambda kind: stages.efficiency(kind)["rate"])
    rates = (stages.efficiency(kind)["rate"] for kind in ("smc", rival))
    yield compared(f"Effective samples per CPU s, against {rival}", *rates, "≥ 2")
    new, *old = (stages.mode_weight(kind)["share"] for kind in ("smc", "metropolis", "emcee"))
    target = f"{LIGHT_MODE_WEIGHT} ± 0.05"
    yield "Weight of a mode, against metropolis, emcee", f"{new:.3f}", listed(old), "", target


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--directory", type=Path, required=True)
    parser.add_argument("--problems", nargs="+", default=["halpha", "empirical"])
    parser.add_argument("--members", type=int, default=5, help="networks in each ensemble")
    parser.add_argument("--seeds", type=int, default=3, help="studies in waves")
    options = parser.parse_args()
    members, seeds = options.members, range(options.seeds)
    for name in options.problems:
        stages = stages_for(name, options.directory)
        rows = [
            *emulator_rows(stages, members),
            *wave_rows(stages, members, seeds),
            *sampler_rows(stages, members),
        ]
        print(f"\n{name}\n\n| Measure | Default | Baseline | Ratio | Target |\n{'|---' * 5}|")
        for row in rows:
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
