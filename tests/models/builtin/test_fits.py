"""The model's compact fits against the tables and integrals that they stand for."""

import numpy as np
import pytest
from astropy import units
from dust_extinction.parameter_averages import G23
from scipy.integrate import quad

from galcal.models.builtin import attenuation, cooling
from galcal.models.builtin.branching import GAMMA1, unresolved_integral
from galcal.models.builtin.lines import nii_ratio


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_cooling_function_follows_sutherland_and_dopita(published):
    table = published("physics/cooling_sd93.csv").query("log_T >= 4.3")
    terms = cooling.cooling_terms(10 ** table.log_T.to_numpy())
    fit = [cooling.cooling_function(*row) for row in zip(*terms, table.Z, strict=True)]
    error = np.log10(fit) - table.log_lambda
    assert rms(error) < 0.085
    assert abs(error).max() < 0.28


@pytest.mark.parametrize(("component", "limit"), [("disk", 0.04), ("bulge", 0.05)])
def test_transmission_follows_ferrara(published, component, limit):
    table = published("physics/dust_transmission_ferrara99.csv").query("component == @component")
    expected = table.filter(like="T_")
    extinction = G23(Rv=3.1)([float(name[2:]) for name in expected] * units.AA)
    view = table.tau_V.to_numpy(), extinction, np.cos(np.radians(table.inclination_deg.to_numpy()))
    if component == "disk":
        fit = attenuation.disc_transmission(*view)
    else:
        fit = attenuation.bulge_transmission(*view, table.bulge_size.to_numpy())
    assert rms(fit - expected.to_numpy()) < limit


def test_nii_ratio_follows_gutkin(published):
    table = published("physics/nii_halpha_gutkin16.csv").query("log_U == -3")
    assert nii_ratio(table.Z.to_numpy()) == pytest.approx(table.nii_doublet_over_halpha, abs=0.005)


@pytest.mark.parametrize("u", [0.01, 0.5, 1.0, 1.001, 3, 1000])
def test_unresolved_integral(u):
    exact, _ = quad(lambda y: (1 + y**-2) ** (GAMMA1 / 2), 0, u)
    assert unresolved_integral(u) == pytest.approx(exact, rel=0.003)


@pytest.mark.parametrize("x", [0.01, 0.3, 2.0, 20.0])
def test_free_fall_time(x):
    exact, _ = quad(lambda r: (2 * (np.log1p(r) / r - np.log1p(x) / x)) ** -0.5, 0, x)
    assert cooling.free_fall_time(x) == pytest.approx(exact, rel=0.005)
