"""Write tables in which users' text stays text."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from galcal.files import atomic
from galcal.text import as_typed, inert

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"$\times$"}
_TEX |= {"[": "{[}", "]": "{]}", "*": "{*}"} | {char: "\\" + char for char in "&%$#_{}"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi . pi rho . sigma"
for _offset, _name in enumerate(f"{_GREEK} tau upsilon phi chi psi omega".split()):
    if _name != ".":
        _TEX[chr(ord("α") + _offset)] = f"$\\{_name}$"


def latex_text(text: str) -> str:
    return "".join(_TEX.get(char, char) for char in " ".join(text.split()))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic(path) as temporary:
        _map_text(table, inert).to_csv(temporary, index=False)


def read_csv(path: Path) -> pd.DataFrame:
    """The inverse of `write_csv`."""
    names = dict.fromkeys(("dataset", "parameter", "survey", "variant", "swept", "id"), str)
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])
    return _map_text(table, as_typed)


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    table = table.rename(columns=change)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, position]
            table.isetitem(position, column.map(lambda v: change(v) if isinstance(v, str) else v))
    return table
