"""The answer in a few lines, for the terminal."""

import textwrap

from galcal.campaign.campaign import Campaign
from galcal.campaign.outlook import cpu_hours
from galcal.files import read_json_or
from galcal.report.wording import (
    Summary,
    chi2_text,
    forecast_text,
    laplace_b,
    next_step,
    score_text,
)

WIDTH = 100
MOST_VALUES = 15
"""Of the best fit's parameters, which then take three lines or so."""


def closing_words(campaign: Campaign) -> str:
    summary = read_json_or(campaign.folder / "summary.json", {})
    if "verdict" not in summary:
        return "Stopped before the report. Run it again with no target to go on from here."
    lines = [f"{summary['study']} is finished. {summary['credit']}.", *answer_lines(summary)]
    wrapped = [textwrap.fill(line, WIDTH, subsequent_indent="    ") for line in lines]
    report = campaign.folder / "report.html"
    return "\n".join(wrapped + [f"  Report: {report}"] * report.exists())


def answer_lines(summary: Summary) -> list[str]:
    """Of the first variant, and how the others compare."""
    best, cost, several = summary["best"], summary["cost"], "comparison" in summary
    values = [f"{name}={value:.4g}" for name, value in best["parameters"].items()]
    values = values[:MOST_VALUES] + ["…"] * (len(values) > MOST_VALUES)
    whose = f"for {summary['label']}, " * several
    lines = [f"Verdict: {whose}{_verdict(summary)}"]
    lines.append(f"Best fit: objective {score_text(best)} at {', '.join(values)}")
    for survey, forecast in summary["forecasts"].items():
        lines.append(f"{survey}: {forecast_text(summary, forecast['counts'])}")
    if several:
        lines.append(f"Variants: {summary['comparison']['text']}")
    cheap = f" and {cost['cheap_runs']} cheap" if cost["cheap_runs"] else ""
    lines.append(f"Cost: {cost['full_runs']} full{cheap} runs, {cpu_hours(cost['cpu_hours'])}.")
    lines.append(f"Next: {next_step(summary, summary)}")
    return [f"  {line}" for line in lines]


def _verdict(summary: Summary) -> str:
    verdict = summary["verdict"]
    if not verdict["depends_on_parameters"]:
        return str(verdict["text"])
    ranges = "Laplace ranges are" if laplace_b(summary) else "posterior is"
    return (
        f"the fit is {verdict['fit']} ({chi2_text(summary)}); the {ranges} {verdict['posterior']}."
    )
