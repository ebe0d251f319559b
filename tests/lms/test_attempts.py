"""Collecting again."""

import itertools
import shutil

import pytest

from autograder.intake.arrival import read_arrival
from tests.lms.helpers import Workspace

ATTEMPTS = {
    "canvas": (
        "1",
        ["quillada_1_9_whowin.ipynb", "quillada_1_10_whowin-1.ipynb", "quillada_LATE_1_11_x.ipynb"],
    ),
    "blackboard": ("aq", [f"W_aq_attempt_2026-09-2{day}-10-00-00_whowin.ipynb" for day in "345"]),
    "brightspace": (
        "1",
        [f"1-2 - Ada Quill - Sep 24, 2026 {clock}/whowin.ipynb" for clock in ("959 AM", "1022 AM", "115 PM")],
    ),
    "moodle": ("1", ["Ada Quill_1_assignsubmission_file/whowin.ipynb"] * 3),
    "folder": ("aq", ["aq/whowin.ipynb"] * 3),
}
MOODLE = ATTEMPTS["moodle"][1][0]
WORKSHEET = (
    'Identifier,Status,Grade,Last modified (submission),Last modified (grade)\nParticipant 1,{},,"{}",-\n'
)


def contents(folders):
    return sorted(text for files in folders for text in files.values())


@pytest.mark.parametrize("source", ATTEMPTS)
def test_the_latest_counts_and_all_are_kept_once_in_any_order_of_downloads(tmp_path, source):
    student, names = ATTEMPTS[source]
    for number, order in enumerate(itertools.permutations(range(3))):
        workspace = Workspace(tmp_path / str(number))
        for index in order * 2:
            workspace.collect({names[index]: str(index)}, date=(2026, 9, 23 + index, 12, 0, 0))
        assert contents(workspace.work().values()) == ["2"]
        assert contents(workspace.earlier(student)) == ["0", "1"]


@pytest.mark.parametrize("source", ["canvas", "blackboard", "brightspace"])
def test_several_attempts_in_one_download(workspace, source):
    student, names = ATTEMPTS[source]
    files = {name: str(index) for index, name in enumerate(names)}
    assert workspace.collect(files).new == workspace.collect(files).unchanged == [student]
    assert contents(workspace.work().values()) == ["2"]
    assert contents(workspace.earlier(student)) == ["0", "1"]


def test_without_useful_dates_unseen_files_are_the_newer(workspace):
    for text in ("old", "new", "old"):
        report = workspace.collect({MOODLE: text})
    assert (contents(workspace.work().values()), report.problems) == (["new"], [])
    report = workspace.collect({MOODLE: "old"}, date=(2027, 1, 1, 0, 0, 0))
    assert contents(workspace.work().values()) == ["new"]
    assert "seem older" in report.problems[0]


def test_a_resubmission_leaves_no_old_file_or_late_mark(workspace):
    workspace.collect({"q_LATE_1_9_whowin.ipynb": "old", "q_LATE_1_10_helper.py": "old"})
    assert workspace.collect({"q_1_11_whowin-1.ipynb": "new"}).replaced == ["1"]
    assert workspace.work() == {"1": {"whowin.ipynb": "new"}}
    assert not read_arrival(workspace.submitted("1"), workspace.course.settings.zone).marked_late


def test_what_staff_mended_survives_the_same_download(workspace):
    files = {ATTEMPTS["blackboard"][1][0]: "broken"}
    workspace.collect(files)
    (workspace.submitted("aq") / "whowin.ipynb").write_text("mended")
    (workspace.submitted("aq") / "timestamp.txt").write_text("2026-09-01 10:00")
    workspace.collect(files)
    assert workspace.work() == {"aq": {"whowin.ipynb": "mended"}}
    assert (workspace.submitted("aq") / "timestamp.txt").read_text() == "2026-09-01 10:00"


@pytest.mark.parametrize(
    ("time", "counts", "kept"), [("2026-09-01", "lms", "hand"), ("2026-10-01", "hand", "lms")]
)
def test_a_folder_that_collect_did_not_make_is_never_lost(workspace, time, counts, kept):
    workspace.write("course/submitted/aq/whowin/whowin.ipynb", "hand")
    workspace.write("course/submitted/aq/whowin/timestamp.txt", f"{time} 10:00")
    workspace.collect({ATTEMPTS["blackboard"][1][0]: "lms"})
    assert (contents(workspace.work().values()), contents(workspace.earlier("aq"))) == ([counts], [kept])


def test_an_emailed_notebook_joins_the_lms_student_and_stays(workspace):
    for files in ({"q_1_9_whowin.ipynb": "lms"}, {"1/whowin.ipynb": "email"}, {"q_1_9_whowin.ipynb": "lms"}):
        workspace.collect(files)
    assert workspace.work() == {"1": {"whowin.ipynb": "email"}}


def test_a_later_attempt_without_a_notebook_does_not_displace_one_with(workspace):
    files = {ATTEMPTS["blackboard"][1][0]: "work", "W_aq_attempt_2026-09-28-10-00-00_essay.pdf": "pdf"}
    for _ in range(2):
        assert "has no notebook" in workspace.collect(files).problems[0]
        assert (workspace.work(), workspace.earlier("aq")) == (
            {"aq": {"whowin.ipynb": "work"}},
            [{"essay.pdf": "pdf"}],
        )


def test_notebooks_handed_in_one_at_a_time_are_pointed_out(workspace):
    workspace.write("course/source/whowin/extra.ipynb", "{}")
    report = workspace.collect(
        {ATTEMPTS["blackboard"][1][0]: "a", "W_aq_attempt_2026-09-28-10-00-00_extra.ipynb": "b"}
    )
    assert "lacks whowin.ipynb" in report.problems[0]


def test_moodle_times_come_from_a_worksheet_of_the_same_attempt(workspace):
    def time():
        when = read_arrival(workspace.submitted("1"), workspace.course.settings.zone).when
        return when and f"{when:%d %H:%M}"

    worksheet = WORKSHEET.format("Submitted", "Thursday, 24 September 2026, 9:26 PM")
    workspace.collect({MOODLE: "first"})
    assert time() is None
    for roster in (worksheet, None):
        workspace.collect({MOODLE: "first"}, roster=roster)
        assert time() == "24 21:26"
    for roster in (None, worksheet):
        workspace.collect({MOODLE: "second"}, roster=roster)
        assert time() is None
    workspace.collect(
        {MOODLE: "second"}, roster=WORKSHEET.format("Submitted - 1 day late", "26 September 2026, 8:00 AM")
    )
    assert time() == "26 08:00"


@pytest.mark.parametrize("moves_done", [0, 1])
def test_an_interrupted_run_loses_nothing_and_the_next_finishes_it(workspace, monkeypatch, moves_done):
    old, new = ({name: name} for name in ATTEMPTS["canvas"][1][:2])
    workspace.collect(old)
    moves, move = itertools.count(), shutil.move

    def interrupted(source, target):
        if next(moves) == moves_done:
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "move", interrupted)
        workspace.collect(new)
    workspace.collect(old)
    assert (contents(workspace.work().values()), contents(workspace.earlier("1"))) == (list(new), list(old))
