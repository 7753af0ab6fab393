"""Connect the rules to a campaign. Cluster jobs load this too, but never read the study file."""

import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from snakemake.settings.types import DeploymentMethod

from galcal.campaign.products import Products
from galcal.campaign.rounds import FINAL, Manifest, Rounds
from galcal.home import PACKAGE
from galcal_snakemake.speed import keep_signature, lighten

if TYPE_CHECKING:
    from galcal_snakemake.steering import Steering

MOST_FINISHED_JOBS = 1000
"""A gathered round with more is left out of the graph, so that replanning stays cheap."""
USUAL_NEEDS = {
    "trees": {"mem_mb": 4000, "runtime": 60},
    "train": {"mem_mb": 4000, "runtime": 240},
    "sample": {"mem_mb": 2000, "runtime": 120},
    "analyse": {"mem_mb": 4000, "runtime": 120},
}


class Graph:
    """Its methods are the rules' input functions, and take their wildcards."""

    def __init__(self, workflow: Any, checkpoints: Any, config: dict[str, Any]) -> None:
        lighten(dry_run=workflow.output_settings.dryrun)
        keep_signature(Graph.before_runs)
        keep_signature(Graph.threads)
        self._steering: Steering | None = None
        workflow.galcal_studies = getattr(workflow, "galcal_studies", 0) + 1
        variable = f"GALCAL_STUDY_{workflow.galcal_studies}"
        if workflow.is_main_process:
            from galcal_snakemake import steering

            self._steering = steering.Steering(workflow, checkpoints, config)
            os.environ[variable] = json.dumps(self._steering.outline()).encode().hex()
            workflow.register_envvars(variable)
        outline = json.loads(bytes.fromhex(os.environ[variable]))
        self.folder, self.products = Path(outline["folder"]), Products(**outline["products"])
        self._asked: dict[str, Any] = outline["resources"]
        self.rounds = self._steering.campaign.rounds if self._steering else Rounds(self.folder)
        self.command = f"{_python(workflow)} -m galcal.jobs {shlex.quote(str(self.folder))}"

    def files(self, names: list[str]) -> list[str]:
        return [f"{self.folder}/{name}" for name in names]

    def manifest(self, name: str) -> Manifest:
        """For the final stage, this raises Snakemake's signal to wait until the loop has ended."""
        if self._steering:
            self._steering.plan(to_the_end=name == FINAL)
        return self.rounds[name]

    def nothing(self, wildcards: Any) -> list[str]:
        self.manifest(wildcards.round)
        return []

    def finished(self, wildcards: Any) -> list[str]:
        self.manifest(FINAL)
        return []

    def before_runs(self, wildcards: Any) -> list[str]:
        self.manifest(name := wildcards.round)
        return self.rounds.preparations(name) or [self.rounds.points(name)]

    def simulations(self, wildcards: Any) -> list[str]:
        jobs = len(self.manifest(name := wildcards.round).jobs)
        if not jobs or (jobs > MOST_FINISHED_JOBS and Path(self.rounds.table(name)).exists()):
            return [self.rounds.points(name)]
        return self.rounds.receipts(name)

    def table(self, wildcards: Any) -> str:
        self.manifest(name := wildcards.get("round", FINAL))
        return self.rounds.table(name)

    def members(self, wildcards: Any) -> list[str]:
        return self._fit(wildcards, "emulator", self.products.final_members, self.rounds.members)

    def before_sampling(self, wildcards: Any) -> list[str]:
        """The chains read this round's table, for which an earlier emulator has not waited."""
        members = self.members(wildcards)
        is_own = Path(members[0]).parents[1].name == wildcards.round
        return members if is_own else [*members, self.table(wildcards)]

    def chains(self, wildcards: Any) -> list[str]:
        return self._fit(wildcards, "chains", self.products.final_chains, self.rounds.chains)

    def before_proposal(self, wildcards: Any) -> list[str]:
        fits = self.manifest(name := wildcards.round).fits
        return [
            self.rounds.table(name),
            *(path for v in fits for path in self.rounds.chains(name, v)),
        ]

    def last_proposal(self, wildcards: Any) -> str:
        return str(self.rounds.proposal(self.manifest(FINAL).details["last"]))

    def follow_up(self, wildcards: Any) -> list[str]:
        names = self.manifest(FINAL).details["follow_up"]
        return [receipt for name in names for receipt in self.rounds.receipts(name)]

    def variant(self, wildcards: Any) -> str:
        return str(wildcards.get("variant", self.products.variants[0]))

    def threads(self, wildcards: Any) -> int:
        return self.manifest(wildcards.round).resources["threads"]

    def growing(self, rule: str, key: str) -> Callable[[Any, int], int]:
        """A resource that grows with each attempt, up to the site's limit."""
        most = self._asked[f"max_{key}"]

        def of_runs(wildcards: Any, attempt: int) -> int:
            return int(min(self.manifest(wildcards.round).resources[key] * attempt, most))

        def of_others(wildcards: Any, attempt: int) -> int:
            return int(min((self._asked[rule][key] or USUAL_NEEDS[rule][key]) * attempt, most))

        keep_signature(of_runs)
        return of_runs if rule == "simulate" else of_others

    def _fit(
        self, wildcards: Any, kind: str, final_count: int, paths: Callable[[str, str], list[str]]
    ) -> list[str]:
        name, variant = wildcards.get("round", FINAL), self.variant(wildcards)
        if name == FINAL and final_count:  # Known from the start, so they stand in every dry run.
            return [
                f"{self.rounds.root}/{FINAL}/{kind}/{variant}_{i}.h5" for i in range(final_count)
            ]
        self.manifest(name)
        return paths(name, variant)


def _python(workflow: Any) -> str:
    """Jobs import this very package, and nothing else from Snakemake's environment."""
    link = Path(".snakemake/galcal/galcal").absolute()
    if workflow.is_main_process and link.resolve() != PACKAGE.resolve():
        link.parent.mkdir(parents=True, exist_ok=True)
        (new := link.with_name(f".{os.getpid()}")).symlink_to(PACKAGE)
        new.replace(link)
    isolated = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    python = "python" if isolated else shlex.quote(sys.executable)
    return f"PYTHONPATH={shlex.quote(str(link.parent))}${{PYTHONPATH:+:$PYTHONPATH}} {python} -P"
