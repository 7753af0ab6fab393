"""Sensitivities, host haloes, medians and the comparison of variants, against closed forms."""

from types import SimpleNamespace

import numpy as np
import pytest

from galcal.problem.cosmology import Cosmology
from galcal.problem.objective import Objective, Target
from galcal.problem.parameter import Parameter
from galcal.problem.space import Space
from galcal.problem.statistics.tables import histograms
from galcal.report.analysis.features import median_redshift
from galcal.report.analysis.forecasts import host_averages
from galcal.report.analysis.sensitivity import sobol_table
from galcal.report.comparison import compare


def indices(mean, **parameters):
    target = Target("f", np.array([1.0, 2.0]), np.zeros(2), np.full(2, -99.0))
    space = Space.of({name: Parameter.model_validate(p) for name, p in parameters.items()})
    emulator = SimpleNamespace(
        mean=lambda unit: np.c_[mean(*space.from_unit(unit).T), 0 * unit[:, 0]]
    )
    table = sobol_table(emulator, Objective((target,), 1), space, ["f"], 1)
    assert not table.query("x == 2")["total"].any()
    return table.query("x == 1")


def test_sobol_indices_of_the_ishigami_function():
    table = indices(
        lambda a, b, c: np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2,
        **dict.fromkeys("abc", [-np.pi, np.pi]),  # noqa: RUF024
    )
    assert list(table["first_order"]) == pytest.approx([0.314, 0.442, 0], abs=0.03)
    assert list(table["total"]) == pytest.approx([0.558, 0.442, 0.244], abs=0.03)


def test_sobol_indices_follow_the_prior():
    table = indices(np.add, a={"range": [-6, 6], "prior": {"normal": [0, 1]}}, b=[-3, 3])
    assert list(table["total"]) == pytest.approx([1 / 4, 3 / 4], abs=0.01)


def test_the_median_of_a_rising_distribution():
    edges = np.linspace(0, 4, 41)
    bins = np.array([edges[:-1], edges[1:]])
    assert median_redshift(bins, bins.mean(axis=0)) == pytest.approx(4 / np.sqrt(2), abs=0.001)
    assert np.isnan(median_redshift(bins, np.zeros(40)))


def variant(label, log_z, weights=(1, 1), errors=(0.1, 0.3), verified=True):
    score = {
        "objective": np.average(errors, weights=weights),
        "datasets": dict(zip("ab", errors, strict=True)),
    }
    fit = {"chi2": 5, "points": 4}
    return {
        "label": label,
        "evidence": {"log_z": log_z, "error": 0.3, "verified": verified},
        "best": {"score": score},
        "datasets": [
            {"name": n, "weight": w, "fit": fit if w else None}
            for n, w in zip("ab", weights, strict=True)
        ],
    }


def test_evidence_is_compared_only_at_equal_weights():
    heavy = variant("C", 99, (3, 0), (0.05, 0.45))
    found = compare({"a": variant("A", 1), "b": variant("B", 5, verified=False), "c": heavy}, 2)
    assert found["text"].startswith("The evidence strongly prefers B to A (ln B = 4.0 ± 0.5), but")
    assert (found["preferred"], found["verified"]) == ("b", False)
    assert found["variants"]["c"] == pytest.approx(
        {
            "objective": 0.25,
            "chi2": 5,
            "points": 4,
            "log_bayes_factor": None,
            "log_bayes_error": None,
        }
    )
    found = compare({"c": heavy, "a": variant("A", 1)}, 3)
    assert (found["by"], found["preferred"]) == ("objective", None)
    assert "C has the lowest objective, 0.05 against 0.1" in found["text"]
    assert compare({"a": variant("A", 1), "b": variant("B", 1.7)}, 2)["preferred"] is None


def tinker_bias(mass, z, cosmology):
    """Equation 6 of Tinker et al. (2010), with the overdensity of Bryan & Norman (1998)."""
    universe = cosmology.for_colossus()
    radius = (3 * mass / (4 * np.pi * 2.775e11 * cosmology.omega_m)) ** (1 / 3)
    nu = 1.686 / universe.sigma(radius, z)
    x = universe.Om(z) - 1
    y = np.log10((18 * np.pi**2 + 82 * x - 39 * x**2) / universe.Om(z))
    cut, a = np.exp(-((4 / y) ** 4)), 0.44 * y - 0.88
    low = (1 + 0.24 * y * cut) * nu**a / (nu**a + 1.686**a)
    return 1 - low + 0.183 * nu**1.5 + (0.019 + 0.107 * y + 0.19 * cut) * nu**2.4


def test_bias_and_mass_are_averaged_over_emitters_above_the_limit():
    masses, cosmology = 10 ** np.array([11.55, 13.05, 14.05]), Cosmology()
    galaxies = {
        "halpha_nii": np.array([100, 1e5, 30]),
        "halo_mass": masses,
        "weight": np.array([3, 1, 9]),
    }
    table = histograms([galaxies])["halpha_nii_by_halo"]
    bias, mass, median = host_averages(table, 1.14442, 2e-16, cosmology)
    assert mass == pytest.approx(np.average(masses, weights=[3, 1, 0]))
    expected = np.average(tinker_bias(masses, 1.14442, cosmology), weights=[3, 1, 0])
    assert bias == pytest.approx(expected, rel=0.01)
    assert np.log10(median) == pytest.approx(11.5 + 0.1 * 2 / 3)
