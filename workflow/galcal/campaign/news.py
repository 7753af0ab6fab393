"""A step of a campaign, in words and counts for the user."""

from galcal.campaign.campaign import Campaign
from galcal.campaign.outlook import outlook
from galcal.campaign.planner import Step
from galcal.campaign.points import Point
from galcal.files import read_json_or
from galcal.progress import News
from galcal.store.progress import progress

MOST_NAMED = 3


def plan_in_words(campaign: Campaign, step: Step) -> str:
    """What a dry run says."""
    notes = dict.fromkeys(note for each in step.standing.calibrations for note in each.notes)
    if step.ending != "recheck":
        return " ".join([*notes, str(outlook(step.standing, step.missing))])
    manifest, runs = campaign.rounds[step.name], campaign.setup.study.method.runs
    changes = manifest.details["changes"]
    named = ", ".join(changes[:MOST_NAMED]) + (" and more" if len(changes) > MOST_NAMED else "")
    ahead = outlook(step.standing, step.standing.missing)
    return (
        f"Changed since the stored runs were made: {named}. Model runs needed now: "
        f"{len(manifest.points)} parameter sets, repeated to see whether the model has changed. "
        f"At most {runs * len(step.standing.calibrations)} more may follow if it has, and "
        f"{ahead.sets + ahead.later} if not."
    )


def news_of(campaign: Campaign, step: Step) -> News:
    standing, setup, rounds = step.standing, campaign.setup, campaign.rounds
    cheap_cost = setup.cheap_cost() or 0

    def worth(points: list[Point]) -> float:
        paid = (point for point in points if point.role != "fiducial")
        return sum(cheap_cost if point.cheap else 1 for point in paid)

    waiting = [point for point, _ in standing.missing]

    def count() -> tuple[float, int]:
        index, snapshots = setup.store.index(point.id for point in waiting), setup.study.snapshots
        states = [progress(index[p.id], snapshots, standing.needs(*p.key[1:])) for p in waiting]
        ended = [point for point, state in zip(waiting, states, strict=True) if not state.missing]
        return worth(ended), sum(state.failed for state in states)

    proposals = (read_json_or(rounds.proposal(name), {}) for name in rounds.numbered())
    best = next(filter(None, proposals), {}).get("best", {}) if campaign.has_run else {}
    scores = ", ".join(
        f"{value:.3g}" + f" ({name})" * (len(best) > 1) for name, value in best.items()
    )
    first = not campaign.has_run and step.ending != "report"
    return News(
        title={"propose": f"round {step.name}", "recheck": "recheck", "report": "report"}[
            step.ending
        ],
        done=worth(list(standing.points.values())) - worth(waiting),
        failed=sum(state.failed for state in standing.progress.values()),
        now=worth(waiting),
        later=outlook(standing, []).later,
        best=f"; best objective {scores}" if scores else "",
        remark=plan_in_words(campaign, step) if first or step.ending == "recheck" else "",
        count=count,
    )
