"""The tables for a paper, each as LaTeX and as CSV."""

from collections.abc import Iterator

import pandas as pd

from galcal.campaign.products import Products
from galcal.report.cells import Table
from galcal.report.results import Results
from galcal.report.tables import forecast_table, goodness_numbers, goodness_table, parameter_table
from galcal.report.variants import variant_numbers, variant_table


def paper_tables(results: Results, products: Products) -> Iterator[tuple[str, Table, pd.DataFrame]]:
    """With the stem of their files."""
    study = results.summary
    for name, variant in results.variants.items():
        prefix, own = products.prefix(name), variant.summary
        yield f"{prefix}parameters", parameter_table(study, variant), variant.table("parameters")
        yield f"{prefix}goodness", goodness_table(own), goodness_numbers(own)
        if own["forecasts"]:
            totals = variant.table("forecast_totals")
            yield f"{prefix}forecasts", forecast_table(study, variant), totals
    if "comparison" in study:
        yield "variants", variant_table(study), variant_numbers(study)
