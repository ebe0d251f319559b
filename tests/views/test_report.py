import re
from urllib.parse import unquote

from autograder.views.report import histogram
from tests.support import QUIZ_ANSWERS, checks, grade, handout, make_course, pokergrade, quiz_cells, submit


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
        submit(course, "quiz", student, handout(course, "quiz", QUIZ_ANSWERS | {"total": f"total = {total}"}))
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
