"""python -m galcal.jobs STUDY_FOLDER STAGE ROUND [--part P] [--variant V] [--threads N]"""

import argparse
import gc
import sys
from pathlib import Path

from galcal.campaign.rounds import Rounds
from galcal.errors import InputError, NodeFault
from galcal.jobs.job import Job
from galcal.jobs.stages import run_stage


def main() -> None:
    # Jobs are short, and most of their objects are imported modules that collecting cannot free.
    gc.set_threshold(200_000)
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("stage")
    parser.add_argument("round")
    parser.add_argument("--part", default="")
    parser.add_argument("--variant", default="")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    try:
        run_stage(
            args.stage, Job(Rounds(args.folder), args.round, args.part, args.variant, args.threads)
        )
    except (InputError, NodeFault) as error:
        sys.exit(f"galcal: {error}")
    gc.freeze()  # Spares the collections at exit.


main()
