"""Run one parameter set, by default the best fit, and keep its catalogues and files."""

import argparse
import json
import os
import runpy
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from galcal.commands.options import add_study_options, read_config
from galcal.errors import InputError, located

if TYPE_CHECKING:
    from galcal.models.function import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_options(parser)
    pairs: dict[str, Any] = {
        "nargs": "+",
        "action": "extend",
        "default": [],
        "metavar": "KEY=VALUE",
    }
    add = parser.add_argument
    add("--into", type=Path, required=True, metavar="FOLDER", help="a new folder for the output")
    add("--variant", help="whose values to take; default: the first")
    add("--fiducial", action="store_true", help="the model's standard values, not the best fit")
    add("--set", **pairs, help="parameters or overrides to change; all of them need no best fit")
    add("--snapshots", nargs="+", type=float, metavar="Z", help="default: the study's")
    add("--simulator", **pairs, help="settings to change, as in subvolumes=20 or resolution=high")
    add("--function", metavar="FILE.py:NAME", help="the model of a study run by galcal.calibrate")
    add("--cores", type=int, help="runs made at once; default: all of this machine's")


def run(args: argparse.Namespace) -> str:
    from galcal.campaign.load import find_study, for_a_function
    from galcal.campaign.single_choice import choose
    from galcal.campaign.single_run import SingleRun
    from galcal.campaign.validate import open_content
    from galcal.document import read_yaml
    from galcal.problem.data.dataset import MAX_REDSHIFT

    config, function = read_config(args), _function(args.function) if args.function else None
    content = read_yaml(path := find_study(config.study))
    content = for_a_function(content) if function else content
    setup = open_content(content, path, config, function)
    choice = choose(setup, args.variant, _pairs("--set", args.set), fiducial=args.fiducial)
    if args.simulator:
        block = content.get("simulator") or {}
        block = {"kind": block} if isinstance(block, str) else block
        for key, value in _pairs("--simulator", args.simulator).items():
            block = _with(block, key.split("."), value)
        with located("--simulator"):
            changed = content | {"simulator": block | {"cheap": False}}
            setup = open_content(changed, path, config, function)
    redshifts = sorted({z + 0.0 for z in args.snapshots or setup.all_snapshots})
    if not all(0 <= z <= MAX_REDSHIFT for z in redshifts):
        raise InputError(f"--snapshots must lie between 0 and {MAX_REDSHIFT}.")
    if args.cores is not None and args.cores < 1:
        raise InputError("--cores must be at least 1.")
    single = SingleRun(setup, choice, redshifts, args.into.expanduser())
    notes = single.make(args.cores or len(os.sched_getaffinity(0)))
    made = ", ".join(sorted(path.name for path in single.folder.iterdir()))
    at = f" at z = {', '.join(f'{z:g}' for z in redshifts)}" * setup.simulator.reads_redshift
    ran = f"Ran {choice.origin}{at}. {setup.simulator.credit}."
    return "\n".join([ran, *notes, f"{single.folder} holds {made}."])


def _pairs(option: str, words: list[str]) -> dict[str, Any]:
    """A value is read as JSON, as 3, 1e-4, true and [1, 2] are, or else is text."""
    pairs = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not (key and equals) or key in pairs:
            raise InputError(f"{option}: write KEY=VALUE, once for each key, not '{word}'.")
        pairs[key] = _value(text)
    return pairs


def _value(text: str) -> Any:
    for read in (lambda: json.loads(text), lambda: float(text)):
        with suppress(ValueError):
            json.dumps(value := read(), allow_nan=False)
            return value
    return text


def _with(block: Any, keys: list[str], value: Any) -> dict[str, Any]:
    """A copy in which `catalogue.volume`, say, is set."""
    block = block if isinstance(block, dict) else {}
    return block | {keys[0]: _with(block.get(keys[0]), keys[1:], value) if keys[1:] else value}


def _function(given: str) -> "Model":
    file, _, name = given.rpartition(":")
    if not Path(file).is_file():
        raise InputError(f"--function: write FILE.py:NAME; there is no file '{file}'.")
    sys.path.insert(0, str(Path(file).resolve().parent))  # As if it were run as a script.
    try:
        function: Model | None = runpy.run_path(file).get(name)
    except Exception as error:
        raise InputError(f"--function: {file} raised {error!r}.") from None
    if not callable(function):
        raise InputError(f"--function: {file} has no function '{name}'.")
    return function
