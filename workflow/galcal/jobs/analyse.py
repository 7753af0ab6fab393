"""Write one variant's folder of results."""

import shutil
from pathlib import Path

import h5netcdf
import pandas as pd

from galcal.errors import NodeFault
from galcal.files import FORMAT, write_json
from galcal.jobs.job import Job
from galcal.methods.emulator.storage import load_emulator, training_curves
from galcal.methods.sampling.chains import load_chains
from galcal.report.analysis.accuracy import accuracy_table
from galcal.report.analysis.curves import fit_table, progress_table, runs_table
from galcal.report.analysis.fit import Fit
from galcal.report.analysis.forecasts import forecast_tables
from galcal.report.analysis.parameters import parameter_table
from galcal.report.analysis.predictions import comparison_table, stored_models
from galcal.report.analysis.sensitivity import one_at_a_time_table, sobol_table
from galcal.report.analysis.tension import tension_tables
from galcal.report.analysis.verdict import verdict
from galcal.report.export import write_csv
from galcal.store.runfile import DamagedRun


def run(job: Job) -> None:
    variant, folder = job.task["variant"], job.folder / "variant"
    members = job.workspace.paths(job.task["members"])
    emulator, chains = load_emulator(members), load_chains(job.workspace.paths(job.task["chains"]))
    fit = Fit(job.setup, variant, job.tables[variant], emulator, chains)
    try:
        tables = _tables(fit, members)
    except DamagedRun as error:
        moved = job.setup.store.quarantine(error.path.name)
        raise NodeFault(f"{error} and was moved to {moved}. Run snakemake again.") from None
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    (folder / "emulator").mkdir(exist_ok=True)
    for member in members:
        shutil.copyfile(member, folder / "emulator" / member.name)
    _write_posterior(fit, folder / "posterior.nc")
    result = verdict(fit, tables, emulator.recipe, job.task["note"])
    objective = fit.objective
    scoring = ("observed", "floor", "linear", "unit", "bin_weights")
    write_json(folder / "objective.json", {k: getattr(objective, k).tolist() for k in scoring})
    write_json(folder / "result.json", result, indent=1)
    best = result["fixed"] | result["best"]["parameters"]
    if text := job.setup.simulator.best_fit_file(best, result["overrides"]):
        (folder / "best_fit.input").write_text(text, encoding="utf-8")


def _tables(fit: Fit, members: list[Path]) -> dict[str, pd.DataFrame]:
    study = fit.setup.study
    tables = {
        "runs": runs_table(fit),
        "progress": progress_table(fit),
        "fit": fit_table(fit),
        "parameters": parameter_table(fit),
        "accuracy": accuracy_table(fit),
        "sensitivity": sobol_table(fit.emulator, fit.objective, fit.space.names, study.seed),
        "one_at_a_time": one_at_a_time_table(fit),
    }
    if curves := training_curves(members):
        by_member = {member: pd.DataFrame(curve) for member, curve in enumerate(curves)}
        tables["training"] = pd.concat(by_member, names=["member", "epoch"]).reset_index()
    if sum(weight > 0 for weight in study.weights_of(fit.variant).values()) > 1:
        tables["tension"], tables["tension_curves"] = tension_tables(fit)
    if study.comparisons or study.surveys:
        models = stored_models(fit, fit.confirmed)
        if study.comparisons:
            tables["comparisons"] = comparison_table(fit, models)
        if study.surveys:
            tables |= forecast_tables(fit, models)
    return tables


def _write_posterior(fit: Fit, path: Path) -> None:
    """In the layout that arviz.from_netcdf reads."""
    values = fit.space.from_unit(fit.chains.unit)
    groups = {
        "posterior": dict(zip(fit.space.names, values.transpose(2, 0, 1), strict=True)),
        "sample_stats": {"lp": fit.chains.log_like},
    }
    with h5netcdf.File(path, "w") as file:
        file.attrs["format"] = FORMAT
        for name, variables in groups.items():
            group = file.create_group(name)
            group.dimensions = dict(zip(("chain", "draw"), values.shape[:2], strict=True))
            for dimension, size in zip(("chain", "draw"), values.shape[:2], strict=True):
                group.create_variable(dimension, (dimension,), data=list(range(size)))
            for variable, draws in variables.items():
                group.create_variable(variable, ("chain", "draw"), data=draws)
