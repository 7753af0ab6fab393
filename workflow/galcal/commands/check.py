"""Test a study and a site before queue time is spent, and estimate the campaign's cost."""

import argparse

from galcal.commands.options import add_study_options, read_config, read_profile
from galcal.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)
    parser.add_argument(
        "--first-run",
        action="store_true",
        help="also run the model here, to check its output and measure time, memory and disk",
    )


def run(args: argparse.Namespace) -> str:
    from galcal.campaign.readiness import campaign_cost, first_run, model_checks
    from galcal.campaign.validate import open_study
    from galcal.commands.cluster import cluster_checks

    setup = open_study(read_config(args))
    checks = model_checks(setup) + cluster_checks(read_profile(args.profile))
    cost = None
    if args.first_run:
        more, cost = first_run(setup)
        checks += more
    lines = [f"{'ok  ' if check.ok else 'FAIL'}  {check.name}: {check.detail}" for check in checks]
    report = "\n".join([*lines, campaign_cost(setup, cost)])
    if failed := sum(not check.ok for check in checks):
        print(report)
        raise InputError(f"{failed} of {len(checks)} checks failed.")
    return report
