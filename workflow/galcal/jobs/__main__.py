"""python -m galcal.jobs RESULTS STAGE TASK [--index N] [--threads N]"""

import argparse
import gc
import importlib
import sys
from pathlib import Path

from galcal.campaign.workspace import Workspace
from galcal.errors import InputError, NodeFault
from galcal.jobs.job import Job


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("results", type=Path)
    parser.add_argument("stage")
    parser.add_argument("task")
    parser.add_argument("--index", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    job = Job(Workspace(args.results), args.task, args.index, args.threads)
    try:
        importlib.import_module(f"galcal.jobs.{args.stage}").run(job)
    except (InputError, NodeFault) as error:
        sys.exit(f"galcal: {error}")
    gc.freeze()  # Spares the collections at exit.


main()
