"""The corner plot: of the posterior or, where that is withheld, of the best real runs."""

from collections.abc import Iterator

import numpy as np

from galcal.report.figures.corner import Corner
from galcal.report.figures.style import Plot
from galcal.report.results import Variant
from galcal.report.wording import Summary, is_verified, range_name, range_notes

MOST_PARAMETERS = 36
"""Thirty, and a few nuisance parameters."""
MOST_DRAWS, DRAWS_IN_TABLE = 20_000, 1000
MOST_RUNS = 300


def plots(study: Summary, variant: Variant) -> Iterator[Plot]:
    yield (_runs if "posterior" in variant.summary["withheld"] else _posterior)(study, variant)


def _posterior(study: Summary, variant: Variant) -> Plot:
    draws, own, parameters = variant.posterior, variant.summary, variant.sampled
    widths = [draws[p["name"]].std() / np.ptp(p["range"]) for p in parameters]
    shown = [parameters[i] for i in sorted(np.argsort(widths)[:MOST_PARAMETERS])]
    names, best = [p["name"] for p in shown], variant.best["parameters"] | variant.best["nuisance"]
    values = draws[names].to_numpy()[:: -(-len(draws) // MOST_DRAWS)]
    corner = Corner(shown, values, np.array([best[name] for name in names]))
    corner.draw_density()
    caption = "Emulated, with its 68% and 95% regions. Lines mark the best real run."
    if len(shown) < len(parameters):
        caption += f" These are the {len(shown)} best-constrained parameters."
    caption += " The numbers are a sample of its draws; posterior.nc has them all."
    table = draws[:: -(-len(draws) // DRAWS_IN_TABLE)].astype(np.float32)
    if not is_verified(own):
        table.insert(len(parameters), "posterior", "unverified", allow_duplicates=True)
    caption, remark = (
        " ".join([caption, *range_notes(study, own)]),
        range_name(study, own, "68%, 95%"),
    )
    return Plot("corner", "Posterior", caption, corner.figure, table, remark)


def _runs(_: Summary, variant: Variant) -> Plot:
    shown = variant.summary["parameters"][:MOST_PARAMETERS]
    names, objective = [p["name"] for p in shown], variant.table("progress")["objective"]
    order = objective.dropna().sort_values(kind="stable").index[:MOST_RUNS]
    runs = variant.runs.loc[order]
    values = runs[names].to_numpy(float)
    corner = Corner(shown, values, values[0], whole_ranges=True)
    corner.draw_runs()
    caption = (
        "Real runs, darker for a lower objective, and on the diagonal lower down. Lines mark the "
        "best. The posterior is not drawn, as the emulator has not passed its test."
    )
    table = runs[names].copy()
    table.insert(len(names), "objective", objective[order], allow_duplicates=True)
    return Plot("corner", "Where the runs lie", caption, corner.figure, table, "Real runs")
