import re
from urllib.parse import unquote

from bs4 import BeautifulSoup

from autograder import Course
from autograder.api.marking import new_item, whole_rubric_version
from autograder.views.report import histogram
from tests.marking.course import graded_course
from tests.marking.editing import give_items
from tests.support import (
    answer,
    checks,
    feedback_page,
    given,
    grade,
    hand_in,
    handout,
    make_course,
    pokergrade,
    quiz_cells,
    submit,
)


def test_the_histogram_counts_edges_full_marks_and_extra_credit():
    assert [count for *_, count in histogram([0, 1.99, 2, 6, 20, 21], 20)] == [2, 1, 0, 1, 0, 0, 0, 0, 0, 2]


def test_the_report_counts_mistakes_by_hint_and_links_those_who_need_a_look(tmp_path):
    cells = quiz_cells()
    hidden = (
        "assert total > 0, f'Got {total}. Mind the sign.'\nassert total == 465, f'Got {total}. Add them all.'"
    )
    cells[6] = checks("test_total", 2, hidden, "# The total")
    course = make_course(tmp_path, cells)
    for student, total in {"a": 465, "b": 120, "c": 345, "d": -465}.items():
        hand_in(course, student, total=f"total = {total}")
    submit(course, "quiz", "e #1", b"")
    grade(course, "quiz")
    pokergrade("report", "quiz", "--course", course, expect=0)

    page = (course / "reports/quiz.html").read_text()
    text = " ".join(re.sub(r"<[^>]+>", " ", page).split())
    assert "total 25% (1 of 4)" in text and "double 100% (4 of 4)" in text
    assert "2 total Got 120. Add them all." in text and "1 total Got -465. Mind the sign." in text
    assert "e #1" in text.partition("Students who need a look")[2].partition("Scores")[0]
    links = re.findall(r'(?:href|src)="([^"]*)"', page)
    assert len(set(links)) == 5 and all((course / "reports" / unquote(link)).is_file() for link in links)


def test_mistakes_are_told_apart_by_cause_and_count_where_they_were_made(tmp_path):
    cells = [
        *quiz_cells(),
        answer("quad", "quad = double(double(1))"),
        checks("test_quad", 1, "assert quad == 4"),
    ]
    course = make_course(tmp_path, cells)
    wrong = {
        "a": {"double": "def double(x):\n    return [x][2]"},
        "b": {"double": "def double(number):\n    return [number] [2]"},
        "c": {"double": "def double(x):\n    return prices.pop(9)"},
        "d": {"double": "def double(x):\n    return 3 * x"},
        "e": {"quad": "quad = double(1)"},
    } | {f"k{n}": {"total": f"total = {{}}['key{'s' * n}']"} for n in range(10)}
    for student, changes in wrong.items():
        hand_in(course, student, **{"quad": "quad = double(double(1))"} | changes)
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)
    quiz.mark("a", "why", 3)
    quiz.mark("b", "why", 2)
    hand_in(course, "k9")

    page = BeautifulSoup(quiz.report().read_text(), "html.parser")
    rows = [details.parent.parent for details in page.select("td > details")]
    found = {(row.select("td")[1].text, "".join(link.text for link in row.select("a"))) for row in rows}
    assert {one for one in found if one[0] != "total"} == {
        *(("double", who) for who in ("ab", "c", "d")),
        ("quad", "e"),
    }
    text = " ".join(page.text.split())
    assert "1 more, of 13 in all" in text and "why 12 still to be marked by hand 50% (1 of 2) 2.5 / 3" in text
    assert "7 / 11" in feedback_page(course, "quiz", "a") and not page.select("a[href*='/k9/']")


def rows_of(quiz, selector):
    page = BeautifulSoup(quiz.report().read_text(), "html.parser")
    return [" ".join(row.text.split()) for row in page.select(selector)]


def test_the_test_that_names_a_cause_counts_and_not_a_check_of_shape(tmp_path):
    setup = """import nbchecks
def checked(cards):
    if len(set(cards)) < len(cards):
        raise ValueError('A card is there twice.')
    return cards"""
    hidden = """advice = 'Take each card out.'
nbchecks.function('deal', [(3,)], lambda n: [*range(n)], advice, errors={'twice': advice})"""
    cells = [
        given("setup", setup),
        answer("deal", "def deal(n):\n    return list(range(n))"),
        checks("test_shape", 0, visible="assert len(deal(2)) == 2, f'Got {deal(2)}. It has {len(deal(2))}.'"),
        checks("test_deal", 1, hidden),
    ]
    course = make_course(tmp_path, cells)
    answers = {
        "a": "def deal(n):\n    return checked([0] * n)",
        "b": "def deal(n):\n    return checked([0] * n)",
        "c": "def deal(n):\n    cards = checked([7 for _ in range(n)])\n    return cards",
        "d": "def deal(n):\n    return [0]",
        "e": "def deal(n):\n    return [0] * 9",
    }
    for student, source in answers.items():
        submit(course, "quiz", student, handout(course, "quiz", {"deal": source}))
    (quiz := Course(course).assignment("quiz")).grade(jobs=1)
    first, second = rows_of(quiz, "tr:has(td > details)")
    assert first.startswith("3deal") and "twice" in first and second.startswith("2deal")
    assert "Take each card out." in first and "Take each card out." in second


def test_where_the_items_add_up_to_more_full_marks_count_for_those_that_are_needed(tmp_path):
    quiz = Course(graded_course(tmp_path)).assignment("quiz")
    with quiz.marking().session() as session:
        items = session.questions["why"].rubric()
        session.edit_rubric("why", whole_rubric_version(items), [*items, new_item("Is short", 0.5)], "ana")
    quiz.mark("dee", "why", 3)
    assert rows_of(quiz, "tr.item")[:4] == [
        "Names the law 1 of 2+1",
        "Rate 1 of 2+1.5",
        "Gives an example 0 of 2+0.5",
        "Is short 0 of 2+0.5",
    ]


def test_full_marks_that_were_given_by_key_count_for_every_item(tmp_path):
    quiz = Course(graded_course(tmp_path)).assignment("quiz")
    give_items(quiz, "cy", [0])
    quiz.mark("dee", "why", 3)
    quiz.mark("eve", "why", 2)
    assert rows_of(quiz, "tr.item")[:4] == [
        "Names the law 2 of 4+1",
        "Rate 1 of 4+1.5",
        "Gives an example 1 of 4+0.5",
        "A mark was typed, without items1 of 4",
    ]
