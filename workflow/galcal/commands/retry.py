"""Reopen a study's failed runs, so that the next `snakemake` tries them again."""

import argparse

from galcal.commands.options import add_study_options, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)


def run(args: argparse.Namespace) -> str:
    from galcal.campaign.standing import Standing
    from galcal.campaign.validate import open_study

    setup = open_study(read_config(args))
    standing = Standing(setup)
    failures = [
        e for point in standing.points for e in standing.index[point] if e.limit is not None
    ]
    for failure in failures:
        setup.store.reopen(failure)
    points = len({failure.point for failure in failures})
    return f"Reopened {len(failures)} failed subvolumes of {points} parameter sets."
