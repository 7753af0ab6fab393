"""What `galcal status` prints. It only reads, so it is safe while a campaign runs."""

from contextlib import suppress
from pathlib import Path

from galcal.campaign.calibration import Calibration
from galcal.campaign.gathering import Gatherer
from galcal.campaign.model_version import Watch
from galcal.campaign.outlook import cpu_hours, outlook
from galcal.campaign.points import Point
from galcal.campaign.rounds import Rounds
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Standing
from galcal.campaign.table import RunTable
from galcal.files import digest

READINGS = 3


def standing_of(setup: Setup) -> Standing:
    """Under the version of the model that it is, or is presumed to be."""
    return Standing(setup.of_version(Watch(setup).look().version))


def interrupted(standing: Standing) -> list[tuple[Point, float]]:
    """The runs that a job began and has not finished, with their redshifts."""
    store = standing.setup.store
    return [(p, z) for p, left in standing.missing for z in left if store.interrupted(p.id, z)]


def describe_point(point: Point) -> str:
    return ", ".join(f"{name} = {value:.5g}" for name, value in point.parameters.items())


def describe_status(setup: Setup) -> str:
    for _ in range(READINGS - 1):
        with suppress(FileNotFoundError):  # A job merged some subvolumes while they were read.
            return "\n".join(_lines(standing_of(setup)))
    return "\n".join(_lines(standing_of(setup)))


def _lines(standing: Standing) -> list[str]:
    setup, rounds = standing.setup, Rounds(standing.setup.folder)
    data = digest([setup.data_key, setup.plan.code["gather"]])
    made = (Path(rounds.table(name)) for name in rounds.numbered() if rounds[name].data == data)
    tables = Gatherer(standing, next(filter(Path.exists, made), None)).tables()
    lines = [f"{setup.study.name} on {setup.simulator.label}, in {setup.folder}"]
    for calibration in standing.calibrations:
        lines += _variant_lines(standing, calibration, tables[calibration.variant])
    spent = {
        s: t
        for table in tables.values()
        for s, t in zip(table.signatures, table.seconds, strict=True)
    }
    ahead = outlook(standing, standing.missing)
    left = (
        f"; at most about {cpu_hours(ahead.hours_now + ahead.hours_later)} to come"
        if ahead.hours_now is not None
        and ahead.hours_later is not None
        and (ahead.sets or ahead.later)
        else ""
    )
    lines.append(f"cost: {cpu_hours(sum(spent.values()) / 3600)} in model runs{left}")
    for key, state in standing.progress.items():
        for entry in state.failures:
            failure, outcome = (
                setup.store.failure(entry),
                "failed" if state.failed else "lost a subvolume",
            )
            where = f"z = {entry.redshift:g}, subvolume {min(entry.subvolumes)}"
            lines.append(f"{key[0]} {outcome} ({where}): {failure['reason']}")
            lines.append(f"  at {describe_point(standing.points[key])}\n  log: {failure['log']}")
    for point, redshift in interrupted(standing):
        lines.append(f"{point.id} is running or was cut off (z = {redshift:g})")
        lines.append(f"  at {describe_point(point)}")
    unusable = {
        point: reason
        for table in tables.values()
        for point, reason, log in zip(table.ids, table.reasons, table.logs, strict=True)
        if reason and not log
    }
    return lines + [f"{point} cannot be used: {reason}" for point, reason in unusable.items()]


def _variant_lines(standing: Standing, calibration: Calibration, table: RunTable) -> list[str]:
    counted, own = standing.counted[calibration.variant], table.roles != "fiducial"
    pending = sum(bool(standing.progress[point.key].missing) for point in counted)
    lines = [
        f"{calibration.variant}: {(table.finished & own).sum()} done, {pending} pending, "
        f"{((table.reasons != '') & own).sum()} failed; "
        f"{int(calibration.remaining(counted))} more may be proposed",
        *(f"  {note}" for note in calibration.notes),
    ]
    if (rows := table.rows()).size:
        scores = table.scores(standing.setup.problem(calibration.variant).objective, rows)
        best = zip(calibration.space.names, table.values[rows[scores.argmin()]], strict=True)
        values = ", ".join(f"{name} = {value:.5g}" for name, value in best)
        lines.append(f"  best objective {scores.min():.4f} at {values}")
    return lines
