"""Write one variant's folder of results."""

import shutil
from pathlib import Path

import h5netcdf
import pandas as pd

from galcal.campaign.products import products_of
from galcal.files import FORMAT, atomic, write_json, write_text
from galcal.jobs.job import Job
from galcal.methods.emulator.storage import training_curves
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


def run(job: Job) -> None:
    variant, posterior = job.variant, job.posterior(job.variant)
    folder, members = (
        job.folder / "variants" / variant,
        [*map(Path, job.rounds.members(job.round, variant))],
    )
    fit = Fit(job.setup, variant, job.table(variant), posterior.emulator, posterior.chains)
    (calibration,) = (each for each in job.standing.calibrations if each.variant == variant)
    tables = _tables(fit, members)
    for name in products_of(job.setup).variant_files:
        if name.endswith(".csv"):
            tables.setdefault(name.removesuffix(".csv"), pd.DataFrame({"member": []}))
    for name, table in tables.items():
        write_csv(table, folder / f"{name}.csv")
    (folder / "emulator").mkdir(exist_ok=True)
    for number, member in enumerate(members):
        shutil.copyfile(member, folder / "emulator" / f"member{number}.h5")
    with atomic(folder / "posterior.nc") as temporary:
        _write_posterior(fit, temporary)
    last = calibration.last_round()
    result = verdict(fit, tables, posterior.emulator.recipe, last.note if last else "")
    result["caveats"] += calibration.notes
    if inherited := calibration.inherited(job.standing.counted[variant]):
        result["caveats"].append(
            f"{inherited} runs were chosen for another study, or for an earlier version of this "
            "one, so a run from an empty results folder would give other numbers."
        )
    table = fit.table
    result["verdict"] = {"text": result["stopped"]}
    result["cost"] = {
        "cpu_hours": float(table.seconds.sum() / 3600),
        "full_runs": int((~table.cheap & (table.roles != "fiducial")).sum()),
        "cheap_runs": int(table.cheap.sum()),
    }
    objective = fit.objective
    scoring = ("observed", "floor", "linear", "unit", "bin_weights")
    write_json(folder / "objective.json", {k: getattr(objective, k).tolist() for k in scoring})
    simulator, best = job.setup.simulator, result["fixed"] | result["best"]["parameters"]
    if simulator.best_fit_name:
        write_text(
            folder / simulator.best_fit_name, simulator.best_fit_file(best, result["overrides"])
        )
    write_json(folder / "result.json", result, indent=1)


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
    if len(fit.setup.plan.observations) > 1:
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
                clash = variable in ("chain", "draw")
                group.create_variable(variable + "_" * clash, ("chain", "draw"), data=draws)
