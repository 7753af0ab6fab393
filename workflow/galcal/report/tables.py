"""The tables of the page and of a paper."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from galcal.report.cells import (
    DASH,
    Cell,
    Table,
    exact,
    has_symbol,
    interval,
    number,
    plus_minus,
    span,
    symbol,
    words,
)
from galcal.report.results import Variant
from galcal.report.wording import (
    CONFIRMED,
    Summary,
    is_verified,
    range_name,
    range_notes,
    score_source,
)

_DAGGER = Cell(r"${}^\dagger$", "<sup>†</sup>")


def by_columns(columns: Mapping[str, list[Cell]], notes: list[str]) -> Table:
    return Table(list(columns), list(zip(*columns.values(), strict=True)), notes)


def naming_columns(parameters: list[dict[str, Any]]) -> dict[str, list[Cell]]:
    """Where a parameter has a symbol or label, its name in the study stands beside it."""
    columns = {"Parameter": [symbol(parameter) for parameter in parameters]}
    if any(map(has_symbol, parameters)):
        columns["Name"] = [words(parameter["name"]) for parameter in parameters]
    return columns


def parameter_table(study: Summary, variant: Variant) -> Table:
    own, table = variant.summary, variant.table("parameters")
    rows, columns, notes = list(table.itertuples()), naming_columns(variant.sampled), []
    widths = (table["p84"] - table["p16"]).fillna(table["confirmed_high"] - table["confirmed_low"])
    whole = [parameter["integer"] for parameter in variant.sampled]
    widths = widths.fillna(0).mask(pd.Series(whole), 1)

    def values(column: str) -> list[Cell]:
        return list(map(number, table[column], widths))

    columns["Prior"] = list(map(prior_cell, variant.sampled))
    pressed = table["at_bound"].notna()
    pairs = zip(values("best"), pressed, strict=True)
    columns["Best fit"] = [cell + _DAGGER if flag else cell for cell, flag in pairs]
    if why := own["withheld"].get("posterior"):
        notes.append(f"No intervals are given, since the posterior is unverified. {why}")
    else:
        columns[range_name(study, own)] = [interval(r.p16, r.median, r.p84) for r in rows]
        notes += range_notes(study, own)
    as_papers = not own["posterior"]["real_draws"]
    if as_papers:
        ends = table["confirmed_low"], table["confirmed_high"]
        columns["Confirmed models"] = list(map(span, *ends, widths))
        notes.append(CONFIRMED)
    if "fiducial" in table:
        columns["Fiducial"] = values("fiducial")
        if as_papers:
            columns["Nearest good model"] = values("nearest_fiducial")
    return by_columns(columns, notes + ["† At a bound of its range."] * bool(pressed.any()))


def forecast_table(study: Summary, variant: Variant) -> Table:
    table = variant.table("forecast_totals")
    columns = {
        "Survey": list(map(words, table["survey"])),
        "Flux [erg s⁻¹ cm⁻²]": list(map(exact, table["flux_limit_erg_s_cm2"])),
        "Redshifts": list(map(_bounds, table["z_low"], table["z_high"])),
    }
    ranges, notes = _range_columns(study, variant.summary, table, "per_deg2_")
    columns |= ranges
    notes.insert(0, "Hα+[NII] emitters per square degree.")
    if len(sources := table["published_by"].dropna().unique()):
        columns["Published"] = list(map(_bounds, table["published_low"], table["published_high"]))
        notes.append(f"Published: {'; '.join(map(str, sources))}.")
    return by_columns(columns, notes)


def feature_table(study: Summary, variant: Variant) -> Table:
    table = variant.table("features")
    columns = {name: list(map(words, table[key])) for name, key in _FEATURE_NAMES.items()}
    columns["Data"] = list(map(number, table["observed"]))
    ranges, notes = _range_columns(study, variant.summary, table, "")
    if table["fiducial"].notna().any():
        ranges["Fiducial"] = list(map(number, table["fiducial"]))
    return by_columns(columns | ranges, notes)


_FEATURE_NAMES = {"Data set": "dataset", "Quantity": "quantity"}


def goodness_numbers(own: Summary) -> pd.DataFrame:
    """A row for each data set. One with no weight has only its errors."""
    rows = [
        {"dataset": data["name"], "weight": data["weight"], "points": len(data["x"])}
        | {"error": own["best"]["score"]["datasets"][data["name"]]}
        | {"fiducial_error": own["fiducial"] and own["fiducial"]["datasets"][data["name"]]}
        | {key: (data["fit"] or {}).get(key) for key in ("chi2", "discrepancy", "predictive")}
        for data in own["datasets"]
    ]
    return pd.DataFrame(rows).assign(posterior=own["verdict"]["posterior"])


def goodness_table(own: Summary) -> Table:
    table, best, fiducial = goodness_numbers(own), own["best"], own["fiducial"]

    def values(column: str, total: Cell = DASH, form: Any = number) -> list[Cell]:
        return [*map(form, table[column]), total]

    score = best["score"]
    columns = {
        "Data set": values("dataset", words("Objective; all"), words),
        "Weight": values("weight", form=exact),
        "Points": values("points", exact(best["points"]), exact),
        "χ²": values("chi2", number(best["chi2"], 1), lambda chi2: number(chi2, 1)),
        "Error": values(
            "error", plus_minus(score["objective"], score["fresh_runs"] and score["error"])
        ),
    }
    if fiducial:
        columns["Fiducial's error"] = values("fiducial_error", number(fiducial["objective"]))
    columns["Discrepancy [dex]"] = values("discrepancy", form=_hundredths)
    notes = [
        f"The best fit's errors and χ² are {score_source(best)}.",
        "χ² is by the observed errors alone. The discrepancy is how far the model must be allowed "
        "to miss beyond those and its own noise.",
    ]
    if "posterior" not in own["withheld"]:
        title = "Predictive p" + ("" if is_verified(own) else " (unverified)")
        columns[title] = values(
            "predictive", _hundredths(own["verdict"]["predictive"]), _hundredths
        )
        notes.append("p is the chance that data drawn from the posterior would fit it worse.")
    if bare := [d["name"] for d in own["datasets"] if d["fit"] and not d["fit"]["has_errors"]]:
        notes.append(f"χ² takes 0.1 dex for the errors that are lacking in {', '.join(bare)}.")
    return by_columns(columns, notes)


def _range_columns(
    study: Summary, own: Summary, table: pd.DataFrame, prefix: str
) -> tuple[dict[str, list[Cell]], list[str]]:
    def parts(*names: str) -> list[pd.Series]:
        return [table[prefix + name] for name in names]

    columns = {"Best fit": list(map(number, *parts("best")))}
    if table[prefix + "median"].isna().all():
        return columns | {"Confirmed models": list(map(span, *parts("low", "high")))}, [CONFIRMED]
    columns[range_name(study, own)] = list(map(interval, *parts("p16", "median", "p84")))
    columns["95%" + ("" if is_verified(own) else " (unverified)")] = list(
        map(span, *parts("p2.5", "p97.5"))
    )
    source = f"Ranges are from {own['posterior']['real_draws']} real runs at posterior draws"
    noise = ", with the scatter between seeds." if own["best"]["score"]["fresh_runs"] else "."
    return columns, [source + noise, *range_notes(study, own)]


def _hundredths(value: float | None) -> Cell:
    if value is None or pd.isna(value):
        return DASH
    return words("< 0.01") if value < 0.005 else words(f"{value:.2f}")


def _bounds(low: float, high: float) -> Cell:
    return DASH if pd.isna(low) else exact(low) + words(" to ") + exact(high)


def prior_cell(parameter: Mapping[str, Any]) -> Cell:
    prior = parameter["prior"] or {}
    shape = next((name for name, given in prior.items() if given), None)
    cell = _bounds(*parameter["range"])
    if shape:
        centre, width = map(exact, prior[shape])
        cell += words(f", {shape}(") + centre + words(", ") + width + words(")")
    return cell + words(
        ", log" * (parameter["log"] and not shape) + ", whole" * parameter["integer"]
    )
