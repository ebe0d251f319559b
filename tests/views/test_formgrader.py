"""Stock formgrader, in a real browser, on a class that we graded."""

import csv
import io
import os
import re
import shutil
import socket
import subprocess
import time

import pytest

from tests.support import (
    QUIZ_ANSWERS,
    code,
    command,
    feedback_page,
    given,
    grade,
    handout,
    make_course,
    pokergrade,
    quiz_cells,
    submit,
)

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on the PATH")

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b id="planted">bold</b>'
PRINTS_MARKUP = f"""\
from IPython.display import HTML, SVG, Javascript
print({MARKUP!r})
display(HTML({MARKUP!r}), Javascript('window.ran=1'), SVG('<svg onload="window.ran=1"/>'))
raise ValueError({MARKUP!r})"""


@pytest.fixture
def course(tmp_path):
    root = make_course(tmp_path / "course", [given("figure", "![A dot](dot.svg)", "markdown"), *quiz_cells()])
    (root / "source/quiz/dot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    )
    notebook = handout(root, "quiz", QUIZ_ANSWERS | {"why": f"It evens out.\n```\n{MARKUP}"})
    notebook["cells"] += [
        code(PRINTS_MARKUP),
        code(MARKUP, "raw"),
        code("[a](javascript:window.ran=1)", "markdown"),
    ]
    for cell in notebook["cells"]:
        cell["metadata"] = {}  # the written answer must get its score box all the same
    submit(root, "quiz", "ada", notebook)
    assert grade(root, "quiz")["ada"]["score"] == 7
    return root


@pytest.fixture
def address(course, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--IdentityProvider.token=test",
    ]
    private = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "RUNTIME", "DATA")}
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            command("formgrader", "--course", course, *options), env=os.environ | private, stderr=log
        )
    try:
        while "is running at" not in (text := (tmp_path / "log").read_text()):
            assert server.poll() is None, text
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        tab = browser.new_page()
        tab.set_default_timeout(90_000)
        tab.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        yield tab
        browser.close()


def assert_markup_stayed_text(page):
    assert page.evaluate("window.ran") is None
    assert page.locator("#planted, a[href^='javascript:window']").count() == 0
    assert page.locator("body").inner_text().count('<b id="planted">') >= 4


def test_a_mark_given_in_formgrader_reaches_export_and_feedback(course, address, page):
    page.goto(f"{address}/?token=test")
    page.get_by_role("link", name="quiz").click()
    page.wait_for_url("**/gradebook/quiz")
    page.locator("td").get_by_role("link", name="quiz").click()
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_function("document.querySelector('#test_total')?.placeholder === '2'")
    page.wait_for_load_state("networkidle")
    assert_markup_stayed_text(page)
    assert page.get_by_alt_text("A dot").evaluate("image => image.naturalWidth") == 7
    assert "7919" not in page.locator("body").inner_text()
    for box, value, api in (("#why", "2.5", "grade"), ("#why-comment", "Say <i>why</i>.", "comment")):
        with page.expect_response(f"**/api/{api}/*"):
            page.locator(box).fill(value)
            page.locator(box).blur()

    row = grade(course, "quiz", "--force")["ada"]
    assert (row["status"], row["score"], row["questions"]["why"]["score"]) == ("graded", 9.5, 2.5)
    exported = pokergrade("export", "quiz", "--course", course, expect=0)
    assert [(r["score"], r["why"]) for r in csv.DictReader(io.StringIO(exported.stdout))] == [("9.5", "2.5")]
    assert "unmarked" not in exported.stderr
    assert "9.5 / 10" in feedback_page(course, "quiz", "ada")

    page.goto((course / "feedback/ada/quiz/quiz.html").as_uri())
    assert_markup_stayed_text(page)
    assert "Say <i>why</i>." in page.locator("body").inner_text()
