"""Work that Snakemake repeats for each job, which adds up in a fan-out of thousands."""

import gc
import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from snakemake.common import overwrite_function_params
from snakemake.jobs import Job
from snakemake.resources import Resource


def lighten(*, dry_run: bool) -> None:
    # A large graph is millions of objects that all stay alive, so collecting only costs time.
    gc.set_threshold(200_000)
    keep_signature(Resource.evaluate)
    if dry_run:  # It words each job's command twice, and nothing changes in between.
        job: Any = Job
        job.shellcmd = property(lru_cache(maxsize=1)(job.shellcmd.fget))


def keep_signature(function: Callable[..., Any]) -> None:
    parameters: Any = inspect.signature(function).parameters
    overwrite_function_params(function, parameters)
