"""Snakemake's SLURM executor, made to last for weeks.

Version 2.8 forgets its jobs when the controller is away, spends a retry on every refused
submission, and names all jobs alike. This one waits, keeps within the partition, and polls by id.
"""

import asyncio
import shlex
import subprocess
import threading
from collections.abc import AsyncIterator
from functools import cache
from typing import Any

from snakemake_executor_plugin_slurm import Executor
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import set_gres_string
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from galcal.slurm import ask, is_passing, within_partition

PAUSE_SECONDS = 10
LONGEST_POLL_SECONDS = 120
_ENDED_BADLY = (
    "BOOT_FAIL",
    "CANCELLED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "TIMEOUT",
    "PREEMPTED",
)
_NEVER_STARTS = ("PartitionTimeLimit", "PartitionConfig", "PerJobLimit", "PerJob", "BadConstraints")


def install() -> None:
    ExecutorPluginRegistry().get_plugin("slurm").executor = PatientExecutor


class PatientExecutor(Executor):
    _stopping = threading.Event()
    next_seconds_between_status_checks: float

    def run_job(self, job: Any) -> None:
        try:
            self._submit(job)
        except Exception as error:  # It runs in a thread, which would else end in silence.
            self._report_job_error_threadsafe(SubmittedJobInfo(job), f"sbatch: {error}")

    def _submit(self, job: Any) -> None:
        wildcards = [] if job.is_group() else map(str, job.wildcards)
        name = "_".join([job.name, *wildcards]).replace("/", "_")
        self.slurm_logdir.mkdir(parents=True, exist_ok=True)
        log = self.slurm_logdir / f"{name.replace('%', '')}-%j.log"
        options = {
            "run_uuid": name,
            "comment_str": self.run_uuid,
            "slurm_logfile": log,
            "account": next(self.get_account_arg(job)),
            "partition": self.get_partition_arg(job),
            "workdir": self.workflow.workdir_init,
        }
        settings = self.workflow.executor_settings
        call = get_submit_command(job, options, settings=settings) + set_gres_string(job)
        # A script, since --wrap would let the shell expand users' names.
        script = f"#!/bin/sh\n{self.format_job_exec(job)}\n"
        while True:
            fitted = within_partition(shlex.split(call))
            answer = subprocess.run(fitted, input=script, capture_output=True, text=True)
            if answer.returncode == 0:
                break
            if not is_passing(answer.stderr) or self._stopping.wait(PAUSE_SECONDS):
                raise RuntimeError(" ".join(answer.stderr.split()))
            self._warn_once(
                f"Waiting to submit more jobs: {answer.stderr.strip().splitlines()[-1]}"
            )
        number, _, cluster = answer.stdout.strip().splitlines()[-1].partition(";")
        self._submitted_job_clusters.update(filter(None, [cluster]))
        self.logger.info(f"Job {job.jobid} has been submitted with SLURM jobid {number}.")
        details = {"slurm_logfile": log.with_name(log.name.replace("%j", number))}
        self._report_job_submission_threadsafe(SubmittedJobInfo(job, number, details))

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        first_pause = self.workflow.executor_settings.init_seconds_before_status_checks
        states = await asyncio.to_thread(self._states) if active_jobs else {}
        waiting = 0
        for info in active_jobs:
            # SLURM soon forgets a finished job. Snakemake then judges it by its output.
            state, reason = (
                ("UNKNOWN", "")
                if states is None
                else states.get(info.external_jobid, ("COMPLETED", ""))
            )
            log = info.aux["slurm_logfile"]
            if state == "COMPLETED":
                self.report_job_success(info)
            elif state in _ENDED_BADLY or (state == "PENDING" and reason.endswith(_NEVER_STARTS)):
                ask("scancel", info.external_jobid)
                message = f"SLURM job {info.external_jobid} is {state} ({reason})."
                self.report_job_error(info, msg=message, aux_logs=[str(log)])
            else:
                waiting += 1
                yield info
        slower = min(1.2 * self.next_seconds_between_status_checks, LONGEST_POLL_SECONDS)
        self.next_seconds_between_status_checks = (
            slower if waiting == len(active_jobs) > 0 else first_pause
        )

    def _states(self) -> dict[str, tuple[str, str]] | None:
        clusters = ",".join(self._submitted_job_clusters)
        where = [f"--clusters={clusters}"] if clusters else []
        listing = "--me", "--all", "--states=all", "--noheader", "--format=%i|%T|%r"
        answered, text = ask("squeue", *listing, *where)
        if not answered:
            self._warn_once("SLURM does not answer. Its jobs are kept, and it is asked again.")
            return None
        rows = (line.split("|") for line in text.splitlines() if line.count("|") == 2)
        return {number: (state, reason) for number, state, reason in rows}

    def cancel(self) -> None:
        self._stopping.set()
        super().cancel()

    @cache  # noqa: B019
    def _warn_once(self, text: str) -> None:
        self.logger.warning(f"galcal: {text}")
