"""One variant's ledger and budget: which points count, and whether more may be proposed."""

from collections.abc import Container
from functools import cached_property
from typing import Any

from galcal.campaign.points import Point, imported_points
from galcal.campaign.setup import Setup
from galcal.files import digest
from galcal.methods.design import design_points
from galcal.store.ledger import Role, Round, read_rounds
from galcal.store.names import canonical, point_id


class Calibration:
    def __init__(self, setup: Setup, variant: str) -> None:
        self.setup, self.variant, self.method = setup, variant, setup.study.method
        self.space, self.goal = setup.space(variant), setup.goal(variant)
        self._fixed, self._overrides = setup.fixed(variant), setup.study.overrides_of(variant)
        # Another model is another campaign: its ledger starts afresh and the old one is kept.
        model = [setup.identity, canonical(self._fixed), canonical(self._overrides)]
        key = digest([model, self.space.names, setup.study.seed])[:12]
        self.ledger = setup.folder / "ledger" / f"{variant}-{key}"
        self.rounds: list[Round] = []
        self.proposed: dict[str, Point] = {}
        """The ledger's points inside the present ranges."""
        self.refresh()

    def refresh(self) -> None:
        for new in read_rounds(self.ledger, start=len(self.rounds)):
            self.add(new)

    def add(self, new: Round) -> None:
        bounds = list(zip(self.space.low.tolist(), self.space.high.tolist(), strict=True))
        for values, role in zip(new.points, new.roles, strict=True):
            if all(low <= v <= high for v, (low, high) in zip(values, bounds, strict=True)):
                parameters = self._fixed | dict(zip(new.names, values, strict=True))
                address = point_id(self.setup.identity, parameters, self._overrides)
                point = Point(address, parameters, self._overrides, role, len(self.rounds))
                self.proposed.setdefault(address, point)
        self.rounds.append(new)

    @cached_property
    def imported(self) -> list[Point]:
        return imported_points(self.setup, self.variant)

    def counted(self, started: Container[str]) -> list[Point]:
        """The points that spend the budget. Lowering `runs` withdraws those not yet started."""
        room = self.method.runs - self.method.confirmations()
        optional = [
            point.id
            for point in self.proposed.values()
            if self.rounds[point.round].budget > self.method.runs and point.id not in started
        ]
        withdrawn = set(optional[max(0, room - len(self.proposed) + len(optional)) :])
        return [point for point in self.proposed.values() if point.id not in withdrawn]

    def new_round(self, points: list[list[float]], roles: list[Role], **extra: Any) -> Round:
        return Round(self.goal, self.method.runs, list(self.space.names), points, roles, **extra)

    def more_design(self, counted: list[Point]) -> Round | None:
        """The design points that are still owed, at the start or after an edit."""
        if self._current_rounds():
            return None
        method, free = self.method, len(self.space)
        room, reserve = method.runs - len(counted), method.confirmations()
        learning = [point for point in counted if point.role != "confirm"] + self.imported
        if any(point.role == "confirm" for point in counted):
            reserve = min(reserve, max(1, room // 3))
        count = min(room - reserve, method.design_size(free) - len(learning))
        if count <= 0:
            return None
        drawn = sum(role in ("design", "holdout") for old in self.rounds for role in old.roles)
        unit = design_points(method.design, free, drawn, count, self.setup.study.seed)
        owed = method.holdout_size(free) - sum(point.role == "holdout" for point in learning)
        held = max(0, min(owed, count))
        roles: list[Role] = ["design" if i < count - held else "holdout" for i in range(count)]
        return self.new_round(self.space.from_unit(unit).tolist(), roles)

    def remaining(self, counted: list[Point]) -> int:
        """How many more points may be proposed: none once the search has ended."""
        current = self._current_rounds()
        if not self.method.runs or any(not r.points or "confirm" in r.roles for r in current):
            return 0
        edit = next((i for i, r in enumerate(self.rounds) if r.goal == self.goal), len(self.rounds))
        before_edit = sum(point.round < edit for point in counted)
        limit = max(self.method.runs, before_edit + self.method.refit if before_edit else 0)
        return max(0, limit - len(counted))

    def rounds_left(self, remaining: int) -> int:
        confirmations = min(remaining, self.method.confirmations())
        if self.method.kind == "emulate" and not self.method.waves:
            return int(remaining > 0)
        return -((confirmations - remaining) // self.method.round_size()) + (confirmations > 0)

    def last_round(self) -> Round | None:
        """The latest round that served the present goal."""
        return next((old for old in reversed(self.rounds) if old.goal == self.goal), None)

    def _current_rounds(self) -> list[Round]:
        return [r for r in self.rounds if (r.goal, r.budget) == (self.goal, self.method.runs)]
