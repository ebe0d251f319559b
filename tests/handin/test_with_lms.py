"""One class that uses both the site and an LMS."""

import pytest

from autograder import UserError
from tests.handin.term import PAGE, WRONG_DOUBLE, ago, notebook_of
from tests.lms.helpers import zipped
from tests.support import records

WORKSHEET = (
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (submission)\n"
    "Participant {ada},Ada Quill,ada@example.edu,No submission,,10.00,-\n"
    "Participant {ben},Ben Okafor,ben@example.edu,No submission,,10.00,-\n"
)


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def test_work_from_the_lms_and_from_the_site_is_one_students(new_term, tmp_path):
    term = new_term()
    gradebook = tmp_path / "gradebook.csv"
    gradebook.write_text(
        'Student,ID,SIS Login ID,Section,quiz (7)\nPoints Possible,,,,10\n"Quill, Ada",48213,ada,A,\n'
    )
    download = tmp_path / "submissions.zip"
    wrong = notebook_of(term.root, double=WRONG_DOUBLE)
    download.write_bytes(zipped({"quillada_48213_901_quiz.ipynb": wrong}))
    term.quiz.collect(download, gradebook)
    ada = term.student("ada")
    assert "did not come through this page" in ada.text(PAGE)
    ada.hand_in()
    assert not term.quiz.collect(download).problems
    assert term.grade()["48213"].score == 7

    download.write_bytes(zipped({"quillada_48213_902_quiz.ipynb": wrong + b" "}))
    assert "also handed in on the site" in term.quiz.collect(download).problems[0]
    term.grade()
    assert records(term.quiz.export("canvas"))[-1]["quiz (7)"] == "7"


def test_a_student_who_shares_an_id_with_a_stranger_gets_a_folder_of_their_own(term, tmp_path):
    roster = tmp_path / "other.csv"
    roster.write_text("Username,Name\nada,Adam Stone\n")
    download = tmp_path / "work.zip"
    download.write_bytes(zipped({"ada.ipynb": notebook_of(term.root, double=WRONG_DOUBLE)}))
    term.quiz.collect(download, roster)
    ada = term.student("ada")
    assert "did not come through this page" not in ada.text(PAGE)
    ada.hand_in()
    assert {one.person.id: one.score for one in term.grade().values()} == {"ada": 5, "ada_": 7}


@pytest.mark.parametrize(
    "name",
    [
        "Ada Quill_7301_assignsubmission_file/quiz.ipynb",
        "5501-88 - Ada Quill - Jan 2, 2127 900 AM - quiz.ipynb",
    ],
)
def test_an_lms_account_with_ids_of_its_own_joins_the_student_of_the_site(term, tmp_path, name):
    term.student("ada").hand_in(double=WRONG_DOUBLE)
    term.grade()
    term.quiz.feedback(to="site")
    report = term.quiz.collect(saved(tmp_path, "work.zip", zipped({name: notebook_of(term.root)})))
    assert "after they had their feedback" in report.problems[0]
    assert {student: one.score for student, one in term.grade().items()} == {
        "ada": 5,
        "ben": None,
        "cy": None,
    }


def test_a_stranger_whose_number_in_the_lms_is_a_site_id_gets_another_folder(term, tmp_path):
    [link] = term.course.links(saved(tmp_path, "more.csv", "ID,Name\n1001,Di Moss\n")).values()
    term.tokens["di"] = link.partition("token=")[2]
    di = term.student("di")
    di.hand_in(double=WRONG_DOUBLE)
    bens = {"Ben Okafor_1001_assignsubmission_file/quiz.ipynb": notebook_of(term.root, why="Bens words.")}
    worksheet = saved(tmp_path, "sheet.csv", WORKSHEET.format(ada=1000, ben=1001))
    term.quiz.collect(saved(tmp_path, "work.zip", zipped(bens)), worksheet)
    scores = {one.person.name: one.score for one in term.grade().values()}
    assert scores == {"Di Moss": 5, "Ben Okafor": 7, "Ada Quill": None}
    term.quiz.feedback(to="site")
    assert "Bens words" not in di.text(f"{PAGE}feedback")
    assert "Bens words" in term.student("ben").text(f"{PAGE}feedback")


def test_an_extension_under_the_site_id_outlasts_a_roster_with_other_ids(term, tmp_path):
    term.set(due=ago(days=3), late_percent_per_day=10, extensions={"ben": ago(days=-1)})
    term.quiz.collect(roster=saved(tmp_path, "sheet.csv", WORKSHEET.format(ada=7301, ben=7302)))
    ben = term.student("ben")
    assert "You have an extension" in ben.text(PAGE)
    ben.hand_in()
    assert term.grade()["7302"].score == 7 and not term.said("matches no student")


@pytest.mark.parametrize(("days_ago", "score"), [(5, 5), (1.5, 6)])
def test_a_time_for_the_lmss_attempt_decides_which_is_the_later(term, tmp_path, days_ago, score):
    term.set(due=ago(days=2), late_percent_per_day=10)
    term.student("ada").hand_in(ago(days=3), double=WRONG_DOUBLE)
    download = saved(tmp_path, "work.zip", zipped({"ada.ipynb": notebook_of(term.root)}))
    times = saved(tmp_path, "times.csv", f"Student,Time\nada,{ago(days=days_ago)}\n")
    assert not term.quiz.collect(download, times=times).problems
    assert term.grade()["ada"].score == score


def test_no_upload_is_made_from_the_sites_own_list(term):
    term.student("ada").hand_in()
    term.grade()
    for system in ("canvas", "moodle", "brightspace", "blackboard"):
        with pytest.raises(UserError, match="roster"):
            term.quiz.export(system)
    page = term.instructor().page("/teach/a/quiz/return/")
    assert page.select_one("#grades [selected]")["value"] == "csv" and "give its gradebook" in page.text
