"""summary.json: the first variant's answer at the top level, and every variant's below."""

from collections.abc import Mapping
from typing import Any

from galcal import __version__
from galcal.campaign.setup import Setup
from galcal.files import digest, read_json
from galcal.report.comparison import compare


def build_summary(setup: Setup) -> dict[str, Any]:
    """But for `cpu_hours` it holds no time, path or site setting, so it can be compared."""
    study, variants = setup.study, {}
    spent: dict[str, Any] = {}
    for name in study.variant_names():
        own = variants[name] = read_json(setup.folder / "variants" / name / "result.json")
        own["cost"] = _cost(own["spent"])
        spent |= own.pop("spent")
        del own["format"]
    settings = {"seed", "snapshots", "forecast_snapshots", "objective", "method"}
    provenance = study.model_dump(mode="json", include=settings) | {
        "galcal": __version__,
        "code": setup.plan.code["analyse"],
        "simulator_hash": setup.full.frozen.version,
        "subvolumes": len(setup.simulator.subvolumes),
    }
    head = {
        "study": study.name,
        "simulator": study.simulator.model_dump()["kind"],
        "credit": setup.simulator.credit,
    }
    whole: dict[str, Any] = {"cost": _cost(spent)}
    if len(variants) > 1:
        first = setup.problem(next(iter(variants)))
        laplace = first.likelihood.kind == "laplace"
        whole["comparison"] = compare(variants, first.objective.divisor, laplace=laplace)
    fingerprint = digest([provenance, [own["best"] for own in variants.values()]])
    tail = {"variants": variants, "provenance": provenance, "fingerprint": fingerprint}
    return head | next(iter(variants.values())) | whole | tail


def _cost(spent: Mapping[str, Any]) -> dict[str, float]:
    kinds = [kind for kind, _ in spent.values()]
    hours = sum(seconds for _, seconds in spent.values()) / 3600
    return {
        "cpu_hours": hours,
        "full_runs": kinds.count("full"),
        "cheap_runs": kinds.count("cheap"),
    }
