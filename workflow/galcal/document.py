"""Read a YAML file within limits, and validate it with errors that name the key."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError, events

from galcal.errors import InputError
from galcal.settings import Settings

MAX_BYTES = 200_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
SettingsType = TypeVar("SettingsType", bound=Settings)


def read_yaml(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which 1e-4 is a number and a repeated key is an error."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 1000} kB.")
    try:
        _check_expanded_size(path)
        content = YAML(typ="safe", pure=True).load(path)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: {getattr(error, 'problem', error)}.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold `key: value` lines.")
    return content


def _check_expanded_size(path: Path) -> None:
    values = 0
    open_collections: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in YAML(typ="safe", pure=True).parse(path.read_bytes()):
        values += anchored.get(event.anchor, 1) if isinstance(event, events.AliasEvent) else 1
        if isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, values))
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchored[anchor] = values - before
        if len(open_collections) > MAX_DEPTH or values > MAX_VALUES:
            raise InputError(
                f"{path}, line {event.start_mark.line + 1}: past the limit of {MAX_DEPTH} levels "
                f"of nesting or {MAX_VALUES} values."
            )


def validated(model: type[SettingsType], content: Any, source: object) -> SettingsType:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:10]:
            steps = [str(step) for step in problem["loc"] if "[" not in str(step)]
            if steps[:1] == ["simulator"]:
                del steps[1:2]  # pydantic inserts the kind
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                cause += f" (found {str(problem['input'])[:60]})"
            problems.append(": ".join(filter(None, [str(source), ".".join(steps), cause])))
        raise InputError("\n".join(problems)) from None
