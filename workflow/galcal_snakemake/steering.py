"""The main Snakemake process's hold on a campaign."""

import atexit
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from snakemake.cli import parse_config
from snakemake.logging import logger

from galcal.campaign.campaign import Campaign
from galcal.campaign.config import Config
from galcal.campaign.news import news_of, plan_in_words
from galcal.campaign.planner import Step
from galcal.campaign.validate import open_study
from galcal.document import validated
from galcal.errors import InputError, NodeFault, disk_faults
from galcal_snakemake.ending import Ending, say

UNQUOTABLE = "'\"\\,"
"""Snakemake garbles these in the command of a cluster job."""


class Steering:
    def __init__(self, workflow: Any, checkpoints: Any, config: dict[str, Any]) -> None:
        self._workflow, self._checkpoints = workflow, checkpoints
        self._ending = Ending()
        with self._messages():
            self._config = validated(Config, _as_typed(dict(config)), "config")
            self.campaign = Campaign(open_study(self._config), self._config.resources.simulate)
        if not workflow.output_settings.dryrun:
            with suppress(ImportError):  # The SLURM plugin is not installed.
                from galcal_snakemake.slurm import install

                install()

    def outline(self) -> dict[str, Any]:
        """All that the rules need to know of the study."""
        return {
            "folder": str(self.campaign.folder),
            "products": vars(self.campaign.products),
            "resources": self._config.resources.model_dump(),
        }

    def plan(self, *, to_the_end: bool) -> None:
        if self.campaign.step is None:
            self._next()
        while to_the_end and (step := self.campaign.step) and step.ending != "report":
            getattr(self._checkpoints, step.ending).get(round=step.name)  # Raises until it has run.
            self._next()

    def _next(self) -> None:
        workflow = self._workflow
        settings = workflow.execution_settings
        execute = settings is not None and not (workflow.dryrun or workflow.touch)
        on_cluster = settings is not None and workflow.non_local_exec and not workflow.dryrun
        with self._messages():
            if on_cluster:
                self._check_names()
            cores = None if on_cluster else workflow.resource_settings.cores
            step = self.campaign.advance(cores, execute=execute)
            self._announce(step, execute=execute)
        _aim_at_until(workflow)

    def _announce(self, step: Step, *, execute: bool) -> None:
        if execute:
            self._workflow.iocache.clear()  # Stale results have just been moved.
            news = news_of(self.campaign, step)
            logger.info(f"galcal: {news}", extra={"galcal": news})
            self._ending.campaign = self.campaign
        elif self._workflow.dryrun:
            self._workflow.dag.forcefiles.update(map(str, self.campaign.stale()))
            atexit.register(say, plan_in_words(self.campaign, step))  # After the list of jobs.

    def _check_names(self) -> None:
        for name in (str(self.campaign.folder), *self.campaign.products.variants):
            if set(name) & set(UNQUOTABLE):
                raise InputError(f"'{name}': on a cluster, names can hold none of {UNQUOTABLE}")

    @contextmanager
    def _messages(self) -> Iterator[None]:
        """End with the message, and no traceback, if the input or the disk is at fault."""
        try:
            with disk_faults():
                yield
        except (InputError, NodeFault) as error:
            self._ending.refusal = str(error)
            sys.exit(1)


def _aim_at_until(workflow: Any) -> None:
    """After a checkpoint, Snakemake forgets that the jobs of `--until` have files to make."""
    dag = workflow.dag
    dag.targetrules = {*dag.targetrules, *map(workflow.get_rule, dag.untilrules)}
    dag.targetfiles = {*dag.targetfiles, *dag.untilfiles}


def _as_typed(config: dict[str, Any]) -> dict[str, Any]:
    """Snakemake reads `--config` as YAML, which makes 7 of `007` and cuts a path at ` #`."""
    for argument in sys.argv:
        key, _, text = argument.partition("=")
        if (
            key in ("study", "results")
            and text
            and parse_config([argument])[key] == config.get(key)
        ):
            config[key] = text
    return config
