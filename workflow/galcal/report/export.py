"""Write tables in which users' text stays text."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

_TEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "×": r"$\times$"}
_TEX |= {"[": "{[}", "]": "{]}", "*": "{*}"} | {char: "\\" + char for char in "&%$#_{}"}
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi . pi rho . sigma"
for _offset, _name in enumerate(f"{_GREEK} tau upsilon phi chi psi omega".split()):
    if _name != ".":
        _TEX[chr(ord("α") + _offset)] = f"$\\{_name}$"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def latex_text(text: str) -> str:
    return "".join(_TEX.get(char, char) for char in " ".join(text.split()))


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _map_text(table, lambda text: f"'{text}" if _FORMULA.match(text) else text).to_csv(
        path, index=False
    )


def read_csv(path: Path) -> pd.DataFrame:
    """The inverse of `write_csv`."""
    names = dict.fromkeys(("dataset", "parameter", "survey", "variant", "swept", "id"), str)
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])
    return _map_text(table, lambda t: t[1:] if t[:1] == "'" and _FORMULA.match(t) else t)


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    table = table.rename(columns=change)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, position]
            table.isetitem(position, column.map(lambda v: change(v) if isinstance(v, str) else v))
    return table
