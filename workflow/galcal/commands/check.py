"""Test a study and a site before queue time is spent, and show the data as they were read."""

import argparse
import json
from typing import TYPE_CHECKING

from galcal.commands.options import add_study_options, read_config, read_profile
from galcal.errors import InputError

if TYPE_CHECKING:
    from galcal.problem.data.observations import Observation

MOST_ROWS = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--first-run",
        action="store_true",
        help="also run the model here, to compare it with the data and measure time and memory",
    )
    parser.add_argument("--json", action="store_true", help="print only the data, as JSON")


def run(args: argparse.Namespace) -> str:
    from galcal.campaign import trial
    from galcal.campaign.model_version import Watch
    from galcal.campaign.validate import open_study
    from galcal.commands.cluster import cluster_checks

    config = read_config(args)
    setup = open_study(config)
    blocks = {"datasets": setup.plan.observations, "comparisons": setup.plan.comparisons}
    if args.json:
        return json.dumps(
            {b: {n: d.as_read() for n, d in data.items()} for b, data in blocks.items()}
        )
    verdict = (watch := Watch(setup)).look()
    setup = setup.of_version(verdict.version)
    checks, point, run = trial.model_checks(setup), trial.trial_point(setup), None
    if point and args.first_run and all(check.ok for check in checks):
        if not verdict.changes:
            watch.record(verdict)
        more, run = trial.first_run(setup, point, keep=not verdict.changes)
        checks += more
    checks += cluster_checks(read_profile(args.profile), setup, config)
    from galcal.report.figures.as_read import draw_as_read

    shown = run or (trial.stored_run(setup, point) if point and point.role == "fiducial" else {})
    label = "Fiducial model" if point and point.role == "fiducial" else "First design point"
    picture = draw_as_read(setup, trial.curves_of(setup, shown) if shown else {}, label)
    lines = [_table(name, data) for name, data in setup.plan.observations.items()]
    lines.append(
        f"Drawn in {picture}" + ("; --first-run adds the model." if point and not shown else "")
    )
    lines += [f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}" for check in checks]
    report = "\n".join([*lines, trial.campaign_cost(setup)])
    if failed := [check for check in checks if not check.ok]:
        print(report)
        raise InputError(f"{len(failed)} of {len(checks)} checks failed.")
    return report


def _table(name: str, data: "Observation") -> str:
    columns, axes = data.as_read(), data.axes()
    lines = [f"{name}: {len(data.x)} points of {data.label}"]
    lines += [f"  {axis}: {unit}" for axis in "xy" if (unit := axes[f"{axis}_unit"])]
    for row in list(range(len(data.x)))[:MOST_ROWS]:
        x, y, low, high = (columns[key][row] for key in ("x", "y", "y_low", "y_high"))
        limit = next((key for key in columns if key.endswith("_limit") and columns[key][row]), "")
        bar = f"{low:.4g} to {high:.4g}" if low is not None and high is not None else ""
        lines.append(f"  {x:11.5g} {y:11.4g}   {limit.replace('_', ' ') or bar}".rstrip())
    return "\n".join(lines + ["  ... --json gives them all"] * (len(data.x) > MOST_ROWS))
