"""Join the parameters and outputs of runs that were made elsewhere."""

from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from galcal.campaign.import_tables import read_galform_outputs, read_parameters, read_plain_outputs
from galcal.errors import InputError
from galcal.problem.statistics.curves import Curves
from galcal.store.imports import write_import


def import_runs(
    destination: Path,
    parameters: Path,
    outputs: Path,
    *,
    run_column: str = "run",
    ignore_columns: Collection[str] = (),
    k_band: int | None = None,
    r_band: int | None = None,
    flux_limit: float | None = None,
    lf_files: str = "{run}/**/gal.lf",
    dndz_files: str = "{run}/**/*dndz*",
    skip_unmatched: bool = False,
    replace: bool = False,
) -> int:
    """Join parameters and outputs by run name, store them, and return the number of runs.

    `outputs` is a table of run, dataset, x and y, or a folder of GALFORM's tables. Those become
    `k_lf` and `r_lf` (M_AB - 5 log10 h; h^3 Mpc^-3 mag^-1) from the given positions in `idband`,
    counted from 1, and `halpha_dndz` (z; deg^-2) above `flux_limit` in erg/s/cm^2.
    """
    names, values = read_parameters(parameters, run_column, ignore_columns)
    bands = {name: band for name, band in (("k_lf", k_band), ("r_lf", r_band)) if band is not None}
    if outputs.is_dir():
        curves = read_galform_outputs(
            outputs, bands=bands, lf_files=lf_files, flux_limit=flux_limit, dndz_files=dndz_files
        )
    elif not outputs.is_file():
        raise InputError(f"{outputs}: no such file or folder.")
    elif bands or flux_limit is not None:
        raise InputError(f"{outputs} is a plain table, so bands and a flux limit do not apply.")
    else:
        curves = read_plain_outputs(outputs)
    runs = _matched(values.keys(), curves, parameters, outputs, skip_unmatched)
    datasets = sorted(curves[runs[0]])
    ordered = [curves[run][dataset] for run in runs for dataset in datasets]
    content = {
        "runs": np.array(runs, dtype=object),
        "parameter_names": np.array(names, dtype=object),
        "datasets": np.array(datasets, dtype=object),
        "parameters": np.array([values[run] for run in runs]),
        "sizes": np.reshape([curve.shape[1] for curve in ordered], (len(runs), -1)),
        "points": np.concatenate(ordered, axis=1),
    }
    write_import(destination, content, replace)
    return len(runs)


def _matched(
    named: Collection[str],
    curves: Mapping[str, Curves],
    parameters: Path,
    outputs: Path,
    skip: bool,
) -> list[str]:
    """The runs that have parameters and every data set."""
    datasets = sorted(set().union(*(curves[run] for run in named if run in curves)))
    gaps = {
        f"are in {parameters} but not in {outputs}": set(named) - curves.keys(),
        f"are in {outputs} but not in {parameters}": curves.keys() - set(named),
    }
    for dataset in datasets:
        gaps[f"lack the data set '{dataset}'"] = {
            run for run in named if run in curves and dataset not in curves[run]
        }
    complete = sorted(set(named).difference(*gaps.values()))
    problems = [
        f"{len(runs)} run(s) {gap}: {', '.join(map(repr, sorted(runs)[:5]))}"
        + (", ..." if len(runs) > 5 else ".")
        for gap, runs in gaps.items()
        if runs
    ]
    if problems and not (skip and complete):
        advice = "Use --skip-unmatched to leave them out." if complete else "No run is complete."
        raise InputError("\n".join([*problems, advice]))
    return complete
