"""One student's bad file costs nobody else anything."""

import stat
import sys
import zipfile

import pytest

from autograder.errors import UserError
from autograder.intake.arrival import read_receipt
from tests.lms.helpers import zipped

GOOD = {"okaforben_2_20_whowin.ipynb": "good"}


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.create_system, entry.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    return entry


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else {"whowin.ipynb": "deep"})


def declaring(data, size):
    """The zip, with every member's size overstated. Limits must act on that, before unpacking."""
    data, start = bytearray(data), 0
    while (start := data.find(b"PK\x01\x02", start + 1)) > 0:
        data[start + 24 : start + 28] = size.to_bytes(4, "little")
    return bytes(data)


@pytest.mark.parametrize(
    ("own_zip", "cause"),
    [
        (zipped({"../../../../escaped.ipynb": "x"}), "leaves the folder"),
        (zipped({"..\\..\\escaped.ipynb": "x"}), "leaves the folder"),
        (zipped({"/escaped.ipynb": "x"}), "leaves the folder"),
        (zipped({"C:\\escaped.ipynb": "x"}), "leaves the folder"),
        (zipped({link("whowin.ipynb"): "../../../source/whowin/whowin.ipynb"}), "is a link"),
        (zipped({"d/" * 30 + "whowin.ipynb": "x"}), "limit of 20 folders"),
        (b"PK\x01\x02" * 20_001, "limit of 20,000 files"),
        (nested(3), "limit of 2 zips"),
        (declaring(zipped({"whowin.ipynb": "x"}), 2**30), "limit for one file is 50 MB"),
        (declaring(zipped({"whowin.ipynb": "x" * 10_000}), 10), "damaged"),
        (zipped({"whowin.ipynb": "x"})[:50], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_and_its_sender_is_not_missing(workspace, own_zip, cause):
    report = workspace.collect(
        {"quillada_1_10_work.zip": own_zip, **GOOD}, roster="Student,ID\nAda Quill,1\nBen,2\n"
    )
    assert cause in report.problems[0]
    assert cause in read_receipt(workspace.submitted("1")).problems[0]
    assert (report.new, report.missing) == (["1", "2"], [])
    assert workspace.work()["2"] == {"whowin.ipynb": "good"}
    assert not any(name.endswith(".ipynb") for name in workspace.work()["1"])
    assert not list(workspace.folder.rglob("escaped*"))


def test_a_zip_in_a_zip_is_opened(workspace):
    workspace.collect({"quillada_1_10_work.zip": nested(2)})
    assert workspace.work() == {"1": {"whowin.ipynb": "deep"}}


def test_a_heap_of_files_does_not_crowd_out_the_notebook(workspace):
    heap = {f"hw/a/{number}.txt": "" for number in range(1100)}
    report = workspace.collect({"quillada_1_10_work.zip": zipped({**heap, "hw/whowin.ipynb": "work"})})
    assert workspace.work()["1"]["whowin.ipynb"] == "work"
    assert "limit of 1,000 files" in report.problems[0]
    assert len(report.problems) == 11


def test_many_large_files_stop_at_the_limit(workspace):
    own_zip = declaring(zipped({f"{number}.ipynb": "x" for number in range(6)}), 45 * 2**20)
    assert "limit of 200 MB" in workspace.collect({"quillada_1_10_work.zip": own_zip}).problems[0]


@pytest.mark.parametrize(("count", "limit"), [(10, "200 times its own size"), (100, "limit is 4,096 MB")])
def test_a_bomb_is_refused_before_anything_is_written(workspace, count, limit):
    bomb = declaring(zipped({f"s{number}/whowin.ipynb": "x" for number in range(count)}), 45 * 2**20)
    with pytest.raises(UserError, match=limit):
        workspace.collect(workspace.write("bomb.zip", bomb))
    assert workspace.work() == {}


def test_a_path_that_leaves_the_download_is_listed(workspace):
    report = workspace.collect({"../escaped.ipynb": "x", **GOOD})
    assert report.problems == ["Not placed: ../escaped.ipynb: its path leaves the folder."]
    assert list(workspace.work()) == ["2"]


def test_names_that_collide_keep_every_file(workspace):
    files = {"whowin.ipynb": "1", "WHOWIN.ipynb": "2", "data": "3", "data/x": "4", "a:b": "5", "a_b": "6"}
    workspace.collect({"quillada_1_10_work.zip": zipped(files)})
    work = workspace.work()["1"]
    assert sorted(work.values()) == list("123456")
    assert len({name.casefold() for name in work}) == 6


@pytest.mark.skipif(sys.platform == "win32", reason="making links needs privileges on Windows")
def test_links_in_a_folder_are_not_followed(workspace):
    own = workspace.write("inbox/ada/notes.txt", "notes").parent
    (own / "whowin.ipynb").symlink_to(workspace.root / "source/whowin/whowin.ipynb")
    (own.parent / "ben").symlink_to(workspace.root / "source/whowin")
    report = workspace.collect(own.parent)
    assert workspace.work() == {"ada": {"notes.txt": "notes"}}
    assert ["is a link" in problem for problem in report.problems] == [True, True]


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize(("limit", "size", "is_taken"), [(1, 2, False), (60, 51, True)])
def test_the_courses_limit_for_a_notebook_holds_both_ways(workspace, packed, limit, size, is_taken):
    workspace.settings(f"[limits]\nnotebook_mb = {limit}")
    name, data = "whowin.ipynb", "x" * size * 2**20
    name, data = ("work.zip", zipped({name: data})) if packed else (name, data)
    report = workspace.collect({f"quillada_1_10_{name}": data, **GOOD})
    assert (workspace.submitted("1") / "whowin.ipynb").exists() == is_taken
    assert (f"is {limit} MB (notebook_mb)" in " ".join(report.problems)) != is_taken


def test_files_that_nbgraders_exchange_would_leave_out_are_named(workspace):
    config = "c.CourseDirectory.include = ['*.py']\nc.CourseDirectory.max_file_size = 1"
    workspace.write("course/nbgrader_config.py", config)
    files = {"whowin.ipynb": "x" * 2000, "a.py": "", "big.py": "x" * 2000, "b.txt": ""}
    report = workspace.collect({"quillada_1_10_work.zip": zipped(files)})
    assert sorted(workspace.work()["1"]) == ["a.py", "whowin.ipynb"]
    assert [note.split()[-2] for note in report.notes] == ["b.txt", "big.py"]
