"""Tell the user what the next step costs, and how the fit is going."""

from collections.abc import Mapping, Sequence

from galcal.campaign.points import Point
from galcal.campaign.standing import Standing
from galcal.campaign.table import RunTable


def describe_cost(
    standing: Standing, missing: Sequence[tuple[Point, Mapping[float, list[int]]]]
) -> str:
    snapshots = sum(len(left) for _, left in missing)
    subvolumes = sum(len(numbers) for _, left in missing for numbers in left.values())
    text = f"Model runs needed now: {len(missing)} parameter sets"
    if snapshots > len(missing) or subvolumes > snapshots:
        text += f" ({snapshots} snapshots, {subvolumes} subvolumes)"
    remaining = {
        each: each.remaining(standing.counted[each.variant]) for each in standing.calibrations
    }
    if later := sum(remaining.values()):
        rounds = max(each.rounds_left(left) for each, left in remaining.items())
        within = f"at most {rounds} rounds" if rounds > 1 else "one round"
        return f"{text}. At most {later} more may follow, in {within}."
    return f"{text}. No further round follows."


def describe_best(standing: Standing, tables: Mapping[str, RunTable]) -> str:
    parts = []
    for variant in standing.setup.study.variant_names():
        table, objective = tables[variant], standing.setup.objective(variant)
        rows = table.rows()
        best = objective(table.log_y(objective, rows)).min()
        name = f"{variant}: " if len(tables) > 1 else ""
        parts.append(f"{name}best objective {best:.4f} after {len(rows)} runs")
    return "; ".join(parts) + "."
