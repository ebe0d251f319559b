"""Who a launched student is."""

import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder import UserError
from tests.lms.lti.stand_in import ADA, BEN, CORE, TESS, user
from tests.support import QUIZ_ANSWERS, handout, make_course, records, submit

WAITS = "must first confirm who you are"
CY = user("u-cy", "Cy Rao", "cy.rao@example.edu")


def give_roster(term, text):
    (term.root / "roster.csv").write_text(text)
    return term.course.links(term.root / "roster.csv")


def collect_zip(term, name, roster=None):
    with zipfile.ZipFile(term.root / "work.zip", "w") as archive:
        archive.writestr(name, json.dumps(handout(term.root, "quiz", QUIZ_ANSWERS)))
    if roster:
        (term.root / "list.csv").write_text(roster)
    return term.quiz.collect(term.root / "work.zip", roster and term.root / "list.csv")


def has_work(browser):
    return "Staff have your work" in browser.text("/my/")


@pytest.mark.parametrize(
    ("person", "changes"),
    [
        (user("7", "Quill, Ada M.", "ADA@Example.edu"), {}),
        (user("7", email="ada@example.edu"), {}),
        (user("7", "Ada Quill", "aq@mail.example", number="ada"), {}),
        (user("7", "Ada Quill"), {f"{CORE}ext": {"user_username": "ada"}}),
    ],
)
def test_an_id_and_the_name_make_a_match(term, person, changes):
    term.launch(person, changes)
    assert term.matches == {"7": "ada"}


@pytest.mark.parametrize(
    ("person", "likely"),
    [
        (CY, ["cy"]),  # a name alone
        (user("u-cy", "Ada Quill", "ada.q@example.edu"), ["ada"]),  # a namesake, or another address of hers
        (user("u-cy", "Eve Vance", "ada@example.edu"), ["ada"]),  # someone has typed in her address
        (user("u-cy", "Ada Quill", "ada@example.edu", number="ben"), ["ben", "ada"]),
        (user("u-cy", "Cyrus Chandra", "c@example.edu"), []),  # The roster's Cy has no address to differ in.
        (user("ada"), ["ada"]),
    ],
)
def test_in_doubt_nobody_is_matched(term, person, likely):
    assert WAITS in term.launch(person).refusal
    assert term.matches == {} and term.doubts == {person["user_id"]: likely}
    assert "say who they are: 1." in term.ana.text("/teach/") and "First tried" in term.ana.text(
        "/teach/lms/"
    )


def test_staff_settle_a_doubt_and_can_take_it_back(term):
    term.launch(CY)
    assert term.ana.post("/teach/lms/match", user="u-cy", person="ben").status_code == 428
    term.act("match", user="u-cy", person="ben")
    wrongly = term.launch(CY)
    assert "Ben Okafor" in wrongly.shown and WAITS in term.launch(BEN).refusal
    assert term.ana.post("/teach/lms/match", user="u-ben", person="ben", confirmed="match").status_code == 409

    term.act("unmatch", user="u-cy")
    assert wrongly.get("/my/").status_code == 403 and WAITS in term.launch(CY).refusal
    term.act("match", user="u-cy", person="cy")
    term.launch(BEN)
    assert term.matches == {"u-cy": "cy", "u-ben": "ben"} and term.doubts == {}


def test_a_match_that_staff_undid_is_not_made_again(term):
    term.launch(ADA)
    term.act("unmatch", user="u-ada")
    for members in ([], [ADA]):
        term.platform.members = members
        term.launch(TESS)
        term.act("class-list")
    assert WAITS in term.launch(ADA).refusal


def test_a_matched_student_stays_who_they_were_whatever_they_then_call_themselves(term):
    term.launch(ADA)
    assert "Ada Quill" in term.launch(BEN | {"user_id": "u-ada"}).shown
    assert WAITS in term.launch(ADA | {"user_id": "U-ADA"}).refusal
    term.act("add", user="U-ADA")
    emails = [person.email for person in term.course.links()]
    assert len(emails) == 4 and emails.count("ada@example.edu") == 1


def test_a_users_id_holds_in_one_lms_alone(term):
    term.launch(ADA | {"user_id": "7"})
    term.configure(issuer="https://new.example.edu")
    term.platform.url = "https://new.example.edu"  # in its launches alone
    assert "Ben Okafor" in term.launch(BEN | {"user_id": "7"}).shown


def test_the_class_list_comes_from_the_lms(term):
    term.forget_roster()
    twins = [user(f"u-sam{number}", "Sam Lee", f"sam{number}@example.edu") for number in (1, 2)]
    observer = user("u-mum", "May Lee", roles=["Mentor"])
    term.platform.members = [TESS, ADA, *twins, BEN | {"status": "Deleted"}, observer, user("u-shy")]
    term.launch(twins[1]).hand_in()
    assert sorted(term.matches) == ["u-ada", "u-sam1", "u-sam2"]
    statuses = {student: standing.status for student, standing in term.grade().items()}
    assert statuses == {
        "ada@example.edu": "missing",
        "sam1@example.edu": "missing",
        "sam2@example.edu": "graded",
    }

    term.platform.members.append(BEN | {"user_id": "u-late"})
    assert "Ben Okafor" in str(term.quiz.collect(from_="lti"))


def test_two_users_who_claim_one_student_both_wait(term):
    eve = ADA | {"user_id": "u-eve"}
    term.platform.members = [eve, ADA, BEN]
    assert WAITS in term.launch(eve).refusal and WAITS in term.launch(ADA).refusal
    assert term.matches == {"u-ben": "ben"}
    assert "in doubt" in term.quiz.collect(from_="lti").problems[-1]


def test_a_late_joiner_is_new_once_everyone_on_the_roster_is_accounted_for(term):
    di = user("u-di", "Di Moss", "di@example.edu")
    term.platform.members = [di, ADA, CY]
    term.launch(TESS)
    term.act("match", user="u-cy", person="cy")
    assert term.doubts == {} and term.launch(di).place == "/my/a/quiz/"


def test_an_lms_that_tells_nothing_of_people(term):
    term.forget_roster()
    for sub in ("a", "A", "../b"):
        term.launch(user(sub)).hand_in()
    assert [standing.status for standing in term.grade().values()] == ["graded"] * 3


def test_a_class_launches_at_once(term):
    term.forget_roster()
    people = [user(f"u{number}", "Sam Lee", f"s{number}@example.edu") for number in range(12)]
    with ThreadPoolExecutor(6) as pool:
        assert {browser.place for browser in pool.map(term.launch, people * 2)} == {"/my/a/quiz/"}
    assert len(set(term.matches.values())) == len(term.course.links()) == 12


@pytest.mark.parametrize(
    ("file", "roster", "changes"),
    [
        ("quillada_48213_99_quiz.ipynb", None, {f"{CORE}custom": {"canvas_user_id": 48213}}),
        ("quillada_48213_99_quiz.ipynb", 'Student,ID,SIS User ID,Section\n"Quill, Ada",48213,S1,A\n', {}),
        ("aquill/quiz.ipynb", None, {"preferred_username": "aquill"}),
    ],
)
def test_work_that_was_collected_before_is_theirs_by_an_id(term, file, roster, changes):
    term.forget_roster()
    collect_zip(term, file, roster)
    ada = term.launch(ADA | {"lis_person_sourcedid": "S1"}, changes)
    assert has_work(ada)
    ada.hand_in()
    assert len(term.grade()) == 1


@pytest.mark.parametrize("opens", [None, "2026-01-01"])
@pytest.mark.parametrize("launches_first", [False, True])
@pytest.mark.parametrize(
    "file", ["Ada Quill_7301_assignsubmission_file/quiz.ipynb", "quillada_7301_99_quiz.ipynb"]
)
def test_work_that_has_only_their_name_is_theirs_once_staff_say_so(term, file, launches_first, opens):
    term.forget_roster()
    term.set(opens=opens)
    ada = ADA | {"user_id": "7301"}  # Moodle's numbers are of different series.
    if launches_first:
        term.launch(ada)
    collect_zip(term, file)
    assert launches_first or WAITS in term.launch(ada).refusal
    assert [known.key for known in term.course.lti_setup().students().unmatched] == ["quiz/7301"]

    term.act("match", user="7301", person="quiz/7301")
    term.set(opens="2026-01-01")
    assert has_work(term.launch(ada)) and list(term.grade()) == ["7301"]
    assert len(records(term.course.export())) == 1


@pytest.mark.parametrize("launches_first", [False, True])
@pytest.mark.parametrize("file", ["Ada Quill_7301_assignsubmission_file/quiz.ipynb", "7301/quiz.ipynb"])
def test_undoing_a_match_gives_collected_work_back(term, file, launches_first):
    term.forget_roster()
    eve = user("u-eve", "Eve Vance", "eve@example.edu")
    if launches_first:
        term.launch(eve)
    collect_zip(term, file)
    term.launch(eve)
    term.act("match", user="u-eve", person="quiz/7301")
    assert has_work(term.launch(eve))
    term.grade()
    term.act("unmatch", user="u-eve")
    assert [known.key for known in term.course.lti_setup().students().unmatched] == ["quiz/7301"]
    term.act("add", user="u-eve")
    assert not has_work(term.launch(eve))

    term.launch(ADA)
    term.act("match", user="u-ada", person="quiz/7301")
    give_roster(term, "Name,Email\nAda Quill,ada@example.edu\n")
    assert has_work(term.launch(ADA)) and len(term.course.links()) == 2


@pytest.mark.parametrize("intruder", [("Sam Lee", "sam2@example.edu"), ("Eve Vance", "sam1@example.edu")])
def test_a_group_takes_nobody_whose_id_or_name_is_not_its_lists(term, intruder):
    term.forget_roster()
    term.launch(ADA).hand_in()
    (term.root / "groups.csv").write_text(
        "Name,Email,Group\nAda Quill,ada@example.edu,A\nSam Lee,sam1@example.edu,A\n"
    )
    term.quiz.collect(groups=term.root / "groups.csv")
    assert "Nothing handed in yet" in term.launch(user("u-2", *intruder)).text("/my/")


def test_the_terms_total_joins_no_student_of_the_lms_to_a_namesake(term):
    term.forget_roster()
    term.set(opens=None)
    collect_zip(term, "Ada Quill_7301_assignsubmission_file/quiz.ipynb")
    term.grade()
    term.course.rename("quiz", "hw0")
    make_course(term.root, settings=None)
    term.set(opens="2026-01-01")
    term.launch(ADA)
    term.act("add", user="u-ada")
    term.launch(ADA).hand_in()
    term.grade()
    assert len(records(term.course.export())) == 2
    assert term.course.remove("ada@example.edu").ids == {"quiz": "ada@example.edu"}
    term.act("match", user="u-ada", person="hw0/7301")
    assert len(records(term.course.export())) == 1


def test_a_launch_adds_the_canvas_id_that_the_class_list_lacks(term):
    term.forget_roster()
    term.platform.members = [ADA, BEN]
    for person, number in ((ADA, 48213), (BEN, 48214)):
        browser = term.launch(person, {f"{CORE}custom": {"canvas_user_id": number}})
    collect_zip(term, "okaforben_48214_99_quiz.ipynb")
    assert has_work(browser) and list(term.grade()) == ["48214", "ada@example.edu"]


def test_a_new_student_gets_no_namesakes_work(term):
    term.forget_roster()
    collect_zip(term, "Ada Quill_7301_assignsubmission_file/quiz.ipynb")
    term.launch(ADA)
    term.act("add", user="u-ada")
    ada = term.launch(ADA)
    assert not has_work(ada)
    ada.hand_in()
    assert list(term.grade()) == ["7301", "ada@example.edu"]
    refusal = term.ana.post("/teach/lms/match", user="u-ada", person="quiz/7301", confirmed="match")
    assert "has work of their own" in refusal.json["error"]


def test_a_folder_named_like_their_mailbox_is_only_a_suggestion(term):
    term.forget_roster()
    submit(term.root, "quiz", "ada", handout(term.root, "quiz", QUIZ_ANSWERS))
    term.launch(user("u-eve", "Eve", "ada@mail.example"))
    assert term.doubts == {"u-eve": ["quiz/ada"]}
    term.act("add", user="u-eve")
    assert not has_work(term.launch(user("u-eve")))


def test_a_typed_address_takes_nothing_from_a_roster_that_comes_later(term):
    term.forget_roster()
    eve = term.launch(user("u-eve", "Eve Vance", "ada@example.edu"))
    roster = "Student,ID,Email,Section\nAda Quill,48213,ada@example.edu,A\n"
    with pytest.raises(UserError, match="may be someone else"):
        give_roster(term, roster)
    collect_zip(term, "quillada_48213_99_quiz.ipynb", roster)
    assert not has_work(eve)
    eve.hand_in(double="")
    assert term.grade()["48213"].questions[0].score > 0


def test_a_later_roster_finds_them_by_an_id_and_never_by_name(term):
    term.forget_roster()
    term.launch(ADA).hand_in()
    with pytest.raises(UserError, match="may be Ada Quill .* Put ada@example.edu into the row"):
        give_roster(term, "Username,Name\naquill,Ada Quill\n")
    give_roster(term, "Username,Name,Email\naquill,Ada Quill,ada@example.edu\naq2,Ada Quill,\n")
    assert term.matches == {"u-ada": "ada@example.edu"} and len(term.course.links()) == 2

    (term.root / "list.csv").write_text("ID,Name\n48213,Ada Quill\n")
    assert "not on the roster" in term.quiz.collect(roster=term.root / "list.csv").problems[0]
