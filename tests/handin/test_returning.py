"""Feedback on the site, attempts that come after it, and requests for a regrade."""

import json
from datetime import timedelta

import pytest

from autograder import UserError
from autograder.marking.answer_groups import alias_of
from tests.handin.term import PAGE, WRONG_DOUBLE, ago, notebook_of
from tests.lms.helpers import zipped
from tests.support import pokergrade
from tests.web.clients import Person

FEEDBACK = f"{PAGE}feedback"
REGRADE = f"{PAGE}regrade"


@pytest.fixture
def ada(term):
    """She has 5 points, and her feedback is still to come."""
    ada = term.student("ada")
    ada.hand_in(ago(days=9), double=WRONG_DOUBLE)
    term.grade()
    return ada


def test_feedback_shows_once_it_is_returned_and_follows_the_marks(term, ada):
    assert ada.get(FEEDBACK).status_code == 400 and "5 / 10" not in ada.text(PAGE)
    assert ada.post(REGRADE, question="double", reason="Please.").status_code == 400
    pokergrade("feedback", "quiz", "--to", "site", "--course", term.root, expect=0)
    assert "Mind negative numbers." in ada.text(FEEDBACK) and "5 / 10" in ada.text(PAGE)
    term.quiz.mark("ada", "why", 2)
    assert "7 / 10" in ada.text(FEEDBACK)
    assert term.student("ben").get(FEEDBACK).status_code == 400


@pytest.mark.parametrize("counts", ["latest", "best"])
@pytest.mark.parametrize("way", ["site", "mail"])
def test_handing_in_again_after_the_feedback_earns_nothing_until_staff_accept_it(term, ada, counts, way):
    term.set(counts=counts)
    term.grade()
    term.quiz.feedback(to=way)
    assert "counts only if staff accept it" in ada.text(PAGE)
    ada.hand_in()
    standing = term.grade()["ada"]
    assert (standing.score, standing.status) == (5, "review")
    assert ada.badges()[0] == ["after feedback"]
    term.quiz.resolve("ada")
    assert (term.grade()["ada"].score, term.standing("ada").status) == (5, "graded")
    assert ada.badges()[0] == ["not accepted" if way == "site" else "after feedback"]

    ana, page = term.instructor(), f"/teach/a/quiz/students/{alias_of('quiz', 'ada')}"
    ana.finish(f"{page}/accept")
    assert "The attempt counts, and has 7 of 10." in ana.text(page)
    assert ana.get(ana.page(page).select_one("#work td a")["href"]).data == notebook_of(term.root)
    assert [entry.by for entry in term.quiz.log("ada") if entry.kind == "accept"] == ["ana"]


def test_neither_a_teammate_nor_the_lms_gets_round_that(term, ada, tmp_path):
    term.quiz.feedback(to="site")
    term.group("ada", "ben")
    term.student("ben").hand_in()
    download = tmp_path / "work.zip"
    download.write_bytes(zipped({"ada.ipynb": notebook_of(term.root, why="By mail.")}))
    assert "after they had their feedback" in term.quiz.collect(download).problems[0]
    assert [standing.score for standing in term.grade().values()] == [5, 5, None]


def test_a_teammates_accepted_attempt_keeps_the_marks_and_the_requests(term, ada):
    term.group("ada", "ben")
    term.quiz.mark("ada", "why", 3)
    term.quiz.feedback(to="site")
    ada.post(REGRADE, question="double", reason="Ben has mended it.")
    term.student("ben").hand_in()
    term.quiz.accept("ada")
    standing = term.grade()["ben"]
    assert (standing.score, [note.code for note in standing.notes if note.is_open]) == (
        10,
        ["regrade_request"],
    )
    assert ada.badges() == [["counts"], ["does not count"]]


def test_an_upload_that_ended_before_the_feedback_still_counts(term, ada):
    term.quiz.feedback(to="site")
    ada.hand_in(ago(seconds=30))
    term.quiz.standings()
    assert "being graded again" in ada.text(PAGE) and ada.get(FEEDBACK).status_code == 400
    assert term.grade()["ada"].score == 7


def test_a_zip_that_is_packed_for_a_look_ends_nobodys_time(term, ada):
    term.set(due=ago(days=-1))
    term.quiz.feedback(zip=True)
    ada.hand_in()
    assert term.grade()["ada"].score == 7


def test_it_is_held_back_while_an_extension_or_slip_days_run(new_term):
    term = new_term(top="[term]\nslip_days = 2")
    extensions = {"ada": ago(days=-1), "ben": ago(days=1)}
    term.set(due=ago(days=3), late_percent_per_day=10, extensions=extensions)
    for name in ("ada", "ben", "cy"):
        term.student(name).hand_in(ago(days=4), double=WRONG_DOUBLE)
    term.grade()
    assert term.quiz.feedback(to="site").unreached == ["ada", "ben"]
    assert term.said("Held back from ada, ben") and term.said(f"the last until {ago(days=-3):%Y-%m-%d}")
    assert [term.student(name).get(FEEDBACK).status_code for name in term.tokens] == [400, 400, 200]

    term.student("ada").hand_in()
    assert term.grade()["ada"].score == 7
    term.set(extensions=None)
    assert term.quiz.feedback(to="site").unreached == []


def test_mail_waits_for_an_extension_too_and_for_its_holders_team(term):
    term.set(due=ago(days=3), extensions={"ada": ago(days=-1)})
    term.group("ada", "ben")
    term.student("ada").hand_in(ago(days=4), double=WRONG_DOUBLE)
    term.grade()
    with pytest.raises(UserError, match="Held back from ada, ben"):
        term.quiz.feedback(to="mail")

    term.student("cy").hand_in(ago(days=4))
    term.grade()
    packed = term.quiz.feedback(to="mail")
    assert [draft.name for draft in packed.archive.iterdir()] == ["cy.eml"]
    assert packed.unreached[:2] == ["ada", "ben"]
    term.student("ada").hand_in()
    assert term.grade()["ada"].score == 7


def test_mail_before_the_class_is_due_goes_to_everyone(term, ada):
    term.set(due=ago(days=-1), extensions={"ada": ago(days=-2)})
    assert [draft.name for draft in term.quiz.feedback(to="mail").archive.iterdir()] == ["ada.eml"]


def test_a_request_enters_the_review_queue_and_the_reply_reaches_the_student(term, ada):
    term.quiz.feedback(to="site")
    reason = "<b>The question</b> never mentions negative numbers."
    assert ada.post(REGRADE, question="double", reason=reason).status_code == 200
    assert "yet to answer" in ada.post(REGRADE, question="double", reason="Again.").json["error"]
    assert term.quiz.grade(force=True)[0].status == "review"

    bo, page = Person(term.app, term.root, "bo"), f"/a/quiz/student/{alias_of('quiz', 'ada')}"
    assert reason in bo.text("/a/quiz/students")
    assert "no reply" in bo.submit(page, "form[action*=resolve]", {}).json["ask"]["question"]
    bo.submit(page, "form[action*=reply]", {"reply": "Agreed, *this* time."})
    assert term.standing("ada").status == "graded"
    assert reason in ada.text(PAGE) and "Agreed, this time." in ada.text(PAGE)

    [act] = [entry.act for entry in term.quiz.log("ada") if entry.kind == "resolve"]
    with term.quiz.marking().session(whole_class=True) as session:
        session.undo(act, "bo")
    assert "Agreed" not in ada.text(PAGE) and term.standing("ada").status == "review"


def test_a_reply_closes_its_own_request_and_nothing_else(term, ada):
    term.quiz.feedback(to="site")
    for question in ("double", "why"):
        ada.post(REGRADE, question=question, reason="Please.")
    ada.hand_in()
    term.grade()
    ana, page = term.instructor(), f"/a/quiz/student/{alias_of('quiz', 'ada')}"
    assert ana.page(page).select("form[action*=accept]")
    ana.submit(page, "form[action*=reply]", {"reply": "No, sorry."})
    assert (ada.text(PAGE).count("No, sorry."), ada.text(PAGE).count("yet to answer")) == (1, 1)

    pokergrade("resolve", "quiz", "ada", "--reply", "Yes.", "--course", term.root, expect=0)
    term.course.rename("quiz/why", "explain")
    assert [note.code for note in term.grade()["ada"].notes if note.is_open] == ["after_feedback"]
    assert "request about explain" in ada.text(PAGE)


def test_a_later_attempt_without_a_notebook_is_not_the_one_to_accept(term, ada):
    term.quiz.feedback(to="site")
    ada.hand_in()
    ada.send({"data.csv": b"1,2"})
    pokergrade("accept", "quiz", "ada", "--course", term.root, expect=0)
    assert (term.grade()["ada"].score, term.standing("ada").status) == (7, "graded")


def test_a_new_teammates_work_is_not_shown_until_it_is_returned(term, ada):
    term.quiz.feedback(to="site")
    term.student("ben").hand_in()
    term.group("ada", "ben")
    term.grade()
    assert ada.get(FEEDBACK).status_code == 400


def test_requests_are_bounded_in_number_size_and_time(term, ada):
    term.quiz.feedback(to="site")
    with pytest.raises(UserError, match="no open request"):
        term.quiz.resolve("ada", reply="No.")
    for fields in ({"question": "nope", "reason": "Why?"}, {"reason": " "}, {"reason": "x" * 2001}):
        assert ada.post(REGRADE, {"question": "why"} | fields).status_code == 400
    for _ in range(3):
        assert ada.post(REGRADE, question="why", reason="Please.").status_code == 200
        assert term.quiz.resolve("ada", "Private.")
    assert "has had 3 requests" in ada.post(REGRADE, question="why", reason="Please.").json["error"]
    assert ada.text(PAGE).count("Staff have looked at this.") == 3 and "Private" not in ada.text(PAGE)

    path = term.root / "collected/quiz/returned.json"
    returned = json.loads(path.read_text())
    returned["on_site"]["ada"] = str(ago(days=7) - timedelta(minutes=1))
    path.write_text(json.dumps(returned))
    assert "not open" in ada.post(REGRADE, question="double", reason="Late.").json["error"]
    term.set(regrade_days=8)
    assert ada.post(REGRADE, question="double", reason="In time.").status_code == 200
