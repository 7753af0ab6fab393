"""Decide, from what is on disk, the next step of the loop. The Snakefile asks until it is done."""

import uuid
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from galcal.campaign.batches import simulation_manifest
from galcal.campaign.calibration import Calibration
from galcal.campaign.config import Resources
from galcal.campaign.derived import Derived
from galcal.campaign.outlook import describe_best, describe_cost
from galcal.campaign.plan import located
from galcal.campaign.points import Point
from galcal.campaign.probe import Probe
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Standing
from galcal.campaign.table import read_tables
from galcal.campaign.workspace import Workspace
from galcal.errors import InputError
from galcal.files import digest
from galcal.problem.statistics.observables import check_distance
from galcal.store.store import progress

Missing = list[tuple[Point, Mapping[float, list[int]]]]
MOST_REPEATS = 3


@dataclass(frozen=True)
class Step:
    stage: Literal["gather", "propose", "figures"]
    """`figures` is the last."""
    task: str
    cost: str
    """What this step and those after it may cost, in words."""
    runs_model: bool = False


class Planner:
    def __init__(
        self, setup: Setup, workspace: Workspace, resources: Resources, say: Callable[[str], None]
    ) -> None:
        self.setup, self.workspace, self._resources, self._say = setup, workspace, resources, say
        content = setup.plan.model_dump(mode="json")
        self._plan = workspace.declare(
            f"{self.setup.prefix}/plan-{digest(content)}", {"frozen": content}
        )
        self._calibrations = [Calibration(setup, name) for name in setup.study.variant_names()]
        self._seen: Counter[str] = Counter()
        self._probe: Probe | None = None
        self.derived: Derived | None = None

    def next_step(self, cores: int | None) -> Step:
        with located(self.setup.plan.source):
            standing, designs = self._with_designs()
            standing.check_failures(abandoned=bool(self._probe and self._probe.abandoned()))
            missing: Missing = [
                (standing.points[point], state.missing)
                for point, state in standing.progress.items()
                if state.missing
            ]
            table = "" if missing else f"{self.setup.tables_folder}/{standing.key()}.h5"
            if missing or designs or not (self.workspace.root / table).exists():
                return self._simulate(standing, missing, cores, designs=designs, follow_up=False)
            common = {"plan": self._plan, "table": table}
            tables = read_tables(self.workspace.root / table)
            self.derived = Derived(self.setup, self.workspace, common, tables)
            self._check_runs(self.derived)
            self._say(describe_best(standing, tables))
            return self._propose(standing, self.derived) or self._finish(
                standing, self.derived, cores
            )

    def _with_designs(self) -> tuple[Standing, list[dict[str, Any]]]:
        for calibration in self._calibrations:
            calibration.refresh()
        standing, designs = Standing(self.setup, self._calibrations), []
        for each in self._calibrations:
            if new := each.more_design(standing.counted[each.variant]):
                designs.append(self._place(each) | {"round": asdict(new)})
                each.add(new)
        return (Standing(self.setup, self._calibrations) if designs else standing), designs

    def _place(self, calibration: Calibration) -> dict[str, Any]:
        ledger = calibration.ledger.relative_to(self.setup.results)
        return {"ledger": str(ledger), "position": len(calibration.rounds)}

    def _simulate(
        self, standing: Standing, missing: Missing, cores: int | None, **details: Any
    ) -> Step:
        task = self._new_task([[point.id, list(left.items())] for point, left in missing])
        if not details["follow_up"]:
            self._probe = Probe(self.workspace.root / task)
        manifest = simulation_manifest(self.setup, missing, self._resources, cores)
        redshifts = sorted({redshift for _, left in missing for redshift in left})
        before = [f"{task}/design.done"] if details["designs"] else []
        if missing and not self.setup.simulator.is_prepared(redshifts):
            before.append(f"{task}/trees.done")
        inputs = {"simulate": before}
        shared = {"plan": self._plan, "redshifts": redshifts}
        self.workspace.declare(task, manifest | details | shared | {"inputs": inputs})
        return Step("gather", task, describe_cost(standing, missing), runs_model=bool(missing))

    def _propose(self, standing: Standing, derived: Derived) -> Step | None:
        requests, missing = [], []
        for each in self._calibrations:
            if remaining := each.remaining(standing.counted[each.variant]):
                last = each.last_round()
                request = {"variant": each.variant, "remaining": remaining, "goal": each.goal}
                request |= {"state": last.state if last else {}} | self._place(each)
                if each.method.kind == "emulate":
                    fit = derived.posterior(each.variant)
                    request |= fit
                    missing += fit["members"] + fit["chains"]
                requests.append(request)
        if not requests:
            return None
        content = {"requests": requests, "inputs": {"propose": missing}}
        task = self.workspace.declare(self._new_task(requests), derived.common | content)
        return Step("propose", task, describe_cost(standing, []))

    def _finish(self, standing: Standing, derived: Derived, cores: int | None) -> Step:
        """Run the confirmed and fiducial models at the forecast snapshots, then analyse."""
        setup, missing, lost = self.setup, {}, []
        for variant, table in derived.tables.items():
            rows = [*table.confirmed(setup.objective(variant)), *table.rows("fiducial")]
            for point in table.ids[rows]:
                if point in standing.points:
                    needs = setup.needs(follow_up=True)
                    state = progress(standing.index[point], setup.all_snapshots, needs)
                    lost += [entry.name for entry in state.failures]
                    if state.missing:
                        missing[point] = (standing.points[point], state.missing)
        if missing:
            return self._simulate(
                standing, list(missing.values()), cores, designs=[], follow_up=True
            )
        analyses = {each.variant: derived.analysis(each, lost) for each in self._calibrations}
        return Step("figures", derived.publication(analyses), describe_cost(standing, []))

    def _check_runs(self, derived: Derived) -> None:
        for variant, table in derived.tables.items():
            rows, failed = table.rows(), table.reasons[table.reasons != ""]
            if (
                len(failed) > len(rows)
                or len(table.training_rows(self.setup.study.method.kind)) < 2
            ):
                cause = f"The first reason is: {failed[0]}" if len(failed) else "Raise method.runs"
                raise InputError(
                    f"only {len(rows)} of {len(rows) + len(failed)} runs can be used. {cause}"
                )
            for name, bins in self.setup.objective(variant).slices.items():
                if not self.setup.study.datasets[name].allow_distant:
                    with located(f"datasets.{name}"):
                        check_distance(self.setup.plan.observations[name], table.y[rows, bins])

    def _new_task(self, content: Any) -> str:
        """Steps get new names each time, so a job that outlives Snakemake disturbs nothing."""
        self._seen[key := digest(content)] += 1
        if self._seen[key] > MOST_REPEATS:
            raise InputError(
                f"jobs end well but leave nothing in {self.setup.results}. "
                "Do all nodes see that folder?"
            )
        return f"{self.setup.prefix}/step-{uuid.uuid4().hex[:12]}"
