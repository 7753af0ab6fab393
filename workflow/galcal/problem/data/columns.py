"""Which columns hold what, where a table's header leaves no doubt."""

import re
from typing import Any

import numpy as np

from galcal.errors import InputError
from galcal.problem.data.dataset import Columns
from galcal.tabular import TextTable
from galcal.tabular.cells import is_missing
from galcal.tabular.table import plain_name

_ERROR = r"(?:y_?)?(?:err(?:or)?|sig(?:ma)?|std|unc(?:ertainty)?)(?:_?y)?|d_?y|e_?y|delta_?y"
_DOWN, _UP = r"down|dn|lo|low|lower|minus|min", r"up|hi|high|upper|plus|max"
_NAMES = {
    "error": re.compile(_ERROR),
    "error_down": re.compile(rf"(?:{_ERROR})_?(?:{_DOWN})|y_?(?:low|min)"),
    "error_up": re.compile(rf"(?:{_ERROR})_?(?:{_UP})|y_?(?:high|max)"),
    "x_low": re.compile(rf"x_?(?:{_DOWN})"),
    "x_high": re.compile(rf"x_?(?:{_UP})"),
}
_LIKE_ERROR = re.compile(
    rf"err|sig|unc|std|(^|_)(e|sd|se|delta|{_DOWN}|{_UP}|p?16|p?84)(_|$)|^[de]?y."
)
_LIKE_LIMIT = re.compile(r"lim|^(is_)?ul$|^l_y$")
_EDGES = re.compile(rf"(.*?)_?(?:{_DOWN}|left|start|1) \1_?(?:{_UP}|right|end|2)")


def obvious_columns(table: TextTable, spoken_for: set[int]) -> tuple[Columns, bool]:
    """The columns, and whether their names say that errors are the ends of bars.

    `spoken_for` holds the positions of columns that the study uses to choose rows.
    """
    if table.has("y") and (found := _by_name(table)).keys() & {"x", "x_low"}:
        _refuse_unused(table, found, spoken_for)
        errors = [key for key in found if key.startswith("error")]
        if all(is_missing(text) for key in errors for text in table.text(found[key])):
            found = {key: name for key, name in found.items() if key not in errors}
        ends = re.fullmatch(r"y_?(low|min)", plain_name(found.get("error_down", "")))
        return _validated(table, found), ends is not None
    names = [plain_name(name) for name in table.header or ["?"] * table.width]
    places = list(range(1, table.width + 1))
    if names[0] == "" and len(names) > 2:  # The row numbers of pandas and R.
        names, places = names[1:], places[1:]
    edged = len(names) > 2 and _EDGES.fullmatch(" ".join(names[:2]))
    keys = ["x_low", "x_high", "y", "error"] if edged else ["x", "y", "error"]
    is_error = len(names) == len(keys) and bool(re.search(r"err|sig|^[?2]$|^e_", names[-1]))
    is_error = is_error and not (table.header and _is_about(names[-1], names[0]))
    if (is_error or len(names) == len(keys) - 1) and (edged or not _has_edges(table, places)):
        return Columns.model_validate(dict(zip(keys, places, strict=False))), False
    found_names = ", ".join(table.header) if table.header else f"{table.width} unnamed ones"
    raise InputError(
        f"{table.path}: say which columns to use, as in `columns: {{x: 1, y: 2, error: 3}}`, or "
        f"with `x_low` and `x_high` for the edges of bins. It has {found_names}."
    )


def _by_name(table: TextTable) -> dict[str, str]:
    found = {key: key for key in Columns.model_fields if table.has(key)}
    for key, pattern in _NAMES.items():
        matching = [name for name in table.header or () if pattern.fullmatch(plain_name(name))]
        if len(matching) == 1:
            found.setdefault(key, matching[0])
    return found


def _validated(table: TextTable, found: dict[str, Any]) -> Columns:
    try:
        return Columns.model_validate(found)
    except ValueError:
        raise InputError(
            f"{table.path}: of its columns {', '.join(found.values())}, one lacks its partner. "
            "Say which to use in `columns`."
        ) from None


def _refuse_unused(table: TextTable, found: dict[str, str], spoken_for: set[int]) -> None:
    used = {table.position(name) for name in found.values()} | spoken_for
    has_errors = any(key.startswith("error") for key in found)
    for position, name in enumerate(table.header or ()):
        is_of_y = not _is_about(plain_name(name), "x")
        is_error = not has_errors and is_of_y and _LIKE_ERROR.search(plain_name(name))
        if position not in used and (is_error or _LIKE_LIMIT.search(plain_name(name))):
            role = "error" if is_error else "upper_limit"
            raise InputError(
                f"{table.path}: the column '{name}' would go unused. Say which columns to use, "
                f"as in `columns: {{x: x, y: y, {role}: {name}}}`."
            )


def _is_about(name: str, other: str) -> bool:
    """Whether a name such as xerr or e_mass is that of the other column's error."""
    other = re.escape(other)
    return re.fullmatch(rf"{other}_?(e|err.*|sig.*|unc.*)|(e|err|sigma)_{other}", name) is not None


def _has_edges(table: TextTable, places: list[int]) -> bool:
    """Whether the second column runs on from the first, as the upper edges of bins do."""
    if len(places) < 3 or len(table.rows) < 3:
        return False
    first, second = (table.measurements(place)[0] for place in places[:2])
    return np.array_equal(first[1:], second[:-1]) or np.array_equal(first[:-1], second[1:])
