"""summary.json: the first variant's answer at the top level, and every variant's below."""

from typing import Any

from galcal import __version__
from galcal.campaign.setup import Setup
from galcal.files import digest, read_json


def build_summary(setup: Setup) -> dict[str, Any]:
    """It holds no time, path or site setting, so it can be compared and passed on."""
    study, variants = setup.study, {}
    for name in study.variant_names():
        result = setup.folder / "variants" / name / "result.json"
        variants[name] = {key: value for key, value in read_json(result).items() if key != "format"}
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
    fingerprint = digest([provenance, [own["best"] for own in variants.values()]])
    tail = {"variants": variants, "provenance": provenance, "fingerprint": fingerprint}
    return head | next(iter(variants.values())) | tail
