"""Find and read a study. Its paths become absolute."""

from pathlib import Path
from typing import Any

from galcal.campaign.config import Config
from galcal.campaign.study import Cheap, Study
from galcal.document import anchored, validated
from galcal.errors import InputError, located, suggest
from galcal.home import HOME
from galcal.models.kinds import simulator_class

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


def load_study(content: dict[str, Any], path: Path, config: Config) -> tuple[Study, Cheap | None]:
    """`content` is that of the file `path`."""
    folder = path.resolve().parent
    content = {"name": path.stem} | content | ({"batch": config.batch} if config.batch else {})
    simulator, cheap = content.get("simulator") or {}, None
    if isinstance(simulator, str):
        simulator = {"kind": simulator}
    if isinstance(simulator, dict):
        simulator = {"kind": "imported" if content.get("imports") else "builtin"} | simulator
        cheap = simulator.pop("cheap", None)
        simulator = _completed(simulator, folder, config, f"{path}: simulator")
        if simulator["kind"] == "imported" and isinstance(content.get("method", {}), dict):
            content["method"] = {"runs": 0} | content.get("method", {})
    study = validated(Study, content | {"simulator": simulator}, path)
    if study.name.lower() in RESERVED_NAMES:
        raise InputError(f"{path}: name: '{study.name}' is a folder that all studies share.")
    shipped = _named("observations", "csv")
    blocks = {
        block: {
            name: anchored(data, folder, shipped) for name, data in getattr(study, block).items()
        }
        for block in ("datasets", "comparisons")
    }
    study = study.model_copy(update=blocks | {"simulator": anchored(study.simulator, folder)})
    if cheap is None:
        cheap = simulator_class(simulator["kind"]).usual_cheap(simulator)
    return study, _cheap(cheap, simulator, path, config) if cheap else None


def for_a_function(content: dict[str, Any]) -> dict[str, Any]:
    """The study, with a Python function in place of whatever model it names."""
    given = content.get("simulator")
    own = {k: given[k] for k in ("label", "fiducial") if isinstance(given, dict) and k in given}
    return content | {"simulator": {"kind": "function"} | own}


def _completed(given: dict[str, Any], folder: Path, config: Config, where: str) -> dict[str, Any]:
    with located(f"{where}.kind"):
        kind = simulator_class(given["kind"])
    return kind.complete(given, folder, config.model_dump())


def _cheap(given: Any, full: dict[str, Any], path: Path, config: Config) -> Cheap:
    """Its settings are laid over the full model's, unless it is of another kind."""
    where, folder = f"{path}: simulator.cheap", path.resolve().parent
    if not isinstance(given, dict):
        raise InputError(f"{where}: write the settings that differ, or `false` for none.")
    own = {key: value for key, value in given.items() if key != "cost"}
    if own.get("kind", full["kind"]) == full["kind"]:
        own = {key: value for key, value in full.items() if key != "min_subvolumes"} | own
    block = {"simulator": _completed(own, folder, config, where), "cost": given.get("cost")}
    cheap = validated(Cheap, block, where)
    return cheap.model_copy(update={"simulator": anchored(cheap.simulator, folder)})


def _named(kind: str, suffix: str) -> dict[str, Path]:
    folders = (HOME / "config" / kind, Path("config", kind))
    return {path.stem: path for folder in folders for path in sorted(folder.glob(f"*.{suffix}"))}
