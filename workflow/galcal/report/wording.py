"""What the ranges and scores of a summary are called, wherever they are shown."""

from collections.abc import Mapping
from typing import Any

from galcal.methods.strategies.base import EXHAUSTED
from galcal.report.cells import number_text

Summary = Mapping[str, Any]

CONFIRMED = (
    "The confirmed models are the best real runs: their range shows how good fits differ, and is "
    "not a confidence interval."
)
TESTS = {
    "holdout": "hold-out runs",
    "confirm": "confirmation runs",
    "verify": "verification runs",
    "latest": "last fifth of the runs",
}
_SCALES = {
    "none": "in dex",
    "range": "as a share of the span of the data",
    "errors": "in units of the observed errors",
}


def laplace_b(study: Summary) -> float | None:
    likelihood = study["provenance"]["method"]["likelihood"]
    return float(likelihood["b"]) if likelihood["kind"] == "laplace" else None


def fiducial_name(study: Summary) -> str:
    return "Fiducial (Baugh19 values)" if study["simulator"] == "builtin" else "Fiducial model"


def is_verified(own: Summary) -> bool:
    return bool(own["verdict"]["posterior"] == "verified")


def range_name(study: Summary, own: Summary, share: str = "68%") -> str:
    """For a column or legend."""
    name = "Laplace range" if laplace_b(study) else "Posterior"
    return f"{name} ({share}{'' if is_verified(own) else ', unverified'})"


def range_notes(study: Summary, own: Summary) -> list[str]:
    """All that a reader of a variant's ranges must be told."""
    notes = []
    if not is_verified(own):
        notes.append("Unverified: fresh model runs have not confirmed these ranges.")
    if b := laplace_b(study):
        notes.append(
            f"Laplace ranges follow from exp(−objective / b) with b = {number_text(b)}. That "
            "choice sets their width, so they are not measurement errors."
        )
    if own["verdict"]["fit"] == "poor":
        notes.append("The fit is poor: no run matches the data within their errors.")
    return notes


def chi2_text(own: Summary) -> str:
    """Of the best fit. A good fit's can be high, and then needs a word."""
    chi2, points = own["best"]["chi2"], own["best"]["points"]
    high = own["verdict"]["fit"] == "good" and chi2 > 2 * points
    return f"χ² = {chi2:.1f} for {points} points{', before the noise is allowed for' * high}"


def score_text(best: Summary) -> str:
    """The objective as it should be quoted."""
    score = best["score"]
    if not score["fresh_runs"]:
        return number_text(score["objective"])
    error = number_text(float(f"{score['error']:.2g}"))
    return f"{number_text(score['objective'], score['error'])} ± {error}"


def score_source(best: Summary) -> str:
    if fresh := best["score"]["fresh_runs"]:
        return (
            f"from {fresh} run{'s' * (fresh > 1)} with fresh seeds; the run that selected it "
            f"scored {number_text(best['objective'])}"
        )
    return "from the run that selected it, which any noise in the model flatters"


def objective_definition(study: Summary) -> str:
    settings = study["provenance"]["objective"]
    combined = "weighted mean"
    if settings["divide_by"] == "datasets":
        combined = "weighted sum, divided by their number"
    return (
        f"A data set's error is the mean absolute difference between model and data, "
        f"{_SCALES[settings['scale']]}. The objective is the data sets' {combined}: lower is "
        "better."
    )


def forecast_text(study: Summary, counts: Summary) -> str:
    if counts["low"] is None:
        return "no chosen run gives its counts"
    width = counts["high"] - counts["low"]
    middle = counts["median" if counts["range"] == "posterior" else "best"]
    middle, low, high = (number_text(v, width) for v in (middle, counts["low"], counts["high"]))
    name = "range of the confirmed models, not an interval"
    if counts["range"] == "posterior":
        name = "68% Laplace range" if laplace_b(study) else "68%"
        name += "" if counts["verified"] else ", unverified"
    return f"{middle} emitters per deg² ({low} to {high}: {name})"


def next_step(study: Summary, own: Summary) -> str:
    verdict, method = own["verdict"], study["provenance"]["method"]
    more = f"about {verdict['more_runs']:,}"
    if not verdict["depends_on_parameters"]:
        return "Mend the model, so that it reads its parameters, and run the study again."
    if is_verified(own):
        if verdict["fit"] == "poor":
            return (
                "Check the units of the data that are missed, then widen or free more parameters. "
                "Quote the intervals only together with the misfit."
            )
        if laplace_b(study):
            return "Quote the best fit. For intervals, use the default likelihood."
        return "Quote the best fit and the intervals."
    if own["stopped"] == EXHAUSTED:
        return "Quote the best fit. No point is left to run, and runs.csv scores them all."
    if not verdict["more_runs"]:
        return "Raise method.sampler.steps and run the study again."
    if method["kind"] != "emulate":
        return f"For intervals, set method.kind: emulate and raise method.runs by {more}."
    if not own["posterior"]["real_draws"] and (method["verify"] == 0 or not method["waves"]):
        return f"To test the intervals, set method.verify and raise method.runs by {more}."
    return f"Raise method.runs by {more} and run the study again. No run is made twice."
