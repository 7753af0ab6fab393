"""Open a table. astropy reads the formats that describe themselves; it is imported only then."""

import csv
import re
import warnings
from pathlib import Path

import numpy as np

from galcal.errors import InputError
from galcal.tabular.layout import parse_text
from galcal.tabular.table import TextTable

MAX_BYTES = 200_000_000
_SUFFIXES = {".fits": "fits", ".fit": "fits", ".vot": "votable", ".xml": "votable"}
_SIGNATURES = {
    "ascii.ecsv": re.compile(r"\A\s*# %ECSV"),
    "ascii.cds": re.compile(r"^Byte-by-byte Description", re.MULTILINE | re.IGNORECASE),
    "ascii.ipac": re.compile(r"\A(\s*+[\\#].*+)*+\s*+(\|.*+\n)++[^|\n\d]*+\d[^|\n]*+(\n|\Z)"),
}
_SIGNATURE_LENGTH = 100_000


def read_table(
    path: Path, *, max_bytes: int = MAX_BYTES, lines: tuple[float, float] | None = None
) -> TextTable:
    """The rows of data, or those from the first to the last of `lines`."""
    require_file(path, max_bytes)
    if kind := _SUFFIXES.get(path.suffix.lower()):
        return _read_with_astropy(path, kind, [], lines)
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if kind := described_format(text):
        return _read_with_astropy(path, kind, text.rstrip().split("\n"), lines)
    return read_text(path, text, lines)[0]


def require_file(path: Path, max_bytes: int) -> None:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes / 1e6:,g} MB.")


def described_format(text: str) -> str | None:
    head = text[:_SIGNATURE_LENGTH]
    return next((kind for kind, sign in _SIGNATURES.items() if sign.search(head)), None)


def read_text(
    path: Path, text: str, lines: tuple[float, float] | None = None
) -> tuple[TextTable, str]:
    """A table with separators or fixed widths, and its separator."""
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.")
    try:
        return parse_text(path, text.replace("−", "-").split("\n"), lines)
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None


def _read_with_astropy(
    path: Path, kind: str, text: list[str], lines: tuple[float, float] | None
) -> TextTable:
    from astropy.table import Table

    try:
        with warnings.catch_warnings(action="ignore"):  # Of units, which the study declares.
            options = {"guess": False} if text else {}
            table = Table.read(text or path, format=kind, **options)
    except Exception as error:  # astropy's readers fail with every kind of exception.
        raise InputError(f"{path} cannot be read as {kind}: {error}") from None
    rows = [[str(cell).strip() for cell in row] for row in table.iterrows()]
    numbers = list(range(1, len(rows) + 1))
    if text and rows and kind != "ascii.ecsv":
        numbers = [n for n, line in enumerate(text, 1) if line.strip()][-len(rows) :]
    preamble = "\n".join(text[: len(text) - len(rows)])
    found = TextTable(path, list(table.colnames), rows, numbers, preamble=preamble)
    if lines:
        found = found.select((np.array(numbers) >= lines[0]) & (np.array(numbers) <= lines[1]))
    if not found.rows:
        raise InputError(f"{path} has no rows of numbers{' within `lines`' if lines else ''}.")
    return found
