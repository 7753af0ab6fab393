"""The `galcal` command. Subcommands import what they need only when they run."""

import argparse
import sys

from galcal import __version__
from galcal.commands import check, import_runs, init, retry, run, skip, status
from galcal.errors import InputError, NodeFault, disk_faults

COMMANDS = {
    "init": init,
    "check": check,
    "status": status,
    "run": run,
    "retry": retry,
    "skip": skip,
    "import": import_runs,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="galcal", description="Tools around the workflow, which `snakemake --cores all` runs."
    )
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        about = (command.__doc__ or "").splitlines()[0]
        command.add_arguments(subparsers.add_parser(name, help=about, description=about))
    args = parser.parse_args(arguments)
    try:
        with disk_faults():
            print(COMMANDS[args.command].run(args))
    except (InputError, NodeFault) as error:
        sys.exit(f"galcal: {error}")
