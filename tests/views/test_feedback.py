"""What a student reads of why they lost points."""

from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from autograder import Course
from autograder.api.marking import new_item, whole_rubric_version
from autograder.lms.summaries import score_summary
from tests.marking import editing
from tests.marking.course import DOT, graded_course
from tests.support import (
    answer,
    by_student,
    checks,
    given,
    handout,
    make_course,
    quiz_cells,
    submit,
    task,
    written,
)


@pytest.fixture
def quiz(tmp_path):
    return Course(graded_course(tmp_path)).assignment("quiz")


def give(quiz, student, numbers=(), score=None):
    with quiz.marking().session() as session:
        groups = session.questions["why"]
        ids = [groups.rubric()[number].id for number in numbers]
        groups.save(student, groups.group_of(student).version, ids, score, "", "ana")


def edit_rubric(quiz, change):
    with quiz.marking().session() as session:
        items = session.questions["why"].rubric()
        session.edit_rubric("why", whole_rubric_version(items), change(items), "ana")


def page_of(quiz, student):
    return BeautifulSoup(quiz.feedback().pages[student].read_text(), "html.parser")


def missed(quiz, student):
    cells = (cell.text.strip() for cell in page_of(quiz, student).select("td"))
    return [text.removeprefix("Missed: ") for text in cells if text.startswith("Missed: ")]


def test_missed_items_show_their_first_sentence_but_no_unticked_deduction(quiz):
    edit_rubric(quiz, lambda items: [*items, new_item("Is rude", -1), new_item("Draws it. It is a bell.", 1)])
    give(quiz, "cy", [0])
    assert missed(quiz, "cy") == ["Rate", "Gives an example", "Draws it."]
    text = page_of(quiz, "cy").text
    assert not any(secret in text for secret in ("rude", "bell", "root of N", "large numbers"))


@pytest.mark.parametrize(
    ("student", "numbers", "score", "expected"),
    [
        ("cy", [], 0, ["Names the law", "Rate", "Gives an example"]),
        ("cy", [1], 2, ["Names the law", "Gives an example"]),
        ("cy", [], 1.5, []),  # A typed mark does not say which.
        ("cy", [0], 3, []),
        ("fay", [], 0, []),  # Hers is blank.
        ("fay", [2], None, []),
    ],
)
def test_which_marks_tell_of_missed_items(quiz, student, numbers, score, expected):
    give(quiz, student, numbers, score)
    assert missed(quiz, student) == expected


def test_a_mark_from_elsewhere_tells_of_none(quiz):
    give(quiz, "cy", [0])
    give(quiz, "cy")
    quiz.mark("cy", "why", 0)
    assert missed(quiz, "cy") == []


def test_a_private_item_shows_only_to_those_who_get_it_whatever_becomes_of_the_source(quiz, tmp_path):
    edit_rubric(quiz, lambda items: [replace(item, is_private=item.text == "Rate") for item in items])
    give(quiz, "cy", [0])
    give(quiz, "dee", [1])
    assert missed(quiz, "cy") == ["Gives an example"] and "Rate" in page_of(quiz, "dee").text

    editing.edit(tmp_path / "course", "why", points=6)
    quiz.grade(jobs=1)
    assert missed(quiz, "cy") == ["Gives an example"]
    editing.edit(tmp_path / "course", "why", editing.scheme(4, 4), points=8)
    quiz.grade(jobs=1)
    give(quiz, "eve", [0])
    assert missed(quiz, "eve") == missed(quiz, "cy") == []


def test_questions_are_headed_and_asked_as_in_the_handout_and_each_cause_is_told_once(tmp_path):
    picture = {"attachments": {"image.png": {"image/png": DOT}}}
    raises = "try:\n    mean({})\nexcept ZeroDivisionError:\n    raise"
    cells = [
        given("intro", "# Week 1\n\n## Part 1. Averages\n\nBackground.", "markdown"),
        given("ask", "**Question 1a (3 points).** Define `mean`. ![](attachment:image.png)", "markdown")
        | picture,
        answer("cell-0a1b", "def mean(numbers):\n    return sum(numbers) / len(numbers)"),
        *(checks(f"cell-{n}", 1, raises.format([n] * n)) for n in (1, 2, 3)),
        given("ask_why", "### Question 2: why it works (2 points)\n\nExplain.", "markdown"),
        written("cell-2c3d", 2, "The secret."),
    ]
    course = make_course(tmp_path, cells)
    notebook = handout(course, "quiz", {"cell-0a1b": "def mean(numbers):\n    return numbers[0] / 0"})
    [why] = [cell for cell in notebook["cells"] if cell["id"] == "cell-2c3d"]
    why |= {"cell_type": "raw", "source": "Because."}
    submit(course, "quiz", "ada", notebook)
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)

    page = page_of(quiz, "ada")
    assert [head.span.text for head in page.select("h2")] == [
        "Question 1a: Averages",
        "Question 2: why it works",
    ]
    assert [asked.div.text.strip() for asked in page.select(".asked")] == ["Define mean.", "Explain."]
    assert DOT in page.select_one(".asked img")["src"]
    assert len(page.select(".hint")) == 1 and page.text.count("For the same reason") == 2
    assert "The answer cell of Question 2 was turned back" in page.text
    assert "cell-" not in page.body.text and "secret" not in page.text
    summary = score_summary(by_student(quiz.standings())["ada"])
    assert summary.endswith("Points lost on: Question 1a (0 of 3). Not marked yet: Question 2.")


def test_a_mark_scheme_behind_a_misspelt_delimiter_stays_out_of_the_question(tmp_path):
    scheme = "Draw it.\n=== BEGIN MARKSCHEME ===\n2 marks: The secret\n=== END MARKSCHEME ==="
    course = make_course(tmp_path, [*quiz_cells(), task("draw", 2, scheme)])
    submit(course, "quiz", "ada", handout(course, "quiz", {"why": "So.", "draw": "Draw it."}))
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)
    assert "draw" in page_of(quiz, "ada").text and "secret" not in page_of(quiz, "ada").text


def test_different_reasons_are_all_told_though_they_end_in_the_same_advice(tmp_path):
    messages = ["It is not sorted. See the notes.", "It has duplicates. See the notes.", "Mind a.", "Mind b."]
    tests = [checks(f"test_{n}", 1, f"assert f() == 1, {message!r}") for n, message in enumerate(messages)]
    course = make_course(tmp_path, [answer("f", "f = lambda: 1"), *tests])
    submit(course, "quiz", "ada", handout(course, "quiz", {"f": "f = lambda: 2"}))
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)
    assert [hint.text for hint in page_of(quiz, "ada").select(".hint")] == messages
