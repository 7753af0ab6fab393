"""How stored runs are named. Planning reads names only, and never opens a run.

    <point>_z<redshift>_v<subvolumes>_t<tables>.h5     finished subvolumes of one snapshot
    <point>_z<redshift>_v<subvolume>_f<limit>.json     a failed one, with its log beside it

`tables` has a bit for each of galcal's own tables, then, after an `x`, a hash of the names of any
others. `limit` is the time limit that was passed, in seconds, or 0 if the model failed otherwise.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from galcal.files import digest
from galcal.problem.statistics.tables import CURVES, TABLES
from galcal.settings import Override

_BITS = {name: 1 << position for position, name in enumerate([CURVES, *TABLES])}
_NAME = re.compile(
    r"([0-9a-f]{24})_z([\d.e+-]+)_v([\d+-]+)_(?:t([0-9a-f]+(?:x[0-9a-f]+)?)\.h5|f(\d+)\.json)"
)


class Entry(NamedTuple):
    name: str
    point: str
    redshift: float
    subvolumes: frozenset[int]
    tables: frozenset[str]
    limit: int | None
    """None for a finished run."""


def point_id(
    identity: str, parameters: Mapping[str, float], overrides: Mapping[str, Override]
) -> str:
    """The address of a parameter set, for the simulator with this identity hash."""
    return digest([identity, canonical(parameters), canonical(overrides)])


def canonical(value: object) -> object:
    """Make 1, 1.0 and 1e0 the same, and 0.0 and -0.0."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value + 0.0
    if isinstance(value, Mapping):
        return {key: canonical(item) for key, item in value.items()}
    return [canonical(item) for item in value] if isinstance(value, list) else value


def other_tables(tables: Collection[str]) -> list[str]:
    """Those that have no bit, since a study or another package defined them."""
    return sorted(set(tables) - _BITS.keys())


def tables_code(tables: Collection[str]) -> str:
    bits, others = sum(_BITS.get(name, 0) for name in set(tables)), other_tables(tables)
    return f"{bits:x}x{digest(others)[:12]}" if others else f"{bits:x}"


def own_tables(code: str) -> frozenset[str]:
    bits = int(code.partition("x")[0] or "0", 16)
    return frozenset(name for name, bit in _BITS.items() if bits & bit)


def run_name(
    point: str, redshift: float, subvolumes: Iterable[int], tables: Collection[str]
) -> str:
    return f"{point}_z{redshift + 0.0!r}_v{_spans(subvolumes)}_t{tables_code(tables)}.h5"


def failure_name(point: str, redshift: float, subvolume: int, limit: float) -> str:
    return f"{point}_z{redshift + 0.0!r}_v{subvolume}_f{math.ceil(limit)}.json"


def parse(name: str, tables_of: Callable[[str], frozenset[str]] = own_tables) -> Entry | None:
    if not (match := _NAME.fullmatch(name)):
        return None
    point, redshift, spans, code, limit = match.groups()
    tables = tables_of(code or "")
    return Entry(
        name, point, float(redshift), _members(spans), tables, int(limit) if limit else None
    )


def _spans(numbers: Iterable[int]) -> str:
    """0-2+4 for 0, 1, 2 and 4."""
    present = set(numbers)
    firsts = sorted(n for n in present if n - 1 not in present)
    lasts = sorted(n for n in present if n + 1 not in present)
    return "+".join(f"{a}-{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts, strict=True))


@cache
def _members(spans: str) -> frozenset[int]:
    ends = [span.split("-") for span in spans.split("+")]
    return frozenset(n for span in ends for n in range(int(span[0]), int(span[-1]) + 1))
