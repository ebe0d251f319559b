"""`counts = "best"`, for attempts from the site and from `collect`."""

from unittest.mock import Mock

import pytest

from autograder import UserError
from autograder.lms.attempts import AttemptStore
from tests.handin.term import PAGE, WRONG_DOUBLE, ago, notebook_of
from tests.lms.helpers import zipped

WORST = {"double": WRONG_DOUBLE, "total": "total = 1"}  # 3 points


@pytest.fixture
def term(new_term):
    return new_term(settings='counts = "best"')


def written(term, student="ada"):
    return (term.root / "submitted" / student / "quiz/quiz.ipynb").read_text()


def test_the_best_of_the_last_five_readable_counts_and_a_tie_goes_to_the_latest(term):
    ada = term.student("ada")
    ada.hand_in()
    ada.hand_in(double=WRONG_DOUBLE, why="Early.")
    ada.hand_in(double=WRONG_DOUBLE, why="Later.")
    for number in range(2):
        ada.hand_in(**WORST, why=f"Try {number}.")
    ada.send({"quiz.ipynb": b"{"})
    assert term.grade()["ada"].score == 7
    assert term.quiz.grade().graded == ()

    ada.hand_in(**WORST)
    assert term.standing("ada").status == "ungraded"
    assert term.grade()["ada"].score == 5 and "Later." in written(term)
    assert not any(ada.badges()) and "best of your last five" in ada.text(PAGE)
    term.quiz.feedback(to="site")
    assert ada.badges().index(["counts"]) == 4


def test_each_attempt_pays_its_own_late_penalty_and_an_extension_changes_the_choice(term):
    term.set(due=ago(days=3), late_percent_per_day=10)
    ada = term.student("ada")
    ada.hand_in(ago(days=4), double=WRONG_DOUBLE)
    ada.hand_in(ago(hours=1))
    assert (term.grade()["ada"].score, term.standing("ada").late_penalty) == (5, 0)
    term.set(extensions={"ada": ago(hours=2)})
    assert term.standing("ada").score is None
    assert term.grade()["ada"].score == 6


def test_slip_days_do_not_give_the_choice_away(new_term):
    term = new_term(settings='counts = "best"', top="[term]\nslip_days = 3")
    term.set(due=ago(hours=30), late_percent_per_day=10)
    ada, ben = term.student("ada"), term.student("ben")
    ada.hand_in(ago(days=3), double=WRONG_DOUBLE)
    ada.hand_in()
    ben.hand_in(ago(days=3))
    ben.hand_in(double=WRONG_DOUBLE)
    assert [standing.score for standing in term.grade().values()] == [7, 7, None]
    term.set(weight=1)  # so that nothing comes from before the choice
    assert "1 slip day left" in ada.text("/my/") and "1 slip day left" in ben.text("/my/")


def test_the_choice_stays_once_it_is_marked_and_staff_hear_of_a_better_attempt(term):
    ada = term.student("ada")
    ada.hand_in(double=WRONG_DOUBLE)
    term.grade()
    term.quiz.mark("ada", "why", 3)
    ada.hand_in(**WORST, why="Another.")
    assert (term.grade()["ada"].score, term.standing("ada").status) == (8, "graded")
    with pytest.raises(UserError, match="no attempt"):
        term.quiz.accept("ada")

    ada.hand_in()
    standing = term.grade()["ada"]
    assert (standing.score, standing.status, standing.notes[0].code) == (8, "review", "passed_over")
    term.quiz.accept("ada")
    assert (term.grade()["ada"].score, term.standing("ada").status) == (10, "graded")


def test_a_groups_best_may_be_any_members(term):
    term.group("ada", "ben")
    term.student("ben").hand_in(ago(hours=1))
    term.student("ada").hand_in(double=WRONG_DOUBLE)
    assert [standing.score for standing in term.grade().values()] == [7, 7, None]
    term.student("ada").hand_in(**WORST)
    assert term.standing("ada").score is None
    assert term.grade()["ada"].score == 7
    term.set(counts="latest")
    assert term.standing("ada").score is None
    assert term.grade()["ben"].score == 3


def test_it_holds_for_collect_however_often_that_runs(term, tmp_path):
    term.set(opens=None)
    download = tmp_path / "submissions.zip"
    for attachment, changes in enumerate(({"double": WRONG_DOUBLE}, {}, WORST), start=901):
        name = f"quillada_48213_{attachment}_quiz.ipynb"
        download.write_bytes(zipped({name: notebook_of(term.root, **changes)}))
        term.quiz.collect(download)
    assert term.grade()["48213"].score == 7
    report = term.quiz.collect(download)
    assert (report.unchanged, report.notes, report.problems) == (["48213"], [], [])
    assert term.standing("48213").score == 7
    term.set(counts=None)
    assert term.grade()["48213"].score == 3


def test_a_run_that_is_cut_short_while_it_moves_the_best_loses_nothing(term, monkeypatch):
    ada = term.student("ada")
    ada.hand_in()
    ada.hand_in(**WORST)
    term.quiz.standings()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(AttemptStore, "_move_in", Mock(side_effect=KeyboardInterrupt))
        term.grade()
    assert term.grade()["ada"].score == 7


def test_a_good_copy_stands_for_the_latest_attempt_and_not_for_the_best(term, tmp_path):
    term.set(due=ago(days=1, hours=1), late_percent_per_day=10)
    ada = term.student("ada")
    ada.hand_in(ago(days=2), double=WRONG_DOUBLE)
    ada.send({"quiz.ipynb": b"{"}, ago(hours=2))
    assert term.grade()["ada"].score == 5
    for changes, score in ((WORST, 5), ({}, 6)):
        (tmp_path / "copy.zip").write_bytes(zipped({"quiz.ipynb": notebook_of(term.root, **changes)}))
        term.quiz.replace_work("ada", tmp_path / "copy.zip")
        assert term.grade()["ada"].score == score


@pytest.mark.parametrize("with_download", [True, False])
def test_the_time_of_a_late_attempt_does_not_go_to_the_best(term, tmp_path, with_download):
    term.set(opens=None, due=ago(days=3), late_percent_per_day=10)
    download, times = tmp_path / "submissions.zip", tmp_path / "times.csv"
    for name, changes in (("quillada_48213_901", {}), ("quillada_LATE_48213_902", WORST)):
        download.write_bytes(zipped({f"{name}_quiz.ipynb": notebook_of(term.root, **changes)}))
        term.quiz.collect(download)
    term.grade()
    times.write_text(f"Student,Time\n48213,{ago(hours=1)}\n")
    term.quiz.collect(download if with_download else None, times=times)
    assert (term.grade()["48213"].score, term.standing("48213").status) == (7, "graded")


@pytest.mark.parametrize("bens_is_latest", [True, False])
def test_a_removed_teammates_attempts_stay_the_groups(term, bens_is_latest):
    term.group("ada", "ben")
    ada, ben = term.student("ada"), term.student("ben")
    ben.hand_in(ago(hours=3))
    for student in (ada, ben) if bens_is_latest else (ben, ada):
        student.hand_in(**WORST, why=str(id(student)))
    term.course.remove("ben", yes=True)
    assert term.grade()["ada"].score == 7 and len(ada.badges()) == 3


def test_an_attempt_from_before_the_feedback_is_accepted_first(term):
    ada = term.student("ada")
    ada.hand_in(ago(hours=2), **WORST)
    term.grade()
    term.quiz.mark("ada", "why", 1)
    ada.hand_in(ago(hours=1), double=WRONG_DOUBLE)
    term.grade()
    term.quiz.feedback(to="site")
    ada.hand_in()
    term.quiz.accept("ada")
    assert (term.grade()["ada"].score, term.standing("ada").notes[0].code) == (6, "after_feedback")
