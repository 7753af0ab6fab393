"""A study's folder belongs to one study file, and galcal touches only what it wrote there."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from galcal.campaign.setup import Setup
from galcal.errors import InputError
from galcal.files import read_json_or, write_json

OWNER, RECORD = ".study.json", ".written.json"


def check_folder(setup: Setup) -> None:
    folder, source = setup.folder.resolve(), Path(setup.plan.source).resolve()
    data = [*setup.study.datasets.values(), *setup.study.comparisons.values()]
    for path in (source, *(dataset.file.resolve() for dataset in data)):
        if path.is_relative_to(folder):
            raise InputError(
                f"name: the results would go to {setup.folder}, which holds the study's own "
                f"{path.name}. Choose another `name`, or another results folder."
            )
    owner = read_json_or(folder / OWNER, {})
    other = (folder / owner.get("relative", source)).resolve()
    ours = source in (other, Path(owner.get("absolute", source))) or not source.is_file()
    if not ours and other.is_file() and other.read_bytes() != source.read_bytes():
        raise InputError(
            f"name: {setup.folder} holds the results of another study, {other}. Give this one a "
            f"`name` of its own. If it replaces that study, delete {setup.folder / OWNER}."
        )


def take_folder(setup: Setup, products: list[str]) -> None:
    """Refuse to write over files that galcal did not make."""
    folder, source = setup.folder, Path(setup.plan.source).resolve()
    written = read_json_or(folder / RECORD, {}).get("keys")
    if written is None and "fingerprint" in read_json_or(folder / "summary.json", {}):
        written = dict.fromkeys(products, "")  # Format 1 kept no record.
        write_json(folder / RECORD, {"keys": written})
    for name in products:
        if (folder / name).exists() and name not in (written or {}):
            raise InputError(f"{folder / name} is not galcal's, and would be replaced. Move it.")
    owner = {"absolute": str(source), "relative": os.path.relpath(source, folder.resolve())}
    write_json(folder / OWNER, owner)


def stale_files(folder: Path, keys: Mapping[str, str]) -> list[str]:
    """What galcal wrote that is not, or no longer, made from what `keys` gives for it."""
    written = read_json_or(folder / RECORD, {}).get("keys", dict.fromkeys(keys, ""))
    return [
        name for name, key in written.items() if keys.get(name) != key and (folder / name).exists()
    ]


def withdraw(folder: Path, keys: Mapping[str, str]) -> None:
    """Move results that no longer answer the study to `previous`, and claim those to come."""
    stale, previous = stale_files(folder, keys), folder / "previous"
    kept = read_json_or(previous / RECORD, {}).get("keys", {})
    if "summary.json" in stale:
        for name in kept:
            _remove(previous / name)
        kept = {}
    if shown := [name for name in stale if not name.startswith("rounds/")]:
        write_json(previous / RECORD, {"keys": kept | dict.fromkeys(shown, "")})
    for name in stale:
        if name in shown:
            _remove(previous / name)
            (previous / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).rename(previous / name)
        _remove(folder / name)
    write_json(folder / RECORD, {"keys": dict(keys)})


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
