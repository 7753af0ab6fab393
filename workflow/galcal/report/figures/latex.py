"""Tables for a paper. They need no LaTeX package."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from galcal.problem.symbols import symbol
from galcal.report.export import latex_text
from galcal.report.results import Results, Variant


def number(value: float, width: float = 0) -> str:
    """Three significant figures, or more where an interval of this `width` needs them."""
    if not math.isfinite(value):
        return "--"
    ratio = abs(value) / width if width > 0 and value else 1
    digits = min(10, max(3, 2 + math.floor(math.log10(ratio))))
    return f"{float(f'{value:.{digits}g}'):.10g}"


def parameter_latex(variant: Variant, credit: str) -> str:
    table, rows = variant.table("parameters"), []
    header = ["Parameter", "Prior", "Best fit", "Posterior (68\\%)", "Confirmed models"]
    extra = {"fiducial": "Fiducial", "nearest_fiducial": "Nearest good model"}
    extra = {column: title for column, title in extra.items() if column in table}
    for parameter, row in zip(variant.summary["parameters"], table.itertuples(), strict=True):
        width = row.p84 - row.p16
        rows.append(
            [
                _name(parameter) + ("\\textsuperscript{\\dag}" if pd.notna(row.at_bound) else ""),
                f"$[{row.low:g}, {row.high:g}]$",
                f"${number(row.best, width)}$",
                _interval(row.p16, row.median, row.p84),
                f"$[{number(row.confirmed_low, width)}, {number(row.confirmed_high, width)}]$",
                *(f"${number(getattr(row, column), width)}$" for column in extra),
            ]
        )
    return _tabular(
        [*header, *extra.values()], rows, f"{credit}. A dagger marks a parameter at a bound."
    )


def variants_table(results: Results) -> pd.DataFrame:
    """Each variant's best fit in a column, with its errors and objective underneath."""
    columns = {}
    for name, variant in results.variants.items():
        errors = {f"error in {data}": error for data, error in variant.best["datasets"].items()}
        columns[name] = (
            variant.best["parameters"] | errors | {"objective": variant.best["objective"]}
        )
    order = sorted(
        dict.fromkeys(k for c in columns.values() for k in c),
        key=lambda key: (
            not any(key in variant.best["parameters"] for variant in results.variants.values())
        ),
    )
    return (
        pd.DataFrame(columns).loc[order].rename_axis("quantity").reset_index(allow_duplicates=True)
    )


def variants_latex(results: Results, credit: str) -> str:
    variants = results.variants.values()
    names = {p["name"]: _name(p) for variant in variants for p in variant.summary["parameters"]}
    rows = [
        [
            names.get(name, latex_text(name)),
            *(f"${number(v)}$" if pd.notna(v) else "--" for v in values),
        ]
        for name, *values in variants_table(results).itertuples(index=False)
    ]
    header = ["", *(latex_text(variant.summary["label"]) for variant in variants)]
    return _tabular(header, rows, f"{credit}. A dash marks a parameter that was not varied.")


def forecast_latex(totals: pd.DataFrame, credit: str) -> str:
    header = ["Survey", r"$F$ [$10^{-16}$ erg s$^{-1}$ cm$^{-2}$]", "$z$", "Best fit [deg$^{-2}$]"]
    rows = [
        [
            latex_text(row.survey),
            f"{row.flux_limit_erg_s_cm2 * 1e16:g}",
            f"{row.z_low:g}--{row.z_high:g}",
            number(row.per_deg2_best),
            f"{number(row.per_deg2_low)}--{number(row.per_deg2_high)}",
            f"{row.published_low:g}--{row.published_high:g}" if pd.notna(row.published_low) else "",
        ]
        for row in totals.itertuples()
    ]
    return _tabular([*header, "Confirmed models", "Published"], rows, credit)


def _interval(low: float, middle: float, high: float) -> str:
    """All three numbers end at the second significant figure of the smaller error."""
    smaller = min(middle - low, high - middle) or abs(middle) or 1
    places = max(0, 1 - math.floor(math.log10(smaller)))
    return f"${middle:.{places}f}^{{+{high - middle:.{places}f}}}_{{-{middle - low:.{places}f}}}$"


def _name(parameter: Mapping[str, Any]) -> str:
    if parameter["label"]:
        return latex_text(parameter["label"])
    return symbol(parameter["name"]) or latex_text(parameter["name"])


def _tabular(header: Sequence[str], rows: Sequence[Sequence[str]], comment: str) -> str:
    lines = [" & ".join(cells) + r" \\" for cells in (header, *rows)]
    opening = rf"\begin{{tabular}}{{l{'c' * (len(header) - 1)}}}"
    body = [opening, r"\hline", lines[0], r"\hline", *lines[1:], r"\hline", r"\end{tabular}"]
    return "\n".join([f"% {' '.join(comment.split())}", *body, ""])
