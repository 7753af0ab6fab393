"""The variants side by side, on the same terms."""

from typing import Any

import pandas as pd

from galcal.report.cells import DASH, Cell, Table, exact, logarithm_text, number, words
from galcal.report.tables import naming_columns
from galcal.report.wording import Summary, is_verified


def variant_numbers(study: Summary) -> pd.DataFrame:
    """A column for each variant: its best fit, and then how it scores."""
    variants, names = study["variants"], [parameter["name"] for parameter in _parameters(study)]
    columns = {}
    for name, own in variants.items():
        scores = {f"error in {k}": v for k, v in own["best"]["score"]["datasets"].items()}
        scores |= study["comparison"]["variants"][name]
        scores |= {"log_z": own["evidence"]["log_z"], "log_z_error": own["evidence"]["error"]}
        scores |= {key: own["verdict"][key] for key in ("fit", "posterior")}
        columns[name] = [*map(own["best"]["parameters"].get, names), *scores.values()]
    table = pd.DataFrame(columns, index=[*names, *scores])
    return table.rename_axis("quantity").reset_index(allow_duplicates=True)


def variant_table(study: Summary) -> Table:
    variants, parameters = list(study["variants"].values()), _parameters(study)
    naming, terms = naming_columns(parameters), list(study["comparison"]["variants"].values())
    rows = [
        [*names, *(_value(parameter, own) for own in variants)]
        for parameter, *names in zip(parameters, *naming.values(), strict=True)
    ]
    scores = {}
    for position, data in enumerate(study["datasets"]):
        errors = (own["best"]["score"]["datasets"][data["name"]] for own in variants)
        scores[f"Error in {data['name']}"] = list(map(number, errors))
        if len(set(weights := [own["datasets"][position]["weight"] for own in variants])) > 1:
            scores[f"Weight of {data['name']}"] = list(map(exact, weights))
    scores["Common objective"] = [number(own["objective"]) for own in terms]
    scores[f"χ² for {terms[0]['points']} points"] = [number(own["chi2"], 1) for own in terms]
    notes = [
        f"The common objective scores every best fit with the weights of {study['label']}.",
        "A dash marks a parameter that was not varied.",
    ]
    if study["comparison"]["by"] == "evidence":
        scores["ln B"] = [_log_bayes(*pair) for pair in zip(terms, variants, strict=True)]
        notes.append("ln B is the log evidence less the highest, among variants of equal weights.")
    scores["Fit"] = [words(own["verdict"]["fit"]) for own in variants]
    scores["Posterior"] = [words(own["verdict"]["posterior"]) for own in variants]
    blank = [words("")] * (len(naming) - 1)
    rows += [[words(title), *blank, *cells] for title, cells in scores.items()]
    return Table([*naming, *(own["label"] for own in variants)], rows, notes)


def _parameters(study: Summary) -> list[dict[str, Any]]:
    variants = study["variants"].values()
    return list({p["name"]: p for own in variants for p in own["parameters"]}.values())


def _value(parameter: Summary, own: Summary) -> Cell:
    return number(own["best"]["parameters"].get(parameter["name"]), parameter["integer"])


def _log_bayes(terms: Summary, own: Summary) -> Cell:
    if (factor := terms["log_bayes_factor"]) is None:
        return DASH
    text = logarithm_text(factor, terms["log_bayes_error"]) if factor else "0"
    return words(text + ("" if is_verified(own) else " (unverified)"))
