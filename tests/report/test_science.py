"""Sensitivities and host-halo averages, against closed forms."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from galcal.problem.cosmology import Cosmology
from galcal.problem.objective import Objective, Target
from galcal.problem.statistics.tables import histograms
from galcal.report.analysis.forecasts import host_averages
from galcal.report.analysis.sensitivity import sobol_table
from galcal.report.export import read_csv, write_csv
from galcal.report.latex import latex_text


def test_sobol_indices_of_the_ishigami_function():
    def mean(unit):
        a, b, c = (2 * np.pi * unit - np.pi).T
        return np.stack([np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2, 0 * a], axis=1)

    target = Target("f", np.array([1.0, 2.0]), np.zeros(2), np.full(2, -99.0))
    table = sobol_table(SimpleNamespace(mean=mean), Objective((target,), 1), ("a", "b", "c"), 1)
    assert list(table.query("x == 1")["first_order"]) == pytest.approx([0.314, 0.442, 0], abs=0.03)
    assert list(table.query("x == 1")["total"]) == pytest.approx([0.558, 0.442, 0.244], abs=0.03)
    assert not table.query("x == 2")["total"].any()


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
    bias, mass = host_averages(table, 1.14442, 2e-16, cosmology)
    assert mass == pytest.approx(np.average(masses, weights=[3, 1, 0]))
    expected = np.average(tinker_bias(masses, 1.14442, cosmology), weights=[3, 1, 0])
    assert bias == pytest.approx(expected, rel=0.01)


def test_text_stays_text_in_csv_and_latex(tmp_path):
    table = pd.DataFrame(
        {"dataset": ["=1+1", "'@x", "NA", "007", 'a,"b'], "-y": [-1.0, 2, 3, 4, np.nan]}
    )
    write_csv(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().startswith("dataset,'-y\n'=1+1,-1.0\n")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), table)
    assert latex_text("\\input{x} 5% γ") == r"\textbackslash{}input\{x\} 5\% $\gamma$"
