"""From a launch to the score in the gradebook, in Chromium, against Open edX's own LTI code."""

import importlib.util
import json
import subprocess
import sys

import pytest
import requests

from autograder import Course
from tests.handin.term import WRONG_DOUBLE, notebook_of, open_course
from tests.lms.lti import open_edx
from tests.support import pokergrade
from tests.web.browsing import Server, asked, button, follow, push, unlabelled
from tests.web.conftest import CHROMIUM

pytestmark = pytest.mark.slow

LABELS = {
    "issuer": "Issuer",
    "client_id": "Client ID",
    "auth_url": "Authentication URL",
    "token_url": "Token URL",
    "keys_url": "Key set URL",
}


@pytest.fixture
def site(tmp_path):
    open_course(tmp_path / "course")
    with Server(tmp_path / "course", "serve") as server:
        yield server


@pytest.fixture
def lms(tmp_path, site):
    """Open edX's values for [lti]."""
    if not importlib.util.find_spec("lti_consumer"):
        pytest.skip("needs the extra `open-edx`")
    arguments = [sys.executable, open_edx.__file__, tmp_path, f"http://127.0.0.1:{site.port}"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.kill()


@pytest.fixture
def new_browser():
    """Opens an address in a browser of its own, which blocks third-party cookies."""
    if not CHROMIUM:
        pytest.skip("no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--test-third-party-cookie-phaseout"]
        )

        def open_at(address):
            person = browser.new_context()
            person.set_default_timeout(60_000)
            (page := person.new_page()).goto(address)
            return page

        yield open_at


def leave_frame(page):
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open quiz in a new tab").click()
    opened.value.wait_for_load_state()
    return opened.value


def cookies_sent_from_frame(page):
    """Launch again with a cookie of the kind that a frame would get, were they not blocked."""
    probe = {
        "name": "probe",
        "value": "1",
        "domain": "127.0.0.1",
        "path": "/",
        "secure": True,
        "sameSite": "None",
    }
    page.context.add_cookies([probe])
    with page.expect_response("**/lti/launch") as launch:
        page.reload()
    return launch.value.request.all_headers().get("cookie", "")


def test_from_a_launch_to_the_score_in_open_edxs_gradebook(site, lms, new_browser):
    root, edx = site.course, lms["issuer"]
    ana = new_browser(site.link)
    follow(follow(ana, "LMS"), "paste the values by hand")
    assert unlabelled(ana) == []
    for name, label in LABELS.items():
        ana.get_by_label(label).fill(lms[name])
    push(ana, "Connect")

    # No launch binds the course, though a student's is the first.
    for name, action in (("ada", "view"), ("tess", "choose")):
        page = new_browser(f"{edx}/{name}/{action}")
        assert "No course is confirmed" in page.frame_locator("iframe").locator(".hint").inner_text()
    tess = page
    ana.reload()
    [offer] = ana.locator("#confirm form").all_inner_texts()
    assert open_edx.COURSE in offer and "Tess Marlow" in offer
    push(ana, "Confirm")

    tess.reload()
    tess.frame_locator("iframe").get_by_role("button", name="Link to quiz").click()
    tess.frame_locator("iframe").get_by_text("successfully saved").wait_for()
    tess.goto(f"{edx}/tess/view")
    marking = leave_frame(tess)
    assert marking.url.endswith("/a/quiz/") and "Marking as Tess Marlow (LMS)" in marking.inner_text("header")

    # Her launch has brought the class list. Di is not on the roster, whose Cy has no email address.
    ana.reload()
    assert "2 matched, 1 in doubt" in ana.inner_text("#students") and unlabelled(ana) == []
    push(ana, "A new student")
    button(ana, "Make an instructor").focus()
    assert "change any grade" in asked(ana, "Enter")
    push(ana, "Make them an instructor")
    tess.goto(f"{edx}/tess/tab")
    tess.wait_for_url("**/teach/a/quiz/")

    ada = new_browser(f"{edx}/ada/view")
    ada.frame_locator("iframe").get_by_text("signed in as Ada Quill").wait_for()
    assert cookies_sent_from_frame(ada) == ""
    ada = leave_frame(ada)
    di = new_browser(f"{edx}/di/tab")
    for student, changes in ((ada, {}), (di, {"double": WRONG_DOUBLE})):
        student.wait_for_url("**/my/a/quiz/")
        notebook = {
            "name": "quiz.ipynb",
            "mimeType": "application/json",
            "buffer": notebook_of(root, **changes),
        }
        student.set_input_files("[type=file]", notebook)
        push(student, "Hand in")
        student.get_by_text("Received, as attempt 1.").wait_for()

    quiz = Course(root).assignment("quiz")
    pokergrade("grade", "quiz", cwd=root, expect=0)
    quiz.mark("ada", "why", 2)
    assert "di@example.edu is held back" in pokergrade("publish", "quiz", "--yes", cwd=root, expect=1).stdout
    assert set(requests.get(f"{edx}/gradebook").json()) == {"ada"}

    quiz.mark("di@example.edu", "why", 0)
    tess.goto(f"http://127.0.0.1:{site.port}/teach/a/quiz/return/")
    button(tess, "See what would change").click()
    button(tess, "Post this one to the LMS").click()
    tess.get_by_text("Posted 1 of 1.").wait_for()
    gradebook = requests.get(f"{edx}/gradebook").json()
    assert {name: entry["points"] for name, entry in gradebook.items()} == pytest.approx(
        {"ada": 45, "di": 25}
    )

    link = gradebook["di"]["comment"].split()[-1]
    di.goto(link)
    assert "5 / 10" in di.inner_text("body")
    assert "You are not signed in" in new_browser(link).inner_text("body")
    assert "0 to post, 2 up to date" in pokergrade("publish", "quiz", cwd=root, expect=0).stdout
