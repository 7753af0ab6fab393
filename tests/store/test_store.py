"""The store's addresses, files and rules for what is missing."""

import errno
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from galcal.errors import DamagedFile
from galcal.problem.statistics.output import Output
from galcal.problem.statistics.tables import histograms
from galcal.store.ledger import Round, append_round, read_rounds
from galcal.store.names import failure_name, parse, point_id, run_name
from galcal.store.progress import Needs, progress
from galcal.store.runfile import combine, read_run, write_run
from galcal.store.store import Store

seeded = settings(derandomize=True, database=None, deadline=None)
numbers = st.floats(allow_nan=False, allow_infinity=False)
parameter_sets = st.dictionaries(st.text(min_size=1), numbers, min_size=1, max_size=5)
POINT, K, R = "ab" * 12, frozenset({"mag_k"}), frozenset({"mag_r"})


@seeded
@given(parameter_sets)
def test_an_address_ignores_order_but_no_bit_of_a_value(values):
    address = point_id("model", values, {})
    assert address == point_id("model", dict(reversed(values.items())), {})
    name, value = next(iter(values.items()))
    nudged = values | {name: float(np.nextafter(value, 0 if value else 1))}
    others = [("model", nudged, {}), ("other", values, {}), ("model", values, {"nmf": 1})]
    assert address not in [point_id(*other) for other in others]


def test_an_address_ignores_spelling():
    address = point_id("model", {"a": 1, "b": 0.0}, {"n": [1, "x"]})
    assert address == point_id("model", {"a": 1.0, "b": -0.0}, {"n": [1.0, "x"]})
    assert address != point_id("model", {"a": 1, "b": 0.0}, {"n": [True, "x"]})


@seeded
@given(st.floats(0, 30), st.frozensets(st.integers(0, 1023), min_size=1, max_size=20))
def test_a_name_holds_its_snapshot_and_subvolumes(redshift, subvolumes):
    entry = parse(run_name(POINT, redshift, subvolumes, K))
    assert entry[1:] == (POINT, redshift, subvolumes, K, None)


def state(names, count=3, tables=K, time_limit=None):
    needs = Needs(frozenset(range(count)), 2, tables, time_limit)
    found = progress([parse(name) for name in names], [0.0], needs)
    return "failed" if found.failed else found.missing.get(0.0, "done")


def test_what_is_missing():
    two = run_name(POINT, 0, [0, 1], K)
    assert state([]) == [0, 1, 2]
    assert state([two]) == [2]
    assert state([two], count=2) == "done"
    assert state([two], tables=K | R) == [0, 1, 2]
    assert state([two, failure_name(POINT, 0, 2, 0)]) == "done"
    assert state([failure_name(POINT, 0, number, 0) for number in (0, 1)]) == "failed"
    slow = [failure_name(POINT, 0, number, 60) for number in (0, 1)]
    assert state(slow, time_limit=60) == "failed"
    assert state(slow, time_limit=120) == state(slow) == [0, 1, 2]


def output(magnitudes, volume):
    catalogue = {"mag_k": np.array(magnitudes), "weight": np.full(len(magnitudes), 1 / volume)}
    return Output(histograms([catalogue]), volume, seed=7)


def test_subvolumes_combine_as_one_catalogue(tmp_path):
    outputs = {0: output([-20.01, -21.01], 8.0), 4: output([-20.01], 24.0)}
    write_run(tmp_path / "run.h5", outputs, {}, curves=False)
    stored = read_run(tmp_path / "run.h5")
    assert [(number, o.seed) for number, o in stored.items()] == [(0, 7), (4, 7)]
    whole = output([-20.01, -21.01, -20.01], 32.0).tables["mag_k"]
    assert combine(list(stored.values()))["mag_k"] == pytest.approx(whole)


def test_no_damage_gives_a_wrong_number(tmp_path):
    path, curve = tmp_path / "run.h5", np.array([[1.0, 2.0], [3.0, 4.0]])
    write_run(path, {0: Output({"a/β": curve}, 2.0, 1)}, {}, curves=True)
    content, noticed = path.read_bytes(), 0
    for position in range(0, len(content), 7):
        flipped = content[:position] + bytes([content[position] ^ 16]) + content[position + 1 :]
        for damaged in (flipped, content[:position]):
            path.write_bytes(damaged)
            try:
                (found,) = read_run(path).values()
            except DamagedFile:
                noticed += 1
            else:
                assert (found.tables["a/β"] == curve).all() and found.volume == 2
    assert noticed > len(content) / 7


def test_a_full_disk_leaves_what_was_there(tmp_path, monkeypatch):
    path = tmp_path / "run.h5"
    write_run(path, {0: output([-20], 1.0)}, {}, curves=False)
    before = path.read_bytes()

    def write_half(self, data):
        with self.open("wb") as file:
            file.write(data[:100])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(OSError, match="No space"):
        write_run(path, {0: output([-21], 1.0)}, {}, curves=False)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == before


def test_a_run_with_a_studys_own_table_serves_those_that_need_less(tmp_path):
    store, tables = Store(tmp_path), output([-20], 1.0).tables
    store.write(POINT, 0.0, {0: Output(tables | {"own": tables["mag_k"]})}, {}, curves=False)

    def is_missing(*names):
        needs = Needs(frozenset({0}), 1, frozenset(names), None)
        return bool(Store(tmp_path).progress(POINT, [0.0], needs).missing)

    assert (is_missing("own", "mag_k"), is_missing("mag_k"), is_missing("other")) == (0, 0, 1)


@pytest.mark.parametrize("text", ["", '{"format": 2, "goa', "[]", '{"format": 2, "goal": ""}'])
def test_a_damaged_round_ends_the_ledger_until_it_is_written_again(tmp_path, text):
    rounds = [Round("g", 9, ["a"], [[float(n)]], ["search"]) for n in range(3)]
    for position, new in enumerate(rounds):
        append_round(tmp_path, position, new)
    (tmp_path / "000001.json").write_text(text)
    assert read_rounds(tmp_path) == rounds[:1]
    append_round(tmp_path, 0, rounds[2])
    append_round(tmp_path, 1, rounds[1])
    assert read_rounds(tmp_path) == rounds
