import shutil

import pytest

from tests.marking.course import graded_course

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@pytest.fixture
def course(tmp_path):
    return graded_course(tmp_path)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens an address for a new person. Nothing may be asked of any other server."""
    strays, people = [], []

    def open_at(address):
        people.append(person := browser.new_context(viewport={"width": 1366, "height": 768}))
        person.set_default_timeout(90_000)
        own = "/".join(address.split("/")[:3])
        person.route(
            lambda url: not url.startswith(own), lambda to: (strays.append(to.request.url), to.abort())
        )
        (page := person.new_page()).goto(address)
        return page

    open_at.strays = strays
    yield open_at
    for person in people:
        person.close()
