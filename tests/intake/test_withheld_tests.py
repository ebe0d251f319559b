"""Cells that a student adds where the hand-out left a wholly hidden test out."""

import pytest

from autograder import Course
from tests.support import answer, by_student, checks, code, given, handout, insert_after, make_course, submit

START = "totals = {}\ndef fill(table):\n    table['north'] = sum(SALES)"
WHOLE = f"{START}\nfill(totals)"
EVENS = "evens = (n for n in SALES if n % 2 == 0)"
CELLS = [
    given("setup", "SALES = [20, 25]"),
    answer("totals", WHOLE),
    checks("test_totals", 1, "assert totals == {'north': 45}"),
    checks("test_keys", 2, "assert list(totals) == ['north']"),
    given("ask", "Now a generator of the even sales.", "markdown"),
    answer("evens", EVENS),
    checks("test_evens", 4, "assert next(evens) == 20"),
    code("# Room for trying things out") | {"id": "scratch"},
]
# What the answer cell holds, and the cells below it.
RIGHT = {
    "call": [START, "fill(totals)"],
    "method": [START, "totals.update(north=45)"],
    "item": [START, "totals['north'] = 45"],
    "built_on": [START, "totals = totals | {'north': 45}"],
    "first_value": ["totals = None", "totals = {'north': 45}"],
    "same_loop_variable": [
        "totals = {}\nfor n in SALES: totals['north'] = 0",
        "for n in SALES: totals['north'] += n",
    ],
    "steps_and_looks": [
        START,
        "print(totals)",
        "found = {}",
        "fill(found)",
        "totals.update(found)",
        "totals",
    ],
    "method_look": [WHOLE, "totals.items()"],
    "printed": [WHOLE, "print(totals)", "display(totals)", "totals"],
    "plotted": [WHOLE, "import matplotlib.pyplot as plt\nplt.bar(totals.keys(), totals.values())"],
    "own_check": [WHOLE, "copy = dict(totals)\nassert totals == {'north': 45}"],
    "failing_look": [WHOLE, "totals.head()"],
    "run_again": [WHOLE, WHOLE],
    "named_like_a_built_in": [START.replace("fill", "filter"), "filter(totals)"],
    "tried_a_method": [WHOLE, "totals.clear()\nprint(totals)"],
    "tried_an_item": [WHOLE, "totals['south'] = 0"],
    "tried_building_on": [WHOLE, "totals = totals | {'south': 0}"],
}
OTHERS = {
    "unfinished": [START, "print(totals)"],
    "second_try": ["totals = {'north': 1}", "totals = {'north': 45}"],
    "experiment": [WHOLE, "totals = {'north': 1}"],
    "deleted": [WHOLE, "del totals"],
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("withheld"), CELLS)
    (course / "nbgrader_config.py").write_text("c.OverwriteCells.add_missing_cells = True\n")
    for student, (first, *more) in (RIGHT | OTHERS).items():
        notebook = handout(course, "quiz", {"totals": first, "evens": EVENS})
        assert "test_totals" not in str(notebook)
        submit(course, "quiz", student, insert_after(notebook, "totals", *more))

    notebook = handout(course, "quiz", {"totals": WHOLE, "evens": EVENS})
    submit(course, "quiz", "used_up", insert_after(notebook, "evens", "list(evens)"))
    notebook = handout(course, "quiz", {"totals": WHOLE, "evens": "evens = (n for n in (5, 20))"})
    notebook["cells"][-1]["source"] += "\nevens.send(None)"
    submit(course, "quiz", "in_scratch_cell", notebook)
    notebook = insert_after(
        handout(course, "quiz", {"totals": START, "evens": EVENS}), "totals", "fill(totals)"
    )
    submit(course, "quiz", "goes_on_and_spoils", insert_after(notebook, "evens", "evens.close()"))
    return by_student(Course(course).assignment("quiz").grade())


@pytest.mark.parametrize("student", [*RIGHT, "used_up", "in_scratch_cell"])
def test_going_on_with_an_answer_or_looking_at_it_costs_nothing_and_gets_no_note(rows, student):
    assert (rows[student].score, rows[student].notes) == (7, ())


def test_a_person_is_asked_where_each_reading_wins_a_question(rows):
    assert (rows["goes_on_and_spoils"].score, rows["goes_on_and_spoils"].status) == (4, "review")


def test_a_look_finishes_no_answer(rows):
    assert (rows["unfinished"].score, rows["unfinished"].notes) == (4, ())


@pytest.mark.parametrize("student", ["second_try", "experiment", "deleted"])
def test_a_cell_that_overwrites_the_answer_is_read_both_ways(rows, student):
    assert (rows[student].score, rows[student].status) == (7, "review")


def test_an_answer_also_goes_on_where_the_student_deleted_the_test(tmp_path):
    course = make_course(tmp_path, CELLS[:3])
    notebook = insert_after(
        handout(course, "quiz", {"totals": START}), "totals", "fill(totals)", "totals.keys()"
    )
    del notebook["cells"][-1]
    submit(course, "quiz", "ada", notebook)
    [ada] = Course(course).assignment("quiz").grade()
    assert (ada.score, [note.code for note in ada.notes]) == (1, ["cell_restored"])
