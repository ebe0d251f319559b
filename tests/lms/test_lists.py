"""Groups, times and a closing date, as `collect` takes them."""

import io
from datetime import datetime

import openpyxl
import pytest

from autograder import UserError
from autograder.intake.arrival import read_arrival
from autograder.lms.records import read_class_record

ROSTER = "ID,Username,Email,Name\n1,ada,a@x.edu,Ada Quill\n2,lee,b@x.edu,Sam Lee\n3,lee2,c@x.edu,Sam Lee\n"
WORK = {"1/whowin.ipynb": "1", "2/whowin.ipynb": "2"}


def groups_of(workspace):
    return {group.name: group.everyone for group in read_class_record(workspace.course, "whowin").groups}


def time_of(workspace, student):
    when = read_arrival(workspace.submitted(student), workspace.course.settings.zone).when
    return when and f"{when:%d %H:%M}"


def workbook(*rows):
    (book := openpyxl.Workbook()).active.title = "list"
    for row in rows:
        book.active.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "groups",
    [
        "student,group\n1,Red\n3,Red\n",
        "Team;E-mail\r\nRed;A@x.edu \r\n\r\nred ;c@x.edu\r\n;b@x.edu\r\n".encode("utf-16"),
        'Groups of week 3\n\nName,Group name\n"Quill, Ada",Red\nlee2,Red\nlee2,Red\n',
        "name,canvas_user_id,user_id,login_id,group_name\nAda Quill,1,3,ada,Red\nSam Lee,3,,lee2,Red\n",
        workbook(["ID", "Group"], [1, "Red"], [3.0, "Red"]),
    ],
)
def test_a_list_of_groups_is_read_as_people_save_it(workspace, groups):
    report = workspace.collect(WORK, ROSTER, groups)
    assert (groups_of(workspace), report.missing, report.problems) == ({"Red": ("1", "3")}, [], [])


@pytest.mark.parametrize(
    ("row", "problem"),
    [("Sam Lee,Red", "could be 2 or 3"), ("9,Red", "not in the class"), ("2,Red\n2,Blue", "in Red and Blue")],
)
def test_in_doubt_a_student_is_in_no_group(workspace, row, problem):
    [told] = workspace.collect(WORK, ROSTER, f"Student,Group\n1,Red\n{row}\n").problems
    assert problem in told and groups_of(workspace) == {"Red": ("1",)}


def test_without_a_roster_the_list_names_partners_and_a_folder_may_be_a_groups(workspace):
    work = {f"{name}/whowin.ipynb": name for name in ("ada", "team-blue", "1")}
    workspace.collect(work, groups="Student,Group\nada,1\nBen,1\ncy,Team Blue\n")
    assert groups_of(workspace) == {"1": ("ada", "Ben"), "Team Blue": ("team-blue", "cy")}
    workspace.collect({"ben/whowin.ipynb": "later"})
    assert groups_of(workspace)["1"] == ("ada", "ben")


@pytest.mark.parametrize("groups", ["Group,Member 1,Member 2\nRed,1,2\n", "ID,Partner\n1,2\n"])
def test_a_list_in_another_shape_is_refused_before_anything_moves(workspace, groups):
    with pytest.raises(UserError, match="no header row|no column titled Group"):
        workspace.collect(WORK, groups=groups)
    assert not workspace.work()


def test_a_team_that_the_worksheet_lacks_is_nobodys(workspace):
    worksheet = "Identifier,Full name,Group,Grade\nParticipant 12,Olga Outsider,Blue,\n"
    report = workspace.collect({"Sharks_12_assignsubmission_file/whowin.ipynb": "5"}, worksheet)
    assert "not on the roster" in report.problems[0]
    assert workspace.export("moodle-worksheet")[0][1][-1] == ""


def test_namesakes_under_an_unknown_title_are_no_team(workspace):
    worksheet = "Identifier,Koko nimi,Grade\nParticipant 1,Sam Lee,\nParticipant 2,Sam Lee,\n"
    workspace.collect(
        {f"Sam Lee_{n}_assignsubmission_file/whowin.ipynb": str(n) for n in (1, 2, 3)}, worksheet
    )
    assert [row[-1] for row in workspace.export("moodle-worksheet")[0][1:]] == ["1", "2"]


@pytest.mark.parametrize(
    "times",
    [
        "Student,Submitted at\nada,2027-02-02 08:15\n2,\n",
        "Email\tDate\tTime\na@x.edu\tFeb 2, 2027\t8:15 AM\n",
        "ID;Timestamp\n1;2027-02-02T13:15:00Z\n1;2027-02-02 08:15\n",
        workbook(["Name", "Time"], ["Ada Quill", datetime(2027, 2, 2, 8, 15)]),
    ],
)
def test_times_come_from_one_table_and_stay(workspace, times):
    workspace.settings('timezone = "America/New_York"')
    workspace.collect(WORK, ROSTER)
    assert not workspace.collect(None, times=times).problems
    workspace.collect(WORK)
    assert (time_of(workspace, "1"), time_of(workspace, "2")) == ("02 13:15", None)


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("ID,Time\n1,2027-02-02 08:15\n2,1/2/2027 08:15\n", "Row 3: .*either way round"),
        ("ID,Time\n1,2027-02-02 08:15\n1,2027-02-03 08:15\n", "Row 3: .*another time"),
        (
            "Name,Time\nAda Quill,2027-02-02 08:15\nSam Lee,2027-02-02 08:15\n",
            "Row 3: Sam Lee could be 2 or 3",
        ),
        (workbook(["ID", "Time"], [1, datetime(2027, 2, 2).date()]), "Row 2: .*time of day"),
        ("ID,Score\n1,2\n", "no column titled Time"),
    ],
)
def test_one_bad_row_stops_all_times(workspace, times, cause):
    workspace.collect(WORK, ROSTER)
    with pytest.raises(UserError, match=cause):
        workspace.collect(None, times=times)
    assert time_of(workspace, "1") is None


def test_work_after_closing_pushes_out_none_that_was_in_time_until_an_extension(workspace):
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\n")
    attempts = [("ada", 24, "in time"), ("ada", 25, "too late"), ("ben", 25, "his only one")]
    download = {
        f"Whowin_{who}_attempt_2026-09-{day}-10-00-00_whowin.ipynb": text for who, day, text in attempts
    }
    for files in (download, dict([list(download.items())[1]])):
        assert "after closing" in workspace.collect(files).notes[0]
        assert workspace.work() == {
            "ada": {"whowin.ipynb": "in time"},
            "ben": {"whowin.ipynb": "his only one"},
        }
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\nextensions = {ada = 2026-09-25}\n")
    assert workspace.collect(download).replaced == ["ada"]


@pytest.mark.parametrize("together", [True, False])
def test_a_time_from_a_table_can_show_that_a_resubmission_came_after_closing(workspace, together):
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\n")
    workspace.collect({"ada_1_10_whowin.ipynb": "first"})
    workspace.collect({"ada_1_20_whowin-1.ipynb": "in time"}, times="ID,Time\n1,2026-09-23 10:00\n")
    late, times = {"ada_LATE_1_30_whowin-2.ipynb": "too late"}, "ID,Time\n1,2026-09-26 10:00\n"
    if not together:
        workspace.collect(late)
    assert "after closing" in workspace.collect(late if together else None, times=times).notes[0]
    for files, table in ((None, None), (late, times), (late, None), (None, times)):
        workspace.collect(files, times=table)
        assert (workspace.work(), time_of(workspace, "1")) == ({"1": {"whowin.ipynb": "in time"}}, "23 10:00")
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\nextensions = {1 = 2026-09-26}\n")
    workspace.collect(late)
    assert (workspace.work(), time_of(workspace, "1")) == ({"1": {"whowin.ipynb": "too late"}}, "26 10:00")


def test_an_attempt_that_was_kept_out_is_unpacked_once(workspace):
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\n")
    workspace.write("course/nbgrader_config.py", "c.CourseDirectory.include = ['*.ipynb']\n")
    workspace.collect({"ada_1_10_whowin.ipynb": "in time"}, times="ID,Time\n1,2026-09-23 10:00\n")
    late = {"ada_LATE_1_20_whowin.ipynb": "too late", "ada_LATE_1_21_run.log": "x"}
    for times in ("ID,Time\n1,2026-09-26 10:00\n", None):
        assert sum("leaves run.log out" in note for note in workspace.collect(late, times=times).notes) == 1


def test_an_old_table_gives_its_time_to_no_later_attempt(workspace):
    times = "ID,Time\n1,2026-09-23 10:00\n"
    workspace.collect({"ada_1_10_whowin.ipynb": "first"}, times=times)
    report = workspace.collect({"ada_LATE_1_20_whowin.ipynb": "second"}, times=times)
    assert "another attempt's" in report.notes[0] and time_of(workspace, "1") is None


def test_an_extension_may_name_a_login_that_is_an_address(workspace):
    workspace.settings("[assignments.whowin]\ncloses = 2026-09-24\nextensions = {'ada@x.edu' = 2026-09-26}\n")
    workspace.collect({"ada_1_10_whowin.ipynb": "first"}, "Student,ID,SIS Login ID\nAda Quill,1,Ada@x.edu\n")
    workspace.collect({"ada_LATE_1_20_whowin.ipynb": "second"}, times="ID,Time\n1,2026-09-26 10:00\n")
    assert workspace.work() == {"1": {"whowin.ipynb": "second"}}


def test_closing_before_the_due_date_is_refused(workspace):
    workspace.settings("[assignments.whowin]\ndue = 2026-09-25\ncloses = 2026-09-24\n")
    with pytest.raises(UserError, match="course.toml: whowin `closes` before it is `due`"):
        workspace.collect(WORK)
