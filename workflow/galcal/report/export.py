"""Write tables in which users' text stays text, and JSON that any reader takes."""

import math
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from galcal.files import atomic
from galcal.text import as_typed, inert

_NAME_COLUMNS = ("dataset", "parameter", "survey", "variant", "swept", "id", "run_id")
"""They hold text even where it looks like a number."""


def strict(content: Any) -> Any:
    """As plain JSON, with null for what is not finite."""
    if isinstance(content, np.ndarray | np.generic):
        content = content.tolist()
    if isinstance(content, dict):
        return {key: strict(value) for key, value in content.items()}
    if isinstance(content, list | tuple):
        return [strict(value) for value in content]
    return None if isinstance(content, float) and not math.isfinite(content) else content


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    with atomic(path) as temporary:
        _map_text(table, inert).to_csv(temporary, index=False)


def read_csv(path: Path, numbers: Collection[str] = ()) -> pd.DataFrame:
    """The inverse of `write_csv`. Columns named in `numbers` are never taken for names."""
    names = {name: str for name in _NAME_COLUMNS if name not in numbers}
    table = pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])
    return _map_text(table, as_typed)


def _map_text(table: pd.DataFrame, change: Callable[[str], str]) -> pd.DataFrame:
    table = table.rename(columns=change)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            column = table.iloc[:, position]
            texts = (value for value in column.unique() if isinstance(value, str))
            if changed := {text: change(text) for text in texts if change(text) != text}:
                table.isetitem(position, column.replace(changed))
    return table
