"""The report of a study that takes the less usual paths, in a browser."""

import json

import numpy as np
import pytest

from galcal.report.page.attachments import downloads, pictures
from galcal.report.page.packing import packed_emulator
from tests.report.browser import check_variant, opened
from tests.report.pdflatex import typeset_tables
from tests.report.studies import TRUTH, mixed

pytestmark = pytest.mark.xdist_group("mixed")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return mixed(tmp_path_factory.mktemp("mixed"))


@pytest.fixture(scope="module")
def page(results):
    with opened(results, viewport={"width": 1280, "height": 800}) as page:
        yield page


def test_nuisance_parameters_are_in_the_posterior(results):
    names = ["rate", "slope", "steps", "smf.x_offset", "smf.x_scatter"]
    assert list(results.posterior) == names == list(results.table("parameters")["parameter"])
    assert set(results.posterior["steps"]) <= set(range(1, 7))
    assert results.summary["runs"]["failed"] == results.runs["failure"].count() > 0


def test_linear_data_are_emulated_as_they_are(results):
    colour = results.emulator.predict(TRUTH)["colour"]
    assert colour.y == pytest.approx(-0.5 * (colour.x - 9.5) + 0.3, abs=0.02)


def test_an_unverified_posterior_is_marked_everywhere(results, tmp_path):
    assert results.summary["verdict"]["posterior"] == "unverified"
    for name in ("parameters.tex", "parameters.csv", "corner.csv", "best_fit.csv", "goodness.tex"):
        assert "unverified" in (results.root / "tables" / name).read_text()
    assert (
        r"$2\times10^{-10}$ to $4\times10^{-9}$"
        in (results.root / "tables/parameters.tex").read_text()
    )
    typeset_tables(results, tmp_path)


def test_the_first_screen_answers(page):
    answer = page.locator("#answer").inner_text()
    assert all(words in answer for words in ("Is the fit good?", "unverified", "What next?"))
    box = page.locator("#answer img").bounding_box()
    assert box["y"] + box["height"] < 800
    assert "onverged" not in answer.replace("not converged", "")


def test_the_explorer_equals_python(page, results):
    check_variant(page, results, "main")
    assert page.locator("svg .limit").count() == 1


def test_a_curve_beyond_the_axes_is_not_drawn_along_them(page):
    page.locator("#best").click()
    assert not page.locator(".beyond").last.get_attribute("d")
    page.get_by_role("slider", name="slope").press("End")
    page.get_by_role("slider", name="rate").press("End")
    heights = [
        float(point.split(",")[1])
        for point in page.locator(".model").last.get_attribute("d")[1:].split("L")
    ]
    assert min(heights) < 0 and len(set(heights)) == len(heights)
    assert page.locator(".beyond").last.get_attribute("d")
    assert "failed near here" in page.locator("#status").inner_text()


def test_the_page_carries_each_figure_and_its_numbers(page, results):
    assert page.locator("figure.drawn a[download]").count() == 2 * page.locator("img").count()
    for file in ("figures/best_fit.pdf", "tables/best_fit.csv", "tables/parameters.tex"):
        with page.expect_download() as arrival:
            page.get_by_label(f"Download {file.split('/')[1]}").press("Enter")
        assert arrival.value.path().read_bytes() == (results.root / file).read_bytes()


def test_phone_dark_and_print(page):
    def brightness():
        return int(
            page.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0]
        )

    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360 and brightness() < 50
    page.set_viewport_size({"width": 680, "height": 1000})  # A4, less its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 680 and brightness() == 255
    page.emulate_media(media="screen")


def test_a_stand_in_keeps_within_the_error_that_it_states(page, results):
    packed = packed_emulator(results, 20_000)
    assert packed["recipe"] == "stand-in" and len(json.dumps(packed)) < 20_000
    page.evaluate("(emulator) => choose({ ...variants[0], emulator, predict: null })", packed)
    check_variant(page, results, "main")
    unit = results.emulator.space.snap(np.random.default_rng(1).random((300, 3)))
    found = page.evaluate(
        "(all) => all.map((unit) => current.variant.predict(unit))", unit.tolist()
    )
    mean, sigma = (np.array([each[key] for each in found]) for key in ("mean", "sigma"))
    misses = mean - results.emulator.trained.mean(unit)
    assert misses.std(axis=0).mean() == pytest.approx(packed["misses"]["anywhere"], rel=0.3)
    assert (np.abs(misses) < 2 * sigma).mean() > 0.9


def test_attachments_keep_to_their_budget(results):
    names = [path.stem for path in results.root.glob("figures/*.png")]
    assert (
        sum(len(p.uri) for p in pictures(results.root / "figures", names, 60_000).values()) < 60_000
    )
    carried = downloads(results.root, [f"figures/{name}.pdf" for name in names], 90_000)
    assert 0 < len(carried) < len(names) and sum(len(d.uri) for d in carried.values()) < 90_000
