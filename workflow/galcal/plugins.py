"""Models, statistics and strategies by name: galcal's own, or another package's entry points."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from typing import Any

from galcal.errors import InputError, suggest


@cache
def installed(group: str) -> dict[str, str]:
    """`module:name` of each entry point in the group `galcal.<group>`."""
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=f"galcal.{group}")}


def load(group: str, name: object, own: Mapping[str, str]) -> Any:
    """`own` gives `module:name` for what galcal ships, which no other package can replace."""
    name = str(name)
    reference = own.get(name) or installed(group).get(name)
    if reference is None:
        raise InputError(f"'{name[:60]}' is unknown. {suggest(name, [*own, *installed(group)])}")
    try:
        return pkgutil.resolve_name(reference)
    except (ImportError, AttributeError) as error:
        raise InputError(f"'{name}' cannot be loaded from {reference}: {error}") from None
