from argparse import ArgumentParser

import numpy as np
import pytest

from galcal.campaign import import_tables
from galcal.campaign.importing import import_runs
from galcal.commands import import_runs as command
from galcal.errors import InputError
from galcal.store import imports
from galcal.store.imports import read_import_parameters, stream_import
from galcal.tabular import blocks
from tests.store.imported import read_import

PARAMETERS = "run,vhotdisk,alphahot\n10,300,3.0\n002,400,2.5\nNA,500,2.0\n"
OUTPUTS = "run,dataset,x,y\nNA,lf,1,5\n002,lf,2,0\n10,lf,1,0.3\n002,lf,1,0.4\n"
MAGNITUDES = np.array([-20.0, -21.0, -22.0])
REDSHIFTS = np.array([0.8, 1.2, 1.6])


@pytest.fixture
def store(tmp_path):
    def store(parameters=PARAMETERS, outputs=OUTPUTS, **options):
        (tmp_path / "p.csv").write_bytes(parameters.encode())
        if isinstance(outputs, str):
            (tmp_path / "o.csv").write_bytes(outputs.encode())
            outputs = tmp_path / "o.csv"
        count = import_runs(tmp_path / "old.h5", tmp_path / "p.csv", outputs, **options)
        runs = {run.name: run for run in read_import(tmp_path / "old.h5")}
        assert len(runs) == count
        return runs

    return store


def write_galform_tables(folder, scale):
    """Column c of gal.lf holds c x scale. N(>S) falls as 1/S^2, but for one bin that empties."""
    folder.mkdir(parents=True)
    table = np.column_stack([MAGNITUDES, *(np.full(3, c * scale) for c in range(1, 13))])
    np.savetxt(folder / "gal.lf", table, header="mag and three bands")
    with (folder / "halpha.dndz").open("w") as file:
        for flux in (1e6, 1e7, 4e7):
            counts = scale * REDSHIFTS * (flux / 1e7) ** -2 * [1, 1, flux < 4e7]
            header = f"S_nu/Jy=   {flux:.4E}\nz d^2N/dln(S_nu)/dz dN(>S)/dz"
            np.savetxt(file, np.column_stack([REDSHIFTS, 2 * counts, counts]), header=header)


@pytest.fixture
def folder(tmp_path):
    for run, scale in (("10", 1.0), ("002", 10.0), ("NA", 100.0)):
        for subvolume, share in enumerate((0.5, 1.5)):
            write_galform_tables(tmp_path / f"out/{run}/iz271/ivol{subvolume}", scale * share)
    return tmp_path / "out"


@pytest.mark.parametrize(
    "outputs",
    [
        OUTPUTS,
        "\ufeffOld runs\r\n"
        + OUTPUTS.replace("run", "Run").replace(",", ";").replace("\n", "\r\n"),
        "# " + OUTPUTS.replace(",", "  ").replace("0.4", "4.0D-1"),
        OUTPUTS.replace(",", ";").replace(".", ","),
        OUTPUTS.replace(",", ", ") + "\n# the end\n",
    ],
)
def test_runs_are_joined_by_name_and_not_by_order(store, outputs):
    runs = store(outputs=outputs)
    assert {name: run.parameters["vhotdisk"] for name, run in runs.items()} == {
        "10": 300,
        "002": 400,
        "NA": 500,
    }
    assert {name: run.curves["lf"].tolist() for name, run in runs.items()} == {
        "10": [[1], [0.3]],
        "002": [[1, 2], [0.4, 0]],
        "NA": [[1], [5]],
    }


def test_one_parameter_with_named_runs(store):
    runs = store(
        "# each run of 2024\nrun,a\n# the first run\nfirst,1\nsecond,2\n",
        "run,dataset,x,y\nsecond,lf,1,2\nfirst,lf,1,1\n",
    )
    assert runs["second"].parameters == {"a": 2}


@pytest.mark.parametrize(
    ("parameters", "outputs", "message"),
    [
        (PARAMETERS + "10,1,1\n", OUTPUTS, "line 5: run '10' is also on line 2"),
        (PARAMETERS + "2,1,1\n", OUTPUTS, r"in \S+p.csv but not in \S+o.csv: '2'"),
        (PARAMETERS, OUTPUTS + "7,lf,1,1\n", r"in \S+o.csv but not in \S+p.csv: '7'"),
        (PARAMETERS, OUTPUTS + "10,z,1,1\n", "lack the data set 'z': '002', 'NA'"),
        (PARAMETERS.replace("400", ""), OUTPUTS, "line 3: vhotdisk has no finite value"),
        (PARAMETERS.replace("run", "model"), OUTPUTS, "no header with the columns run"),
        (PARAMETERS, OUTPUTS + "10,lf,1,0.5\n", r"line 6, run '10'.*came before"),
        (PARAMETERS, OUTPUTS + "10,lf,2,nan\n", r"run '10'.*not finite"),
        (PARAMETERS, OUTPUTS + "10,lf,2", r"run '10'.*missing"),
        (PARAMETERS, OUTPUTS + "10,lf,2,0,5\n", "line 6"),
        (PARAMETERS, OUTPUTS.replace("NA,lf,1,5", "NA,lf,1,5,5"), "line 2: 5 values where 4"),
        (PARAMETERS, OUTPUTS + "10,,2,1\n", "line 6: no data set"),
        (PARAMETERS.replace("300", "3OO"), OUTPUTS, "line 2: '3OO'"),
        ("run,a,note\n10,1,good\n002,2,bad\nNA,3,good\n", OUTPUTS, "--ignore-columns"),
        (PARAMETERS, "a,b\n1,2\n", "no header with the columns"),
        (PARAMETERS, "run,dataset,x,y\n", "no rows"),
    ],
)
def test_bad_tables_are_refused_and_nothing_is_stored(
    store, tmp_path, parameters, outputs, message
):
    with pytest.raises(InputError, match=message):
        store(parameters, outputs)
    assert not (tmp_path / "old.h5").exists()


def test_unmatched_runs_and_other_columns_can_be_left_out(store):
    runs = store(
        PARAMETERS + "2,1,1\n",
        OUTPUTS + "7,z,1,1\n",
        skip_unmatched=True,
        ignore_columns=["alphahot"],
    )
    assert list(runs) == ["002", "10", "NA"]
    assert runs["10"].parameters == {"vhotdisk": 300}


def test_other_runs_replace_stored_ones_only_on_request(store, tmp_path):
    store()
    header, *rows = OUTPUTS.splitlines(keepends=True)
    store(outputs="".join([header, *reversed(rows)]))
    changed = OUTPUTS.replace("0.3", "0.35")
    with pytest.raises(InputError, match="holds other runs"):
        store(outputs=changed)
    assert store(outputs=changed, replace=True)["10"].curves["lf"][1, 0] == 0.35


def test_a_damaged_import_is_refused(store, tmp_path):
    store()
    path = tmp_path / "old.h5"
    path.write_bytes(path.read_bytes().replace(np.float64(0.3).tobytes(), np.float64(9).tobytes()))
    with pytest.raises(InputError, match="damaged"):
        read_import(path)


def test_galform_tables_are_averaged_and_interpolated_in_flux(store, folder):
    curves = store(outputs=folder, k_band=3, r_band=1, flux_limit=2e-16)["002"].curves
    np.testing.assert_allclose(curves["k_lf"], [[-22, -21, -20], [110] * 3])
    np.testing.assert_allclose(curves["r_lf"][1], 30)
    np.testing.assert_allclose(
        curves["halpha_dndz"], [REDSHIFTS, 10 * REDSHIFTS * [0.25, 0.25, 0.5]]
    )
    at_block = store(outputs=folder, flux_limit=1e-16, replace=True)["10"].curves
    np.testing.assert_allclose(at_block["halpha_dndz"][1], REDSHIFTS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "say what to read"),
        ({"k_band": 4}, "hold 3 bands"),
        ({"flux_limit": 2e7}, "fluxes from 1e-17 to 4e-16"),
        ({"k_band": 1, "lf_files": "{run}.lf"}, "no file like"),
        ({"k_band": 1, "lf_files": "*/gal.lf"}, "hold {run} once"),
    ],
)
def test_what_to_read_is_declared(store, folder, options, message):
    with pytest.raises(InputError, match=message):
        store(outputs=folder, **options)


def test_snapshots_are_never_averaged_together(store, folder):
    write_galform_tables(folder / "10/iz142/ivol0", 7.0)
    with pytest.raises(InputError, match="Narrow the pattern"):
        store(outputs=folder, k_band=1)
    runs = store(outputs=folder, k_band=1, lf_files="{run}/iz271/*/gal.lf")
    np.testing.assert_allclose(runs["10"].curves["k_lf"][1], 3)


@pytest.mark.parametrize("lines", [2.5, 3])
def test_a_table_cut_short_is_refused(store, folder, lines):
    path = folder / "10/iz271/ivol1/gal.lf"
    rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join(rows[: int(lines)]) + rows[2][: int(lines % 1 * 200)])
    with pytest.raises(InputError, match=r"ivol1/gal\.lf"):
        store(outputs=folder, k_band=1)


def test_the_command(tmp_path, folder, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text(PARAMETERS)
    parser = ArgumentParser()
    command.add_arguments(parser)
    options = ["--parameters", "p.csv", "--outputs", "out", "--k-band", "2"]
    assert "Stored 3 runs" in command.run(parser.parse_args(["old", *options]))
    assert read_import(tmp_path / "results/store/imports/old.h5")[0].curves.keys() == {"k_lf"}
    with pytest.raises(InputError, match="cannot name an import"):
        command.run(parser.parse_args(["../old", *options]))


def test_names_that_are_all_digits_stay_text(tmp_path):
    (tmp_path / "p.csv").write_text("run,a\n7,1\n007,2\n")
    (tmp_path / "o.csv").write_text("run,dataset,x,y\n007,850,1,20\n7,850,1,10\n")
    import_runs(tmp_path / "runs.h5", tmp_path / "p.csv", tmp_path / "o.csv")
    found = {
        r.name: (r.parameters["a"], r.curves["850"][1, 0])
        for r in read_import(tmp_path / "runs.h5")
    }
    assert found == {"7": (1, 10), "007": (2, 20)}


@pytest.fixture
def long_tables(monkeypatch):
    """Shuffled rows, which span many blocks, groups and writes. y is run + x / 8."""
    monkeypatch.setattr(blocks, "TOP_CHARACTERS", 300)
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 900)
    monkeypatch.setattr(import_tables, "_BYTES_AT_ONCE", 1000)
    monkeypatch.setattr(imports, "_POINTS_AT_ONCE", 50)
    rows = [
        f"r{run},{name},{x},{run + x / 8}\n"
        for run in range(60)
        for name, size in (("850", 3), ("lf", 2 + run % 4))
        for x in range(size)
    ]
    np.random.default_rng(0).shuffle(rows)
    parameters = "run,b,a\n" + "".join(f"r{run},{-run},{run / 4}\n" for run in range(60))
    return parameters, ["run,dataset,x,y\n", *rows]


@pytest.mark.parametrize(
    "respell",
    [
        lambda text: text,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "  ").replace("\n", "\r\n"),
        lambda text: text.replace("\nr17,", "\n\n# a remark\nr17,"),
        lambda text: text.replace("17.125", "1.7125D1").rstrip(),
    ],
)
def test_long_tables_are_read_in_blocks(store, tmp_path, long_tables, respell):
    parameters, rows = long_tables
    store(respell(parameters), respell("".join(rows)))
    runs, names, values = read_import_parameters(tmp_path / "old.h5")
    assert (runs, names) == (sorted(f"r{run}" for run in range(60)), ["a", "b"])
    for run, row, curves in zip(runs, values, stream_import(tmp_path / "old.h5"), strict=True):
        number = int(run[1:])
        assert row.tolist() == [number / 4, -number]
        for name, size in (("850", 3), ("lf", 2 + number % 4)):
            assert curves[name].tolist() == [[*range(size)], [number + x / 8 for x in range(size)]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("r1,lf,9,1.O", "line 301: '1.O'"),
        ("r1,lf,9,1,5", "line 301: 5 values"),
        ("r1,lf,9", "line 301, run 'r1': y is missing"),
        ("r1,lf,9,inf", "line 301"),
    ],
)
def test_a_bad_row_deep_in_a_long_table_is_named(store, long_tables, row, message):
    parameters, rows = long_tables
    with pytest.raises(InputError, match=message):
        store(parameters, "".join([*rows[:300], row + "\n", *rows[300:]]))


def test_names_that_look_like_numbers_stay_text_deep_in_a_table(store, tmp_path, long_tables):
    parameters, (header, *rows) = long_tables
    outputs = header + "".join(rows).replace("lf", "1.50")
    store(parameters.replace("\nr", "\n00"), outputs.replace("\nr", "\n00"))
    assert read_import_parameters(tmp_path / "old.h5")[0] == sorted(f"00{n}" for n in range(60))
    assert all(set(curves) == {"850", "1.50"} for curves in stream_import(tmp_path / "old.h5"))
