# Connect the rules to the planner. Cluster jobs read this too, but never the study file.

import atexit
import gc
import importlib.util
import os
import shlex
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod as Deployment

# A large graph is millions of objects that all stay alive. Collecting less often saves a quarter
# of the time spent planning it.
gc.set_threshold(200_000)

if importlib.util.find_spec("galcal") is None:
    sys.path.insert(0, str(Path(workflow.snakefile).parents[1]))

from galcal.campaign.workspace import Workspace
from galcal.errors import InputError
from galcal.home import PACKAGE
from galcal.campaign.config import Config
from galcal.document import validated

RULE_NEEDS = {
    "trees": {"mem_mb": 4000, "runtime": 60},
    "train": {"mem_mb": 4000, "runtime": 240},
    "sample": {"mem_mb": 2000, "runtime": 120},
    "analyse": {"mem_mb": 4000, "runtime": 120},
}


def say(text):
    print(f"galcal: {text}", file=sys.stderr)


def checked(function, *args, **kwargs):
    """End with the message, and no traceback, if the user's input is wrong."""
    try:
        return function(*args, **kwargs)
    except InputError as error:
        atexit.register(say, str(error))  # Last, after whatever Snakemake adds.
        sys.exit(1)


def open_campaign():
    from galcal.campaign.invocation import Campaign

    return Campaign(SETTINGS, WORKSPACE, say)


SETTINGS = checked(validated, Config, dict(config), "config")
WORKSPACE = Workspace(SETTINGS.results_path)
CAMPAIGN = checked(open_campaign) if workflow.is_main_process else None
STUDY_FOLDER = CAMPAIGN.folder if CAMPAIGN else WORKSPACE.root
TASK = WORKSPACE.root / "{task}"


wildcard_constraints:
    task=r"[0-9a-f]+/[a-z]+-[0-9a-f]+",
    index=r"\d+",


def interpreter():
    """Jobs import this very package, and nothing else from Snakemake's environment."""
    link = Path(".snakemake/galcal/galcal").absolute()
    if workflow.is_main_process and link.resolve() != PACKAGE.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        (new := link.with_name(f".{os.getpid()}")).symlink_to(PACKAGE)
        new.replace(link)
    isolated = Deployment.CONDA in workflow.deployment_settings.deployment_method
    python = "python" if isolated else shlex.quote(sys.executable)
    return f"PYTHONPATH={shlex.quote(str(link.parent))}${{PYTHONPATH:+:$PYTHONPATH}} {python} -P"


GALCAL = f"{interpreter()} -m galcal.jobs {shlex.quote(str(WORKSPACE.results))}"


def executing():
    return workflow.execution_settings is not None and not (workflow.dryrun or workflow.touch)


def final_task():
    """Raises Snakemake's signal to wait for a checkpoint, until the loop has ended."""

    def await_step(step):
        getattr(checkpoints, step.stage).get(task=step.task)

    on_cluster = workflow.execution_settings and workflow.non_local_exec and not workflow.dryrun
    cores = None if on_cluster else workflow.resource_settings.cores
    return checked(CAMPAIGN.settle, await_step, execute=executing(), cores=cores)


def final_file(name):
    return lambda wildcards: f"{WORKSPACE.root}/{final_task()}/{name}"


def all_runs_made(wildcards):
    final_task()
    return []


def extra_figures(wildcards):
    final_task()
    tasks = CAMPAIGN.extras(wildcards.stage, execute=executing())
    return [f"{WORKSPACE.root}/{task}/{wildcards.stage}" for task in tasks]


def waits_for(name):
    return lambda wildcards: WORKSPACE.inputs(wildcards.task, name)


def simulations(wildcards):
    jobs = range(WORKSPACE.read(wildcards.task)["jobs"])
    receipts = [f"{WORKSPACE.root}/{wildcards.task}/simulate/{job}.done" for job in jobs]
    return receipts or WORKSPACE.inputs(wildcards.task, "simulate")


def planned(key):
    """What the planner worked out for a simulate job."""
    return lambda wildcards: WORKSPACE.read(wildcards.task)[key]


def growing(name, key):
    """A resource that grows with each attempt, up to the site's limit."""

    def amount(wildcards, attempt):
        if name == "simulate":
            first = WORKSPACE.read(wildcards.task)[key]
        else:
            first = getattr(getattr(SETTINGS.resources, name), key) or RULE_NEEDS[name][key]
        return min(first * attempt, getattr(SETTINGS.resources, f"max_{key}"))

    return amount


def tidy():
    if CAMPAIGN:
        CAMPAIGN.tidy()


def task_of_input(wildcards, input):
    return "/".join(Path(input[0]).parts[-3:-1])
