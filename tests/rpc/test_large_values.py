"""Large values cross as attachments: within a limit, kept in sync, and with their texts still known."""

import copy
import importlib.util
import os

import numpy as np
import pandas as pd
import pytest

from autograder.rpc.codec import encode
from autograder.rpc.folder import Folder
from autograder.rpc.guard import StudentTexts
from autograder.rpc.identity import fingerprint_of
from autograder.rpc.recent_texts import RecentTexts, texts_in
from autograder.rpc.shared_files import SharedFiles
from autograder.rpc.values import numpy_columns
from autograder.rpc.values.attachments import attachments_in
from autograder.rpc.values.errors import OutOfRoom
from tests.checker.cases import Question, assert_holds, cells_of, named, refused, right, trials_of, wrong
from tests.rpc.samples import DATES, DISTINCT, FEW, LONG, MOMENTS, ROWS, End
from tests.rpc.test_values import assert_same, kind_of


@pytest.mark.parametrize("value", LONG, ids=kind_of)
def test_a_long_value_is_attached_and_neither_side_takes_it_for_changed(value):
    ours, theirs = End(0), End(1)
    message = ours.send(value)
    assert list(attachments_in([message.value, *message.copies]))
    arrived = theirs.receive(message)
    assert not ours.is_dirty() and not theirs.is_dirty()
    assert fingerprint_of(arrived) == fingerprint_of(value)


def test_equal_columns_encode_alike_whichever_rows_share_an_object():
    shared = pd.Series(["Oslo", np.nan] * 600, dtype=object)
    apart = pd.Series([part for _ in range(600) for part in ("".join("Oslo"), float("nan"))], dtype=object)
    assert encode(shared) == encode(apart)


def test_a_subclass_of_str_is_not_packed_as_plain_text():
    column = pd.Series([*FEW, np.str_("Oslo")], dtype=object)
    assert type(End(1).receive(End(0).send(column)).iloc[-1]) is np.str_


@pytest.mark.parametrize(
    "items",
    [
        [1.5, *DISTINCT],
        [*ROWS.tolist(), 2**64],
        [*ROWS.tolist(), True],
        ["\0\x1f\x1e\x1d\x1c", *DISTINCT],
        MOMENTS.tolist(),
    ],
    ids=["a float among texts", "a large integer", "a boolean among integers", "every separator", "zones"],
)
def test_what_is_no_run_still_crosses_exactly(items):
    for value in (items, pd.Series(items, dtype=object)):
        assert_same(End(1).receive(End(0).send(value)), value)


def table():
    columns = {"n": ROWS, "x": ROWS * 0.0, "at": MOMENTS.copy(), "day": DATES, "few": FEW, "id": DISTINCT}
    frame = pd.DataFrame(columns)
    return frame.assign(kind=pd.Categorical(FEW), count=pd.array(ROWS), objects=frame.few.astype(object))


def test_a_table_shares_no_memory_with_the_arrays_that_it_is_built_from():
    array = np.arange(2000.0)
    ours, theirs = End(0), End(1)
    kept = theirs.receive(ours.send(array))
    message = ours.send(pd.DataFrame({"x": array}))
    [[_, tree]] = message.copies
    tree[-1] = ["copy", 0]
    assert not np.shares_memory(theirs.receive(message).x.to_numpy(), kept)


CHANGES = {"n": 7, "x": -0.0, "at": MOMENTS[0], "day": DATES[0], "few": "Oslo", "id": None, "kind": "Oslo"}


@pytest.mark.parametrize("side", ["sender", "receiver"])
@pytest.mark.parametrize(("column", "item"), [*CHANGES.items(), ("count", pd.NA), ("objects", [1])])
def test_a_change_to_one_cell_is_noticed(column, item, side):
    ends = {"sender": End(0), "receiver": End(1)}
    tables = {"sender": table()}
    tables["receiver"] = ends["receiver"].receive(ends["sender"].send(tables["sender"]))
    changer = ends.pop(side)
    [other] = ends.values()
    assert not changer.send().copies and not changer.changed

    tables[side].at[1001, column] = item
    other.receive(changer.send())
    assert changer.changed == other.changed == {0}
    assert_same(*tables.values())
    assert not changer.is_dirty() and not other.is_dirty()


@pytest.mark.parametrize(
    "value",
    [ROWS.tolist(), dict.fromkeys(ROWS.tolist(), 1), ROWS, ROWS.astype(object), bytearray(2000)],
    ids=kind_of,
)
def test_a_change_to_one_item_is_noticed(value):
    ours, theirs = End(0), End(1)
    value = copy.copy(value)
    arrived = theirs.receive(ours.send(value))
    arrived[1001] = 7
    ours.receive(theirs.send())
    assert value[1001] == 7


def test_an_unchanged_table_is_compared_without_being_packed_again(monkeypatch):
    ours, theirs = End(0), End(1)
    frame = table()
    arrived = theirs.receive(ours.send(frame))
    monkeypatch.setattr(numpy_columns, "pack_run", None)
    assert not ours.send().copies and not theirs.send().copies
    monkeypatch.undo()
    assert_same(arrived, frame)


@pytest.mark.parametrize(
    "value",
    [
        np.broadcast_to(0.0, 10**12),
        np.broadcast_to(None, 10**12),
        ["x" * 10**6] * 10**5,
        pd.Series(["x" * 10**4] * 10**4, dtype=object),
        pd.RangeIndex(10**12),
        [np.zeros(100_000) for _ in range(2)],
    ],
    ids=kind_of,
)
def test_a_value_over_the_limit_is_refused_before_it_is_copied(value):
    with pytest.raises(OutOfRoom):
        End(0, max_bytes=10**6).send(value)


def test_the_limit_is_for_a_whole_message_with_its_changes():
    ours = End(0, max_bytes=10**6)
    first, second = np.zeros(100_000), np.zeros(100_000)
    ours.send(first)
    ours.send(second)
    first[0] = second[0] = 1
    with pytest.raises(OutOfRoom):
        ours.send()


def test_both_sides_give_an_attachment_the_same_size():
    ours, theirs = End(0), End(1)
    theirs.receive(ours.send(table()))
    assert theirs.decoder.charged_bytes == ours.encoder.attached_bytes > 0


def test_a_fingerprint_sees_one_cell():
    changed = table()
    changed.at[1001, "id"] = "other"
    assert fingerprint_of(table()) == fingerprint_of(table()) != fingerprint_of(changed)


STORAGES = [object, "string[python]", "category"]
if importlib.util.find_spec("pyarrow"):
    STORAGES.append("string[pyarrow]")


def holding(*texts):
    """Values of every form in which texts are attached, with these in their last rows."""
    for others in (FEW, DISTINCT):
        rows = [None, *others, *texts]
        yield rows
        yield from (pd.Series(rows, dtype=storage) for storage in STORAGES)


@pytest.mark.parametrize("value", list(holding("../key.csv", "1 + 1")), ids=kind_of)
def test_the_guard_knows_each_text_of_a_column(value):
    texts = StudentTexts()
    texts.update(texts_in(End(1).send(value)))
    assert "../key.csv" in texts and "1 + 1" in texts
    assert "key.csv" not in texts and "1 +" not in texts and "../key.csv1 + 1" not in texts


GUARDED = {
    "paths": Question(
        "def saved():\n    open('out.txt', 'w').write('42')\n    return ['out.txt'] * 2000",
        "assert open(saved()[-1]).read() == open('key.txt').read()",
        {
            "staff_file": wrong(
                "def saved(): return ['key.txt'] * 2000", "named but did not write", review=True
            )
        },
    ),
    "formulas": Question(
        "def formulas(): return ['6 * 7'] * 2000",
        "expected = 42\nassert eval(formulas()[-1]) == expected",
        {
            "own_name": right("mine = 42\ndef formulas(): return ['mine'] * 2000"),
            "name_of_the_test": refused("def formulas(): return ['expected'] * 2000", "NameError"),
        },
    ),
}


def test_no_text_of_a_long_list_is_opened_or_run_in_the_checker(tmp_path):
    settings = 'separate_tests = true\n[assignments.quiz]\nstaff_files = ["key.txt"]\n'
    with trials_of(tmp_path, list(cells_of(GUARDED)), settings, {"key.txt": "42"}) as trials:
        for key, name in named(GUARDED):
            assert_holds(trials, GUARDED, key, name)


def test_attached_bytes_count_as_text_and_a_list_of_numbers_does_not():
    texts = StudentTexts()
    texts.update(texts_in(End(1).send(ROWS.tolist())))
    assert not texts
    texts.update(texts_in(End(1).send(bytes(2000))))
    assert texts


@pytest.mark.parametrize(
    "value", [v for v in holding("the", "cat", "the", "end") if not hasattr(v, "cat")], ids=kind_of
)
def test_a_column_is_remembered_for_the_allowance_row_by_row(value):
    recent = RecentTexts()
    recent.extend(texts_in(End(1).send(value)))
    recent.extend(["x" * 10**6] * 9)
    assert "thecattheend" in "".join(recent).replace("\0", "")


@pytest.mark.parametrize("form", range(2 + 2 * len(STORAGES)))
def test_a_path_in_a_column_leads_into_the_other_folder(tmp_path, form):
    folders = (tmp_path / "checker", tmp_path / "the student's")
    ours, theirs = (list(holding(str(folder / "a.csv"), "last"))[form] for folder in folders)
    files = SharedFiles(*folders, handout=(), staff_files=())
    assert list(End(1).receive(files.with_student_paths(End(0).send(ours))))[1:] == list(theirs)[1:]


def test_a_large_file_crosses_and_is_read_again_only_when_it_changes(tmp_path, monkeypatch):
    folder = Folder(tmp_path)
    path = tmp_path / "table.csv"
    path.write_bytes(bytes(9_000_000))
    os.utime(path, (1, 1))
    [(_, content)] = folder.changes()
    assert len(list(attachments_in(encode(content)))) == 1 and len(content) == 9_000_000
    with monkeypatch.context() as patch:
        patch.setattr(folder, "read", None)
        assert folder.changes() == ()
    path.write_bytes(b"x" * 9_000_000)
    assert [name for name, _ in folder.changes()] == ["table.csv"]
