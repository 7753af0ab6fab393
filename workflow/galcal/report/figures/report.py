"""report.html: one file that opens offline."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from galcal.files import write_text
from galcal.report.cells import number_text as number
from galcal.report.figures.emulator import TESTS
from galcal.report.figures.explorer import explorer_data
from galcal.report.results import Results


@dataclass(frozen=True)
class Shown:
    name: str
    title: str
    caption: str
    variant: str | None


def write_report(results: Results, figures: Sequence[Shown]) -> None:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )

    def picture(name: str) -> str:
        return base64.b64encode((results.root / "figures" / f"{name}.png").read_bytes()).decode()

    described = results.summary["datasets"] + results.summary["comparisons"]
    page = templates.get_template("report.html").render(
        summary=results.summary,
        variants=list(results.variants.values()),
        substitutes=[data for data in described if data["caveat"]],
        figures=figures,
        explorer=[explorer_data(variant) for variant in results.variants.values()],
        provenance=json.dumps(results.summary["provenance"], indent=1),
        tests=TESTS,
        picture=picture,
        number=number,
    )
    write_text(results.root / "report.html", page)
