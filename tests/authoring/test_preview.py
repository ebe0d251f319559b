"""`preview`: the hand-out holds no secret, and the feedback is what a student would get."""

import re
import shutil
import sys
import time

import pytest
from bs4 import BeautifulSoup

from autograder import Course
from autograder.cli.preview import open_in_browser
from autograder.files import read_tree
from tests.support import (
    Heard,
    answer,
    checks,
    feedback_page,
    given,
    handout,
    make_course,
    pokergrade,
    quiz_cells,
    reference_answers,
    save_notebook,
    submit,
)

pytestmark = pytest.mark.slow

WRONG = "def double(x):\n    print('<b>hi</b>')\n    return abs(2 * x)"
BANK = f"""\
# %% right: by adding
def double(x):
    return x + x
# %% wrong: drops the <script>sign</script>
{WRONG}
# %% wrong: is not caught
def double(x):
    return 2 * int(x)
"""
PROSE = "Halve $x^2$. ![A die](die.svg) ![Lost](lost.png) <script>alert(1)</script>"


@pytest.fixture(scope="module")
def previewed(tmp_path_factory):
    """A course, the page, what the listener heard, and the files that were there before."""
    uses_double = [
        answer("twice", "twice = double(-4)"),
        checks("test_twice", 1, "assert twice == -8", "# Uses double"),
    ]
    settings = '[assignments.quiz]\nstaff_files = ["key.txt"]\nlesson = "unwritten.ipynb"\n'
    course = make_course(tmp_path_factory.mktemp("course"), quiz_cells() + uses_double, settings)
    source = course / "source/quiz"
    save_notebook(source / "reading.ipynb", [given("prose", PROSE, "markdown")])
    (source / "die.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (source / "key.txt").write_text("42")
    (course / "nbgrader_config.py").write_text("c.OverwriteCells.add_missing_cells = True\n")
    (course / "answers/quiz/quiz").mkdir(parents=True)
    (course / "answers/quiz/quiz/double.py").write_text(BANK)
    (course / "answers/quiz/quiz/why.md").write_text("# %% wrong: luck\nIt is *luck*.\n")

    before, heard = read_tree(course), Heard()
    path = Course(course, heard).assignment("quiz").preview()
    return course, BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser"), heard, before


def test_only_the_page_is_written_and_it_needs_nothing_else(previewed):
    course, page, heard, before = previewed
    assert read_tree(course).keys() - before.keys() == {"reports/quiz-preview.html"}
    assert heard.steps == [(done, 4) for done in range(5)]
    assert not page.select("script, link, #feedback b")
    ids = [tag["id"] for tag in page.select("[id]")]
    assert len(set(ids)) == len(ids) and {link["href"][1:] for link in page.select("a")} <= set(ids)


def test_the_handout_is_what_students_get(previewed):
    _, page, heard, _ = previewed
    shown = page.select_one("#handout")
    assert [heading.text for heading in shown.select("section > h3")] == [
        *("quiz.ipynb", "reading.ipynb", "Other files")
    ]
    assert all(text in shown.text for text in ("YOUR CODE HERE", "assert double(2) == 4", "die.svg"))
    for secret in ("2 * x", "7919", "Mind negative", "large numbers", "key.txt"):
        assert secret not in str(shown)
    assert not any("# Negatives" in cell.text for cell in shown.select("div.cell"))
    folded = [summary.text.split()[0] for summary in shown.select("details:not([open]) > summary")]
    assert folded == ["Run", "Ready"] * 2
    assert shown.select("math msup") and shown.select_one("img")["src"].startswith("data:image/svg+xml")
    assert all(name in " ".join(heard.messages) for name in ("lost.png", "unwritten.ipynb"))


def test_each_wrong_answer_shows_the_questions_on_which_it_loses(previewed):
    _, page, _, _ = previewed
    blank, sign, uncaught, written = page.select("details.sample")
    assert len(blank.select("h2")) == 5 and "0 / 11" in blank.summary.text
    assert "drops the <script>sign</script>" in sign.summary.text and "1 / 4" in sign.summary.text
    assert [heading.span.text for heading in sign.select("h2")] == ["quiz/double", "quiz/twice"]
    assert "No test takes points" in uncaught.text and "No test takes points" not in written.text
    assert written.select_one(".written em").text == "luck"


def test_the_feedback_is_that_of_a_student_with_the_same_answer(previewed, tmp_path):
    course = shutil.copytree(previewed[0], tmp_path / "course")
    answers = reference_answers(course, "quiz") | {"double": WRONG}
    submit(course, "quiz", "ada", handout(course, "quiz", answers))
    submit(course, "quiz", "ada", handout(course, "quiz", notebook=1), "reading.ipynb")
    Course(course).assignment("quiz").grade(jobs=1)

    preview = previewed[1].select("details.sample")[1]
    from_first_question = "".join(map(str, [preview.h2, *preview.h2.next_siblings])).strip()
    students_page = str(BeautifulSoup(feedback_page(course, "quiz", "ada"), "html.parser"))
    assert "Mind negative numbers." in from_first_question
    anchor = re.compile(' id="[^"]*"')
    assert anchor.sub("", from_first_question) in anchor.sub("", students_page)


def test_renaming_drops_the_page(previewed, tmp_path):
    course = shutil.copytree(previewed[0], tmp_path / "course")
    Course(course).rename("quiz", "week1")
    assert list((course / "reports").iterdir()) == []


def test_without_a_bank_the_wrong_answers_are_mutants(tmp_path):
    cells = [answer("low", "low = min(4, 7)"), checks("test_low", 1, "assert low == 4, 'Take the least.'")]
    page = Course(make_course(tmp_path, cells)).assignment("quiz").preview().read_text(encoding="utf-8")
    _blank, mutant = BeautifulSoup(page, "html.parser").select(".sample")
    assert "The solution, with" in mutant.summary.text and "Take the least." in mutant.text


def test_a_source_that_release_refuses_can_be_previewed_without_a_bank(tmp_path):
    course = make_course(tmp_path, [answer("one", "one = 2"), checks("test_one", 1, "assert one == 1")])
    done = pokergrade("preview", "quiz", "--no-browser", "--course", course, expect=0)
    page = course / "reports/quiz-preview.html"
    assert done.stdout.strip() == str(page) and "the reference answer fails test_one" in done.stderr
    assert "There are no wrong answers" in page.read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_text_browser_starts_only_if_it_is_named_and_is_not_waited_for(tmp_path, monkeypatch):
    opened, done = tmp_path / "opened", tmp_path / "done"
    browser = tmp_path / "lynx"
    wait = f"for _ in $(seq 100); do [ -e {done} ] || sleep 0.1; done"
    browser.write_text(f'#!/bin/sh\necho "$1" >> {opened}\n{wait}\necho closed >> {opened}\n')
    browser.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("TERM", "xterm")
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    open_in_browser(tmp_path / "first.html")
    monkeypatch.setenv("BROWSER", str(browser))
    open_in_browser(tmp_path / "second.html")

    deadline = time.monotonic() + 20
    while not (opened.exists() and opened.read_text()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert opened.read_text().split() == [(tmp_path / "second.html").as_uri()]
    done.touch()
