"""Reading a file: encodings, git conflicts, wrong types, and what is refused."""

import base64
import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.errors import Unreadable
from autograder.intake import decoding
from autograder.intake.align import align
from autograder.intake.notebook import MAX_CELLS, MAX_TOKENS, read_notebook
from tests.intake.sample import as_bytes, code, doubts, hand_in, notebook, prose, repairs, shapes

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(40)).decode()


def one(data):
    (only,) = read_notebook(data if isinstance(data, bytes) else as_bytes(data))
    return only


def sources(read):
    return [cell.source for cell in read.cells]


def conflict(data, line, ours, theirs):
    assert line in data
    return data.replace(line, b"<<<<<<< HEAD\n%s=======\n%s>>>>>>> main\n" % (ours, theirs), 1)


@pytest.mark.parametrize(
    ("encoding", "note"),
    [
        ("utf-8-sig", "byte-order mark"),
        ("utf-16", "UTF-16"),
        ("utf-32", "UTF-32"),
        ("cp1252", "Windows-1252"),
    ],
)
def test_encodings(encoding, note):
    read = one(as_bytes(notebook([prose("naïve € “café”")])).decode().encode(encoding))
    assert sources(read) == ["naïve € “café”"]
    assert note in repairs(read)[0] and not doubts(read)


def test_windows_1252_inside_utf8_makes_all_of_it_windows_1252():
    read = one(as_bytes(notebook([prose("♠ X")])).replace(b"X", b"\xe9"))
    assert sources(read) == ["â™\xa0 é"] and not read.is_unicode


def test_nuls_surrogates_and_line_ends_become_plain_text():
    data = json.dumps(notebook([code("a\0 = '\ud83d'\r\nb = '😀'\r")])).encode() + b"\0" * 99
    assert sources(one(data)) == ["a = '\ufffd'\nb = '😀'\n"]


def test_lines_with_and_without_their_ends():
    assert sources(one(notebook([code(["a\n", "b"]), code(["a", "b"])]))) == ["a\nb", "a\nb"]


def test_a_last_comma_is_forgiven_but_not_inside_text():
    read = one(b'{"cells": [{"cell_type": "code", "source": ["x = [1,]",],},],}')
    assert sources(read) == ["x = [1,]"] and repairs(read)


def test_non_breaking_spaces_in_the_json_are_forgiven():
    data = as_bytes(notebook([prose("a\xa0b")])).replace(b"  ", "\xa0 ".encode())
    assert sources(one(data)) == ["a\xa0b"]


def test_cells_after_the_end_of_the_notebook_are_a_doubt():
    data = as_bytes(hand_in())
    assert not doubts(one(data + b"\n}\n"))
    assert "more cells" in doubts(one(data + data))[0]


def test_a_conflict_in_counts_is_repaired():
    line = b'   "execution_count": null\n'
    data = conflict(as_bytes(notebook([code("x")])), line, line, line.replace(b"null", b"3"))
    for ends in (b"\n", b"\r\n"):
        read = one(data.replace(b"\n", ends))
        assert sources(read) == ["x"] and "conflict" in repairs(read)[0] and not doubts(read)


def test_a_conflict_in_the_text_gives_both_versions_even_when_nested():
    line = b'   "source": "a",\n'
    a, b, c = (line.replace(b'"a"', text) for text in (b'"a"', b'"b"', b'"c"'))
    data = conflict(as_bytes(notebook([code("a")])), line, a + b"||||||| base\n" + c, conflict(c, c, c, b))
    assert [sources(read) for read in read_notebook(data)] == [["a"], ["b"]]


def test_a_conflict_inside_a_cell_gives_both_versions():
    text = "x = 1\n<<<<<<< local\ny = 2\n=======\ny = 3\n>>>>>>> remote\n"
    versions = read_notebook(as_bytes(notebook([code(text), prose("Title\n=======\n")])))
    assert [sources(read) for read in versions] == [[f"x = 1\ny = {y}\n", "Title\n=======\n"] for y in (2, 3)]


def test_only_png_and_jpeg_attachments_of_markdown_are_kept():
    attachments = {
        "a.png": {"image/png": PNG, "text/html": "<script>"},
        "b.svg": {"image/svg+xml": "<svg/>"},
        "c.png": {"image/png": f'{PNG[:12]}"><b'},
    }
    inline = prose(f"![](data:image/png;base64,{PNG})")
    cells = [entry | {"attachments": attachments} for entry in (prose("text"), code("x"))]
    text, program, colab = one(notebook([*cells, inline])).cells
    assert text.attachments == {"a.png": {"image/png": PNG}} and not program.attachments
    assert (colab.source, colab.attachments) == ("![](attachment:pasted-0)", {"pasted-0": {"image/png": PNG}})


def test_the_checksum_agrees_with_nbgrader():
    labelled = [cell for cell in one(hand_in({"square": "x = 1"})).cells if cell.grade_id]
    assert [cell.grade_id for cell in labelled if not cell.as_released] == ["square"]


@pytest.mark.parametrize("points", [2, 2.0, "2", 0.5])  # JupyterLab saves 2.0 as 2
def test_the_checksum_counts_points_however_they_are_written(points):
    marks = {"grade": True, "solution": True, "grade_id": "why", "points": points}
    cell = {"cell_type": "markdown", "source": "Say why.", "metadata": {"nbgrader": marks}}
    marks["checksum"] = compute_checksum(from_dict(cell))
    assert one(notebook([cell])).cells[0].as_released


def test_a_cell_whose_text_is_lost_is_a_doubt():
    read = one(notebook([code("x"), code({"a": 1}), None]))
    assert sources(read) == ["x"] and len(doubts(read)) == 1 and "Cell 2" in doubts(read)[0]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (bytes(4096), "empty"),
        (as_bytes(notebook([code("x = 1")] * 5))[:200], "truncated"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (b"PK\x03\x04\x14\0", "zip"),
        (b"\n<!DOCTYPE html><html>", "HTML"),
        (b"# my work\nimport math\n", "Python script"),
        (b'{"name": "x"}', "no list of cells"),
        (b"[1, 2]", "no list of cells"),
        (b'{"cells": [} }', "not valid JSON"),
        (b"[" * 100_000, "limit of 400 levels"),
        (b'{"cells": [{"outputs": ' + b"[" * 2_000_000, "limit of 400 levels"),
        (b'{"cells": [' + b"0," * 1_100_000 + b"0]}", "limit of 1,000,000 JSON values"),
        (as_bytes(notebook([code("x")] * (MAX_CELLS + 1))), "limit of 2,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_notebook(data)


@pytest.mark.parametrize("indent", [None, 1])
def test_outputs_do_not_count_towards_the_limits(indent, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_VALUES", 1000)
    printed = {"output_type": "stream", "name": "stdout", "text": ['[0, "]\\\n'] * 100_000}
    data = json.dumps(notebook([code("a") | {"outputs": [printed]}, code("b")]), indent=indent).encode()
    read = one(data)
    assert sources(read) == ["a", "b"] and not doubts(read)


def test_an_oversized_cell_is_left_out_with_a_doubt():
    read = one(notebook([code("x = 1"), code("1," * MAX_TOKENS)]))
    assert sources(read)[0] == "x = 1" and len(sources(read)[1]) < 100
    assert f"{MAX_TOKENS:,}" in doubts(read)[0]


def assert_read_or_refused(data):
    try:
        versions = read_notebook(data)
    except Unreadable as error:
        assert str(error).encode()
        return
    planned = shapes().notebooks[0]
    for version in versions:
        aligned = align(planned, version.cells)
        assert [c.plan_index for c in aligned.cells if c.role != "own"] == list(range(len(planned.cells)))
        texts = [*repairs(aligned), *doubts(aligned), *(c.source + (c.runs or "") for c in aligned.cells)]
        assert b"\0" not in "".join(texts).encode()


def test_fuzzed_bytes():
    rng, clean = random.Random(0), as_bytes(hand_in())
    scraps = [b'"', b"\\", b"[", b"}", b"\0", b"\xff", b"\\ud800", b"\n=======\n", b"\\n", b"%", b"9" * 5000]
    for _ in range(600):
        data = bytearray(clean)
        for _ in range(rng.randint(1, 3)):
            start, other = rng.randrange(len(data)), rng.randrange(len(data))
            data[start : start + rng.choice([0, 1, 20])] = rng.choice([*scraps, data[other : other + 30]])
        assert_read_or_refused(bytes(data))


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.tuples(st.integers(0, 10_000), JSON), min_size=1, max_size=6))
def test_fuzzed_types(changes):
    document = hand_in()
    found = list(places(document))
    for number, value in changes:
        parent, key = found[number % len(found)]
        parent[key] = value
    assert_read_or_refused(json.dumps(document).encode())
