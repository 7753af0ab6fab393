"""Decide, from what is on disk, the next round of the loop. Planning itself writes nothing."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from galcal.campaign.batches import job_resources, with_jobs
from galcal.campaign.calibration import Calibration
from galcal.campaign.config import Resources
from galcal.campaign.fits import planned_fit, reusing
from galcal.campaign.model_version import Verdict, runs_to_repeat
from galcal.campaign.opening import opening_round
from galcal.campaign.points import Point
from galcal.campaign.rounds import FINAL, Manifest, Rounds
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Missing, Standing
from galcal.campaign.table import read_outcome
from galcal.errors import InputError
from galcal.files import digest, read_json_or
from galcal.store.ledger import Round
from galcal.store.progress import progress

Opening = tuple[Path, int, Round]
"""A round to enter in a ledger, at this position."""

MOST_REPEATS = 3
MOST_CONTROLS = 3


@dataclass(frozen=True)
class Step:
    ending: Literal["recheck", "propose", "report"]
    """After `report` there is no other."""
    rounds: list[str]
    """Those whose manifests it needs; the last is the one that `ending` belongs to."""
    standing: Standing
    missing: Missing = field(default_factory=list)
    openings: list[Opening] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.rounds[-1]


class Planner:
    def __init__(self, setup: Setup, rounds: Rounds, asked: Resources) -> None:
        self.setup, self.rounds, self._asked = setup, rounds, asked
        self._plan = digest(setup.plan.model_dump(mode="json"))
        self._calibrations = [Calibration(setup, name) for name in setup.study.variant_names()]
        self._opened: Counter[str] = Counter()

    def recheck(self, verdict: Verdict) -> Step | None:
        """A round that repeats stored runs, to see whether the model has changed."""
        if not (repeats := runs_to_repeat(self.setup, verdict)):
            return None
        resources = job_resources(self.setup, self._asked, 1, 2 * len(repeats))
        manifest = Manifest(plan=self._plan, resources=resources, details=vars(verdict))
        manifest = replace(manifest, key=digest(manifest.details), points=repeats)
        name = self._open(manifest.key)
        self.rounds.declare(name, manifest)
        return Step("recheck", [name], Standing(self.setup, self._calibrations))

    def next_step(self, cores: int | None) -> Step:
        standing, openings = self._with_openings()
        outcome, earlier = standing.outcome(), self.rounds.numbered()
        new = self._outline(standing)
        for name in earlier if not (new.requests or openings or standing.missing) else ():
            if self.rounds[name].settled == new.settled and self._is_settled(name, outcome):
                return self._finish(standing, name, cores)

        def can_go_on(name: str) -> bool:
            table = Path(self.rounds.table(name))
            gathered_otherwise = table.exists() and read_outcome(table) != outcome
            return not (self.rounds.proposal(name).exists() or gathered_otherwise)

        newest = [
            point
            for each in self._calibrations
            for point in standing.counted[each.variant]
            if point.round == len(each.rounds) - 1 and point.role != "reused"
        ]
        same = next((name for name in earlier if self.rounds[name].key == new.key), None)
        same = same if same and can_go_on(same) else None
        name, new = self._with_runs(new, same, newest, standing.missing, cores)
        fits = {}
        for variant in new.fits:
            own = replace(new.fit(variant), emulator_round=name, chains_round=name)
            others = [other for other in earlier if other != name]
            fits[variant] = vars(
                reusing(own, variant, outcome["seen"][variant], self.rounds, others)
            )
        tables = (n for n in earlier if self.rounds[n].data == new.data and n != name)
        before = next((n for n in tables if Path(self.rounds.table(n)).exists()), "")
        new = replace(new, table=name, earlier_table=before, fits=fits)
        self.rounds.declare(name, new)
        return Step("propose", [name], standing, standing.missing, openings)

    def _with_openings(self) -> tuple[Standing, list[Opening]]:
        for calibration in self._calibrations:
            calibration.refresh()
        standing, openings = Standing(self.setup, self._calibrations), []
        for each in self._calibrations:
            if new := opening_round(each, standing.counted[each.variant]):
                openings.append((each.ledger, len(each.rounds), new))
                each.add(new)
        return (Standing(self.setup, self._calibrations) if openings else standing), openings

    def _outline(self, standing: Standing) -> Manifest:
        """A round for the ledgers as they stand, not yet given a name or runs."""
        setup, fits, requests, members = self.setup, {}, {}, {}
        for each in self._calibrations:
            points = standing.members(each)
            members[each.variant] = [[(p.key, p.role, p.round) for p in points], each.goal]
            if each.strategy.uses_posterior:
                fits[each.variant] = vars(planned_fit(standing, each, ""))
            if budget := each.remaining(standing.counted[each.variant]):
                last = each.last_round()
                state = last.state if last and not last.last else {}
                requests[each.variant] = {"budget": budget, "state": state}
        data = digest([setup.data_key, setup.plan.code["gather"]])
        needs = [
            setup.study.snapshots,
            len(setup.simulator.subvolumes),
            setup.simulator.min_subvolumes,
        ]
        settled = digest([members, needs, data, fits])
        ledgers = {each.variant: len(each.rounds) for each in self._calibrations}
        return Manifest(
            key=digest([settled, requests, ledgers]),
            settled=settled,
            ledgers=ledgers,
            controls=self._controls(standing),
            redshifts=setup.study.snapshots,
            data=data,
            fits=fits,
            requests=requests,
            cheap_cost=self._calibrations[0].cheap_cost,
        )

    def _controls(self, standing: Standing) -> list[dict[str, Any]]:
        good: dict[bool, list[Point]] = {False: [], True: []}
        for key, state in standing.progress.items():
            if not (state.missing or state.failures or key[1]):
                good[key[2]].append(standing.points[key])
        return [vars(point) for points in good.values() for point in points[-MOST_CONTROLS:]]

    def _is_settled(self, name: str, outcome: dict[str, Any]) -> bool:
        whole = read_outcome(Path(self.rounds.table(name))) == outcome
        return whole and "chosen" in read_json_or(self.rounds.proposal(name), {})

    def _with_runs(
        self,
        new: Manifest,
        same: str | None,
        points: list[Point],
        missing: Missing,
        cores: int | None,
    ) -> tuple[str, Manifest]:
        """Go on with the round `same`, unless it lacks a point or holds a receipt in error."""
        new = replace(new, plan=self._plan, joint=self.setup.simulator.joint_snapshots)
        if same:
            old = self.rounds[same]
            listed = {(p["id"], p["replicate"], p["cheap"]) for p in old.points}
            if not missing:
                return same, replace(old, plan=self._plan, fits=new.fits)
            if listed >= {point.key for point, _ in missing}:
                resumed = with_jobs(
                    replace(new, points=old.points), self.setup, missing, self._asked, cores
                )
                self.rounds.declare(same, resumed)
                if not any(Path(receipt).exists() for receipt in self.rounds.receipts(same)):
                    return same, resumed
                self.rounds.declare(same, old)
        unique = {point.key: vars(point) for point in [*points, *(point for point, _ in missing)]}
        new = replace(new, points=list(unique.values()))
        return self._open(new.key), with_jobs(new, self.setup, missing, self._asked, cores)

    def _finish(self, standing: Standing, last: str, cores: int | None) -> Step:
        """Run the chosen models at the forecast snapshots, then analyse."""
        setup, missing, chosen, names = self.setup, [], [], []
        for address, replicate in read_json_or(self.rounds.proposal(last), {})["chosen"]:
            if point := standing.points.get((address, replicate, False)):
                needs = setup.full.needs(replicate, follow_up=True)
                chosen.append(point)
                if left := progress(standing.index[address], setup.all_snapshots, needs).missing:
                    missing.append((point, left))
        key = digest(
            [[p.key for p in chosen], setup.all_snapshots, sorted(setup.full.follow_up_tables)]
        )
        same = next((name for name in self.rounds.numbered() if self.rounds[name].key == key), None)
        if missing or same:
            new = Manifest(key=key, redshifts=setup.all_snapshots, follow_up=True)
            name, new = self._with_runs(new, same, chosen, missing, cores)
            self.rounds.declare(name, new)
            names.append(name)
        fits = {
            each.variant: vars(planned_fit(standing, each, FINAL))
            for each in self._calibrations
            if not each.strategy.uses_posterior
        }
        old = self.rounds[last]
        details = {"last": last, "follow_up": names, "outcome": standing.outcome()}
        final = Manifest(plan=self._plan, table=last, fits=old.fits | fits, details=details)
        ledgers = {each.variant: len(each.rounds) for each in self._calibrations}
        self.rounds.declare(FINAL, replace(final, ledgers=ledgers, cheap_cost=old.cheap_cost))
        return Step("report", [*names, FINAL], standing, missing)

    def _open(self, key: str) -> str:
        self._opened[key] += 1
        if self._opened[key] > MOST_REPEATS:
            raise InputError(
                f"jobs end well but leave nothing in {self.setup.results}. "
                "Do all nodes see that folder?"
            )
        return self.rounds.next_name()
