"""Groups, excusals, adjustments and slip days, and the total that they come to."""

import pytest

from autograder import UserError
from tests.lms.quiz import Quiz, signature
from tests.support import by_student, pokergrade, records

NAMES = ("hw1", "hw2", "hw3")
PEOPLE = {"ada": "Ada Quill", "lee1": "Sam Lee", "lee2": "Sam Lee", "gus": "Gus Gone"}
# Each student's score and the day on which it came. All are due on the 10th of their month.
WORK = {
    "hw1": {"ada": (7, 12), "lee1": (5, 9), "lee2": (3, 9)},
    "hw2": {"ada": (7, 12), "lee1": (7, 11), "lee2": (7, 9), "gus": (7, 9)},
    "hw3": {"ada": (3, 9), "lee2": (5, 9), "gus": (7, 9)},
}


def settings(term="", **more):
    tables = [
        f"[assignments.{name}]\ndue = 2026-0{n}-10\n{more.get(name, '')}" for n, name in enumerate(NAMES, 1)
    ]
    return f"[term]\n{term}\n" + "".join(f"{table}\nlate_percent_per_day = 10\n" for table in tables)


def numbers(name):
    """The same numbers in each assignment, but for other people."""
    return {who: str(1 + (place + NAMES.index(name)) % 4) for place, who in enumerate(PEOPLE)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    quiz = Quiz(tmp_path_factory.mktemp("term"), settings(), names=NAMES)
    for month, name in enumerate(NAMES, 1):
        rows, files = ["Identifier,Full name,Email address,Grade,Last modified (submission)"], {}
        for who, number in numbers(name).items():
            score, day = WORK[name].get(who, (0, 0))
            time = f"2026-0{month}-{day} 12:00" if day else "-"
            rows.append(f"Participant {number},{PEOPLE[who]},{who}@x.edu,,{time}")
            if score:
                files[f"{PEOPLE[who]}_{number}_assignsubmission_file/{name}.ipynb"] = quiz.work(score, who)
        quiz.collect(files, name, roster="\n".join(rows))
        quiz.course.assignment(name).grade()
    return quiz


@pytest.fixture
def quiz(graded, tmp_path):
    return graded.copy_to(tmp_path)


def term(quiz, column="total"):
    return {row["email"][:-6]: row[column] for row in records(quiz.course.export())}


def test_students_are_matched_although_moodles_numbers_differ(quiz):
    done = pokergrade("export", "--course", quiz.root, expect=0)
    assert done.stdout.splitlines() == [
        "student,name,email,hw1,hw2,hw3,total,excused,missing,dropped,slip_days,notes",
        "1,Ada Quill,ada@x.edu,5.6,5.6,3,67.62,,,,0,",
        "2,Sam Lee,lee1@x.edu,5,6.3,,53.81,,hw3,,0,",
        "3,Sam Lee,lee2@x.edu,3,7,5,71.43,,,,0,",
        "4,Gus Gone,gus@x.edu,,7,7,66.67,,hw1,,0,",
    ]
    assert "Missing work counts as 0 for" in done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (settings('missing = "left out"'), {"gus": "100", "lee1": "80.71"}),
        (settings("drop_lowest = 1"), {"gus": "100", "lee2": "85.71"}),
        (settings("drop_lowest = 9"), {"lee2": "100"}),
        (settings("drop_lowest = 1\nnever_drop = ['hw1']"), {"gus": "50", "lee2": "71.43"}),
        (settings(hw1="weight = 1", hw2="weight = 1", hw3="weight = 2"), {"gus": "75", "ada": "61.43"}),
        (settings("drop_lowest = 1", hw1="weight = 0"), {"gus": "100", "lee1": "90"}),
        (settings(hw3="extensions = {'lee1@x.edu' = 2199-01-01}"), {"lee1": "80.71"}),
    ],
)
def test_the_total_follows_the_policy(quiz, text, expected):
    quiz.settings(text)
    assert expected.items() <= term(quiz).items()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (settings(hw1="weight = 1"), "not to hw2, hw3"),
        (settings("never_drop = ['exam']"), "exam, which is no assignment"),
        (settings("missing = 0"), "'zero' or 'left out'"),
        (settings("slip = 3"), "may hold: slip_days"),
    ],
)
def test_a_faulty_policy_is_refused(quiz, text, cause):
    quiz.settings(text)
    with pytest.raises(UserError, match=cause):
        quiz.course.export()


def test_work_without_a_score_is_no_zero(quiz):
    (quiz.root / "submitted/1/hw1/hw1.ipynb").write_text(quiz.work(3, "new"))
    assert term(quiz)["ada"] == "" and term(quiz, "notes")["ada"] == "hw1 is ungraded."


def test_namesakes_without_ids_get_no_total(quiz):
    people = quiz.root / "collected/hw2/people.json"
    people.write_text(
        people.read_text().replace("@x.edu", "").replace('"email"', '"e"').replace("Email address", "x")
    )
    rows = records(quiz.course.export())
    assert [row["total"] for row in rows if row["name"] == "Sam Lee"] == [""] * 4
    assert {row["total"] for row in rows} == {"", "67.62", "66.67"} and "No total for Sam Lee" in quiz.told


def test_slip_days_are_spent_in_order_and_an_excusal_gives_them_back(quiz):
    quiz.settings(settings("slip_days = 3"))
    assert [term(quiz, column)["ada"] for column in ("hw1", "hw2", "slip_days")] == ["7", "6.3", "3"]
    assert [term(quiz, column)["lee1"] for column in ("hw2", "slip_days")] == ["7", "1"]
    (hw2 := quiz.course.assignment("hw2")).feedback()
    assert "2 days late (a started day counts). Slip days cover 1 day." in hw2.feedback_page("2").read_text()
    quiz.settings(settings("slip_days = 3", hw1="max_slip_days = 0"))
    assert [term(quiz, column)["ada"] for column in ("hw1", "hw2")] == ["5.6", "7"]
    quiz.settings(settings("slip_days = 3"))
    quiz.hw.excuse("1", "Ill.", by="ana")
    assert [term(quiz, c)["ada"] for c in ("hw1", "hw2", "excused", "total")] == ["", "7", "hw1", "71.43"]


def test_a_slip_day_is_kept_where_the_penalty_would_be_at_its_limit_anyway(quiz):
    quiz.settings(settings("slip_days = 2", hw1="max_slip_days = 1\nlate_percent_max = 10"))
    assert [term(quiz, column)["ada"] for column in ("hw1", "hw2", "slip_days")] == ["6.3", "7", "2"]


def test_another_assignments_worksheet_is_refused(quiz):
    with pytest.raises(UserError, match="another assignment's worksheet.*lee1@x.edu"):
        quiz.hw.export("moodle-worksheet", quiz.folder / "roster.csv")  # hw3's


def test_whoever_is_named_by_name_or_address_is_asked_for_by_id(quiz):
    for typed, ids in (("Lee2@x.edu", "3"), ("Sam Lee", "2 or 3")):
        with pytest.raises(UserError, match=f"by their id: {ids}."):
            quiz.hw.excuse(typed, "Ill.")


def test_a_group_shares_an_extension_and_the_slip_days_that_all_have(quiz):
    quiz.settings(settings("slip_days = 2"))
    groups = "Email,Group\nada@x.edu,A\nlee1@x.edu,A\n"
    (quiz.root / "submitted/2/hw2").rename(quiz.folder / "away")  # Ada's
    quiz.collect(assignment="hw2", groups=groups)
    assert {"ada": "6.3", "lee1": "6.3"}.items() <= term(quiz, "hw2").items()
    quiz.settings(settings(hw2="extensions = {'ada@x.edu' = 2026-02-11}"))
    assert {"ada": "7", "lee1": "7"}.items() <= term(quiz, "hw2").items()


def test_excusing_and_adjusting_are_logged_and_outlast_a_regrade(quiz):
    run = {"cwd": quiz.root, "expect": 0}
    assert (
        "2 has 3.5 of 7"
        in pokergrade("adjust", "hw1", 2, -1.5, "--reason", "<b>Shared", "--by", "ana", **run).stdout
    )
    pokergrade("excuse", "hw1", 3, "--reason", "In hospital.", "--by", "bo", **run)
    quiz.hw.grade(force=True)
    assert quiz.results() == {"1": 5.6, "2": 3.5, "3": "excused", "4": "missing"}
    assert "by -1.5: &lt;b&gt;Shared" in quiz.page("2")
    assert (
        "Excused" in quiz.page("3")
        and "hospital" not in quiz.page("3")
        and signature(quiz.page("3")) == "lee2"
    )
    assert "excused" in quiz.hw.report().read_text()
    quiz.hw.excuse("3", "Wrong Sam.", undo=True, by="bo")
    quiz.hw.adjust("2", 0, "Withdrawn.", by="ana")
    assert quiz.results() == {"1": 5.6, "2": 5, "3": 3, "4": "missing"}
    assert [(act.by, act.kind, act.student, act.change, act.why) for act in quiz.hw.log()] == [
        ("ana", "adjust", "2", "from +0 to -1.5", "<b>Shared"),
        ("bo", "excuse", "3", "from not excused to excused", "In hospital."),
        ("bo", "excuse", "3", "from excused to not excused", "Wrong Sam."),
        ("ana", "adjust", "2", "from -1.5 to +0", "Withdrawn."),
    ]


@pytest.mark.parametrize(
    ("student", "points", "reason", "cause"),
    [
        ("2", 1, " ", "reason"),
        ("2", 8, "x", "-7 to 7"),
        ("2", float("nan"), "x", "number"),
        ("4", 1, "x", "missing"),
    ],
)
def test_a_faulty_adjustment_is_refused(quiz, student, points, reason, cause):
    with pytest.raises(UserError, match=cause):
        quiz.hw.adjust(student, points, reason)
    assert not quiz.hw.log()


def test_an_excusal_follows_a_student_to_the_id_that_handing_in_gives(tmp_path):
    quiz = Quiz(tmp_path)
    quiz.collect(roster="First name,Last name,Email address\nAda,Quill,ada@x.edu\n")
    quiz.hw.excuse("ada@x.edu", "Ill.", by="ana")
    quiz.collect({"Ada Quill_7_assignsubmission_file/quiz.ipynb": quiz.work(7, "Ada")})
    assert quiz.results() == {"7": "excused"}


def test_work_after_closing_earns_nothing_and_a_person_is_told(quiz):
    quiz.settings(settings("slip_days = 3", hw1="closes = 2026-01-11"))
    ada = by_student(quiz.hw.standings())["1"]
    assert (ada.status, ada.score, ada.raw_score, term(quiz, "hw2")["ada"]) == ("review", 0, 7, "7")
    quiz.settings(settings(hw1="closes = 2026-01-11\nextensions = {1 = 2026-01-12}"))
    assert quiz.results()["1"] == 7


def test_a_group_is_graded_and_marked_once_on_its_latest_work(tmp_path):
    quiz = Quiz(
        tmp_path, "[assignments.quiz]\ndue = 2026-01-10\nlate_percent_per_day = 10", with_written=True
    )
    work = {"ada": (3, "Draft"), "ben": (7, "Final"), "cy": (7, "Final")}
    groups = "Student,Group\n" + "".join(f"{who},Red\n" for who in (*work, "di"))
    quiz.collect({f"{who}/quiz.ipynb": quiz.work(*one) for who, one in work.items()}, groups=groups)
    assert {standing.status for standing in quiz.hw.grade()} == {"review"}
    quiz.collect(times="Student,Time\nada,2026-01-09 10:00\nben,2026-01-10 10:00\ncy,2026-01-11 10:00\n")
    assert quiz.hw.grade().graded == ("ben",)
    quiz.hw.mark("di", "why", 2, by="ana")
    assert quiz.results() == dict.fromkeys((*work, "di"), 9) and len(quiz.hw.log("ada")) == 1
    assert not quiz.hw.grade().graded
    assert all(signature(page := quiz.page(who)) == "Final" and "9 / 10" in page for who in quiz.results())

    quiz.collect({"di/quiz.ipynb": quiz.work(7, "Later")})
    quiz.collect(times="Student,Time\ndi,2026-01-12 10:00\n")
    notes = by_student(quiz.hw.grade())["ada"].notes
    assert [(note.code, note.subject) for note in notes if note.is_open] == [("marks_left_behind", "ben")]
