import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from galcal.errors import InputError
from galcal.models.galform.parameter_file import edit, lower_keys, parse
from galcal.models.galform.parameters import best_fit_file
from tests.models.galform.standins import BASE_FILE

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)

# A small alphabet makes keys that are prefixes of one another.
keys = st.builds(str.__add__, st.sampled_from("abA"), st.text("abB_1", max_size=3))
scalars = (
    st.booleans()
    | st.integers(-(2**31), 2**31)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.builds("/{}x".format, st.text("a/._= \\1é$", max_size=8))
)
values = scalars | st.lists(scalars, min_size=1, max_size=4)
assignments = st.lists(st.tuples(keys, values), max_size=6, unique_by=lambda p: p[0].lower())
padding = st.sampled_from(["", " ", "\t", "   "])
comments = st.sampled_from(["", "# a = 1", "#", "#[x, # é"])


def spelt(value):
    if isinstance(value, list):
        return f"[ {' ,'.join(map(spelt, value))}]"
    if isinstance(value, bool):
        return f".{value}."
    return f"{value:.17e}".replace("e", "D") if isinstance(value, float) else str(value)


@st.composite
def files(draw):
    content, lines = dict(draw(assignments)), []
    for key, value in content.items():
        a, b, c, d = (draw(padding) for _ in range(4))
        lines += [draw(comments), f"{a}{key}{b}={c}{spelt(value)}{d}{draw(comments)}"]
    ending = draw(st.sampled_from(["\n", "\r\n"]))
    mark, last = draw(st.sampled_from(["", "\ufeff"])), draw(st.sampled_from(["", ending]))
    return mark + ending.join(lines) + last, content


@seeded
@given(files(), assignments.map(dict))
def test_an_edit_sets_its_keys_once_and_changes_nothing_else(file, changes):
    text, content = file
    assert parse(text) == content
    edited = edit(text, changes)
    expected = lower_keys(content) | lower_keys(changes)
    assert lower_keys(parse(edited)) == expected
    assert sum("=" in line.split("#")[0] for line in edited.split("\n")) == len(expected)
    assert edited.count("#") == text.count("#")
    assert parse(edit(edited, changes)) == parse(edited)


def test_whole_keys_are_matched_and_the_layout_is_kept():
    edited = edit(BASE_FILE, {"volume": 1.5, "mgalmin": 10.0, "FELLIP": 0.25, "new": [True]})
    changed = set(edited.splitlines()) - set(BASE_FILE.splitlines())
    assert changed == {
        "volume = 1.5",
        "mgalmin = 10",
        "fellip = 0.25\t\t# major mergers",
        "new = [.true.]",
    }


def test_a_repeated_key_is_written_once():
    assert edit("a = 1\nb = 2\nA = 1\n", {"a": 3}) == "a = 3\nb = 2\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\nb 2", "line 2: 'b 2' is not key = value"),
        ("a = # gone", "line 1"),
        ("a = [1,\n2]", "line 1: a list opens and closes"),
        ("a = 1\n\nA = 2", "line 3: A has another value on line 1"),
    ],
)
def test_a_malformed_file_is_refused_by_line(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


@pytest.mark.parametrize("value", ["a\nvhotdisk = 1", "a # b", "", [], ["a,b"], float("nan")])
def test_a_value_that_would_be_misread_is_refused(value):
    with pytest.raises(InputError, match="seds"):
        edit("", {"seds": value})


def test_best_fit_file_has_keys_and_keeps_other_parameters_as_comments():
    parameters = {"vhotdisk": 301.25, "fcloud": 0.4, "imf_slope": 0.7}
    bare = best_fit_file(parameters, {"starvation": False})
    assert parse(bare) == {"starvation": False, "vhotdisk": 301.25}
    assert "# fcloud = 0.4\n" in bare
    assert "# imf_slope = 0.7\n" in bare
    full = best_fit_file(parameters, {}, BASE_FILE)
    assert parse(full) == parse(BASE_FILE) | {"vhotdisk": 301.25}
