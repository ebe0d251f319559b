"""`check` compares the points that prose and titles state with those of the cells."""

import pytest

from autograder import Course
from autograder.authoring.stated_points import misstated_points
from tests.authoring.plans import plan_with, prose
from tests.course.units import ASSIGNMENTS
from tests.support import REPO, answer, checks, make_course, plan_of, save_notebook, task, written


def question(name, points, title=""):
    return [answer(name, f"{name} = 1"), checks(f"test_{name}", points, f"assert {name} == 1, 'No.'", title)]


def complaints(*pieces):
    """A text is a Markdown cell, and a number a question with so many points."""
    cells = []
    for index, piece in enumerate(pieces):
        if isinstance(piece, str):
            cells.append(prose(piece))
        else:
            cells += question(f"q{index}", piece) if isinstance(piece, int | float) else piece
    return list(misstated_points(plan_with(*cells)))


@pytest.mark.parametrize(
    "text",
    [
        "This assignment has 20 points and takes an hour.",
        "Total: 20 points",
        "**Total marks:** 20",
        "# Homework 3 (20 points)",
        "# Homework 3: tables, 20 pts",
        "Tables (20 points)\n==================",
        "# Tables\n\n**20 points, about two hours.** You need pandas.",
        "This homework is due on Friday. It is worth 20 marks.",
        "This lab is\nworth twenty marks.",
        "Worth 20 marks.",
        "The exam is marked out of 20.",
        "Out of 20.",
        "# Tables\n20 pts",
        "This quiz has two questions, for a total of 20 points.",
        "<h1>Lab 2 [20 pts]</h1>",
    ],
)
def test_a_total_is_compared(text):
    assert complaints(text, "**Question 1.**", 12, "**Question 2.**", 8) == []
    [found] = complaints(text, 20, 2)
    assert found.startswith("quiz.ipynb, cell 1 states 20 points, but the notebook is worth 22.")


@pytest.mark.parametrize(
    "text",
    [
        "**Question 1 (2 points).** Plot the 20 points.",
        "**Q1** [2 pts] Plot it.",
        "Question 1 (2 points, marked by hand). Why?",
        "### Exercise 1 (two points)",
        "## Problem 1 - 2 marks",
        "**Question 1.** Plot it. (2 points)",
        "**Question 1** <br> {points: 2}",
        "**Warm-up** (5 min, 2 points): plot it.",
        "Name the result `total`. (2pts)",
        "## Sorting\n\nThis question is worth 2 points.",
    ],
)
def test_a_questions_points_are_compared(text):
    assert complaints("## Start", 7, text, 2, "## Next", 5) == []
    [found] = complaints("## Start", 7, text, 3, "## Next", 5)
    assert "cell 4 states 2 points" in found and "is worth 3." in found


@pytest.mark.parametrize(
    "text",
    [
        "Plot the 20 points.",
        "The table has 10 data points.",
        "This notebook has 20 points of data to fit.",
        "Use a fine grid (200 points).",
        "A flush scores 4 points. A straight is worth 3 points.",
        "A flush is five of a suit. It is worth 4 points.",
        "In this notebook you score a flush. It is worth 4 points.",
        "Write two functions (2 points each).",
        "**Question 1 (2 points each).**",
        "Late work loses 2 points a day.",
        "Hand it in on time. (Late work loses 2 points.)",
        "- 1 point: names the fault.\n- Gives an example. (2 points)",
        "```python\n# Question 1 (4 points)\n\nTotal: 20 points\n```",
        "    # Question 1 (4 points)",
        "Your function prints `Total: 20 points`.",
        "<!-- This assignment has 20 points. -->",
        "| Question 1 (4 points) | a |\n|---|---|",
        "This homework has 4 points, plus 1 bonus point.",
        "**Question 1 (4 points + 1 bonus).**",
        "This lab is worth 2 points of your final grade.",
        "You need 3 out of 5 points to pass.",
        "Question 1 showed that 3 points fix a circle.",
    ],
)
def test_other_points_are_left_alone(text):
    assert complaints(text, 5) == []
    assert complaints("## Start", 7, text, 5) == []


def test_a_section_covers_its_questions():
    def notebook(second):
        first_part = ("## Part 1 (5 points)", "**Question 1 (2 points).**", 2, "**Question 2.**", second)
        return complaints("# Lab", *first_part, "## Part 2 (4 points)", "### Question 3 (4 points)", 4)

    assert notebook(second=3) == []
    [found] = notebook(second=4)
    assert "cell 2 states 5 points" in found and "worth 6" in found


@pytest.mark.parametrize(
    "pieces",
    [
        ("**Question 1 (5 points).**", 2, "Now the other half.", 3, "**Question 2 (1 point).**", 1),
        ("**Question 1 (5 points).**", "**Question 1a (2 points).**", 2, "**Question 1b (3 points).**", 3),
        ("**Question 1 (5 points).**", "**Part a** (2 points)", 2, "**Part b** (3 points)", 3),
        ("(a) Add. (2 points)\n\n(b) Sort. (3 points)", 5),
        ("### Question 1 (2 points)", "## Your solution", 2, "### Question 2 (3 points)", 3),
        ("Question 1 (2 points)\n\nQuestion 2 (3 points)", 2, 3),
        ("# Exercise 3 (5 points)", "## Exercise 1 (2 points)", 2, "## Exercise 2 (3 points)", 3),
        ("# Homework (5 points)", "# Part 1 (2 points)", 2, "# Part 2 (3 points)", 3),
        ("# Loops (2 points)", 2, "# Functions", 3),
        ("Total: 5 points", "## Question 1", 5, "## Bonus question (2 points)", 2),
        ("Total: 7 points", "## Question 1", 5, "## Bonus question (2 points)", 2),
        ("**Question 1 (5 points).**", 5, "**Extra credit** (2 points): do it faster.", 2),
        ("## Question 1", 2, "Total: 2 points", "## Question 2", 3, "Total: 5 points"),
    ],
)
def test_each_usual_layout_passes_and_shows_a_slip(pieces):
    assert complaints(*pieces) == []
    first = next(index for index, piece in enumerate(pieces) if isinstance(piece, int))
    assert complaints(*pieces[:first], pieces[first] + 10, *pieces[first + 1 :])


def test_a_title_above_parts_of_its_own_level_is_the_whole():
    [found] = complaints("# Homework (5 points)", "# Part 1", 2, "# Part 2", 4)
    assert "the notebook is worth 6" in found


def test_a_tests_title_and_a_task_are_compared_but_no_mark_scheme():
    scheme = "=== BEGIN MARK SCHEME ===\nNames the fault. (1 point)\n=== END MARK SCHEME ==="
    cells = [
        *question("a", 3, "# Any order (2 points)"),
        *question("b", 1, "# Fits a line to 20 points (1 point)"),
        written("why", 3, "Total: 9 points"),
        task("plot", 4, f"**Task 1 (5 points).** Draw it.\n\n{scheme}"),
    ]
    title, label = complaints(cells)
    assert "(test_a) states 2 points, but the test is worth 3" in title
    assert "(plot) states 5 points, but the question is worth 4" in label


def test_with_several_notebooks_a_total_may_be_of_one_or_of_all(tmp_path):
    make_course(tmp_path, [prose("This assignment has 5 points."), *question("a", 2)])
    save_notebook(tmp_path / "source/quiz/second.ipynb", [prose("Total: 3 points"), *question("b", 3)])
    assert list(misstated_points(plan_of(tmp_path, "quiz"))) == []


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_poker_assignments_state_their_points(assignment):
    assert list(misstated_points(plan_of(REPO, assignment))) == []


def test_a_mismatch_is_a_gap_only_with_a_course_toml_and_stops_no_release(tmp_path):
    cells = [prose("This assignment has 20 points."), *question("a", 22)]
    strict = Course(make_course(tmp_path / "strict", cells)).assignment("quiz")
    [gap] = strict.check().gaps
    assert "states 20 points" in gap and strict.release()
    proof = Course(make_course(tmp_path / "lenient", cells, None)).assignment("quiz").check()
    assert not proof.gaps and "states 20 points" in proof.summary
