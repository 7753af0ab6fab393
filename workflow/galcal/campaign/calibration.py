"""One variant's ledger and budget: which points count, and whether more may be proposed."""

from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from galcal.campaign.goal import format1_goal, goal
from galcal.campaign.points import Point, imported_points
from galcal.campaign.setup import Setup
from galcal.files import digest
from galcal.methods.runs import Proposal, Runs
from galcal.store.ledger import Round, read_rounds
from galcal.store.names import canonical, point_id


def ledger_folder(setup: Setup, variant: str, version: str) -> Path:
    """Another model is another campaign: its ledger starts afresh and the old one is kept."""
    fixed, overrides = setup.plan.fixed[variant], setup.study.overrides_of(variant)
    model = [version, canonical(fixed), canonical(overrides)]
    key = digest([model, setup.problem(variant).space.names, setup.study.seed])[:12]
    return setup.folder / "ledger" / f"{variant}-{key}"


class Calibration:
    def __init__(self, setup: Setup, variant: str, rounds: int | None = None) -> None:
        """It holds the ledger's first `rounds`, or all."""
        self.setup, self.variant, self.method = setup, variant, setup.study.method
        self.space, self.goal = setup.problem(variant).space, goal(setup, variant)
        self._goals = {self.goal, format1_goal(setup, variant)}
        self._overrides = setup.study.overrides_of(variant)
        self.ledger = ledger_folder(setup, variant, setup.full.frozen.version)
        self.cheap_cost = setup.cheap_cost()
        self.strategy = setup.strategy(variant, self.cheap_cost)
        self.imported, self.notes = imported_points(setup, variant)
        self.rounds: list[Round] = []
        self.proposed: dict[tuple[str, int, bool], Point] = {}
        """The ledger's points that the study, as it now stands, can use."""
        for old in read_rounds(self.ledger)[:rounds]:
            self.add(old)

    def refresh(self) -> None:
        for new in read_rounds(self.ledger, start=len(self.rounds)):
            self.add(new)

    def add(self, new: Round) -> None:
        for point in self.points_of(new):
            self.proposed.setdefault(point.key, point)
        self.rounds.append(new)

    def points_of(self, new: Round) -> list[Point]:
        """Those inside the present ranges, as the ledger's next round."""
        space, levels, size, points = self.space, self.setup.levels, len(new.points), []
        values = np.reshape(new.points, (size, len(space)))
        usable = ((space.low <= values) & (values <= space.high)).all(axis=1)
        usable &= (values[:, space.integer] % 1 == 0).all(axis=1)
        details = new.roles, new.replicates or [0] * size, new.cheap or [False] * size
        for inside, row, role, replicate, cheap in zip(usable, new.points, *details, strict=True):
            if inside and cheap < len(levels) and replicate <= levels[cheap].frozen.replicates:
                varied = dict(zip(space.names, row, strict=True))
                whole = {name: int(varied[name]) for name in space.integers}
                parameters = self.setup.plan.fixed[self.variant] | varied | whole
                address = point_id(levels[cheap].frozen.version, parameters, self._overrides)
                where = role, len(self.rounds), replicate, cheap
                points.append(Point(address, parameters, self._overrides, *where))
        return points

    def as_round(self, proposal: Proposal, known: Sequence[Point] = ()) -> Round:
        """A point that repeats one of `known` gets its very values, and so its address."""
        unit = np.reshape(proposal.unit, (-1, len(self.space)))
        values = self.space.from_unit(unit)
        if known:
            exact = self.values(known)
            by_unit = dict(
                zip(map(bytes, self.space.to_unit(exact).clip(0, 1)), exact, strict=True)
            )
            values = np.array([by_unit.get(bytes(u), v) for u, v in zip(unit, values, strict=True)])
        roles, replicates, cheap = map(proposal.column, ("role", "replicate", "cheap"))
        return Round(
            self.goal,
            self.method.runs,
            list(self.space.names),
            values.tolist(),
            roles,
            proposal.note,
            proposal.state,
            replicates if any(replicates) else [],
            cheap if any(cheap) else [],
            self.cheap_cost or 0,
            proposal.last,
        )

    def values(self, points: Sequence[Point]) -> np.ndarray:
        rows = [[p.parameters.get(name, np.nan) for name in self.space.names] for p in points]
        return np.array(rows, dtype=float).reshape(len(points), len(self.space))

    def outline(self, points: Sequence[Point]) -> Runs:
        """These points as runs with no output yet."""
        details = (np.array([getattr(p, key) for p in points], kind) for key, kind in _DETAILS)
        blank, unit = np.full((len(points), 1), np.nan), self.space.to_unit(self.values(points))
        roles, rounds, replicate, cheap = details
        failed = np.zeros(len(points), dtype=bool)
        return Runs(unit.clip(0, 1), roles, rounds, replicate, cheap, failed, blank, blank)

    def counted(self, started: Container[str]) -> list[Point]:
        """The variant's own points. Lowering `runs` withdraws those not yet started."""
        optional = [
            point
            for point in self.proposed.values()
            if self.rounds[point.round].budget > self.method.runs and point.id not in started
        ]
        room = self.method.runs - self.method.confirmations()
        excess, withdrawn = self.spent(list(self.proposed.values())) - room, set()
        while optional and excess > 0:
            excess -= self.spent(optional[-1:])
            withdrawn.add(optional.pop().key)
        return [point for key, point in self.proposed.items() if key not in withdrawn]

    def spent(self, points: Sequence[Point]) -> float:
        """In full runs. Those taken from the store are free."""
        paid = (point for point in points if point.role != "reused")
        return round(sum(self.rounds[p.round].cheap_cost if p.cheap else 1 for p in paid), 9)

    @property
    def begun(self) -> bool:
        """Whether the ledger has a round for the present goal and budget."""
        return bool(self._current_rounds())

    def remaining(self, counted: Sequence[Point]) -> float:
        """How many more runs may be proposed: none once the search has ended."""
        if not self.method.runs or any(r.last or not r.points for r in self._current_rounds()):
            return 0
        ours = (i for i, old in enumerate(self.rounds) if old.goal in self._goals)
        edit = next(ours, len(self.rounds))
        before_edit = self.spent([point for point in counted if point.round < edit])
        limit = max(self.method.runs, before_edit + self.method.refit if before_edit else 0)
        left = limit - self.spent(counted)
        return left if left >= 1 else 0

    def last_round(self) -> Round | None:
        """The latest round that served the present goal."""
        return next((old for old in reversed(self.rounds) if old.goal in self._goals), None)

    def inherited(self, counted: Sequence[Point]) -> int:
        """How many points were chosen for another study, or for another version of this one."""
        chosen = (p for p in counted if p.role not in ("design", "holdout"))
        return sum(
            p.role == "reused" or self.rounds[p.round].goal not in self._goals for p in chosen
        )

    def _current_rounds(self) -> list[Round]:
        return [r for r in self.rounds if r.goal in self._goals and r.budget == self.method.runs]


_DETAILS = (("role", object), ("round", int), ("replicate", int), ("cheap", bool))
