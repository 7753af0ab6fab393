"""The answer in a few lines, for the terminal."""

import textwrap
from typing import Any

from galcal.campaign.campaign import Campaign
from galcal.campaign.outlook import cpu_hours
from galcal.files import read_json_or

WIDTH = 100


def closing_words(campaign: Campaign) -> str:
    summary = read_json_or(campaign.folder / "summary.json", {})
    if not summary:
        return "Stopped before the report. Run it again with no target to go on from here."
    lines = [f"{summary['study']} is finished. {summary['credit']}."]
    several = len(summary["variants"]) > 1
    for own in summary["variants"].values():
        lines += [f"{own['label']}:"] * several + _variant_lines(own)
    if comparison := summary.get("comparison"):
        lines.append(f"  Variants: {comparison['text']}")
    cost = summary["cost"]
    cheap = f" and {cost['cheap_runs']} cheap" if cost["cheap_runs"] else ""
    lines.append(f"  Cost: {cost['full_runs']} full{cheap} runs, {cpu_hours(cost['cpu_hours'])}.")
    wrapped = [textwrap.fill(line, WIDTH, subsequent_indent="    ") for line in lines]
    report = campaign.folder / "report.html"
    return "\n".join(wrapped + [f"  Report: {report}"] * report.exists())


def _variant_lines(own: dict[str, Any]) -> list[str]:
    best = own["best"]
    values = ", ".join(f"{name}={value:.4g}" for name, value in best["parameters"].items())
    lines = [f"  Verdict: {own['verdict']['text']}"]
    lines.append(f"  Best fit: objective {best['objective']:.3g} at {values}")
    for survey, forecast in own.get("forecasts", {}).items():
        if (counts := forecast["counts"])["median"] is not None:
            middle, low, high = (counts[key] for key in ("median", "low", "high"))
            lines.append(f"  {survey}: {middle:.0f} ({low:.0f} to {high:.0f}) emitters per deg²")
    return lines
