"""Write docs/configuration.md from the schema: python tools/configuration_reference.py"""

import json
from pathlib import Path

from pydantic_core import to_jsonable_python

from galcal.campaign.config import Config, Resources, RuleResources
from galcal.campaign.study import FigureSettings, Study, Validation, Variant
from galcal.methods.settings import EmulatorSettings, Method, SamplerSettings
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.command.settings import CatalogueSettings, Column, CommandSettings
from galcal.models.function import FunctionSettings
from galcal.models.galform.settings import DustSettings, GalformSettings, Properties
from galcal.models.imported import ImportedSettings
from galcal.problem.data.dataset import Columns, Dataset, Units
from galcal.problem.likelihood import LikelihoodSettings
from galcal.problem.nuisance import Nuisance
from galcal.problem.parameter import Parameter
from galcal.problem.prior import Prior
from galcal.problem.statistics.defined import DefinedStatistic, Variable
from galcal.problem.statistics.quantities import STATISTICS
from galcal.problem.survey import Survey
from galcal.problem.targets import ObjectiveSettings

PAGE = Path(__file__).parents[1] / "docs/configuration.md"
BLOCKS = {
    "The study file": Study,
    "`parameters.NAME`": Parameter,
    "`parameters.NAME.prior`": Prior,
    "`datasets.NAME` and `comparisons.NAME`": Dataset,
    "`datasets.NAME.columns`": Columns,
    "`datasets.NAME.units`": Units,
    "`datasets.NAME.nuisance`": Nuisance,
    "`statistics.NAME`": DefinedStatistic,
    "`statistics.NAME.x` and `.y`": Variable,
    "`objective`": ObjectiveSettings,
    "`method`": Method,
    "`method.emulator`": EmulatorSettings,
    "`method.sampler`": SamplerSettings,
    "`method.likelihood`": LikelihoodSettings,
    "`variants.NAME`": Variant,
    "`surveys.NAME`": Survey,
    "`figures`": FigureSettings,
    "`validation`": Validation,
    "`simulator`, of kind `builtin`": BuiltinSettings,
    "`simulator`, of kind `command`": CommandSettings,
    "`simulator.catalogue`": CatalogueSettings,
    "`simulator.catalogue.columns.NAME`": Column,
    "`simulator`, for `galcal.calibrate`": FunctionSettings,
    "`simulator`, of kind `imported`": ImportedSettings,
    "`simulator`, of kind `galform`": GalformSettings,
    "`simulator.properties`": Properties,
    "`simulator.dust`": DustSettings,
    "config/config.yaml": Config,
    "`resources`": RuleResources,
    "`resources.RULE`": Resources,
}
FILLED_IN = {"name", "simulator"}


def rows(model):
    for name, field in model.model_fields.items():
        choices = getattr(field.annotation, "__args__", ())
        if name == "study_dir" or (name == "kind" and len(choices) == 1):
            continue
        nested = field.annotation in BLOCKS.values()
        if field.is_required():
            default = "" if name in FILLED_IN else "required"
        elif nested or field.default in (None, {}, []):
            default = ""
        else:
            default = f"`{json.dumps(to_jsonable_python(field.default)).strip(chr(34))}`"
        text = field.description or "A block of its own, below."
        if choices and all(isinstance(choice, str) for choice in choices):
            default += f" (or {', '.join(f'`{c}`' for c in choices if c != field.default)})"
        yield f"| `{name}` | {default} | {text} |"


def page():
    lines = [
        "# Configuration reference",
        "",
        "Generated from the schema by `tools/configuration_reference.py`. Paths in a study file",
        "are relative to it, and those in config/config.yaml to the working folder.",
    ]
    for title, model in BLOCKS.items():
        lines += [
            "",
            f"## {title}",
            "",
            "| Key | Default | Meaning |",
            "|---|---|---|",
            *rows(model),
        ]
    lines += ["", "## Statistics", "", "| Name | What | x | y | Needs |", "|---|---|---|---|---|"]
    for name, statistic in STATISTICS.items():
        needs = {"dndz": "`flux_limit`", "counts": "`z_range`"}.get(statistic.kind, "")
        if statistic.z_range:
            covered = "`z_range` is [{:g}, {:g}] by default".format(*statistic.z_range)
            needs = f"{needs}; {covered}" if statistic.kind == "dndz" else covered
        cells = [f"`{name}`", statistic.title, statistic.x.unit, statistic.y.unit, needs]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
