"""Turn stored runs into each variant's table of observables, reading only the new ones."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from galcal.arrays import Array
from galcal.campaign.points import Point
from galcal.campaign.standing import Standing
from galcal.campaign.table import RunTable, read_tables
from galcal.errors import ModelFailure
from galcal.problem.statistics.observables import Binned, Interpolated
from galcal.store.reading import read_snapshots
from galcal.store.runfile import DamagedRun


class Row(NamedTuple):
    y: Array
    noise: Array
    reason: str = ""
    log: str = ""


def gather(standing: Standing, folder: Path) -> tuple[dict[str, RunTable], list[DamagedRun]]:
    """The tables of the points that are finished or failed. `folder` holds earlier tables."""
    known: dict[str, Row] = {}
    if earlier := sorted(folder.glob("*.h5"), key=lambda path: path.stat().st_mtime):
        for old in read_tables(earlier[-1]).values():
            known |= {old.signatures[i]: Row(old.y[i], old.noise[i]) for i in old.rows()}
    reader, tables, damaged = _Reader(standing), {}, []
    for calibration in standing.calibrations:
        points = [
            p
            for p in standing.members(calibration)
            if p.curves or not standing.progress[p.id].missing
        ]
        signatures = [standing.signature(point) for point in points]
        for point, signature in zip(points, signatures, strict=True):
            failed = point.curves is None and standing.progress[point.id].failed
            try:
                if failed or signature not in known:
                    known[signature] = reader.row(point)
            except DamagedRun as error:
                known[signature] = reader.failure(str(error))
                damaged.append(error)
        rows = [known[signature] for signature in signatures]
        names = calibration.space.names
        tables[calibration.variant] = RunTable(
            ids=np.array([point.id for point in points]),
            signatures=np.array(signatures),
            roles=np.array([point.role for point in points], object),
            reasons=np.array([row.reason for row in rows], object),
            logs=np.array([row.log for row in rows], object),
            rounds=np.array([point.round for point in points]),
            values=np.array([[p.parameters.get(name, np.nan) for name in names] for p in points]),
            y=np.array([row.y for row in rows]),
            noise=np.array([row.noise for row in rows]),
        )
    return tables, damaged


class _Reader:
    def __init__(self, standing: Standing) -> None:
        self._standing, self._setup = standing, standing.setup
        observations = self._setup.plan.observations
        self._bins = sum(len(data.x) for data in observations.values())
        self._curves = [Interpolated(name, data) for name, data in observations.items()]
        self._needs = self._setup.needs()
        self._wanted: dict[float, Collection[str]] = {}
        binned = [m for m in self._setup.measures.values() if isinstance(m, Binned)]
        for redshift in self._setup.study.snapshots:
            tables = {measure.table for measure in binned if redshift in measure.redshifts}
            if tables or self._setup.gives_curves:
                self._wanted[redshift] = tables

    def row(self, point: Point) -> Row:
        store = self._setup.store
        try:
            if point.curves is not None:
                parts = [measure({0.0: point.curves}) for measure in self._curves]
            elif (state := self._standing.progress[point.id]).failed:
                reason, log = store.failure(state.failures[0])
                return self.failure(reason, str(log.relative_to(self._setup.results)))
            else:
                snapshots = read_snapshots(store, state.finished, self._needs, self._wanted)
                parts = [measure(snapshots) for measure in self._setup.measures.values()]
        except ModelFailure as failure:
            return self.failure(str(failure))
        y, noise = (np.concatenate(values) for values in zip(*parts, strict=True))
        return Row(y, noise) if np.isfinite(y).all() else self.failure("the output is not finite")

    def failure(self, reason: str, log: str = "") -> Row:
        nothing = np.full(self._bins, np.nan)
        return Row(nothing, nothing, reason or "unknown", log)
