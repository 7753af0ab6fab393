"""Drive a report in Chromium, and compare its explorer's numbers with Python's."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from galcal.campaign.plan import Plan
from galcal.campaign.rounds import FINAL, Rounds
from galcal.files import read_json
from galcal.problem.problem import Problem
from galcal.problem.space import Space
from galcal.problem.targets import build_objective


@contextmanager
def opened(results, **settings):
    """The page, which must raise no error, run no user's text and ask for nothing."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    path, faults = results.root / "report.html", []
    assert not re.search(r'(src|href)="(?!data:|#)', path.read_text())
    assert path.stat().st_size < 10e6
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, timeout=300_000)
        page = browser.new_page(**settings)
        page.set_default_timeout(300_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.absolute().as_uri())
        yield page
        assert not faults and not page.evaluate("window.injected")


def check_explorer(results, folder):
    """It leaves a picture of the first screen in `folder`, to look at after a failure."""
    with opened(results) as page:
        page.screenshot(path=folder / "report.png")
        for position, name in enumerate(results.variants):
            if position:
                page.get_by_label("Variant").and_(page.locator("select")).select_option(
                    index=position
                )
            check_variant(page, results, name)


def problem_of(results, name):
    """With its observations. A function's study has no simulator to ask for the floors."""
    plan = Plan.model_validate(read_json(Rounds(results.root).plan(FINAL))["frozen"])
    variant, study = results.variants[name], plan.study
    weights = {data["name"]: data["weight"] for data in variant.summary["datasets"]}
    floor = iter(read_json(variant.folder / "objective.json")["floor"])
    floors = {key: np.fromiter(floor, float, len(plan.observations[key].x)) for key in weights}
    objective = build_objective(plan.observations, floors, weights, study.objective)
    space = Space.of(study.parameters_of(name))
    return Problem(space, objective, study.method.likelihood), plan.observations


def check_variant(page, results, name):
    variant, (problem, observations) = results.variants[name], problem_of(results, name)
    own, status = variant.summary, page.locator("#status")
    for button in ["fiducial"] * bool(own["fiducial"]) + ["best"]:
        page.locator(f"#{button}").press("Enter")
        shown = re.search(r"a real run: objective ([\d.]+\d)", status.inner_text())
        if (objective := own[button]["objective"]) > 1e-3:
            assert float(shown[1]) == pytest.approx(objective, rel=0.006)
        assert page.evaluate("state.errors") == pytest.approx(
            list(own[button]["datasets"].values()), abs=1e-5
        )
    sliders = page.locator("#sliders input").all()
    assert len(sliders) == len(variant.sampled)
    assert sliders[0].is_disabled() == ("explorer" in own["withheld"])
    if sliders[0].is_disabled():
        assert own["withheld"]["explorer"] in page.locator("#note").inner_text()
        return
    before = page.locator(".model").first.get_attribute("d")
    for position, slider in enumerate(sliders):
        slider.press(["PageDown", "PageUp"][position % 2])
    assert page.locator(".model").first.get_attribute("d") != before
    state = page.evaluate("state")
    log_y, sigma = np.array(state["logY"]), np.array(state["sigma"])
    curves = variant.emulator.predict(dict(zip(problem.space.names, state["values"], strict=True)))
    y = [curves[key].y / data.normalisation(curves[key].y) for key, data in observations.items()]
    expected = problem.objective.encode(np.concatenate(y))
    error = variant.emulator.trained.predict(
        problem.space.to_unit(np.array([state["values"]])).clip(0, 1)
    )[1][0]
    if page.evaluate("current.variant.emulator.recipe") == "stand-in":
        assert "stands in" in page.locator("#note").inner_text()
        assert np.abs(log_y - expected).mean() < 0.03 and (sigma > 0.8 * error).all()
    else:
        assert log_y == pytest.approx(expected, abs=1e-3)
        assert sigma == pytest.approx(error, rel=0.02, abs=1e-4)
    assert state["objective"] == pytest.approx(problem.objective(log_y))
    assert ("Emulated" if state["trusted"] else "Outside") in status.inner_text()
    nuisance = problem.systematics.space.to_unit(np.array([state["nuisance"]]))
    (moved,) = problem.systematics.apply(log_y[None], nuisance)
    for curve, bins in zip(state["observed"], problem.objective.slices.values(), strict=True):
        assert (curve or log_y[bins]) == pytest.approx(moved[bins], abs=1e-9)
