"""`publish` through the grade service."""

from datetime import datetime

import pytest

from autograder import UserError
from tests.handin.term import WRONG_DOUBLE, ago
from tests.lms.lti.stand_in import ADA, BEN, CLASS_LIST, CORE, GRADES, TESS
from tests.support import QUIZ_ANSWERS, handout, pokergrade, submit


@pytest.fixture
def graded(term):
    """Ada has 9 of 10, and Ben 6."""
    term.ada = term.launch(ADA).hand_in(when=ago(days=3))
    term.ben = term.launch(BEN).hand_in(when=ago(days=3), double=WRONG_DOUBLE, why="Chance.")
    term.grade()
    term.quiz.mark("ada", "why", 2)
    term.quiz.mark("ben", "why", 1)
    return term


def gradebook(term, column="1"):
    return {user: points for (number, user), points in term.platform.gradebook.items() if number == column}


def test_it_shows_the_changes_and_posts_only_when_told(graded):
    term, platform = graded, graded.platform
    publication = term.quiz.publish()
    assert str(publication).splitlines() == [
        "  ada (Ada Quill): no grade -> 9, with feedback",
        "  ben (Ben Okafor): no grade -> 6, with feedback",
        "'Homework' in the LMS: 2 to post, 0 up to date, 0 held back.",
    ]
    assert not platform.posts and term.ada.get("/my/a/quiz/feedback").status_code == 400

    term.quiz.mark("ben", "why", 3)
    assert term.quiz.publish(yes=publication).posted == ["ada"]
    [post] = platform.posts
    assert (post["scoreGiven"], post["scoreMaximum"], post["gradingProgress"]) == (9, 10, "FullyGraded")
    assert datetime.fromisoformat(post["submission"]["submittedAt"]) < ago(days=2)
    assert post["comment"].endswith("your feedback: http://localhost/my/a/quiz/feedback")
    assert [one.get("/my/a/quiz/feedback").status_code for one in (term.ada, term.ben)] == [200, 400]

    assert pokergrade("publish", "quiz", "--yes", cwd=term.root, expect=0).stdout.endswith("Posted 1 of 1.\n")
    assert gradebook(term) == {"u-ada": 9, "u-ben": 8}
    assert term.quiz.publish(yes=True).unchanged == ["ada", "ben"] and len(platform.posts) == 2


@pytest.mark.parametrize("cause", ["not marked", "open review", "ungraded", "extension"])
def test_a_score_that_may_still_change_is_held_back(graded, cause):
    term = graded
    if cause == "not marked":
        term.quiz.mark("ben", "why", None)
    elif cause == "open review":
        term.quiz.feedback(to="site")
        term.ben.post("/my/a/quiz/regrade", question="why", reason="Please look again.")
    elif cause == "ungraded":
        term.ben.hand_in()
    else:
        term.set(due=ago(days=1), extensions={"ben": ago(days=-2)})
    publication = term.quiz.publish(yes=True)
    assert cause in publication.held["ben"] and gradebook(term) == {"u-ada": 9}
    assert cause == "open review" or term.ben.get("/my/a/quiz/feedback").status_code == 400


def test_nothing_is_sent_for_excused_or_missing_work(graded):
    term = graded
    term.quiz.excuse("ben", "Ill.")
    [warning] = term.quiz.publish(yes=True).warnings
    assert "excuse these in the LMS: Ben" in warning and gradebook(term) == {"u-ada": 9}
    term.quiz.excuse("ada", "Ill.")
    [warning] = term.quiz.publish(yes=True).warnings
    assert "Ada Quill (ada) is excused here, but has a score" in warning and len(term.platform.posts) == 1


def test_a_grade_that_a_teacher_gave_in_the_lms_stays(graded):
    term = graded
    term.platform.gradebook["1", "u-ben"] = 0
    assert "someone gave 0 in the LMS, where we have 6" in term.quiz.publish(yes=True).held["ben"]
    term.platform.gradebook["1", "u-ada"] = 9.5
    term.quiz.mark("ada", "why", 1)
    assert term.quiz.publish(yes=True).overwritable == ["ada", "ben"]
    term.quiz.publish(yes=True, overwrite=["ben"])
    assert gradebook(term) == {"u-ada": 9.5, "u-ben": 6}


def test_a_score_that_the_lms_takes_and_drops_is_not_called_posted(graded):
    graded.platform.gradebook["1", "u-ben"] = 2
    graded.platform.overridden.add("u-ben")
    assert graded.quiz.publish(yes=True, overwrite=["ben"]).posted == ["ada"]
    assert graded.said("took the scores of ben, but does not show them")


def test_scores_are_shares_of_the_columns_own_maximum(graded):
    term = graded
    term.platform.columns["1"]["scoreMaximum"] = 1 / 3
    term.quiz.adjust("ada", 2, "Extra credit.")
    publication = term.quiz.publish(yes=True)
    assert publication.posted == ["ada", "ben"] and len(publication.warnings) == 2
    assert term.quiz.publish().unchanged == ["ada", "ben"]

    term.quiz.adjust("ben", 0.01, "Too little for the LMS to show.")
    assert term.quiz.publish(yes=True).posted == ["ben"]
    term.course.configure({("assignments", "quiz", "questions", "why", "credit"): "dropped"})
    assert term.quiz.publish(yes=True).posted == ["ada", "ben"]
    assert gradebook(term)["u-ben"] == 0.24 and term.platform.posts[-1]["scoreMaximum"] == 7


@pytest.mark.parametrize("fault", [422, 500, "lost"])
def test_it_can_be_run_again_after_a_failure(graded, fault):
    term = graded
    term.platform.faults["u-ada"] = fault
    assert term.quiz.publish(yes=True).posted == ["ben"]
    assert term.said("ada: Asking the LMS for a change failed: status") and not term.said("secret:")
    term.platform.faults.clear()
    assert not term.quiz.publish(yes=True).held
    assert gradebook(term) == {"u-ada": 9, "u-ben": 6} and len(term.platform.posts) == 2


def test_a_score_whose_reply_was_lost_is_still_ours_to_replace(graded):
    graded.platform.faults["u-ada"] = "lost"
    graded.quiz.publish(yes=True)
    graded.platform.faults.clear()
    graded.quiz.mark("ada", "why", 0)
    assert graded.quiz.publish(yes=True).posted == ["ada"] and gradebook(graded)["u-ada"] == 7


@pytest.mark.parametrize("way", ["launch", "class list", "next page", "redirect"])
def test_our_token_goes_to_no_other_server(graded, elsewhere, way):
    term, platform = graded, graded.platform
    platform.members = [ADA, BEN, TESS]
    changes = {}
    if way == "launch":
        changes[GRADES] = platform.claims(TESS)[GRADES] | {"lineitem": f"{elsewhere.url}/columns/1"}
    elif way == "class list":
        changes[CLASS_LIST] = {"context_memberships_url": elsewhere.url}
    elif way == "next page":
        platform.next_page = elsewhere.url
    else:
        platform.faults["u-ada"] = elsewhere.url
    term.launch(TESS, changes, link="link-2" if way == "launch" else "link-1")
    with pytest.raises(UserError, match=f"names the server {elsewhere.url}, which"):
        term.quiz.publish(yes=True)
    assert elsewhere.requests == []


def test_a_launch_under_another_host_name_stops_no_publishing(graded, elsewhere):
    grades = graded.platform.claims(ADA)[GRADES] | {
        "lineitem": f"{elsewhere.url}/columns/1",
        "lineitems": elsewhere.url,
    }
    for student in (ADA, BEN):
        graded.launch(student, {GRADES: grades})
    assert graded.quiz.publish(yes=True).posted == ["ada", "ben"] and elsewhere.requests == []
    [offer] = graded.course.lti_setup().offers()
    graded.act("confirm", offer=offer.key, promote="on")
    assert graded.course.lti_setup().record().staff == {}


def test_full_marks_by_hand_are_not_taken_for_our_extra_credit(graded):
    term = graded
    term.platform.highest_share = 2
    term.quiz.adjust("ada", 3, "Extra credit.")
    term.platform.gradebook["1", "u-ada"] = 10
    assert "someone gave 10" in term.quiz.publish().held["ada"]
    term.quiz.publish(yes=True, overwrite=["ada"])
    assert gradebook(term)["u-ada"] == 12
    term.platform.gradebook["1", "u-ada"] = 10
    assert "someone gave 10" in term.quiz.publish().held["ada"]


def test_a_score_that_went_to_the_wrong_user_is_told_of(graded):
    term = graded
    term.quiz.publish(yes=True)
    term.act("unmatch", user="u-ben")
    assert "user u-ben is missing here, but has a score" in str(term.quiz.publish())
    term.act("match", user="u-ben", person="cy")
    term.launch(BEN | {"user_id": "u-real"})
    publication = term.quiz.publish(yes=True)
    assert publication.posted == ["ben"] and "Cy Rao (cy) is missing here, but has a score" in str(
        publication
    )


def test_each_member_of_a_group_gets_their_own_score(term):
    term.group("ada", "ben", "cy")
    term.launch(ADA).hand_in()
    ben = term.launch(BEN)
    term.grade()
    term.quiz.mark("ada", "why", 3)
    term.quiz.adjust("ben", -2, "Did less.")
    publication = term.quiz.publish(yes=True)
    assert gradebook(term) == {"u-ada": 10, "u-ben": 8} and "no user of the LMS" in publication.held["cy"]
    assert "8 / 10" in ben.text("/my/a/quiz/feedback")


def test_the_class_list_finds_those_who_never_launched_and_those_who_left(term):
    term.platform.members = []
    term.launch(TESS)
    term.launch(BEN)
    for student in ("ada", "ben"):
        submit(term.root, "quiz", student, handout(term.root, "quiz", QUIZ_ANSWERS))
    for student in ("ada", "ben"):
        term.grade()
        term.quiz.mark(student, "why", 3)
    term.platform.members = [ADA]
    [warning] = term.quiz.publish(yes=True).warnings
    assert gradebook(term) == {"u-ada": 10} and "No longer students" in warning and "Ben" in warning

    term.platform.members = None
    assert "class list failed: status 403" in term.quiz.publish(yes=True).warnings[0]
    assert set(gradebook(term)) == {"u-ada", "u-ben"}


def test_late_work_has_its_penalty_and_a_warning(graded):
    graded.set(due=ago(days=3, hours=1), late_percent_per_day=10)
    [warning] = graded.quiz.publish(yes=True).warnings
    assert gradebook(graded)["u-ada"] < 9 and "deducts none of its own" in warning


def test_a_column_is_found_by_its_tag_or_else_made(graded):
    term, platform = graded, graded.platform
    platform.columns = {
        "2": {"label": "quiz", "scoreMaximum": 10},
        "3": {"label": "Other", "scoreMaximum": 5},
    }
    publication = term.quiz.publish()
    assert "posting makes one" in publication.warnings[0] and len(platform.columns) == 2
    term.quiz.publish(yes=publication)
    assert gradebook(term, "12") == {"u-ada": 9, "u-ben": 6} and platform.columns["12"]["tag"] == "quiz"

    exam = term.course.rename("quiz", "exam")
    assert exam.publish(yes=True).unchanged == ["ada", "ben"]
    platform.columns["4"] = {"label": "Again", "scoreMaximum": 10, "tag": "exam"}
    with pytest.raises(UserError, match="several columns for exam: 'quiz' and 'Again'"):
        exam.publish(yes=True)
    del platform.columns["12"]
    assert exam.publish(yes=True).posted == ["ada", "ben"] and len(gradebook(term, "4")) == 2


def test_a_column_follows_its_link_to_another_assignment(graded):
    term = graded
    term.course.new("exam")
    term.platform.columns["1"]["tag"] = "quiz"
    term.launch(ADA, assignment="exam")
    with pytest.raises(UserError, match="labelled for quiz, but its link last led to exam"):
        term.quiz.publish(yes=True)
    term.launch(ADA, assignment="exam")
    term.quiz.publish(yes=True)
    assert gradebook(term) == {} and len(gradebook(term, "11")) == 2


def test_a_link_that_was_pointed_elsewhere_and_not_opened_gets_no_scores(graded):
    graded.course.new("exam")
    exam = graded.pick("exam", column="1")
    for _ in range(2):
        with pytest.raises(UserError, match="labelled for exam, but its link last led to quiz"):
            graded.quiz.publish(yes=True)
    graded.launch(TESS, exam)
    assert graded.quiz.publish(yes=True).posted and gradebook(graded) == {}


def test_unopened_columns_follow_their_assignments_when_names_shift(graded):
    term = graded
    del term.platform.columns["1"]
    term.course.new("hw2")
    term.pick("quiz", column="2")
    term.pick("hw2", column="3")
    term.course.rename("hw2", "hw3")
    term.course.rename("quiz", "hw2").publish(yes=True)
    assert (len(gradebook(term, "2")), gradebook(term, "3")) == (2, {})


def test_a_student_cannot_choose_an_assignments_column(graded):
    graded.platform.columns["2"] = {"label": "Final", "scoreMaximum": 10}
    own_address = {f"{CORE}custom": None, f"{CORE}target_link_uri": "https://x.example/?assignment=quiz"}
    graded.launch(ADA, own_address, link="link-2", column="2")
    assert graded.quiz.publish().title == "Homework"


def test_an_lms_that_only_takes_scores(graded):
    term = graded
    term.platform.scopes = ["score"]
    term.launch(TESS)
    assert "does not let us read" in term.quiz.publish(yes=True).warnings[0]
    assert gradebook(term) == {"u-ada": 9, "u-ben": 6} and not term.quiz.publish().changes
    term.launch(TESS, link="made anew", column="2")
    with pytest.raises(UserError, match="forget their links"):
        term.quiz.publish()
    term.act("forget", link="made anew")
    term.platform.scopes = ["lineitem"]
    term.launch(TESS)
    with pytest.raises(UserError, match="does not let us post"):
        term.quiz.publish()


def test_it_says_what_is_lacking(term):
    with pytest.raises(UserError, match="know no column for quiz"):
        term.quiz.publish()
    term.configure(context_id=None)
    with pytest.raises(UserError, match="No course of an LMS is connected"):
        term.quiz.publish()


def test_removing_a_student_leaves_nothing_of_theirs(graded):
    graded.quiz.publish(yes=True)
    graded.course.remove("ben", yes=True)
    files = [path for path in graded.root.rglob("*.json") if "backups" not in path.parts]
    assert [path for path in files if "u-ben" in path.read_text()] == []
