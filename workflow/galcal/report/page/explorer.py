"""What the report's explorer needs to show and score a variant's curves in the browser."""

from typing import Any

from galcal.files import read_json
from galcal.report.cells import has_symbol, symbol
from galcal.report.export import strict
from galcal.report.page.mathtext import as_runs
from galcal.report.page.packing import packed_emulator
from galcal.report.results import Variant
from galcal.report.tables import prior_cell
from galcal.report.wording import Summary, fiducial_name, score_source, score_text

_LABELS = ("title", "x_label", "y_label")


def explorer_data(study: Summary, variant: Variant, budget: int) -> dict[str, Any]:
    """The emulator takes at most about `budget` bytes, and none if it has passed no test."""
    own, fit = variant.summary, variant.table("fit")
    stored = read_json(variant.folder / "explorer.json")
    datasets = []
    for data, further in zip(own["datasets"], stored.pop("datasets"), strict=True):
        rows, axes = fit[fit["dataset"] == data["name"]], data["axes"]
        columns = {
            key: rows[key].to_numpy() for key in ("observed", "observed_low", "observed_high")
        }
        labels = {key: as_runs(axes[key]) for key in _LABELS}
        datasets.append({"name": data["name"], "x": data["x"]} | axes | labels | columns | further)
    best = variant.best
    fresh = f" The tables give {score_text(best)}, {score_source(best).split(';')[0]}."
    return dict(
        strict(
            stored
            | {
                "label": own["label"],
                "parameters": list(map(_slider, own["parameters"])),
                "nuisance": list(map(_slider, own["nuisance"])),
                "best_nuisance": list(best["nuisance"].values()),
                "best_remark": fresh * bool(best["score"]["fresh_runs"]),
                "fiducial_name": fiducial_name(study),
                "datasets": datasets,
                "objective": read_json(variant.folder / "objective.json"),
                "withheld": own["withheld"],
                "emulator": packed_emulator(variant, budget) if stored["region"] else None,
            }
        )
    )


def _slider(parameter: dict[str, Any]) -> dict[str, Any]:
    shown = {"symbol": symbol(parameter).html, "prior": prior_cell(parameter).html}
    return parameter | shown | {"named": has_symbol(parameter)}
