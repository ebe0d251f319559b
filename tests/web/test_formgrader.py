"""Formgrader, in a real browser, on a class that we graded."""

import os
import socket
import subprocess
import time

import pytest

from autograder import Course
from autograder.files import read_tree
from tests.marking.course import hand_in, marks
from tests.support import by_student, code, command, feedback_page, files_in, handout, nbgrader, submit

pytestmark = pytest.mark.slow


@pytest.fixture
def formgrader(course, tmp_path, visit):
    (tmp_path / "exchange").mkdir()
    (course / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'default_course'\nc.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --IdentityProvider.token=test".split()
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            command("formgrader", "--course", course, *options), env=os.environ | private, stderr=log
        )
    try:
        while "is running at" not in (text := (tmp_path / "log").read_text()):
            assert server.poll() is None, text
            time.sleep(0.2)
        yield visit(f"http://127.0.0.1:{port}/?token=test")
    finally:
        server.terminate()
        server.wait()


def test_marks_are_shared_and_the_mark_scheme_shows(course, formgrader):
    (quiz := Course(course).assignment("quiz")).mark("eve", "draw", 1.5)
    page, root = formgrader, formgrader.url.partition("/formgrader")[0]
    page.get_by_role("link", name="quiz").click()
    page.wait_for_url("**/gradebook/quiz")
    listed = page.request.get(f"{root}/formgrader/api/submitted_notebooks/quiz/quiz").json()
    page.goto(
        f"{root}/formgrader/submissions/{next(one['id'] for one in listed if one['student'] == 'eve')}/"
    )
    page.wait_for_function("document.querySelector('#test_total')?.placeholder === '2'")
    page.wait_for_load_state("networkidle")
    text = page.inner_text("body")
    assert page.evaluate("window.ran") is None and text.count('<b id="planted">') >= 4
    assert page.locator("#planted, a[href^='javascript:window']").count() == 0
    assert page.get_by_alt_text("A dot").evaluate("image => image.naturalWidth") == 7
    assert "7919" not in text and "Be kind about spelling" in text and "Has axes" in text
    assert "Has axes" not in (course / "autograded/eve/quiz/quiz.ipynb").read_text()
    assert page.input_value("#draw") == "1.5"
    for box, value, api in (("#why", "2.5", "grade"), ("#why-comment", "Say <i>why</i>.", "comment")):
        with page.expect_response(f"**/api/{api}/*"):
            page.locator(box).fill(value)
            page.locator(box).blur()
    assert by_student(quiz.grade("eve", force=True))["eve"].score == 11 and marks(course)["eve"] == 2.5
    assert "Say &lt;i&gt;why&lt;/i&gt;." in feedback_page(course, "quiz", "eve")


def test_each_button_does_our_step_or_says_why_not(course, tmp_path, formgrader):
    page, root = formgrader, formgrader.url.partition("/formgrader")[0]

    def press(where, row, column):
        page.goto(f"{root}/formgrader/manage_{where}")
        page.locator("tr", has=page.locator("td", has_text=row)).locator(f"td.{column} a").first.click()
        page.locator("#success-modal, #error-modal").wait_for()
        return page.locator("#success-modal").count() == 1, page.locator(".modal-body").last.text_content()

    (source := course / "source/quiz/quiz.ipynb").write_text(
        source.read_text().replace("import math", "import helper")
    )
    (course / "helper.py").write_text("")
    (course / "course.toml").write_text('format = 1\nhand_out = ["helper"]\n')
    assert press("assignments", "quiz", "assign")[0] and (course / "release/quiz/helper.py").exists()
    assert press("assignments", "quiz", "release")[0]
    assert {"quiz.ipynb", "helper.py"} < set(read_tree(tmp_path / "exchange/default_course/outbound/quiz"))
    assert press("assignments", "quiz", "collect")[0] and press("assignments", "quiz", "release")[0]

    hand_in(course, "ada", total="total = 0")
    for name, text in {"submission_secret.txt": "abc123", "timestamp.txt": "2026-01-01 10:00:00 UTC"}.items():
        (course / "submitted/ada/quiz" / name).write_text(text)
    assert "pokergrade gave ada 5 of 12" in press("submissions/quiz", "ada", "autograde")[1]
    assert "7919" not in (course / "autograded/ada/quiz/quiz.ipynb").read_text()
    for where, row in (("submissions/quiz", "ada"), ("assignments", "quiz")):
        for column in ("generate-feedback", "release-feedback"):
            (course / "feedback/ada/quiz/quiz.html").write_text("7919, as stock nbgrader writes it")
            assert press(where, row, column)[0] and "Add up all the prices" in feedback_page(
                course, "quiz", "ada"
            )
    [sent] = read_tree(tmp_path / "exchange/default_course/feedback").values()
    assert b"Add up all the prices" in sent and b"7919" not in sent

    hand_in(course, "ada", total="total = 1")
    is_done, told = press("submissions/quiz", "ada", "release-feedback")
    assert not is_done and "Press Autograde first" in told
    source.write_text(source.read_text().replace("sum(prices)", "0"))
    is_done, told = press("assignments", "quiz", "assign")
    assert not is_done and "quiz was not released" in told


def test_after_stock_nbgrader_no_packed_page_has_a_hidden_test_or_lacks_the_code(course):
    spy = handout(course, "quiz", {"double": "def double(x):\n    return x + x  # my own"})
    next(cell for cell in spy["cells"] if cell["id"] == "total")["source"] = "print(In)"
    submit(course, "quiz", "spy", spy | {"cells": [*spy["cells"], code("'my added cell'") | {"id": "added"}]})
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.student_id_exclude = 'ben,cy,dee,eve,fay'")
    nbgrader(course, "autograde", "quiz", "--force")
    nbgrader(course, "generate_feedback", "quiz", "--force")
    assert "7919" in feedback_page(course, "quiz", "spy")
    quiz = Course(course).assignment("quiz")
    with quiz.marking().session() as session:
        assert "my added cell" in session.questions["draw"].group_of("spy").view.answer[0].source
    for _ in ("with autograded/", "without"):
        packed = files_in(quiz.feedback(zip=True).archive)
        pages = {name.split("/")[0]: data.decode() for name, data in packed.items()}
        assert set(pages) == {"ada", "spy"} and not any("7919" in page for page in pages.values())
        assert "drawn by" in pages["ada"] and "my own" in pages["spy"] and "my added cell" in pages["spy"]
        (course / "autograded/spy/quiz/quiz.ipynb").unlink(missing_ok=True)
