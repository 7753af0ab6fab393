"""Reopen a study's failed runs, so that the next `snakemake` tries them again."""

import argparse

from galcal.commands.options import add_study_options, read_config


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)


def run(args: argparse.Namespace) -> str:
    from galcal.campaign.status import standing_of
    from galcal.campaign.validate import open_study

    standing = standing_of(open_study(read_config(args)))
    entries = {entry for point in standing.points.values() for entry in standing.index[point.id]}
    failures = [entry for entry in entries if entry.limit is not None]
    for failure in failures:
        standing.setup.store.reopen(failure)
    points = len({failure.point for failure in failures})
    return f"Reopened {len(failures)} failed subvolumes of {points} parameter sets."
