"""Give up the runs that jobs begin and never finish, so that the campaign goes on without them."""

import argparse

from galcal.commands.options import add_study_options, read_config
from galcal.errors import InputError

REASON = "Its job never finished, and `galcal skip` gave it up."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)


def run(args: argparse.Namespace) -> str:
    import os
    from pathlib import Path

    from galcal.campaign.status import describe_point, interrupted, standing_of
    from galcal.campaign.validate import open_study
    from galcal.files import locked

    standing = standing_of(open_study(read_config(args)))
    store, skipped = standing.setup.store, {}
    try:
        with locked(standing.setup.folder / ".lock", wait=False):
            for point, redshift in interrupted(standing):
                for subvolume in standing.progress[point.key].missing[redshift]:
                    store.record_failure(
                        point.id, redshift, subvolume, 0, Path(os.devnull), reason=REASON
                    )
                skipped[point.id] = f"  {describe_point(point)}"
    except BlockingIOError:
        raise InputError("Stop snakemake first: its jobs may yet finish these runs.") from None
    heading = f"Gave up {len(skipped)} parameter sets. `galcal retry` reopens them."
    return "\n".join([heading, *skipped.values()])
