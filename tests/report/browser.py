"""Drive a report's explorer in headless Chromium, and compare its numbers with Python's."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest

DRIVER = """<script>
const state = () => ({
  values, shown: byId("objective").textContent, ...evaluate(current.variant, values),
  line: document.querySelector("polyline").getAttribute("points")});
const states = [state()];
document.querySelectorAll("#sliders input").forEach((input, i) => {
  input.value = [0.83, 0, 1][i % 3];
  input.dispatchEvent(new Event("input"));
});
states.push(state());
byId("best").click();
states.push(state());
const injected = window.injected ?? false;
add(document.body, "pre", {id: "found"}, JSON.stringify({states, injected}));
</script>"""


def check_explorer(results, folder):
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("needs chromium")
    report = (results.root / "report.html").read_text()
    assert not re.search(r'(src|href)="(?!data:|#)', report)
    (folder / "driven.html").write_text(report.replace("</body>", DRIVER))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    command = [
        browser,
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={folder / 'profile'}",
    ]
    page = subprocess.run(
        [*command, (folder / "driven.html").as_uri()], capture_output=True, text=True, timeout=300
    ).stdout
    found = json.loads(html.unescape(re.search(r'<pre id="found">(.*?)</pre>', page)[1]))
    first, moved, back = found["states"]
    assert not found["injected"]
    assert first == back and first["values"] == results.best["parameters"]
    assert moved["line"] != first["line"]
    scoring = json.loads((results.folder / "objective.json").read_text())
    for state in (first, moved):
        curves = results.emulator.predict(state["values"]).values()
        log_y = np.log10(np.concatenate([curve.y for curve in curves]))
        assert state["logY"] == pytest.approx(log_y, abs=1e-3)
        assert state["sigma"] == pytest.approx(
            np.concatenate([c.sigma for c in curves]), rel=0.02, abs=1e-4
        )
        if not any(scoring["linear"]):
            objective = (
                np.abs(log_y - scoring["observed"]) / scoring["unit"] @ scoring["bin_weights"]
            )
            assert float(state["shown"]) == pytest.approx(objective, abs=1e-3)
