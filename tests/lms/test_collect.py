"""Whose file is whose."""

import unicodedata
from datetime import UTC, datetime
from unittest.mock import ANY

import pytest

from autograder.errors import UserError
from autograder.intake.arrival import read_arrival
from autograder.lms.records import read_class_record
from autograder.model import Arrival
from tests.lms.helpers import zipped


def stamp(workspace, student):
    return read_arrival(workspace.submitted(student), workspace.course.settings.zone)


@pytest.mark.parametrize("wrapper", ["", "submissions/", "Downloads/week 3/"])
@pytest.mark.parametrize(
    ("name", "source", "student"),
    [
        ("quillada_48213_9917001_whowin.ipynb", "canvas", "48213"),
        ("van_der_berg_LATE_48213_9917001_whowin-1.ipynb", "canvas", "48213"),
        ("quillada_48213_99_whowin-0b9c1f52-7a52-4b0e-9d1c-3f2f6a1f7c11.ipynb", "canvas", "48213"),
        ("anon_Xy3zQ_9917003_whowin.ipynb", "canvas", "Xy3zQ"),
        ("LATE_anon_Xy3zQ_9917003_whowin.ipynb", "canvas", "Xy3zQ"),
        ("Ada Quill_7301_assignsubmission_file/whowin.ipynb", "moodle", "7301"),
        ("Ada Quill_7301_assignsubmission_file_/whowin.ipynb", "moodle", "7301"),
        ("Participant_7301_assignsubmission_file_whowin.ipynb", "moodle", "7301"),
        ("Whowin_aquill_attempt_2026-09-24-21-26-05_whowin.ipynb", "blackboard", "aquill"),
        ("HW_3_Whowin_a_quill_attempt_2026-09-24-21-26-05_whowin.ipynb", "blackboard", "a_quill"),
        ("39706-25573 - Ada Quill - Sep 24, 2026 926 PM/whowin.ipynb", "brightspace", "39706"),
        ("39706-25573 - Ada Quill - Lee - Sep 24, 2026 1022 AM - whowin.ipynb", "brightspace", "39706"),
        ("aquill/whowin.ipynb", "folder", "aquill"),
        ("aquill/whowin/whowin.ipynb", "folder", "aquill"),
    ],
)
def test_names(workspace, wrapper, name, source, student):
    if wrapper.startswith("Downloads") and source == "folder":  # only the roster tells which is a student
        workspace.collect({"other/whowin.ipynb": "x"}, roster="Username\naquill\nother\n")
    report = workspace.collect({wrapper + name: "work", "__MACOSX/._x": "", f"{wrapper}.DS_Store": ""})
    assert (report.source, report.new, report.problems) == (source, [student], [])
    assert workspace.work()[student] == {"whowin.ipynb": "work"}
    assert stamp(workspace, student).marked_late == ("LATE" in name)


def test_files_of_one_canvas_attempt_stay_together(workspace):
    names = ["whowin-2.ipynb", "helper-1.py", "data-1.csv", "data-2.csv"]
    workspace.collect({f"quillada_1_{10 + index}_{name}": name for index, name in enumerate(names)})
    assert set(workspace.work()["1"]) == {"whowin.ipynb", "helper.py", "data-1.csv", "data-2.csv"}


def test_a_canvas_text_entry_is_not_missing(workspace):
    report = workspace.collect(
        {"quillada_1_text.html": "sorry"}, roster="Student,ID\nAda Quill,1\nBen Okafor,2\n"
    )
    assert [person.id for person in report.missing] == ["2"]
    assert workspace.work() == {"1": {"text.html": "sorry"}}


def test_dated_file_names_are_not_taken_for_canvas(workspace):
    report = workspace.collect({"ada_2026_10_whowin.ipynb": "a", "ben_2026_10_whowin.ipynb": "b"})
    assert (report.source, len(workspace.work())) == ("folder", 2)


def test_blackboard_receipts_give_the_name_user_and_zone(workspace):
    receipt = (
        "Name: Ada Quill (s_1)\nAssignment: HW_3\nDate Submitted: Thursday, September 24, 2026 9:26:05 PM EDT"
    )
    workspace.collect(
        {
            "HW_3_s_1_attempt_2026-09-24-21-26-05.txt": receipt,
            "HW_3_s_1_attempt_2026-09-24-21-26-05_whowin.ipynb": "a",
            "HW_3_s_2_attempt_2026-09-24-21-26-05_whowin.ipynb": "b",
        }
    )
    assert workspace.work() == {"s_1": {"whowin.ipynb": "a"}, "s_2": {"whowin.ipynb": "b"}}
    assert read_class_record(workspace.course, "whowin").people["s_1"].name == "Ada Quill"
    assert stamp(workspace, "s_1").when == datetime(2026, 9, 25, 1, 26, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    ("clock", "utc"), [("115 PM", "17:15"), ("1115 AM", "15:15"), ("1205 AM", "04:05"), ("1205 PM", "16:05")]
)
def test_brightspace_clocks(workspace, clock, utc):
    workspace.settings('timezone = "America/New_York"')
    report = workspace.collect(
        {f"1-2 - Ada Quill - Sep 24, 2026 {clock}/whowin.ipynb": "a", "index.html": ""}
    )
    assert not report.problems
    assert (workspace.submitted("1") / "timestamp.txt").read_text() == f"2026-09-24 {utc}:00 UTC"


def test_brightspace_students_stay_apart_whichever_number_is_theirs(workspace):
    names = ("5-1 - Ada Quill", "5-2 - Ben Okafor")
    for order in (names[1:], names):
        workspace.collect({f"{name} - Sep 24, 2026 926 PM/whowin.ipynb": name for name in order})
    assert workspace.work() == {"5": {"whowin.ipynb": names[1]}, "5-1": {"whowin.ipynb": names[0]}}


def test_a_zone_set_after_collecting_still_applies(workspace):
    workspace.collect({"Whowin_aquill_attempt_2026-09-24-21-26-05_whowin.ipynb": "a"})
    workspace.settings('timezone = "Asia/Tokyo"')
    assert stamp(workspace, "aquill").when == datetime(2026, 9, 24, 12, 26, 5, tzinfo=UTC)


def test_a_plain_folder(workspace):
    files = {
        "aquill.ipynb": "a",
        "aquill.pdf": "p",
        "b.okafor/whowin.ipynb": "b",
        "b.okafor/timestamp.txt": "2026-01-10 20:00:00 -0800\n",
        "cdiaz.zip": zipped({"hw/whowin.ipynb": "c", "hw/data/x.txt": "x"}),
        "dlee/whowin.ipynb": "d",
        "dlee/timestamp.txt": "last night",
        "whowin (1).ipynb": "whose?",
        "syllabus.pdf": "",
    }
    for name, content in files.items():
        workspace.write(f"inbox/{name}", content)
    report = workspace.collect(workspace.folder / "inbox")
    assert workspace.work() == {
        "aquill": {"aquill.ipynb": "a", "aquill.pdf": "p"},
        "b.okafor": {"whowin.ipynb": "b"},
        "cdiaz": {"whowin.ipynb": "c", "data/x.txt": "x"},
        "dlee": {"whowin.ipynb": "d"},
    }
    assert (workspace.submitted("b.okafor") / "timestamp.txt").read_text() == "2026-01-11 04:00:00 UTC"
    assert "last night" in stamp(workspace, "dlee").notes[0].text
    assert [line.split(": ")[1] for line in report.problems[:2]] == ["syllabus.pdf", "whowin (1).ipynb"]


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["class/ada.ipynb", "class/ben.ipynb"], ["ada", "ben"]),
        (["class/whowin/ada.ipynb", "class/whowin/ben.ipynb"], ["ada", "ben"]),
        (["class/whowin.ipynb", "class/ada/whowin.ipynb", "class/ben/whowin.ipynb"], ["ada", "ben"]),
        (["ada/whowin.ipynb", "ada/scratch.ipynb", "ada/old/whowin.ipynb"], ["ada"]),
    ],
)
def test_one_folder_at_the_top_is_a_class_or_a_student(workspace, names, students):
    assert workspace.collect(dict.fromkeys(names, "work")).new == students


def test_another_assignments_folder_is_not_collected(workspace):
    report = workspace.collect(
        {"a/whowin/whowin.ipynb": "a", "a/euler/euler.ipynb": "e", "b/euler/euler.ipynb": "e"}
    )
    assert workspace.work() == {"a": {"whowin.ipynb": "a"}}
    assert "b/euler/euler.ipynb" in "".join(report.problems)


def test_ids_are_safe_and_distinct_on_any_file_system(workspace):
    owners = ["Ada", "ada", "-rf", "con", "a*b", "a?b", "é" * 100]
    workspace.collect({f"{owner}/whowin.ipynb": str(index) for index, owner in enumerate(owners)})
    work = workspace.work()
    assert len({student.casefold() for student in work}) == len(owners)
    assert not any(s == "con" or s[0] == "-" or set(s) & set("*?") or len(s.encode()) > 130 for s in work)
    assert workspace.collect({"ada/whowin.ipynb": "1", "a?b/whowin.ipynb": "5"}).new == []
    assert workspace.work() == work


@pytest.mark.parametrize(("form", "encoding"), [("NFC", "utf-8"), ("NFD", "utf-8"), ("NFC", "cp437")])
def test_zip_names_without_the_utf8_flag(workspace, form, encoding):
    raw = unicodedata.normalize(form, "José Núñez").encode(encoding)
    data = zipped({"X" * len(raw) + "_7301_assignsubmission_file/whowin.ipynb": "a"})
    workspace.collect(workspace.write("old.zip", data.replace(b"X" * len(raw), raw)))
    assert read_class_record(workspace.course, "whowin").people["7301"].name == "José Núñez"


def test_a_student_cannot_hand_in_their_own_time_or_marker(workspace):
    forged = {"whowin.ipynb": "a", "Timestamp.txt": "2020-01-01 00:00", ".pokergrade.json": "{}"}
    workspace.collect(
        {
            "quillada_LATE_1_10_work.zip": zipped(forged),
            "quillada_LATE_1_11_timestamp.txt": "2020-01-02 00:00",
        }
    )
    assert stamp(workspace, "1") == Arrival(None, marked_late=True, by=ANY)


def test_submitted_itself_only_learns_the_roster(workspace):
    workspace.write("course/submitted/aquill/whowin/whowin.ipynb", "a")
    report = workspace.collect(workspace.root / "submitted", roster="Username\naquill\nbokafor\n")
    assert [person.id for person in report.missing] == ["bokafor"]
    assert workspace.work() == {"aquill": {"whowin.ipynb": "a"}}


def test_wrong_paths_are_explained(workspace):
    for path, cause in [
        (workspace.folder / "nothing.zip", "no file or folder"),
        (workspace.write("cut.zip", zipped({"a/whowin.ipynb": "a"})[:40]), "download it again"),
        (workspace.write("empty.zip", zipped({})), "It is empty"),
        (workspace.write("other.zip", zipped({"notes.txt": ""})), "Not placed: notes.txt"),
        (workspace.root, "holds the course itself"),
    ]:
        with pytest.raises(UserError, match=cause):
            workspace.collect(path)
    assert read_class_record(workspace.course, "whowin").people == {}
