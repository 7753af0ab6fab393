"""Tell a text table's rows from its titles, names, units and notes.

A row of data, however garbled, must never pass for any of those, as it would be lost in silence.
"""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from galcal.errors import InputError
from galcal.tabular.cells import is_limit, is_missing, is_number
from galcal.tabular.splitting import (
    LATEX,
    SPACE,
    Line,
    content,
    find_separator,
    fixed_width,
    split,
    trimmed,
    without_markup,
)
from galcal.tabular.table import TextTable, has_decimal_comma

MAX_PREAMBLE_LINES = 1000
_HEADER_ROWS = 4
"""Names, types, units and column numbers."""
_UNIT = re.compile(
    r"|[-%]+|[(\[].*[)\]]|(ab ?)?mag|dex|float|double|int|.*(mpc|kpc|sun|odot|deg|jy|erg|km|yr).*",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W\d_]{2,}[.,:;]?")


def parse_text(
    path: Path, raw: Sequence[str], chosen: tuple[float, float] | None = None
) -> tuple[TextTable, str]:
    """The table, or the part of it within the `chosen` lines, and its separator."""
    lines = content(enumerate(raw, 1))
    separator = find_separator(lines)
    if separator == LATEX:
        lines = without_markup(lines)
    cells = [split(text, separator) for _, text in lines]
    first, last = chosen or (0, len(raw))
    inside = [i for i, (number, _) in enumerate(lines) if first <= number <= last]
    top = _start(cells, range(min(len(cells), MAX_PREAMBLE_LINES)))
    start = _start(cells, inside) if chosen else top
    if start is None or top is None:
        raise InputError(f"{path} has no rows of numbers{' within `lines`' if chosen else ''}.")
    numbered = not chosen and _numbers_its_columns(path, lines, cells, start)
    titles = [trimmed(row) for row in cells[:top][-_HEADER_ROWS:]]  # They may come again.
    start_of_rows = start + numbered
    below = (i for i in inside if i > start_of_rows and trimmed(cells[i]) not in titles)
    kept = [start_of_rows, *below]
    while len(kept) > 1 and _is_note(cells[kept[-1]], cells[kept[-2]], separator):
        kept.pop()
    rows, numbers = [cells[i] for i in kept], [lines[i][0] for i in kept]

    aligned = fixed_width([lines[i][1] for i in kept]) if separator == SPACE else None
    is_ragged = len(set(map(len, rows))) > 1
    rows = aligned or rows
    headers = (
        [cells[start]] if numbered else _headers(lines[:start], cells[:start], separator, rows)
    )
    headers = headers or _headers(lines[:top], cells[:top], separator, rows)
    headers = headers or _commented_headers(raw[: lines[top][0] - 1], separator, rows)
    if aligned and not is_ragged and not headers:
        row = next(number for number, row in zip(numbers, rows, strict=True) if "" in row)
        raise InputError(
            f"{path}, line {row}: the rows are not aligned with each other. If cells are blank, "
            "write nan in them, or name every column in a header."
        )
    width = len(headers[0]) if headers else _usual_width(rows, separator)
    table = TextTable(
        path,
        headers[0] if headers else None,
        padded(path, numbers, rows, width, separator),
        numbers,
        headers[1:],
        "\n".join(raw[: numbers[0] - 1]),
        any(map(has_decimal_comma, rows)),
    )
    return table, separator


def padded(
    path: Path, numbers: Sequence[int], rows: list[list[str]], width: int, separator: str
) -> list[list[str]]:
    """Rows of one width. The last cells may be left out after a limit, or a separating mark."""
    for number, cells in zip(numbers, rows, strict=True):
        may_be_short = separator not in (SPACE, LATEX) or is_limit(cells[-1])
        if any(cells[width:]) or (len(cells) < width and not may_be_short):
            advice = "" if _is_data(cells) else " Put # before text, or choose rows with `lines`."
            raise InputError(
                f"{path}, line {number}: {len(cells)} values where {width} are due.{advice}"
            )
    return [cells if len(cells) == width else (cells + [""] * width)[:width] for cells in rows]


def _usual_width(rows: list[list[str]], separator: str) -> int:
    if separator in (SPACE, LATEX):
        whole = [row for row in rows if not is_limit(row[-1])]
        return Counter(map(len, whole or rows)).most_common(1)[0][0]
    return max(len(trimmed(row)) for row in rows)


def _start(cells: list[list[str]], among: Sequence[int]) -> int | None:
    """The first row of data. One with a number in it counts, if it lies under the names."""
    start = next((i for i in among if _is_data(cells[i])), None)
    if start is None:  # Most columns hold text.
        start = next((i for i in among[::-1] if any(map(is_number, cells[i]))), None)
    if start is None or len(cells[start]) < 2:
        return None
    width, row = len(cells[start]), start
    while row - 1 in among and len(cells[row - 1]) == width and any(map(is_number, cells[row - 1])):
        row -= 1
    return row if row and len(trimmed(cells[row - 1])) == width else start


def _is_data(cells: list[str]) -> bool:
    """Numbers fill half of the cells that say something, or the row opens as only data do."""
    filled = [cell for cell in cells if not is_missing(cell) or cell.lower() == "nan"]
    numbers = sum(is_number(cell) or cell.lower() == "nan" for cell in filled)
    if len(cells) < 2 or not numbers:
        return False
    if len(cells) > 2 and is_number(cells[1]) and (is_number(cells[0]) or is_number(cells[2])):
        return True
    words = sum(bool(_WORD.fullmatch(word)) for cell in filled for word in cell.split())
    if is_number(cells[0]):
        return words < 2 or 2 * numbers >= len(filled) or (words < 3 and not cells[0].isdigit())
    return 2 * numbers >= len(filled) and (numbers > 1 or len(filled) < len(cells))


def _is_note(cells: list[str], above: list[str], separator: str) -> bool:
    """Whether the last line is prose, and neither a row nor the start of one."""
    if (
        _is_data(cells)
        or above[0].startswith(cells[0])
        or not re.search(r"[^\W\d_]{2}", str(cells))
    ):
        return False
    like_a_row = len(cells) == len(above) and any(map(is_number, cells))
    return not like_a_row or (separator == SPACE and is_number(above[0]) > is_number(cells[0]))


def _numbers_its_columns(path: Path, lines: list[Line], cells: list[list[str]], start: int) -> bool:
    """Whether the first row is 0,1,2, as pandas names columns, or 1,2,3, as journals do."""
    row, below = trimmed(cells[start]), cells[start + 1 :]
    names = row[1:] if row[0] == "" else row
    has_header = start > 0 and len(trimmed(cells[start - 1])) == len(row)
    from_zero = names == [str(n) for n in range(len(names))] and not has_header
    from_one = names == [str(n + 1) for n in range(len(names))] and len(names) > 2
    if not below or not (from_zero or from_one):
        return False
    unlike = all(not cell.isdigit() for other in below for cell in other[len(row) - len(names) :])
    if from_zero and (row[0] == "" or (unlike and len(row) > 2)):
        return True
    if from_zero or unlike:
        raise InputError(
            f"{path}, line {lines[start][0]}: '{lines[start][1].strip()[:40]}' may number the "
            "columns or be data. Remove it, or say with `lines` where the data start."
        )
    return False


def _headers(
    lines: list[Line], cells: list[list[str]], separator: str, rows: list[list[str]]
) -> list[list[str]]:
    """The rows just above the data that have a word for each column, the names first."""
    width = _usual_width(rows, separator)
    if separator not in (SPACE, LATEX):  # A row that is too long is blamed later, not the header.
        width = min(len(trimmed(row)) for row in rows[:2])
    found = []
    for (_, text), above in zip(lines[::-1][:_HEADER_ROWS], cells[::-1], strict=False):
        if _is_data(above):
            break
        if names := _names(text, separator, width, rows):
            found.append(names)
    found.sort(key=lambda names: all(map(_UNIT.fullmatch, names)))
    size = max(len(trimmed(found[0])), width) if found else 0
    return [(names + [""] * size)[:size] for names in found]


def _names(text: str, separator: str, width: int, rows: list[list[str]]) -> list[str] | None:
    names = split(text, separator)
    if len(names) == width - 1 and '"' in text and rows[0][0] == "1":
        return ["", *names]  # R gives no name to its row numbers.
    if separator == SPACE and len(names) != width:
        names = re.split(r"\s{2,}|\t", text.strip())  # Names may hold single spaces.
    if separator in (SPACE, LATEX):
        return names if len(names) == width else None
    return names if len(names) >= width and len(trimmed(names)) >= min(width, 2) else None


def _commented_headers(
    raw: Sequence[str], separator: str, rows: list[list[str]]
) -> list[list[str]]:
    """The last comment before the data, or the one above it if the last gives units."""
    found: list[list[str]] = []
    comments = [text.strip().lstrip("#% ") for text in raw if text.strip().startswith(("#", "%"))]
    for _, text in content(enumerate(comments))[:-3:-1]:
        names = split(text, separator)
        if len(names) != len(rows[0]) or any(map(is_number, names)):
            break
        found.insert(0, names)
        if not all(map(_UNIT.fullmatch, names)):
            break
    return found
