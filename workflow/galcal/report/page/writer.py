"""Put the page together."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from galcal.campaign.outlook import cpu_hours
from galcal.campaign.products import Products
from galcal.files import write_text
from galcal.report import tables, wording
from galcal.report.cells import logarithm_text, number_text
from galcal.report.page.attachments import downloads, pictures
from galcal.report.page.explorer import explorer_data
from galcal.report.results import Results
from galcal.report.variants import variant_table

MOST_BYTES = 9_600_000
"""Under the 10 MB at which many mail servers stop."""
EXPLORER_BYTES, PICTURE_BYTES = 3_000_000, 3_000_000
"""The most that each takes of it. Downloads have the rest."""
LINK_BYTES = 150
"""The markup round one download."""


def write_report(results: Results, products: Products, figures: Sequence[dict[str, Any]]) -> None:
    """`figures` are the captions of those that were drawn, the best fit first."""
    here, study, variants = Path(__file__).parent, results.summary, results.variants
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([here, here.with_name("figures")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    share, names = EXPLORER_BYTES // len(variants), [figure["name"] for figure in figures]
    content = {
        "study": study,
        "variants": variants,
        "prefix": products.prefix,
        "figures": figures,
        "pictures": pictures(results.root / "figures", names, PICTURE_BYTES),
        "explorer": [explorer_data(study, variant, share) for variant in variants.values()],
        "provenance": json.dumps(study["provenance"], indent=1),
        "tables": tables,
        "wording": wording,
        "variant_table": variant_table,
        "number": number_text,
        "logarithm": logarithm_text,
        "cpu_hours": cpu_hours,
    }
    page = templates.get_template("report.html")
    files = [form.format(name) for name in names for form in ("figures/{}.pdf", "tables/{}.csv")]
    files += [*products.tables, "summary.json"]
    taken = len(page.render(content, downloads={}).encode()) + LINK_BYTES * len(files)
    carried = downloads(results.root, files, MOST_BYTES - taken)
    write_text(results.root / "report.html", page.render(content, downloads=carried))
