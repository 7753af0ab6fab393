"""summary.json: the first variant's answer at the top level, and every variant's below."""

from pathlib import Path
from typing import Any

from galcal import __version__
from galcal.campaign.setup import Setup
from galcal.files import read_json


def credit_for(setup: Setup) -> str:
    builtin = setup.study.simulator.kind == "builtin"
    return f"Simulator: {setup.simulator.label}" + (" (not GALFORM)" if builtin else "")


def build_summary(setup: Setup, site: Path, fingerprint: str) -> dict[str, Any]:
    """It holds no time, path or site setting, so it can be compared and passed on."""
    study, variants = setup.study, {}
    for name in study.variant_names():
        result = site / "variants" / name / "result.json"
        variants[name] = {key: value for key, value in read_json(result).items() if key != "format"}
        result.unlink()
    settings = {"seed", "snapshots", "forecast_snapshots", "objective", "method"}
    provenance = study.model_dump(mode="json", include=settings) | {
        "galcal": __version__,
        "code": setup.plan.code["figures"],
        "simulator_hash": setup.identity,
        "subvolumes": len(setup.simulator.subvolumes),
    }
    head = {"study": study.name, "simulator": study.simulator.kind, "credit": credit_for(setup)}
    tail = {"variants": variants, "provenance": provenance, "fingerprint": fingerprint}
    return head | next(iter(variants.values())) | tail
