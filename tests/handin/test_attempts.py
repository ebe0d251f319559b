"""Handing in: receipts, limits, groups, dates, and the way into submitted/."""

import hashlib
import io
import json
import shutil
import threading
from datetime import datetime, timedelta

import pytest

from autograder.course import CourseFolder
from tests.handin.term import PAGE, WRONG_DOUBLE, ago, notebook_of, until
from tests.lms.helpers import zipped
from tests.support import files_in, records


def test_a_receipt_has_the_notebooks_digest_and_every_attempt_comes_back_as_it_was(term):
    ada = term.student("ada")
    first, second = notebook_of(term.root, double=WRONG_DOUBLE), notebook_of(term.root)
    receipt = ada.send({"a.html": b"<script>1</script>", "C:\\work\\my quiz.ipynb": first}).json
    assert (receipt["attempt"], receipt["sha256"]) == (1, hashlib.sha256(first).hexdigest())
    assert timedelta(0) <= datetime.fromisoformat(receipt["received"]) - ago(minutes=1) < timedelta(minutes=2)
    assert ada.send({"work.zip": zipped({"work/quiz.ipynb": second})}).json["attempt"] == 2

    downloads = [ada.get(link["href"]) for link in ada.page(PAGE).select("#attempts a")]
    assert [reply.data for reply in downloads] == [second, first, b"<script>1</script>"]
    for reply in downloads:
        assert reply.headers["Content-Disposition"].startswith("attachment")
        assert reply.mimetype == "application/octet-stream"
    assert receipt["sha256"] in ada.text(PAGE)


def test_commands_collect_what_a_stopped_site_has_left(term):
    ada = term.student("ada")
    ada.hand_in(double=WRONG_DOUBLE)
    assert term.grade()["ada"].score == 5
    ada.hand_in()
    rows = {row["student"]: row["status"] for row in records(term.quiz.export())}
    assert rows == {"ada": "ungraded", "ben": "missing", "cy": "missing"}
    assert term.grade()["ada"].score == 7
    assert ada.badges() == [["counts"], ["does not count"]]
    ada.hand_in(double=WRONG_DOUBLE)
    assert records(term.course.export())[0]["total"] == ""


def test_an_upload_and_its_check_do_not_wait_for_a_command(term):
    ada = term.start().student("ada")
    with CourseFolder.open(term.root).locked(print):
        assert ada.result(ada.hand_in())["problem"] is None
        assert not (term.root / "submitted").exists()
    until((term.root / "submitted/ada/quiz/quiz.ipynb").exists)


def test_a_later_attempt_without_a_notebook_does_not_count(term):
    ada = term.student("ada")
    ada.hand_in()
    ada.send({"quiz.pdf": b"%PDF-1.4"})
    assert term.grade()["ada"].score == 7
    assert ada.badges() == [["does not count"], ["counts"]]


def test_a_student_cannot_send_their_own_time(term):
    term.set(due=ago(days=1, hours=1), late_percent_per_day=10)
    files = {"quiz.ipynb": notebook_of(term.root), "timestamp.txt": b"2020-01-01 00:00:00 UTC"}
    term.student("ada").send(files | {".pokergrade.json": b"{}"})
    assert term.grade()["ada"].late_penalty == 2


def test_uploads_at_once_get_a_number_each(term):
    term.group("ada", "ben")
    students = [term.student(name) for name in ("ada", "ben") * 4]
    notebook, numbers = notebook_of(term.root), []

    def send(student):
        numbers.append(student.send({"quiz.ipynb": notebook}).json["attempt"])

    threads = [threading.Thread(target=send, args=[student]) for student in students]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(numbers) == list(range(1, 9))


def test_a_group_shares_its_attempts_even_within_one_second(term):
    term.group("ada", "ben")
    ada, ben, cy = map(term.student, ("ada", "ben", "cy"))
    second = ago(minutes=1)
    ada.hand_in(second, double=WRONG_DOUBLE)
    assert ben.hand_in(second + timedelta(seconds=0.5)) == 2
    assert {name: one.score for name, one in term.grade().items()} == {"ada": 7, "ben": 7, "cy": None}
    assert "Attempt 2, by Ben Okafor counts" in ada.text(PAGE)
    assert ben.state(1)["sha256"] == ada.state(1)["sha256"]
    assert "no attempt 1" in cy.state(1)["error"]


def test_the_page_tells_the_cost_that_grading_then_takes(new_term):
    term = new_term(top="[term]\nslip_days = 2")
    term.set(due=ago(days=4, hours=1), late_percent_per_day=10, extensions={"ada": ago(days=2, hours=1)})
    term.quiz.standings()
    ada = term.student("ada")
    assert "You have an extension until" in ada.text("/my/") and "2 slip days left" in ada.text("/my/")
    assert "An attempt now is 3 days late, which takes 2 slip days and 10% of the maximum." in ada.text(PAGE)
    assert "extension" not in term.student("ben").text(PAGE)
    ada.hand_in()
    assert "0 slip days left" in ada.text("/my/")
    assert term.grade()["ada"].late_penalty == 1


def test_an_attempt_after_closing_pushes_nothing_out_until_an_extension(term):
    term.set(due=ago(days=2), closes=ago(days=1))
    ada = term.student("ada")
    ada.hand_in(ago(days=3), double=WRONG_DOUBLE)
    ada.hand_in()
    assert term.grade()["ada"].score == 5
    assert ada.badges() == [["after closing"], ["counts"]]
    term.set(extensions={"ada": ago(days=-1)})
    assert term.grade()["ada"].score == 7


def test_dates_that_change_later_let_the_last_attempt_in_time_count(term):
    ada = term.student("ada")
    ada.hand_in(ago(days=3), double=WRONG_DOUBLE)
    ada.hand_in()
    assert term.grade()["ada"].score == 7
    term.set(closes=ago(days=4))
    assert (term.grade()["ada"].score, term.standing("ada").status) == (0, "review")
    term.set(closes=ago(days=2))
    assert (term.grade()["ada"].score, term.standing("ada").status) == (5, "graded")
    term.set(closes=None)
    assert term.grade()["ada"].score == 7


def test_the_page_warns_if_slip_days_would_be_taken_from_a_later_assignment(new_term):
    term = new_term(top="[term]\nslip_days = 2")
    shutil.copytree(term.root / "source/quiz", term.root / "source/week2")
    week2 = {"opens": ago(days=9), "due": ago(hours=30), "late_percent_per_day": 10}
    term.course.configure({("assignments", "week2", name): value for name, value in week2.items()})
    term.set(due=ago(hours=40), late_percent_per_day=10)
    ada = term.student("ada")
    ada.post("/my/a/week2/attempts", file=(io.BytesIO(notebook_of(term.root)), "quiz.ipynb"))
    term.course.export()
    assert "would take back some that week2 has used" in ada.text(PAGE)
    assert "would take back" not in term.student("ben").text(PAGE)


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        ({}, 400, "Choose your notebook"),
        ({"quiz.ipynb": b"{}", "data.csv": b"x" * 1_200_000}, 413, "limit for one file is 1 MB"),
        ({"quiz.ipynb": b"x" * 3_000_000}, 413, "2 MB"),
        ({"work.zip": b"PK cut off"}, 400, "damaged"),
        ({"work.zip": zipped({"../quiz.ipynb": b"{}"})}, 400, "leaves the folder"),
        ({"work.zip": zipped({f"{n}.ipynb": bytes([n]) * 900_000 for n in range(3)})}, 413, "2 MB of space"),
    ],
)
def test_an_upload_past_a_limit_is_refused_whole(new_term, files, status, words):
    term = new_term(top="[limits]\nnotebook_mb = 1\n[site]\nspace_mb = 2")
    ada = term.student("ada")
    reply = ada.send(files)
    assert (reply.status_code, words in reply.json["error"]) == (status, True), reply.json
    assert ada.badges() == []


def test_rate_and_space_are_each_students_own(new_term):
    term = new_term(top="[site]\nattempts_per_hour = 2\nspace_mb = 1")
    ada, ben = term.student("ada"), term.student("ben")
    for minutes in (70, 50, 10):
        ada.hand_in(ago(minutes=minutes))
    reply = ada.send({"quiz.ipynb": b"{}"})
    assert reply.status_code == 429 and "again in 10 min" in reply.json["error"]
    assert [ben.send({"quiz.ipynb": b"x" * 600_000}).status_code for _ in range(2)] == [201, 413]


def test_a_slip_in_the_settings_stops_no_student(term):
    ada, notebook = term.student("ada"), notebook_of(term.root)
    (term.root / "course.toml").write_text("[assignments.quiz\n")
    assert ada.send({"quiz.ipynb": notebook}).status_code == 201
    assert "Attempt 1" in ada.text(PAGE)


def test_the_handout_is_there_from_its_release_and_its_opening(term):
    ada = term.student("ada")
    assert "has not been released" in ada.text(PAGE)
    term.quiz.release()
    address = ada.page(PAGE).select_one("#handout a")["href"]
    assert "15838" not in json.dumps(json.loads(files_in(ada.get(address).data)["quiz/quiz.ipynb"]))
    term.quiz.release(zip=True)
    assert ada.get(address).data == (term.root / "release/quiz.zip").read_bytes()
    assert ada.get(f"{PAGE}handout?name=../source/quiz/quiz.ipynb").status_code == 404

    term.set(opens=ago(days=-1))
    assert "quiz" not in ada.text("/my/")
    assert {ada.get(address).status_code, ada.send({"quiz.ipynb": b"{}"}).status_code} == {404}


def test_renaming_and_removing_take_the_attempts_along(term):
    ada, ben = term.student("ada"), term.student("ben")
    ada.hand_in()
    ben.hand_in()
    backup = term.course.remove("ben@example.edu", yes=True).backup
    assert (backup / "quiz/site/1/files/quiz.ipynb").exists()
    assert ben.get("/my/").status_code == 403
    assert [one.student for one in term.course.rename("quiz", "week1").grade()] == ["ada", "cy"]
    assert "Attempt 1 counts" in ada.text("/my/a/week1/")
