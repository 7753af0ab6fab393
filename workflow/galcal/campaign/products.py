"""The names of the files that a study ends with, known before any run is made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from galcal.campaign.setup import Setup
    from galcal.problem.data.observed import Observation

STUDY_FAMILY = "fit"
"""Its figures show all variants together. The other families are drawn for each."""


@dataclass(frozen=True)
class Products:
    """Paths are relative to the study's folder."""

    variants: list[str]
    variant_files: list[str]
    """In each variant's folder, beside its `emulator`."""
    figures: dict[str, list[str]]
    """By family."""
    tables: list[str]
    final_members: int
    """Of the emulator that is trained after the search; 0 if the search trains its own."""
    final_chains: int

    def prefix(self, variant: str) -> str:
        return f"{variant}_" if len(self.variants) > 1 else ""

    def figure_files(self, family: str) -> list[str]:
        """Each figure twice and its numbers, then the family's captions."""
        patterns = ("figures/{}.png", "figures/{}.pdf", "tables/{}.csv")
        files = [pattern.format(name) for name in self.figures[family] for pattern in patterns]
        return [*files, f"rounds/final/captions/{family}.json"]

    def all_figure_files(self) -> list[str]:
        return [name for family in self.figures for name in self.figure_files(family)]

    def of_variant(self, variant: str) -> list[str]:
        return [f"variants/{variant}/{name}" for name in (*self.variant_files, "emulator")]

    def extras(self, target: str) -> list[str]:
        name = {"validation": "validation", "learning": "learning_curves"}[target]
        stems = [f"extras/{target}/{self.prefix(variant)}{name}" for variant in self.variants]
        return [f"{stem}.{kind}" for stem in stems for kind in ("png", "pdf", "csv")]

    def by_stage(self) -> dict[str, list[str]]:
        analysed = [name for variant in self.variants for name in self.of_variant(variant)]
        return {
            "analyse": [*analysed, "summary.json", *self.tables],
            "figures": [*self.all_figure_files(), "report.html"],
            "extras": self.extras("validation") + self.extras("learning"),
        }

    def main_files(self) -> list[str]:
        stages = self.by_stage()
        return stages["analyse"] + stages["figures"]


def panel_of(data: "Observation") -> str | None:
    """The same for data sets that measure the same thing, and so may share a panel."""
    if not data.measured:
        return None
    along_z = data.measured.kind in ("dndz", "history")
    redshifts = None if along_z else data.redshift_limits()
    return str((data.statistic, redshifts, data.flux_limit, data.differential))


def drawn_from_zero(setup: "Setup") -> list[str]:
    """The fitted redshift distributions of unit area, which stored runs can continue to z = 0."""
    statistics = {name: data.measured for name, data in setup.plan.observations.items()}
    normalised = [
        name for name, statistic in statistics.items() if statistic and statistic.normalised
    ]
    return [] if setup.full.gives_curves else normalised


def products_of(setup: "Setup") -> Products:
    from galcal.campaign.fits import final_size, most_runs
    from galcal.methods.emulator.recipes import choose_recipe

    study, plan = setup.study, setup.plan
    variants = study.variant_names()
    networks = any(
        choose_recipe(study.method.emulator, most_runs(setup, v)) != "gp" for v in variants
    )
    several = len(plan.observations) > 1
    fitted = {panel_of(data) for data in plan.observations.values()} - {None}
    rivals = [panel_of(data) in fitted for data in plan.comparisons.values()]
    forecasts = [f"forecast_{kind}" for kind in ("totals", "counts", "dndz", "bias")]
    tables = ["runs", "other_runs", "progress", "fit", "features", "parameters", "accuracy"]
    tables += ["sensitivity", "one_at_a_time"] + ["redshifts"] * bool(drawn_from_zero(setup))
    tables += ["training"] * networks + ["tension", "tension_curves"] * several
    tables += ["comparisons"] * bool(rivals) + forecasts * bool(study.surveys)
    files = [f"{name}.csv" for name in tables]
    files += ["posterior.nc", "objective.json", "explorer.json", "result.json"]
    files += filter(None, [setup.simulator.best_fit_name])
    each = {
        "forecasts": ["forecast_counts", "forecast_bias"] * bool(study.surveys),
        "posterior": ["corner"],
        "emulator": ["emulator_accuracy"]
        + ["training"] * networks
        + ["fiducial"] * bool(setup.fiducial()),
        "sensitivity": ["sensitivity", "one_at_a_time"],
        "tension": ["weights", "trade_off"] * several,
    }
    products = Products(variants, files, {}, [], *final_size(setup))
    prefixes = list(map(products.prefix, variants))
    together = ["best_fit", "progress"] + ["measurements"] * any(rivals)
    products.figures[STUDY_FAMILY] = together + ["predictions"] * (not all(rivals))
    for family, names in each.items():
        if names:
            products.figures[family] = [prefix + name for prefix in prefixes for name in names]
    names = ["parameters", "goodness"] + ["forecasts"] * bool(study.surveys)
    names = [prefix + name for prefix in prefixes for name in names] + ["variants"] * (
        len(variants) > 1
    )
    products.tables.extend(f"tables/{name}.{kind}" for name in names for kind in ("tex", "csv"))
    return products
