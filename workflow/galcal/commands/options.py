"""The options that choose a study, spelt as for Snakemake or as flags."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from galcal.errors import InputError

if TYPE_CHECKING:
    from galcal.campaign.config import Config


def add_study_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", nargs="?", help="a study's name or file; default: config.yaml's")
    parser.add_argument("--results", help="the results folder; default: config.yaml's")
    parser.add_argument(
        "--config", nargs="+", default=[], metavar="KEY=VALUE", help="as snakemake's"
    )
    parser.add_argument("--profile", help="the Snakemake profile, for its site settings")


def read_profile(name: str | None) -> dict[str, Any]:
    from galcal.document import read_yaml

    if name is None:
        return {}
    for folder in (Path(name), Path("profiles", name)):
        if (folder / "config.yaml").is_file():
            return read_yaml(folder / "config.yaml")
    raise InputError(f"--profile: there is no {name}/config.yaml.")


def read_config(args: argparse.Namespace) -> "Config":
    from galcal.campaign.config import Config
    from galcal.document import read_yaml, validated

    content: dict[str, Any] = {}
    for name in ("config/config.yaml", read_profile(args.profile).get("configfile")):
        if name and Path(name).is_file():
            content = _merged(content, read_yaml(Path(name)))
    content |= {key: value for key, _, value in (pair.partition("=") for pair in args.config)}
    content |= {key: vars(args)[key] for key in ("study", "results") if vars(args)[key]}
    return validated(Config, content, "config")


def _merged(below: Any, above: Any) -> Any:
    if not (isinstance(below, dict) and isinstance(above, dict)):
        return above
    return below | {key: _merged(below.get(key), value) for key, value in above.items()}
