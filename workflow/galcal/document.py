"""Read a YAML file within limits, and validate it with errors that name the key."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError, events
from ruamel.yaml.constructor import ConstructorError, SafeConstructor
from ruamel.yaml.nodes import ScalarNode

from galcal.errors import InputError
from galcal.settings import Settings

MAX_BYTES = 200_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_CHARACTERS = 2_000_000
MAX_DIGITS = 40
SettingsType = TypeVar("SettingsType", bound=Settings)


class _Constructor(SafeConstructor):
    """Names such as 007, 2030_01 and 2030-01-02 stay text. As numbers, they still convert."""

    def whole_number(self, node: ScalarNode) -> int | str:
        plain = len(node.value) <= MAX_DIGITS and re.fullmatch(r"[+-]?(0|[1-9]\d*)", node.value)
        return int(node.value) if plain else str(node.value)

    def check_mapping_key(self, node: Any, key_node: Any, *others: Any) -> bool:
        if not isinstance(key_node, ScalarNode):
            problem = "a key must be a name, not a list or a mapping"
            raise ConstructorError(problem=problem, problem_mark=key_node.start_mark)
        return bool(super().check_mapping_key(node, key_node, *others))


_Constructor.add_constructor("tag:yaml.org,2002:int", _Constructor.whole_number)
_Constructor.add_constructor("tag:yaml.org,2002:timestamp", _Constructor.construct_yaml_str)


def read_yaml(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which 1e-4 is a number and a repeated key is an error."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 1000} kB.")
    try:
        _check_expanded_size(path)
        reader = YAML(typ="safe", pure=True)
        reader.Constructor = _Constructor
        content = reader.load(path)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}{line}: {getattr(error, 'problem', error)}.") from None
    except (ValueError, TypeError, KeyError) as error:  # from a tag such as !!float
        raise (
            error if isinstance(error, InputError) else InputError(f"{path}: {error}.")
        ) from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold `key: value` lines.")
    return content


def _check_expanded_size(path: Path) -> None:
    """Sizes are complex numbers: values, and characters in them."""
    size = 0j
    open_collections: list[tuple[str | None, complex]] = []
    anchored: dict[str | None, complex] = {}
    for event in YAML(typ="safe", pure=True).parse(path.read_bytes()):
        if isinstance(event, events.AliasEvent):
            endless = any(anchor == event.anchor for anchor, _ in open_collections)
            size += MAX_VALUES + 1 if endless else anchored.get(event.anchor, 1)
        elif isinstance(event, events.ScalarEvent):
            anchored[event.anchor] = complex(1, len(event.value))
            size += anchored[event.anchor]
        elif isinstance(event, events.CollectionStartEvent):
            open_collections.append((event.anchor, size))
            size += 1
        elif isinstance(event, events.CollectionEndEvent):
            anchor, before = open_collections.pop()
            anchored[anchor] = size - before
        too_large = size.real > MAX_VALUES or size.imag > MAX_CHARACTERS
        if len(open_collections) > MAX_DEPTH or too_large:
            raise InputError(
                f"{path}, line {event.start_mark.line + 1}: past the limit of {MAX_DEPTH} levels "
                f"of nesting, {MAX_VALUES} values or {MAX_CHARACTERS} characters."
            )


def validated(model: type[SettingsType], content: Any, source: object) -> SettingsType:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = []
        for problem in error.errors()[:10]:
            steps = [str(step) for step in problem["loc"] if "[" not in str(step)]
            cause = problem["msg"].removeprefix("Value error, ")
            if problem["type"] not in ("value_error", "missing"):
                cause += f" (found {str(problem['input'])[:60]})"
            problems.append(": ".join(filter(None, [str(source), ".".join(steps)[:200], cause])))
        raise InputError("\n".join(problems)) from None


def anchored(
    settings: SettingsType, folder: Path, named: dict[str, Path] | None = None
) -> SettingsType:
    """Make its paths absolute. `named` are files that may be given by name alone."""

    def anchor(value: Any) -> Any:
        if isinstance(value, list):
            return [anchor(item) for item in value]
        if not isinstance(value, Path):
            return value
        path = folder / value.expanduser()
        return path if path.is_file() else (named or {}).get(str(value), path).absolute()

    return settings.model_copy(update={name: anchor(value) for name, value in settings})
