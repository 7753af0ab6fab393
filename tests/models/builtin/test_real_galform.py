"""What docs/builtin-model.md says of the model against real GALFORM output."""

import numpy as np
import pytest

from tests.models.builtin import real_galform as real


def test_dwarfs_match_a_run_with_the_same_parameters(builtin):
    offsets = real.lacey16_dwarfs(builtin)
    assert abs(offsets.pop("disc_sfr")) < 0.2
    assert max(map(abs, offsets.values())) < 0.1


def test_radii_match_at_the_same_luminosity(builtin):
    assert max(map(abs, real.p_millennium_sizes(builtin, dusty=False).values())) < 0.2


@pytest.mark.parametrize("log_masses", real.HALO_RANGES)
def test_radii_match_at_the_same_halo_mass(builtin, log_masses):
    offsets = real.gp20_centrals(builtin, *log_masses)
    assert max(abs(offsets["disc_radius"]), abs(offsets["bulge_radius"])) < 0.3


@pytest.mark.parametrize("redshift", [0.0, 2.0, 4.0])
def test_stellar_density_matches_another_calibrated_variant(builtin, redshift):
    assert abs(real.stellar_density(builtin, redshift)) < 0.15


def test_diffuse_dust_dims_the_ultraviolet_as_in_galform(builtin):
    ours, theirs = real.ultraviolet_dimming(builtin)
    assert theirs.std() > 0.5
    assert np.sqrt(np.mean((ours - theirs) ** 2)) < 0.2


def test_the_known_differences_are_as_documented(builtin):
    """Bright dusty discs are too large, and those of groups too poor in gas."""
    assert 0.2 < real.p_millennium_sizes(builtin, dusty=True)["disc_radius"] < 0.45
    assert -2 < real.gp20_centrals(builtin, 11.75, 12.5)["cold"] < -1.3
