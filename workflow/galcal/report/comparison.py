"""Which variant the data prefer, on terms that are the same for all."""

import math
from collections.abc import Mapping
from typing import Any

from galcal.report.cells import logarithm_text

Variants = Mapping[str, Mapping[str, Any]]
"""Their parts of the summary, by name."""

STRENGTHS = ((5, "very strongly"), (3, "strongly"), (1, "moderately"))
"""The least log Bayes factor, less its error, for each word (Kass & Raftery 1995)."""
SIGMAS = 2
"""A difference under this many times its error is none."""


def compare(variants: Variants, divisor: float, *, laplace: bool = False) -> dict[str, Any]:
    """A study's variants share data and likelihood, so only weights can part their evidences.

    `divisor` is that of the first variant's objective.
    """
    terms = _common_terms(variants, divisor)
    groups: dict[tuple[float, ...], list[str]] = {}
    for name, own in variants.items():
        if own["evidence"]["log_z"] is not None:
            groups.setdefault(tuple(data["weight"] for data in own["datasets"]), []).append(name)
    group = next((names for names in groups.values() if len(names) > 1), [])
    ranked = sorted(group, key=lambda name: -variants[name]["evidence"]["log_z"])
    for name, own in terms.items():
        own["log_bayes_factor"], own["log_bayes_error"] = (
            _log_bayes(variants[name], variants[ranked[0]]) if name in group else (None, None)
        )
    found = (
        _by_evidence(variants, terms, ranked, laplace) if ranked else _by_objective(variants, terms)
    )
    return found | {"variants": terms}


def _common_terms(variants: Variants, divisor: float) -> dict[str, dict[str, Any]]:
    """Each best fit's objective by the first variant's weights, and chi2 over data that all fit."""
    first = next(iter(variants.values()))
    weights = {data["name"]: data["weight"] for data in first["datasets"]}
    fits = {name: [data["fit"] for data in own["datasets"]] for name, own in variants.items()}
    shared = [all(column) for column in zip(*fits.values(), strict=True)]
    terms = {}
    for name, own in variants.items():
        common = [fit for fit, in_all in zip(fits[name], shared, strict=True) if in_all]
        errors = own["best"]["score"]["datasets"]
        terms[name] = {"objective": sum(weights[key] * errors[key] for key in errors) / divisor}
        terms[name] |= {key: sum(fit[key] for fit in common) for key in ("chi2", "points")}
    return terms


def _log_bayes(one: Mapping[str, Any], other: Mapping[str, Any]) -> tuple[float, float]:
    a, b = one["evidence"], other["evidence"]
    return a["log_z"] - b["log_z"], 0 if one is other else math.hypot(a["error"], b["error"])


def _by_evidence(
    variants: Variants, terms: Variants, ranked: list[str], laplace: bool
) -> dict[str, Any]:
    best, second = (variants[name] for name in ranked[:2])
    factor, error = _log_bayes(best, second)
    strength = next((word for least, word in STRENGTHS if factor - error >= least), None)
    decided = strength is not None and factor >= SIGMAS * error
    verified = all(variants[name]["evidence"]["verified"] for name in ranked)
    text = (
        f"The evidence {strength} prefers {best['label']} to {second['label']}"
        if decided
        else f"The evidence does not decide between {best['label']} and {second['label']}"
    )
    text += f" (ln B = {logarithm_text(factor, error)}"
    text += ", on a scale set by the Laplace likelihood's b)" if laplace else ")"
    text += ", and this is verified" if verified else ", but this is unverified"
    if not verified:
        chi2 = (terms[name]["chi2"] for name in ranked[:2])
        text += " (their best real runs have χ² = {:.1f} and {:.1f})".format(*chi2)
    if apart := [own["label"] for name, own in variants.items() if name not in ranked]:
        text += f"; the evidence of {' and '.join(apart)} cannot be compared with theirs"
    preferred = ranked[0] if decided else None
    return {"text": f"{text}.", "by": "evidence", "preferred": preferred, "verified": verified}


def _by_objective(variants: Variants, terms: Variants) -> dict[str, Any]:
    best, second = sorted(terms, key=lambda name: terms[name]["objective"])[:2]
    known = all(own["evidence"]["log_z"] is not None for own in variants.values())
    why = "differ in their weights" if known else "lack evidences that can be compared"
    text = (
        f"The variants {why}, so none is verified as preferred; with the same weights, "
        f"{variants[best]['label']} has the lowest objective, {terms[best]['objective']:.3g} "
        f"against {terms[second]['objective']:.3g} for {variants[second]['label']} "
        f"(χ² = {terms[best]['chi2']:.1f} against {terms[second]['chi2']:.1f})."
    )
    return {"text": text, "by": "objective", "preferred": None, "verified": False}
