"""Find and read a study file. Its paths become absolute."""

from pathlib import Path
from typing import Any

from galcal.campaign.config import Config
from galcal.campaign.study import Study
from galcal.document import SettingsType, read_yaml, validated
from galcal.errors import InputError, suggest
from galcal.home import HOME
from galcal.models.galform.settings import GalformSettings

RESERVED_NAMES = ("store", "work")


def find_study(name: str) -> Path:
    """A file's path, or the name of a study in this folder's or the package's config/studies."""
    named = _named("studies", "yaml")
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if name in named:
        return named[name]
    raise InputError(f"study: '{name}' is neither a file nor a known study. {suggest(name, named)}")


def load_study(path: Path, config: Config) -> Study:
    content = read_yaml(path)
    folder = path.resolve().parent
    content.setdefault("name", path.stem)
    if isinstance(content["name"], int):
        content["name"] = str(content["name"])
    default_kind = "imported" if content.get("imports") else "builtin"
    simulator = content.get("simulator") or {}
    if isinstance(simulator, str):
        simulator = {"kind": simulator}
    if isinstance(simulator, dict):
        simulator = _with_context({"kind": default_kind} | simulator, folder, config)
        if simulator["kind"] == "imported" and isinstance(content.setdefault("method", {}), dict):
            content["method"].setdefault("runs", 0)
    if config.batch:
        content["batch"] = config.batch
    study = validated(Study, content | {"simulator": simulator}, path)
    if study.name.lower() in RESERVED_NAMES:
        raise InputError(f"{path}: name: '{study.name}' is a folder that all studies share.")
    shipped = _named("observations", "csv")
    located = {}
    for block in ("datasets", "comparisons"):
        located[block] = {
            name: _anchored(dataset, folder, shipped)
            for name, dataset in getattr(study, block).items()
        }
    return study.model_copy(update=located | {"simulator": _anchored(study.simulator, folder)})


def _with_context(simulator: dict[str, Any], folder: Path, config: Config) -> dict[str, Any]:
    if simulator["kind"] == "command":
        return simulator | {"study_dir": folder}
    if simulator["kind"] == "galform":
        given = {"kind": "galform"} | (config.galform or {})
        site = _anchored(validated(GalformSettings, given, "config: galform"), Path.cwd())
        return site.model_dump(include=set(given)) | simulator
    return simulator


def _named(kind: str, suffix: str) -> dict[str, Path]:
    folders = (HOME / "config" / kind, Path("config", kind))
    return {path.stem: path for folder in folders for path in sorted(folder.glob(f"*.{suffix}"))}


def _anchored(
    settings: SettingsType, folder: Path, named: dict[str, Path] | None = None
) -> SettingsType:
    def anchor(value: Any) -> Any:
        if isinstance(value, list):
            return [anchor(item) for item in value]
        if not isinstance(value, Path):
            return value
        path = folder / value.expanduser()
        return path if path.is_file() else (named or {}).get(str(value), path).absolute()

    return settings.model_copy(update={name: anchor(value) for name, value in settings})
