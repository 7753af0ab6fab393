"""The round that opens a search: stored runs that it can use, and the design still owed."""

from dataclasses import replace

from galcal.campaign.calibration import Calibration
from galcal.campaign.points import Point, fiducial_point
from galcal.store.ledger import Round, read_rounds
from galcal.store.progress import progress


def opening_round(calibration: Calibration, counted: list[Point]) -> Round | None:
    if calibration.begun or not calibration.method.runs:
        return None
    if not calibration.rounds and (twin := _twin(calibration)):
        return twin

    def design(reused: list[Point]) -> Round:
        runs = calibration.outline([*calibration.imported, *counted, *reused])
        budget = max(0, calibration.method.runs - calibration.spent(counted))
        return calibration.as_round(calibration.strategy.design(runs, budget))

    new = design([])
    stored = _stored(calibration) if calibration.method.reuse else []
    planned = {point.key for point in calibration.points_of(new)} if stored else set()
    if others := [point for point in stored if point.key not in planned]:
        new = design(others)
        planned = {point.key for point in calibration.points_of(new)}
        reused = [point for point in stored if point.key not in planned]
        size = len(new.points)
        new = replace(
            new,
            points=new.points + calibration.values(reused).tolist(),
            roles=new.roles + ["reused"] * len(reused),
            replicates=new.replicates and new.replicates + [0] * len(reused),
            cheap=(new.cheap or [False] * size) + [point.cheap for point in reused],
        )
    return new if new.points else None


def _twin(calibration: Calibration) -> Round | None:
    """The first round of the same search under another name. Following it costs no run."""
    key = calibration.ledger.name.rpartition("-")[2]
    for folder in sorted(calibration.setup.results.glob(f"*/ledger/*-{key}")):
        for first in read_rounds(folder)[:1] if calibration.method.reuse else ():
            if (first.goal, first.budget) == (calibration.goal, calibration.method.runs):
                return first
    return None


def _stored(calibration: Calibration) -> list[Point]:
    """Every finished run of this model inside the variant's ranges that its ledger lacks."""
    setup, names = calibration.setup, list(calibration.space.names)
    known = {point.id for point in calibration.proposed.values()}
    known |= {fiducial.id} if (fiducial := fiducial_point(setup)) else set()
    found: dict[str, list[float]] = {}
    versions = {level.frozen.version for level in setup.levels}
    for entry, description in setup.store.described(but=known):
        parameters = description["parameters"]
        if description["simulator"] in versions and parameters.keys() >= set(names):
            found[entry.point] = [parameters[name] for name in names]
    index = setup.store.index(found)
    usable: dict[str, Point] = {}
    for cheap, level in enumerate(setup.levels):
        size = len(found)
        candidates = Round(
            "", 0, names, [*found.values()], ["reused"] * size, cheap=[bool(cheap)] * size
        )
        for point in calibration.points_of(candidates):
            state = progress(index[point.id], setup.study.snapshots, level.needs())
            if point.id in found and not (state.missing or state.failed):
                usable.setdefault(point.id, point)
    return list(usable.values())
