"""What the report's explorer needs to evaluate a variant's emulator in the browser."""

import base64
from typing import Any

import numpy as np

from galcal.arrays import Array
from galcal.files import read_json
from galcal.methods.emulator.ensemble import Ensemble
from galcal.methods.emulator.gaussian_process import GaussianProcess
from galcal.methods.emulator.storage import TrainedEmulator
from galcal.problem.statistics.quantities import STATISTICS
from galcal.problem.symbols import unit_of
from galcal.report.results import Variant


def explorer_data(variant: Variant) -> dict[str, Any]:
    summary, fit = variant.summary, variant.table("fit")
    trained = variant.emulator.trained
    datasets = []
    for data in summary["datasets"]:
        statistic = STATISTICS.get(data["statistic"])
        rows = fit[fit["dataset"] == data["name"]].fillna(0)
        columns = {
            name: rows[name].tolist() for name in ("observed", "observed_low", "observed_high")
        }
        axes = {
            "x_unit": statistic.x.unit if statistic else "x",
            "y_unit": statistic.y.unit if statistic else "y",
            "log_x": bool(statistic and statistic.kind == "counts"),
            "reversed": bool(statistic and statistic.x.band),
        }
        datasets.append({key: data[key] for key in ("name", "label", "x")} | columns | axes)
    return {
        "label": summary["label"],
        "parameters": [p | {"unit": unit_of(p["name"])} for p in summary["parameters"]],
        "best": summary["best"]["parameters"],
        "fiducial": summary["fiducial"]["parameters"] if "fiducial_emulated" in fit else None,
        "datasets": datasets,
        "objective": read_json(variant.folder / "objective.json"),
        "recipe": trained.recipe,
        "members": [
            {name: _packed(values) for name, values in m.items()} for m in _members(trained)
        ],
    }


def _members(trained: TrainedEmulator) -> list[dict[str, Array]]:
    model = trained.model
    if not isinstance(model, Ensemble):
        assert isinstance(model, GaussianProcess)
        return [model.to_arrays()]
    needed = ("weights_", "bias_", "centre", "spread", "offset", "ceiling")
    return [
        {name: values for name, values in network.arrays.items() if name.startswith(needed)}
        | {"error_factor": model.error_factor}
        for network in model.networks
    ]


def _packed(values: Array) -> dict[str, Any]:
    size = 4 if values.dtype == np.float32 else 8
    content = base64.b64encode(values.astype(f"<f{size}").tobytes()).decode()
    return {"shape": values.shape, "size": size, "bytes": content}
