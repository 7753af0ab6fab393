"""Survey forecasts."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from galcal.problem.statistics.quantities import STATISTICS
from galcal.report.figures.style import Plot, colour, panels, plain
from galcal.report.results import Variant

_COUNTS, _DNDZ = STATISTICS["halpha_counts"], STATISTICS["halpha_dndz"]
_RANGE = "Lines are the best real run and shading spans the confirmed models."


def forecast_plots(variant: Variant) -> Iterator[Plot]:
    if not variant.has("forecast_totals"):
        return
    totals, counts, dndz, bias = (
        variant.table(f"forecast_{kind}") for kind in ("totals", "counts", "dndz", "bias")
    )
    if totals["per_deg2_best"].isna().all():
        return
    figure, (left, right) = panels(2)
    _draw(left, counts, "flux_erg_s_cm2", "per_deg2")
    for position, survey in enumerate(totals.itertuples()):
        if pd.notna(survey.published_low):
            low, high = survey.published_low, survey.published_high
            left.errorbar(
                survey.flux_limit_erg_s_cm2,
                (low + high) / 2,
                (high - low) / 2,
                fmt="none",
                color=colour(position),
                capsize=3,
                label=plain(f"{survey.survey}: {survey.published_by}"),
            )
    left.set(xscale="log", yscale="log", xlabel=_COUNTS.x.label, ylabel=_COUNTS.y.label)
    left.legend(loc="lower left", fontsize="x-small")
    _draw(right, dndz, "z", "per_deg2_per_z")
    right.set(xlabel=_DNDZ.x.label, ylabel=_DNDZ.y.label, ylim=(0, None))
    caption = (
        f"Hα+[NII] emitters in each survey's redshift range. {_RANGE} Bars are published ranges."
    )
    table = pd.concat([counts, dndz], ignore_index=True)
    yield Plot("forecast_counts", "Survey counts", caption, figure, table)

    figure, (left, right) = panels(2)
    _draw(left, bias, "z", "bias")
    left.set(xlabel=_DNDZ.x.label, ylabel="effective linear bias")
    left.legend()
    _draw(right, bias, "z", "halo_msun_over_h", scale=1e-12)
    right.set(xlabel=_DNDZ.x.label, ylabel=r"mean host halo mass $[10^{12}\,h^{-1}M_\odot]$")
    caption = f"The hosts of emitters above each flux limit; bias of Tinker et al. (2010). {_RANGE}"
    yield Plot("forecast_bias", "Survey clustering", caption, figure, bias)


def _draw(axes: Axes, table: pd.DataFrame, x: str, y: str, scale: float = 1) -> None:
    for position, (survey, rows) in enumerate(table.groupby("survey", sort=False)):
        low, best, high = (scale * rows[f"{y}_{part}"] for part in ("low", "best", "high"))
        axes.fill_between(rows[x], low, high, color=colour(position), alpha=0.2, linewidth=0)
        axes.plot(rows[x], best, color=colour(position), label=plain(str(survey)))
