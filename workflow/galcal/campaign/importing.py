"""Join the parameters and outputs of runs that were made elsewhere."""

import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from galcal.campaign.import_galform import GalformOutputs
from galcal.campaign.import_tables import PlainOutputs, read_parameters
from galcal.errors import InputError
from galcal.store.imports import Design, write_import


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
    design = read_parameters(parameters, run_column, ignore_columns)
    bands = {name: band for name, band in (("k_lf", k_band), ("r_lf", r_band)) if band is not None}
    destination.parent.mkdir(parents=True, exist_ok=True)
    # Beside the result, as a cluster's /tmp may be small, or held in memory.
    with tempfile.TemporaryFile(dir=destination.parent) as scratch:
        source: GalformOutputs | PlainOutputs
        if outputs.is_dir():
            source = GalformOutputs(
                outputs,
                bands=bands,
                lf_files=lf_files,
                flux_limit=flux_limit,
                dndz_files=dndz_files,
            )
        elif not outputs.is_file():
            raise InputError(f"{outputs}: no such file or folder.")
        elif bands or flux_limit is not None:
            raise InputError(f"{outputs} is a plain table, so bands and a flux limit do not apply.")
        else:
            source = PlainOutputs(outputs, design.runs, scratch)
        runs = _matched(set(design.runs), source.holders, parameters, outputs, skip_unmatched)
        datasets = sorted(name for name, held in source.holders.items() if runs[0] in held)
        rows = {run: row for row, run in enumerate(design.runs)}
        kept = Design(runs, design.parameter_names, design.values[[rows[run] for run in runs]])
        write_import(destination, kept, datasets, source.curves(runs), replace)
    return len(runs)


def _matched(
    named: set[str], holders: Mapping[str, set[str]], parameters: Path, outputs: Path, skip: bool
) -> list[str]:
    """The runs that have parameters and every data set."""
    written = set().union(*holders.values())
    gaps = {
        f"are in {parameters} but not in {outputs}": named - written,
        f"are in {outputs} but not in {parameters}": written - named,
    }
    for dataset, runs in sorted(holders.items()):
        if not runs.isdisjoint(named):
            gaps[f"lack the data set '{dataset}'"] = (named & written) - runs
    complete = sorted(named.difference(*gaps.values()))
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
