"""What `galcal status` prints. It only reads, so it is safe while a campaign runs."""

from contextlib import suppress

from galcal.campaign.gathering import gather
from galcal.campaign.setup import Setup
from galcal.campaign.standing import Standing
from galcal.campaign.workspace import Workspace

READINGS = 3


def describe_status(setup: Setup) -> str:
    for _ in range(READINGS - 1):
        with suppress(FileNotFoundError):  # A job merged some subvolumes while they were read.
            return "\n".join(_lines(setup))
    return "\n".join(_lines(setup))


def _lines(setup: Setup) -> list[str]:
    standing = Standing(setup)
    tables, _ = gather(standing, Workspace(setup.results).root / setup.tables_folder)
    lines = [f"{setup.study.name} on {setup.simulator.label}, in {setup.folder}"]
    for calibration in standing.calibrations:
        variant, table = calibration.variant, tables[calibration.variant]
        counted, rows = standing.counted[variant], table.rows()
        pending = sum(bool(standing.progress[point.id].missing) for point in counted)
        failed = int(((table.reasons != "") & (table.roles != "fiducial")).sum())
        lines.append(
            f"{variant}: {len(rows)} done, {pending} pending, {failed} failed; "
            f"{calibration.remaining(counted)} more may be proposed"
        )
        if rows.size:
            objective = setup.objective(variant)
            scores = objective(table.log_y(objective, rows))
            best = zip(calibration.space.names, table.values[rows[scores.argmin()]], strict=True)
            values = ", ".join(f"{name} = {value:.5g}" for name, value in best)
            lines.append(f"  best objective {scores.min():.4f} at {values}")
    for point, state in standing.progress.items():
        for entry in state.failures:
            reason, log = setup.store.failure(entry)
            outcome = "failed" if state.failed else "lost a subvolume"
            where = f"z = {entry.redshift:g}, subvolume {min(entry.subvolumes)}"
            lines.append(f"{point} {outcome} ({where}): {reason}\n  log: {log}")
    unusable = {
        point: reason
        for table in tables.values()
        for point, reason, log in zip(table.ids, table.reasons, table.logs, strict=True)
        if reason and not log
    }
    return lines + [f"{point} cannot be used: {reason}" for point, reason in unusable.items()]
