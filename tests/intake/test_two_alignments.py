"""Notebooks that can be read in two ways, and those that cannot."""

import copy

import pytest

from tests import support
from tests.intake.sample import (
    RIGHT,
    TESTS,
    WRONG_SQUARE,
    answer,
    at,
    cell,
    code,
    copy_of,
    doubts,
    entry,
    hand_in,
    insert,
    passed,
    plan_of,
    read,
    repairs,
    solution,
    without,
)

WRONG = RIGHT | {"square": WRONG_SQUARE}
BY_HELPER = RIGHT | {"square": "def power(x):\n    return x\ndef square(side):\n    return power(side)"}
MENDED_HELPER = "def power(x):\n    return x * x"


def moved(document, name, after):
    return insert(document, after, document["cells"].pop(at(document, name)))


def edited(document, name, **changes):
    entry(document, name).update(changes)
    return document


def deleted(document, name):
    del document["cells"][at(document, name)]
    return document


def released(name):
    return entry(hand_in(), name)["source"]


TWO_WAYS = {
    "broken copy": lambda: insert(hand_in(), "test_square", copy_of("square", WRONG_SQUARE)),
    "mended copy": lambda: insert(hand_in(WRONG), "drawing", copy_of("square", RIGHT["square"])),
    "broken bare copy": lambda: insert(hand_in(), "drawing", WRONG_SQUARE),
    "mended bare copy": lambda: insert(hand_in(WRONG), "drawing", RIGHT["square"]),
    "mended values": lambda: insert(
        hand_in(RIGHT | {"table": "area = perimeter = 1"}), "test_perimeter", RIGHT["table"]
    ),
    "broken copy beside an answer below its tests": lambda: insert(
        hand_in(without("cube")), "drawing", copy_of("square", WRONG_SQUARE), RIGHT["cube"]
    ),
    "broken copy with a copy of the test": lambda: insert(
        hand_in(), "test_square", copy_of("square", WRONG_SQUARE), entry(hand_in(), "test_square")
    ),
    "broken copy and no test": lambda: deleted(
        insert(hand_in(), "test_square", copy_of("square", WRONG_SQUARE)), "test_square"
    ),
    "stub, answer and experiment": lambda: insert(
        hand_in(without("square")), "test_square", RIGHT["square"], WRONG_SQUARE
    ),
    "answer above the stub, experiment below": lambda: insert(
        insert(hand_in(without("square")), "intro", RIGHT["square"]), "test_square", WRONG_SQUARE
    ),
    "helper mended above a copy of the test": lambda: insert(
        hand_in(BY_HELPER), "test_square", MENDED_HELPER, entry(hand_in(), "test_square")
    ),
    "helper mended above the moved test": lambda: insert(
        moved(hand_in(BY_HELPER), "test_square", "setup_table"), "setup_table", MENDED_HELPER
    ),
    "old answer cell moved to the end": lambda: insert(
        moved(hand_in(WRONG), "square", "drawing"), "setup", RIGHT["square"]
    ),
    "old answer cell switched off": lambda: insert(
        edited(hand_in(WRONG), "square", cell_type="raw"), "setup", RIGHT["square"]
    ),
    "experiment typed into the test": lambda: edited(
        hand_in(), "test_square", source=f"{WRONG_SQUARE}\n{released('test_square')}"
    ),
    "new version for a later question": lambda: insert(
        hand_in(RIGHT | {"table": "area, perimeter = square(6, 6), 24"}),
        "test_square",
        "def square(a, b):\n    return a * b",
    ),
    "deleted cell that would overwrite a name": lambda: deleted(
        hand_in(
            RIGHT | {"table": "area, perimeter, colour = 36, 24, 3", "cube": "cube = lambda x: x**colour"}
        ),
        "taste",
    ),
}
ONE_WAY = {
    "same copy": lambda: insert(hand_in(), "drawing", copy_of("square", RIGHT["square"])),
    "copy with a syntax error": lambda: insert(hand_in(), "drawing", copy_of("square", "def square(:")),
    "copy of a test": lambda: insert(hand_in(), "drawing", entry(hand_in(), "test_square")),
    "answer below its tests": lambda: insert(hand_in(without("square")), "drawing", RIGHT["square"]),
    "deleted setup": lambda: deleted(hand_in(), "setup"),
    "moved test": lambda: moved(hand_in(), "test_square", "drawing"),
    "moved answer": lambda: moved(hand_in(), "cube", "setup"),
    "scratch that reuses names": lambda: insert(hand_in(), "drawing", "for area, perimeter in []: pass"),
}


@pytest.mark.parametrize("case", TWO_WAYS)
def test_one_of_two_readings_earns_all(tmp_path, case):
    submission = read(tmp_path, TWO_WAYS[case]())
    assert submission.other_alignment and submission.other_alignment.other_alignment is None
    assert passed(submission) == TESTS


@pytest.mark.parametrize("case", ONE_WAY)
def test_no_second_reading_where_no_choice_was_made(tmp_path, case):
    submission = read(tmp_path, ONE_WAY[case]())
    assert (submission.other_alignment, doubts(submission), passed(submission)) == (None, (), TESTS)


def test_a_mended_and_a_broken_copy_cannot_both_be_had(tmp_path):
    document = insert(hand_in(WRONG), "test_square", copy_of("square", RIGHT["square"]))
    submission = read(tmp_path, insert(document, "drawing", copy_of("cube", "def cube(side):\n    return 0")))
    assert passed(submission) == TESTS - {"test_square"}


def test_each_reading_has_notes_of_its_own(tmp_path):
    first = read(tmp_path, TWO_WAYS["broken copy"]())
    for reading, source, said, unsaid in (
        (first, WRONG_SQUARE, "the last that runs", "defined again"),
        (first.other_alignment, RIGHT["square"], "defined again", "the last that runs"),
    ):
        assert answer(reading, "square").source == source
        assert said in " ".join(repairs(reading)) and unsaid not in " ".join(repairs(reading))


def test_borrowing_is_judged_in_each_reading(tmp_path):
    cells = [
        cell("code", solution("root = 3"), "root", "answer"),
        cell("code", "assert root == 3", "t", "test", 1),
    ]
    plan = plan_of({"shapes": cells}, 'review_if_uses = ["math"]')
    document = insert(hand_in({"root": "root = 3"}, plan), "t", "import math\nroot = math.isqrt(9)")
    first = read(tmp_path, document, plan)
    assert not doubts(first) and "uses math" in doubts(first.other_alignment)[0]


def test_a_rival_notebook_is_the_other_reading(tmp_path):
    files = {"shapes.ipynb": hand_in(WRONG), "new/shapes.ipynb": hand_in(), "new/mine.txt": b"x"}
    submission = read(tmp_path, files)
    assert passed(submission) == TESTS and doubts(submission)[0].startswith("shapes.ipynb was graded")
    assert doubts(submission.other_alignment)[0].startswith("new/shapes.ipynb was graded")
    assert list(submission.other_alignment.files) == ["mine.txt"]


def test_a_cell_of_another_hand_out_still_does_its_job(tmp_path):
    other = plan_of({"other": [cell("code", "open('side.txt', 'w').write('6')", "lesson", "setup")]})
    document = hand_in(RIGHT | {"table": "area = int(open('side.txt').read()) ** 2\nperimeter = 24"})
    assert passed(read(tmp_path, insert(document, "setup", *hand_in({}, other)["cells"]))) == TESTS


def test_an_answer_marked_by_hand_is_not_taken_for_the_helper_of_another(tmp_path):
    cells = [cell("markdown", "How far is it?", "ask_far"), cell("code", "", "far", "answer", 1)]
    cells += [
        cell("markdown", "And how long does that take?", "ask_long"),
        cell("code", "", "long", "answer", 1),
    ]
    plan, second = plan_of({"shapes": cells}), "speed = 4\nmiles = 8\nhours = miles / speed\nprint(route)"
    document = hand_in({"far": "route = speed * 2\nmiles = route\nprint(hours)"}, plan)
    document["cells"][-1] = code(second)
    submission = read(tmp_path, document, plan)
    assert (answer(submission, "long", plan).source, doubts(submission)) == (second, ())
    assert len(submission.cells) <= 2 * len(cells)


def test_the_better_reading_is_kept_and_shown(tmp_path):
    course = support.make_course(tmp_path)
    right, wrong = support.QUIZ_ANSWERS["halve"], "def halve(x):\n    return x // 2"
    students = {
        "broke": (right, wrong),
        "mended": (wrong, right),
        "reworded": (right, "halve = lambda x: x / 2"),
    }
    for student, (above, below) in students.items():
        document = support.handout(course, "quiz", support.QUIZ_ANSWERS | {"halve": above})
        document["cells"].append(copy.deepcopy(entry(document, "halve")) | {"source": below, "id": "copy"})
        support.submit(course, "quiz", student, document)
    rows = support.grade(course, "quiz")
    found = {student: (row["status"], row["score"]) for student, row in rows.items()}
    assert found == {"broke": ("review", 7), "mended": ("review", 7), "reworded": ("graded", 7)}
    broke, mended = (support.feedback_page(course, "quiz", student) for student in ("broke", "mended"))
    assert "two ways" in broke and "defined again" in broke and "the last that runs" not in broke
    assert "two ways" in mended and "the last that runs" in mended and "defined again" not in mended
