"""Make a working folder in which `snakemake` runs the installed workflow."""

import argparse
import shutil
from pathlib import Path

from galcal.errors import InputError
from galcal.home import HOME

SNAKEFILE = """# The galcal workflow of the installed package. Settings are in config/.

import galcal.home


include: galcal.home.HOME / "Snakefile"


rule calibrate:
    default_target: True
    input:
        rules.all.input,
    localrule: True
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path)


def run(args: argparse.Namespace) -> str:
    folder: Path = args.directory
    copied = ("config", "profiles", "examples")
    if folder.is_file():
        raise InputError(f"{folder} is a file.")
    if taken := [name for name in ("Snakefile", "slurm", *copied) if (folder / name).exists()]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was changed.")
    for name in copied:
        shutil.copytree(HOME / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "Snakefile").write_text(SNAKEFILE, encoding="utf-8")
    (folder / "slurm").symlink_to("profiles/slurm")
    return f"Made {folder}. In it, run: snakemake --cores all"
