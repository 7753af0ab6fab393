"""The catalogues and tables that `galcal run` writes."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import h5py
import numpy as np

from galcal.campaign.setup import Setup
from galcal.errors import InputError, ModelFailure
from galcal.files import FORMAT, atomic
from galcal.problem.statistics.defined import Variable
from galcal.problem.statistics.observables import Snapshots
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import COUNT, DENSITY, TABLES
from galcal.text import inert

Row = Sequence[object]


def write_catalogues(
    folder: Path, setup: Setup, redshift: float, subvolume: int, output: Output
) -> None:
    """The first is `galaxies`. A model may add `samples1`, ...: the same galaxies in time."""
    if not output.catalogues:
        return
    simulator, units = setup.simulator, column_units(setup)
    facts = {"format": FORMAT, "credit": simulator.credit, "redshift": redshift}
    facts |= {"subvolume": subvolume, "seed": output.seed, "h": simulator.cosmology.h}
    path = folder / "catalogues" / f"z{redshift:g}_v{subvolume}.h5"
    with atomic(path) as temporary, h5py.File(temporary, "w", locking=False) as file:
        file.attrs.update(facts | {"omega_m": simulator.cosmology.omega_m})
        for number, catalogue in enumerate(output.catalogues):
            group = file.create_group(f"samples{number}" if number else "galaxies")
            for name, values in catalogue.items():
                group.create_dataset(name, data=values).attrs["unit"] = units.get(name, "unknown")


def column_units(setup: Setup) -> dict[str, str]:
    defined = [v for s in setup.study.statistics.values() for v in (s.x, s.y) if v and v.unit]
    own = {axis.column for table in TABLES.values() for axis in table.axes}
    return {
        **{variable.column: variable.unit for variable in defined},
        **setup.simulator.column_units,
        **{name: Variable.model_validate(name).unit or "dimensionless" for name in own},
        "weight": "h^3 Mpc^-3",
    }


def write_statistics(folder: Path, setup: Setup, run: Snapshots) -> list[str]:
    """Returns a note for each data set that these snapshots cannot give."""
    notes: list[str] = []
    header = ("dataset", "role", "redshift", "x", "y", "noise", "observed", "x_unit", "y_unit")
    _write(folder / "statistics.csv", header, _at_the_data(setup, run, notes))
    if setup.full.gives_curves:
        curves = ((z, name, c) for z, own in run.items() for name, c in own.items())
        rows = ((z, name, *point) for z, name, curve in curves for point in curve.T.tolist())
        _write(folder / "curves.csv", ("redshift", "dataset", "x", "y"), rows)
    else:
        bins = ("redshift", "column", "x_low", "x_high", "count", "y", "x_unit", "y_unit")
        _write(folder / "distributions.csv", bins, _distributions(setup, run))
    return notes


def _at_the_data(setup: Setup, run: Snapshots, notes: list[str]) -> Iterator[Row]:
    blocks = {"fitted": setup.plan.observations, "comparison": setup.plan.comparisons}
    for role, block in blocks.items():
        absent = []
        for name, data in block.items():
            try:
                y, noise = setup.full.measure(data, sorted(run))(run)
            except InputError:
                absent.append(name)
            except ModelFailure as failure:
                notes.append(f"{name} is left out: {failure}")
            except KeyError as table:
                notes.append(f"{name} is left out: the catalogue gives no finite {table}.")
            else:
                axes, redshift = data.axes(), data.redshift if data.at_one_redshift else ""
                for point in zip(data.x, y.tolist(), noise.tolist(), data.y, strict=True):
                    yield name, role, redshift, *point, axes["x_unit"], axes["y_unit"]
        if absent:
            notes.append(f"These snapshots do not give {', '.join(absent)}.")


def _distributions(setup: Setup, run: Snapshots) -> Iterator[Row]:
    """The filled bins of each of galcal's own tables that has one axis, at every snapshot."""
    units = column_units(setup)
    for redshift, tables in run.items():
        for name in (name for name in TABLES if name in tables and len(TABLES[name].axes) == 1):
            (axis,), table = TABLES[name].axes, tables[name][:, 1:-1]
            x_unit = "log10 of " * axis.log + units[axis.column]
            y_unit = f"h^3 Mpc^-3 {'dex' if axis.log else 'mag'}^-1"
            edges = axis.edges.round(9).tolist()
            for n in np.flatnonzero(table[COUNT]):
                count, y = int(table[COUNT, n]), float(table[DENSITY, n] / axis.step)
                yield redshift, axis.column, edges[n], edges[n + 1], count, y, x_unit, y_unit


def _write(path: Path, header: Row, rows: Iterable[Row]) -> None:
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([inert(c) if isinstance(c, str) else c for c in row] for row in rows)
