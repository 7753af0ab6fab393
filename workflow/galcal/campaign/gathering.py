"""Turn stored runs into each variant's table of observables, reading only the new ones."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from galcal.arrays import Array
from galcal.campaign.calibration import Calibration
from galcal.campaign.level import Level
from galcal.campaign.points import Point
from galcal.campaign.standing import Standing
from galcal.campaign.table import RunTable, read_tables
from galcal.errors import DamagedFile, ModelFailure
from galcal.problem.statistics.observables import Binned, Interpolated, Snapshots
from galcal.store.imports import stream_import


class Gatherer:
    def __init__(self, standing: Standing, earlier: Path | None) -> None:
        """`earlier` is a table made from the same data, whose rows can be used again."""
        self._standing, self._setup = standing, standing.setup
        self._wanted = [_wanted(level) for level in self._setup.levels]
        self._known: dict[str, tuple[RunTable, int]] = {}
        self.damaged: dict[Path, DamagedFile] = {}
        with suppress(DamagedFile):
            for table in read_tables(earlier).values() if earlier else ():
                self._learn(table)

    def tables(self) -> dict[str, RunTable]:
        return {each.variant: self._table(each) for each in self._standing.calibrations}

    def _table(self, calibration: Calibration) -> RunTable:
        points = self._standing.members(calibration)
        shape = len(points), sum(len(data.x) for data in self._setup.plan.observations.values())

        def column(name: str, kind: type) -> Array:
            return np.array([getattr(point, name) for point in points], kind)

        table = RunTable(
            ids=column("id", object),
            signatures=np.array([self._standing.signature(point) for point in points], object),
            roles=column("role", object),
            reasons=np.full(len(points), "", object),
            logs=np.full(len(points), "", object),
            rounds=column("round", int),
            replicates=column("replicate", int),
            cheap=column("cheap", bool),
            seconds=np.zeros(len(points)),
            values=calibration.values(points),
            y=np.full(shape, np.nan),
            noise=np.zeros(shape),
        )
        imported: dict[str, dict[int, int]] = {}
        for row, point in enumerate(points):
            if known := self._known.get(table.signatures[row]):
                for name in ("y", "noise", "seconds"):
                    getattr(table, name)[row] = getattr(known[0], name)[known[1]]
            elif point.imported:
                imported.setdefault(point.imported[0], {})[point.imported[1]] = row
            else:
                self._read(point, table, row)
        measures = [*map(self._setup.full.undated_measure, self._setup.plan.observations.values())]
        for source, rows in imported.items():
            for position, curves in enumerate(stream_import(self._setup.store.import_path(source))):
                if position in rows:
                    _fill(table, rows[position], measures, {0.0: curves})
        self._learn(table)
        return table

    def _learn(self, table: RunTable) -> None:
        self._known |= {table.signatures[i]: (table, i) for i in np.flatnonzero(table.finished)}

    def _read(self, point: Point, table: RunTable, row: int) -> None:
        store, state = self._setup.store, self._standing.progress[point.key]
        if state.failed:
            failure = store.failure(state.failures[0])
            table.reasons[row], table.seconds[row] = failure["reason"], failure.get("seconds", 0)
            table.logs[row] = str(failure["log"].relative_to(self._setup.results))
        elif not state.missing:
            needs = self._standing.needs(point.replicate, point.cheap)
            try:
                run, table.seconds[row] = store.read(
                    state.finished, needs, self._wanted[point.cheap]
                )
            except DamagedFile as error:
                self.damaged[error.path] = error
            else:
                _fill(table, row, self._setup.levels[point.cheap].measures.values(), run)


def _wanted(level: Level) -> Mapping[float, Collection[str]]:
    """The tables to read at each snapshot."""
    wanted: dict[float, set[str]] = {redshift: set() for redshift in level.plan.study.snapshots}
    for name, measure in level.measures.items():
        for redshift in measure.redshifts if isinstance(measure, Binned) else ():
            wanted[redshift] |= level.plan.observations[name].tables().keys()
    return wanted


def _fill(
    table: RunTable, row: int, measures: Iterable[Binned | Interpolated], run: Snapshots
) -> None:
    try:
        y, noise = np.concatenate([measure(run) for measure in measures], axis=1)
        if not np.isfinite(y).all():
            raise ModelFailure("the output is not finite")
    except ModelFailure as failure:
        table.reasons[row] = str(failure)
    else:
        table.y[row], table.noise[row] = y, noise
