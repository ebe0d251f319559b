import pytest

from autograder.course import CourseFolder
from autograder.course.scheme import read_scheme
from autograder.marking.questions import manual_questions
from autograder.model import PlanCell, Role
from tests.support import REPO, plan_of

COURSE = CourseFolder.open(REPO)


def scheme(text, cell_type="markdown"):
    source = f"=== BEGIN MARK SCHEME ===\n{text}\n=== END MARK SCHEME ==="
    return read_scheme(COURSE, PlanCell(Role.TASK, cell_type, source, ""))


@pytest.mark.parametrize(
    ("line", "words", "points", "guidance"),
    [
        ("- 1 point: Two spreads. Expect 0.07,\n  or so.", "Two spreads", 1, "Expect 0.07, or so."),
        ("- **Fault, 1 point.** Give 0.5 for less.", "Fault", 1, "Give 0.5 for less."),
        ("1. Labels the axes (0,5 pts)", "Labels the axes", 0.5, ""),
        ("2) Labels the axes. (2 marks)", "Labels the axes", 2, ""),
        ("* [2] Uses 3 samples", "Uses 3 samples", 2, ""),
        ("Plots 5 points on a line [1]", "Plots 5 points on a line", 1, ""),
        ("Plots three points (2 points)", "Plots three points", 2, ""),
        ("- 1 point: plots 5 points", "plots 5 points", 1, ""),
        ("Maximum likelihood is named: 2 pts", "Maximum likelihood is named", 2, ""),
        ("4. 2 points off for no code", "no code", -2, ""),
        ("No title: deduct 1 mark", "No title", -1, ""),
        ("Award 1 point if it halves, 0 points otherwise.", "it halves", 1, ""),
        ("Full marks (3 points): all is right", "Full marks: all is right", 3, ""),
        ("-1 no units", "no units", -1, ""),
        ("- 1 point for units, e.g. metres", "units, e.g. metres", 1, ""),
        ("Deduct half a point if there is no title", "there is no title", -0.5, ""),
        ("- Three points are plotted rightly: 1 point", "Three points are plotted rightly", 1, ""),
        ("3 points lie on the line - 2 pts", "3 points lie on the line", 2, ""),
        ("Two marks on each axis (1)", "Two marks on each axis", 1, ""),
        ("Two points for each axis: 0.5 marks", "Two points for each axis", 0.5, ""),
        ("Shows data, three points at least, 1 point", "Shows data, three points at least", 1, ""),
        ("One point is circled, worth two marks", "One point is circled", 2, ""),
        ("One point for equation (2)", "equation (2)", 1, ""),
        ("2 points: All; half of it: 1 point", "All; half of it: 1 point", 2, ""),
        ("2 points Labels the axes", "Labels the axes", 2, ""),
        ("-1 point in case of no units", "in case of no units", -1, ""),
        ("- 1½ points. Sound working. Any method.", "Sound working", 1.5, "Any method."),
    ],
)
def test_a_line_that_names_points_is_an_item_of_which_students_read_one_sentence(
    line, words, points, guidance
):
    [item] = (read := scheme(line)).items
    assert (item.text, item.points, read.guidance[item.id]) == (words, points, guidance)


WORTH = {
    "Penalty: 1 point for missing units": -1,
    "Deduct if units are missing: 1 point": -1,
    "1 point lost for missing units": -1,
    "1 point will be deducted if units are missing": -1,
    "Missing units (deduct 1 point)": -1,
    "Missing units: - 1 point": -1,
    "Penalty term is in the loss: 1 point": 1,
    "1 point if the mean is right, otherwise deduct 2 points": 1,
    "1 point for noting that the index loses 2 points": 1,
    "4 points for a full proof; partial proof: 1 point": 4,
    "Right mean: 2 points, or with a rounding slip: 1 point": 2,
    "(1) States the rule: 3 points": 3,
    "The plot has all the data (20 points): 2 marks": 2,
    "1 mark for saying that a win is worth 3 points": 1,
    "Puts 3 marks on the axis: 1 point": 1,
}


def test_the_score_is_told_from_other_numbers_and_gets_its_sign():
    assert {line: scheme(line).items[0].points for line in WORTH} == WORTH


@pytest.mark.parametrize(
    "line",
    [
        *("Three points are plotted.", "5 points should do", "Look, two points of it"),
        *("Do not deduct 1 point for rounding", "Total for this question: 4 points", "4 points total"),
    ],
)
def test_points_that_are_no_score_make_no_item(line):
    assert (scheme(line).items, scheme(line).rest) == ((), line)


def test_other_lines_are_for_markers_and_a_code_cell_has_comments():
    read = scheme("# Total: 3 points\n# Wants 5 points plotted.\n# - 3 points: Runs", "code")
    assert [item.text for item in read.items] == [
        "Runs"
    ] and read.rest == "Total: 3 points\n\nWants 5 points plotted."


@pytest.mark.parametrize("assignment", ["combinatorics", "whowin"])
def test_the_courses_rubrics_come_to_full_marks(assignment):
    [question] = manual_questions(COURSE, plan_of(REPO, assignment)).values()
    assert sum(item.points for item in question.scheme.items) == question.points == 3
