"""Statistics made from the catalogue that a program writes."""

import h5py
import numpy as np
import pytest
from astropy.table import Table as AstropyTable

from galcal.errors import InputError, ModelFailure
from galcal.models.base import Request
from galcal.models.builtin.settings import BuiltinSettings
from galcal.models.builtin.simulator import BuiltinSimulator
from galcal.problem.statistics.defined import DefinedStatistic
from galcal.problem.statistics.tables import COUNT, DENSITY, TABLES
from galcal.store.runfile import read_description, read_run
from tests.campaign.desk import Desk
from tests.models.command_runs import make, run

H = 0.6777
MASS = {"stellar_mass": "m"}


def write(path, columns):
    if path.suffix == ".h5":
        with h5py.File(path, "w") as file:
            file.update(columns)
    else:
        AstropyTable(columns).write(path, overwrite=True)


def model(folder, name, columns, volume=1000, **catalogue):
    catalogue |= {"columns": columns, "volume": volume, "h": H, "omega_m": 0.307}
    command = f"true {{parameters}} && cp {name} {{output}}"
    return make(folder, command, output="galaxies", catalogue=catalogue)


def observe(folder, stored, columns, name="g.h5", redshift=0.0, tables=TABLES, **catalogue):
    write(folder / name, stored)
    simulator = model(folder, name, columns, **catalogue)
    return run(simulator, redshifts=[redshift], tables=tables)[0][0]


def in_other_units(galaxies):
    """As a model with no h in its units might hold them, and the mapping that undoes that."""
    powers = {"weight": 3, "hi_mass": -2, "radius": -1, "sfr": -1}
    powers |= dict.fromkeys(["halo_mass", "stellar_mass", "bulge_mass", "bh_mass"], -1)
    powers |= dict.fromkeys(["halpha", "halpha_nii", "l850", "l870"], -2)
    stored, mapping = {}, {}
    for name, values in galaxies.items():
        values = np.asarray(values, float)
        if name.startswith("mag_"):
            plain = values + 5 * np.log10(H)
            stored |= {f"{name}_{i}": plain - 2.5 * np.log10(s) for i, s in enumerate([0.3, 0.7])}
            mapping[name] = {"column": [f"{name}_0", f"{name}_1"], "h_power": 0}
        elif name == "halo_mass":
            stored["lgM"] = np.log10(values / H / 1e10)
            mapping[name] = {"column": "lgM", "log": True, "factor": 1e10, "h_power": 0}
        elif name in powers:
            stored[name] = values * H ** powers[name]
            mapping[name] = {"column": name, "h_power": 0}
        elif name != "specific_sfr":
            stored[name], mapping[name] = values, name
    return stored, mapping


def test_statistics_equal_the_built_in_models_own(tmp_path):
    """It describes its galaxies three times, so each description is one run here."""
    builtin = BuiltinSimulator(BuiltinSettings(resolution="low"), tmp_path / "cache")
    defined = DefinedStatistic(kind="median", x="halo_mass", y="sfr", where={"mag_k": (None, -20)})
    tables = TABLES | {"mine": defined.table}
    request = Request(builtin.fiducial({}), {}, [1.0], 0, 0, tmp_path, tmp_path / "log", tables)
    (own,) = builtin.run(request)
    for name in ("g.h5", "g.fits"):
        total = {}
        for catalogue in own.catalogues:
            stored, mapping = in_other_units(catalogue)
            made = observe(tmp_path, stored, mapping, name, 1.0, tables, volume=None).tables
            total |= {key: total.get(key, 0) + table for key, table in made.items()}
        assert total.keys() == own.tables.keys() == tables.keys()
        for key, table in own.tables.items():
            assert table[COUNT].sum() > 50
            np.testing.assert_allclose(total[key], table, rtol=1e-9, err_msg=key)


@pytest.mark.parametrize("name", ["g.h5", "g.fits", "g.csv", "g.ecsv"])
def test_rows_are_chosen_by_redshift_in_every_format(tmp_path, name):
    stored = {"m": [1.1e9, 1.1e10, 1.1e11], "z": [0, 2.0005, 2.0005], "other": [np.nan, 1, np.inf]}
    write(tmp_path / name, stored)
    simulator = model(tmp_path, name, MASS, 50, redshift="z")
    _, output = run(simulator, redshifts=[0.0, 2.0])[0]
    assert simulator.joint_snapshots
    assert output.catalogues[0]["stellar_mass"].tolist() == [1.1e10, 1.1e11]
    assert output.tables["stellar_mass"][DENSITY].sum() == pytest.approx(2 / 50)
    with pytest.raises(ModelFailure, match=r"no galaxies at z = 1: its redshifts are 0, 2\.0005"):
        run(simulator, redshifts=[1.0])


def test_a_compound_table_with_vectors_and_luminosities(tmp_path):
    rows = np.array([([1, 1e8],), ([1, 0],)], [("light", "f8", 2)])
    mapping = {"mag_k": {"column": "light[1]", "luminosity": True}}
    output = observe(tmp_path, {"Snap0/Galaxies": rows}, mapping, group="Snap*/Galaxies")
    assert output.catalogues[0]["mag_k"] == pytest.approx([-20, 100])


def test_numbered_columns_of_text(tmp_path):
    (tmp_path / "g.txt").write_text("1 9.5D0\n2 -inf\n3 10.5\n")
    (output,), _ = run(model(tmp_path, "g.txt", {"stellar_mass": {"column": 2, "log": True}}))
    assert output.catalogues[0]["stellar_mass"] == pytest.approx([10**9.5, 0, 10**10.5])


def test_nan_costs_only_the_tables_that_would_count_it(tmp_path):
    stored = {"m": [1e9, 1e10], "hi": [1e9, np.nan], "type": [0, 1], "infall": [np.nan, 3.5]}
    mapping = MASS | {"hi_mass": "hi", "type": "type", "infall": "infall"}
    x = {"column": "infall", "range": (0, 10)}
    tables = TABLES | {
        name: DefinedStatistic(kind="histogram", x=x, where=where).table
        for name, where in {"all": {}, "satellites": {"type": (1, None)}}.items()
    }
    made = observe(tmp_path, stored, mapping, tables=tables).tables
    assert made.keys() == {"stellar_mass", "satellites"}
    edges = tables["satellites"].axes[0].edges
    assert edges[np.flatnonzero(made["satellites"][COUNT]) - 1] == pytest.approx([3.5])


@pytest.mark.parametrize(
    ("stored", "mapping", "message"),
    [
        ({"mass": [1.0]}, {"stellar_mass": "mas"}, "columns.stellar_mass.*Did you mean 'mass'"),
        ({"m": [1.0, 2], "b": [1.0]}, MASS | {"bh_mass": "b"}, "one row for each galaxy"),
        ({"m": [1.0, 2], "b": [1.0]}, {"bh_mass": ["m", "b"]}, "columns of 2 and 1 rows"),
        ({"m": np.ones((2, 3))}, MASS, r"Choose one, as in m\[0\]"),
        ({"m": [b"a"]}, MASS, "does not hold numbers"),
        ({"m": [1.0], "w": [-1.0]}, MASS | {"weight": "w"}, "weight that is negative"),
    ],
)
def test_a_catalogue_that_does_not_fit_its_mapping_fails(tmp_path, stored, mapping, message):
    with pytest.raises(ModelFailure, match=message):
        observe(tmp_path, stored, mapping)


@pytest.mark.parametrize("name", ["g.h5", "g.fits"])
def test_a_file_cut_short_fails(tmp_path, name):
    write(path := tmp_path / name, {"m": np.ones(5000)})
    path.write_bytes(path.read_bytes()[:20_000])
    with pytest.raises(ModelFailure, match="damaged"):
        run(model(tmp_path, name, MASS))


def test_a_catalogue_is_never_taken_for_another_redshift(tmp_path):
    with pytest.raises(InputError, match="taken to be at z = 0"):
        model(tmp_path, "g.h5", MASS).validate({}, {}, [2.0])
    block = model(tmp_path, "g.h5", MASS).settings.model_dump(exclude={"study_dir"})
    dated = make(tmp_path, **block | {"redshift_list": {7: 2.0}})
    dated.validate({}, {}, [2.0])
    with pytest.raises(InputError, match="none at z = 1"):
        dated.validate({}, {}, [1.0])


def test_the_mapping_is_part_of_the_identity_but_a_units_name_is_not(tmp_path):
    def identity(**column):
        return model(tmp_path, "g.h5", {"stellar_mass": {"column": "m"} | column}).identity()

    assert identity() == identity(unit="x", factor=1) != identity(h_power=0)
    plain = make(tmp_path, "cp {parameters} {output}").identity()
    assert plain.keys() == {"kind", "command", "files", "seed"}


def test_a_campaign_stores_each_snapshot_of_one_call(tmp_path, monkeypatch):
    desk = Desk(tmp_path, monkeypatch)
    desk.write("in.par", "{{mass}} {{redshifts}}\n")
    desk.write(
        "go.sh",
        'echo 0 >> "$CALLS"; read mass redshifts < in.par; echo m z unused > g.txt\n'
        'for z in $redshifts; do echo "$mass $z nan" >> g.txt; done\n',
    )
    desk.write("smf.csv", "x,y\n9.5,1e-3\n10.5,1e-3\n")
    columns = {"stellar_mass": {"column": "m", "log": True, "redshift_power": -1}, "sfr": "unused"}
    catalogue = {"columns": columns, "redshift": "z", "volume": 1e3, "h": H, "omega_m": 0.3}
    block = {"command": "bash go.sh", "template": "in.par", "output": "g.txt"}
    desk.study["simulator"] |= block | {"catalogue": catalogue}
    desk.study["parameters"] = {"mass": [9.5, 11]}
    data = {"file": "smf.csv", "statistic": "stellar_mf"}
    desk.study["datasets"] = {"now": data, "then": data | {"redshift": 1}}
    assert 2 * desk.run() == len(desk.stored()) > 8
    (axis,) = TABLES["stellar_mass"].axes
    for path in desk.stored():
        made, counts = read_description(path), read_run(path)[0].tables["stellar_mass"][COUNT]
        mass = made["parameters"]["mass"] - np.log10(1 + made["redshift"])
        assert axis.edges[counts.argmax() - 1] == pytest.approx(mass - 0.01, abs=0.0101)
