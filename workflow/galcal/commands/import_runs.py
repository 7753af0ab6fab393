"""Store runs that were made elsewhere, so that a study can train on them."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from pathlib import Path

from galcal.commands.options import read_config
from galcal.errors import InputError

_OPTIONS = {
    "run_column": (str, "NAME", "the column of run names in --parameters (default: run)"),
    "k_band": (int, "N", "position of rest-frame K in gal.lf's bands, counted from 1"),
    "r_band": (int, "N", "position of rest-frame r in gal.lf's bands, counted from 1"),
    "flux_limit": (float, "FLUX", "line flux in erg/s/cm^2 at which to read dN/dz"),
    "lf_files": (str, "PATTERN", "within --outputs (default: {run}/**/gal.lf)"),
    "dndz_files": (str, "PATTERN", "within --outputs (default: {run}/**/*dndz*)"),
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", help="what a study calls these runs, in `imports: [NAME]`")
    add("--parameters", type=Path, required=True, metavar="FILE", help="a table, one row a run")
    add(
        "--outputs",
        type=Path,
        required=True,
        metavar="FILE_OR_DIR",
        help="a table of run,dataset,x,y, or a folder of GALFORM's tables",
    )
    add("--results", metavar="DIR", help="(default: config.yaml's)")
    parser.set_defaults(study=None, config=[], profile=None)
    for name, (kind, metavar, text) in _OPTIONS.items():
        add(f"--{name.replace('_', '-')}", type=kind, default=SUPPRESS, metavar=metavar, help=text)
    add("--ignore-columns", nargs="+", default=[], metavar="NAME", help="not parameters")
    add("--skip-unmatched", action="store_true", help="leave out incomplete runs")
    add("--replace", action="store_true", help="replace other runs stored under this name")


def run(args: Namespace) -> str:
    from galcal.campaign.importing import import_runs
    from galcal.store.store import Store

    if not re.fullmatch(r"\w[\w.+ -]{0,99}", args.name):
        raise InputError(f"'{args.name}' cannot name an import: use letters, digits, - and _.")
    destination = Store(read_config(args).results_path).import_path(args.name)
    count = import_runs(
        destination,
        args.parameters,
        args.outputs,
        ignore_columns=args.ignore_columns,
        skip_unmatched=args.skip_unmatched,
        replace=args.replace,
        **{name: getattr(args, name) for name in _OPTIONS if name in args},
    )
    return f"Stored {count} runs in {destination}. Add `imports: [{args.name}]` to a study."
