"""The report's forward pass against Python's."""

import base64
import json
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from galcal.methods.emulator.storage import load_emulator
from tests.methods.emulator import curves

FORMAT_1 = Path(__file__).parents[2] / "format1"
pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs node")


def assert_same_in_node(recipe, members, emulator, parameters, tolerance):
    def packed(values):
        content = base64.b64encode(values.astype("<f8").tobytes()).decode()
        return {"shape": values.shape, "size": 8, "bytes": content}

    unit = np.random.default_rng(0).random((20, parameters))
    arrays = [{name: packed(values) for name, values in member.items()} for member in members]
    program = files("galcal.report.figures").joinpath("emulator.js").read_text()
    program += f"const predict = emulator('{recipe}', {json.dumps(arrays)});"
    program += f"console.log(JSON.stringify({unit.tolist()}.map((u) => predict(u))));"
    answer = subprocess.run(["node"], input=program, text=True, capture_output=True, check=True)
    mean, sigma = ([row[key] for row in json.loads(answer.stdout)] for key in ("mean", "sigma"))
    found = np.maximum(mean, emulator.floor), sigma
    np.testing.assert_allclose(found, emulator.predict(unit), rtol=tolerance, atol=tolerance / 100)


def test_views_shared_noise_and_cheap_runs():
    data = curves.runs(curves.points(25, 0), shared=0.1, cheap=curves.rough(curves.points(60, 1)))
    emulator = curves.train(data)
    model = emulator.model
    assert emulator.uses_cheap
    assert len(model.levels)
    assert len(model.centres) > len(model.observed)
    assert_same_in_node("gp", [model.to_arrays()], emulator, 3, 1e-5)


def test_a_gaussian_process_of_format_1():
    emulator = load_emulator(list(FORMAT_1.glob("results/toy/variants/main/emulator/*.h5")))
    model = emulator.model
    assert_same_in_node("gp", [model.to_arrays()], emulator, model.unit.shape[1], 1e-5)


def test_a_network():
    emulator = load_emulator([FORMAT_1 / "network.h5"])
    arrays = emulator.model.members[0] | {"error_factor": emulator.model.error_factor}
    arrays = {name: values for name, values in arrays.items() if values.ndim}
    assert_same_in_node(emulator.recipe, [arrays], emulator, 2, 1e-3)
