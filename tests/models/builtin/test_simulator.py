import subprocess
import sys

import numpy as np
import pytest

from galcal.errors import InputError, ModelFailure
from galcal.models.base import Request
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from galcal.problem.statistics.tables import DENSITY, TABLES, Axis, Table, histograms, tables_from


def run(simulator, folder, overrides=None, **changes):
    parameters = simulator.fiducial({}) | changes
    request = Request(parameters, overrides or {}, [0.0], 0, 0, folder, folder / "log")
    (output,) = simulator.run(request)
    return output.tables


def same(first, second):
    return all(np.array_equal(first[name], second[name]) for name in first)


def low(folder, **settings):
    return BuiltinSimulator(BuiltinSettings(resolution="low", **settings), folder)


def test_a_run_fills_every_table(coarse, tmp_path):
    tables = run(coarse, tmp_path)
    assert set(tables) == coarse.tables() == set(TABLES)
    for name in tables:
        table = TABLES[name]
        assert tables[name][DENSITY][(slice(1, -1),) * len(table.axes)].sum() > 0, name


def test_samples_in_time_add_to_their_own_tables_only(coarse, tmp_path):
    galaxies, bursts, ultraviolet = found = coarse.catalogues(coarse.fiducial({}), {}, 0.0)
    assert set(galaxies) == coarse.columns() - {"mag_uv"}
    assert tables_from(bursts) == {"halpha", "halpha_nii", "halpha_nii_by_halo", "l850", "l870"}
    assert tables_from(ultraviolet) == {"mag_uv"}
    assert same(run(coarse, tmp_path), histograms(found))


def test_a_studys_own_tables_count_each_galaxy_once(coarse):
    uv, mass = Axis("mag_uv", -25, -10, 5, log=False), Axis("stellar_mass", 6, 12, 1)
    tables = {"joint": Table((uv, mass)), "haloes": Table((Axis("halo_mass", 9, 15, 1),))}
    found = coarse.observe(coarse.fiducial({}), {}, 2.0)
    filled = found.fill(tables)
    for name in tables:
        assert filled[name][DENSITY].sum() == pytest.approx(found.galaxies["weight"].sum())


def test_rebuilt_trees_give_the_same_bits_and_another_seed_does_not(coarse, tmp_path):
    assert same(run(coarse, tmp_path), run(low(tmp_path), tmp_path))
    assert not same(run(coarse, tmp_path), run(low(tmp_path, seed=2), tmp_path))


def test_a_run_fills_the_tables_asked_for_from_the_catalogues_it_returns(coarse, tmp_path):
    tables = {"own": Table((Axis("bh_mass", 6, 12, 6),))}
    (output,) = coarse.run(
        Request(coarse.fiducial({}), {}, [0.0], 0, 0, tmp_path, tmp_path, tables)
    )
    galaxies = output.catalogues[0]
    assert set(output.tables) == {"own"}
    heavy = galaxies["weight"][galaxies["bh_mass"] > 1e6].sum()
    assert output.tables["own"][DENSITY, 1] == pytest.approx(heavy)


def test_replicates_share_no_trees_with_each_other_or_another_seed(tmp_path):
    outputs = []
    for seed, subvolume in [(0, 0), (0, 1), (0, 8), (1, 0), (1, 1), (9, 0)]:
        simulator = low(tmp_path, seed=seed)
        assert not simulator.is_prepared([3.0], subvolume)
        request = Request(simulator.fiducial({}), {}, [3.0], subvolume, 0, tmp_path, tmp_path)
        outputs += simulator.run(request)
        assert simulator.is_prepared([3.0], subvolume)
    assert len({output.seed for output in outputs}) == 6
    assert len({output.tables["mag_k"].tobytes() for output in outputs}) == 6
    with pytest.raises(InputError, match="0 to 8, not 9"):
        simulator.prepare([3.0], 9)


def test_prepare_builds_once(tmp_path):
    simulator = low(tmp_path)
    assert not simulator.is_prepared([1.0])
    simulator.prepare([1.0])
    (path,) = tmp_path.glob("*.h5")
    built = path.stat().st_mtime_ns
    low(tmp_path, disc_imf="chabrier").prepare([1])
    assert [path.stat().st_mtime_ns for path in tmp_path.glob("*.h5")] == [built]
    assert simulator.is_prepared([1.0])
    assert not simulator.is_prepared([1.0, 1.001])


def test_identity_follows_the_settings_and_not_the_folder(tmp_path):
    assert low(tmp_path).identity() == low(tmp_path / "moved").identity()
    assert low(tmp_path).identity() != low(tmp_path, disc_imf="chabrier").identity()


def test_the_slope_acts_only_with_two_imfs(coarse, tmp_path):
    assert same(*(run(coarse, tmp_path, {"nmf": 1}, imf_slope=x) for x in (0.2, 1.0)))
    assert not same(*(run(coarse, tmp_path, {"nmf": 2}, imf_slope=x) for x in (0.2, 1.0)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_output_that_is_not_finite_is_a_failure(coarse, tmp_path):
    with pytest.raises(ModelFailure, match="not finite"):
        run(coarse, tmp_path, fcloud=np.nan)


@pytest.mark.parametrize(
    ("ranges", "overrides", "redshift", "message"),
    [
        ({"vhotdisc": (10, 800)}, {}, 0, "parameters.vhotdisc.*Did you mean 'vhotdisk'"),
        ({"imf_slope": (0, 2)}, {}, 0, "parameters.imf_slope.*0 to 1.35"),
        ({"nu_sf": (0, 1)}, {}, 0, "parameters.nu_sf"),
        ({}, {"vcut": 30}, 0, "overrides.vcut"),
        ({}, {"nmf": 3}, 0, "overrides.nmf"),
        ({}, {"nmf": True}, 0, "overrides.nmf"),
        ({}, {}, 15.5, "redshifts 0 to 15"),
    ],
)
def test_validate_refuses(coarse, ranges, overrides, redshift, message):
    with pytest.raises(InputError, match=message):
        coarse.validate(ranges, overrides, [redshift])


def imported_by(code, folder):
    script = f"""
import sys, pathlib
from galcal.models.builtin.simulator import BuiltinSettings, BuiltinSimulator
simulator = BuiltinSimulator(BuiltinSettings(resolution="low"), pathlib.Path(sys.argv[1]))
{code}
print(*sys.modules)
"""
    return set(subprocess.check_output([sys.executable, "-c", script, folder], text=True).split())


def test_planning_imports_nothing_heavy(tmp_path):
    code = """
simulator.identity(), simulator.tables(), simulator.fiducial({}), simulator.is_prepared([0])
simulator.validate({"alpha_cool": (0, 4), "vhotdisk": (10, 800)}, {"nmf": 1}, [0, 15])"""
    assert not imported_by(code, tmp_path) & {"numba", "scipy", "colossus", "h5py"}


def test_a_new_process_compiles_nothing_and_needs_no_cosmology_library(coarse):
    coarse.prepare([0.0])
    code = """
simulator.catalogues(simulator.fiducial({}), {}, 0.0)
assert not sys.modules["galcal.models.builtin.evolution"].evolve.stats.cache_misses"""
    modules = imported_by(code, coarse.cache)
    assert not modules & {"colossus", "astropy", "dust_extinction"}
