"""Show the runs done, pending and failed, and the best fit so far."""

import argparse

from galcal.commands.options import add_study_options, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)


def run(args: argparse.Namespace) -> str:
    from galcal.campaign.status import describe_status
    from galcal.campaign.validate import open_study

    return describe_status(open_study(read_config(args)))
