"""Write a variant's folder of results."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from galcal.campaign.products import drawn_from_zero
from galcal.files import write_json, write_text
from galcal.methods.emulator.storage import training_curves
from galcal.report.analysis.accuracy import accuracy_table
from galcal.report.analysis.answer import answer
from galcal.report.analysis.caveats import caveats
from galcal.report.analysis.curves import fit_table, run_tables
from galcal.report.analysis.explorer import explorer_input, objective_arrays
from galcal.report.analysis.features import feature_table
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.parameters import parameter_table, posterior_draws
from galcal.report.analysis.predictions import Models, comparison_table, from_redshift_zero
from galcal.report.analysis.sensitivity import one_at_a_time_table, sobol_table
from galcal.report.analysis.tension import tension_tables
from galcal.report.analysis.trust import Region, mapped_datasets, trusted_region, withheld
from galcal.report.draws import write_draws
from galcal.report.export import strict, write_csv


def write_folder(
    fit: Fit, members: Sequence[Path], files: Sequence[str], stopped: str, notes: list[str]
) -> None:
    """`files` are those that the workflow expects, and `notes` further caveats."""
    folder, region = fit.setup.folder / "variants" / fit.variant, trusted_region(fit)
    tables = _fit_tables(fit, region) | _emulated_tables(fit, region) | _predicted_tables(fit)
    if "training.csv" in files:
        tables["training"] = _training_table(members)
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    (folder / "emulator").mkdir(exist_ok=True)
    for number, member in enumerate(members):
        shutil.copyfile(member, folder / "emulator" / f"member{number}.h5")
    marks = {"posterior": fit.assessment.posterior, "likelihood": fit.problem.likelihood.kind}
    write_draws(folder / "posterior.nc", posterior_draws(fit), fit.chains.log_like, marks)
    write_json(folder / "objective.json", strict(objective_arrays(fit)))
    write_json(folder / "explorer.json", strict(explorer_input(fit, region)))
    result = answer(fit, tables, stopped)
    result |= {"caveats": caveats(fit, result, tables) + notes, "spent": _spent(fit)}
    if file := fit.setup.simulator.best_fit_name:
        best = result["fixed"] | result["best"]["parameters"]
        model = best, result["overrides"], fit.setup.study.snapshots
        write_text(folder / file, fit.setup.simulator.best_fit_file(*model))
    write_json(folder / "result.json", strict(result))


def _fit_tables(fit: Fit, region: Region | None) -> dict[str, pd.DataFrame]:
    return run_tables(fit) | {
        "fit": fit_table(fit, region),
        "features": feature_table(fit),
        "parameters": parameter_table(fit, with_posterior="posterior" not in withheld(fit)),
    }


def _emulated_tables(fit: Fit, region: Region | None) -> dict[str, pd.DataFrame]:
    mapped, seed = mapped_datasets(fit), fit.setup.study.seed
    tables = {
        "accuracy": accuracy_table(fit),
        "sensitivity": sobol_table(fit.emulator, fit.objective, fit.space, mapped, seed),
        "one_at_a_time": one_at_a_time_table(fit, mapped),
    }
    if len(fit.objective.targets) > 1:
        tables |= tension_tables(fit, None if "tension" in withheld(fit) else region)
    return tables


def _predicted_tables(fit: Fit) -> dict[str, pd.DataFrame]:
    study, continued = fit.setup.study, drawn_from_zero(fit.setup)
    if not (study.comparisons or study.surveys or continued):
        return {}
    models, tables = Models(fit), {}
    if study.comparisons:
        tables["comparisons"] = comparison_table(models)
    if continued:
        tables["redshifts"] = pd.concat(from_redshift_zero(models, name) for name in continued)
    if study.surveys:
        from galcal.report.analysis.forecasts import forecast_tables

        tables |= forecast_tables(models)
    return tables


def _training_table(members: Sequence[Path]) -> pd.DataFrame:
    """It is empty if too few runs were made for networks."""
    curves = {member: pd.DataFrame(curve) for member, curve in enumerate(training_curves(members))}
    curves = curves or {0: pd.DataFrame(columns=["loss", "validation_loss"])}
    return pd.concat(curves, names=["member", "epoch"]).reset_index()


def _spent(fit: Fit) -> dict[str, Any]:
    """The kind and CPU seconds of each run, by a name that is the same in every variant."""
    table = fit.table
    kinds = np.where(table.roles == "fiducial", "fiducial", np.where(table.cheap, "cheap", "full"))
    return {
        f"{table.ids[row]} {table.replicates[row]} {kinds[row]}": [kinds[row], table.seconds[row]]
        for row in np.flatnonzero(table.roles != "imported")
    }
