"""A new student's slips in a real JupyterLab: what the closing cell says, and what the saved file earns.

Each test starts from a solved hand-out, and makes its slip with the keyboard.
"""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest

from autograder import Course
from tests.authoring.shop_course import (
    FILES,
    FULL_MARKS,
    OLD_DOUBLE,
    RIGHT,
    passes_visible_checks,
    released_course,
    solved,
    write_files,
)
from tests.authoring.student import states, unwrapped, verdict
from tests.support import by_student, code, save_notebook, submit

pytestmark = pytest.mark.slow

# So that all cells are in the page, and nothing is fetched, saved or completed unasked.
LAB_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False, "renameUntitledFileOnSave": False},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return released_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The address of a JupyterLab of our own, and its folder."""
    home = tmp_path_factory.mktemp("jupyter")
    (root := home / "root").mkdir()
    for name, settings in LAB_SETTINGS.items():
        save_notebook(
            home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings", json.dumps(settings).encode()
        )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(home)) | {"JUPYTER_TOKEN": secrets.token_hex()}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += [
        "--core-mode",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=root, env=environment
    ) as process:
        try:
            yield address_of(process, home), root
        finally:
            process.terminate()


def address_of(process, home):
    """The server writes this down once it listens."""
    while process.poll() is None:
        for path in home.glob("jpserver-*.json"):
            if (text := path.read_text()).endswith("}"):
                details = json.loads(text)
                return f"http://127.0.0.1:{details['port']}/lab?token={details['token']}"
        time.sleep(0.1)
    pytest.fail("JupyterLab did not start")


@pytest.fixture(scope="module")
def page(browser, server):
    address, _ = server
    page = browser.new_page(viewport={"width": 1200, "height": 1400})
    page.set_default_timeout(90_000)
    page.route(lambda url: not url.startswith(address.partition("/lab")[0]), lambda route: route.abort())
    page.goto(address)
    page.locator(".jp-Launcher").wait_for()
    yield page
    page.close()


class Lab:
    """A notebook that is open in JupyterLab."""

    def __init__(self, page, root, path):
        self.page, self.path = page, path
        self.command("docmanager:open", path=path.relative_to(root).as_posix())
        self.wait_for("sessionContext?.session?.kernel?.status == 'idle'")

    def command(self, name, **arguments):
        """Start what a menu item starts."""
        script = "([name, options]) => { jupyterapp.commands.execute(name, options) }"
        self.page.evaluate(script, [name, arguments])

    def wait_for(self, condition):
        self.page.wait_for_function(f"jupyterapp.shell.currentWidget?.{condition}")

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.evaluate("jupyterapp.shell.currentWidget.dispose()")

    def select(self, cell_id):
        script = "id => jupyterapp.shell.currentWidget.content.widgets.findIndex(cell => cell.model.id == id)"
        cell = self.page.locator(".jp-Notebook .jp-Cell").nth(self.page.evaluate(script, cell_id))
        cell.locator(".jp-InputPrompt, .jp-InputPlaceholder-prompt").first.click()
        self.page.keyboard.press("Escape")
        return cell

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text, keep=False):
        """Put text into the selected cell, in place of what it holds or after that."""
        self.press("Enter")
        self.page.locator(".jp-Cell.jp-mod-active .cm-focused").wait_for()
        self.press("ControlOrMeta+End" if keep else "ControlOrMeta+a")
        self.page.keyboard.insert_text(text)
        self.press("Escape")

    def answer(self, cell_id, text, keep=False):
        self.select(cell_id)
        self.type(text, keep)

    def add_cell(self, below, text, *keys):
        self.select(below)
        self.press("b", *keys)
        self.type(text)

    def paste_copy(self, cell_id, below):
        """Leaves the copy selected."""
        count = self.page.locator(".jp-Notebook .jp-Cell").count()
        self.select(cell_id)
        self.press("c")
        self.select(below)
        self.press("v")
        self.wait_for(f"content.widgets.length == {count + 1}")

    def run(self, cell):
        """Run the selected cell, and return what it prints."""
        count = "jupyterapp.shell.currentWidget.content.activeCell.model.executionCount"
        before = self.page.evaluate(count)
        self.press("ControlOrMeta+Enter")
        self.page.wait_for_function(f"before => ![null, before].includes({count})", arg=before)
        return "".join(cell.locator(".jp-OutputArea-output").all_inner_texts())

    def save(self):
        with self.page.expect_response(
            lambda response: response.request.method == "PUT" and self.path.name in response.url
        ):
            self.press("ControlOrMeta+s")
        self.wait_for("context.model.dirty === false")

    def closing_says(self):
        return self.run(self.select("pokergrade-closing"))

    def save_and_check(self):
        self.save()
        return self.closing_says()


@pytest.fixture
def lab(course, server, page, request):
    _, root = server
    folder = root / request.node.name
    write_files(folder, FILES)
    lab = Lab(page, root, save_notebook(folder / "quiz.ipynb", solved(course)))
    yield lab
    lab.close()


@pytest.fixture
def grade(course, lab):
    """Hands in the saved file, with any others, and returns its standing."""

    def hand_in(*other_files):
        student = f"s{len(list(course.glob('submitted/*')))}"
        for path in (lab.path, *other_files):
            submit(course, "quiz", student, path.read_bytes(), path.name)
        return by_student(Course(course).assignment("quiz").grade([student]))[student]

    return hand_in


def test_a_copy_under_a_new_name_is_ready(lab, grade):
    lab.paste_copy("double", below="why")
    lab.type("def broken_double(x):\n    return 0")
    said = lab.save_and_check()
    assert verdict(said) == "Ready" and states(said) == RIGHT
    assert "`def broken_double(x):` is a copy of an answer cell" in unwrapped(said)
    standing = grade()
    assert (standing.status, standing.score) == ("graded", FULL_MARKS)


def test_an_old_copy_below_the_answer_is_not_ready_until_it_is_deleted(lab, grade):
    lab.answer("double", OLD_DOUBLE)
    lab.paste_copy("double", below="double")
    lab.answer("double", "def double(x):\n    return x * 2")
    said = lab.save_and_check()
    assert verdict(said) == "Not ready" and "a copy of its answer cell defines `double` again" in unwrapped(
        said
    )
    assert grade().score == FULL_MARKS - 2

    lab.select("double")
    lab.press("ArrowDown", "d", "d")
    assert verdict(lab.save_and_check()) == "Ready"
    assert grade().score == FULL_MARKS


def test_an_own_module_must_be_handed_in_too(lab, grade):
    module = save_notebook(lab.path.with_name("mine.py"), b"def add_up():\n    return 465\n")
    lab.answer("total", "import mine\ntotal = mine.add_up()")
    said = lab.save_and_check()
    assert (
        verdict(said) == "Nearly ready"
        and "needs mine.py" in unwrapped(said)
        and "Hand that in too" in unwrapped(said)
    )
    assert not passes_visible_checks(grade())
    assert grade(module).score == FULL_MARKS


def test_paths_outside_the_folder_are_not_ready(lab, grade):
    above = save_notebook(lab.path.parents[1] / "number.txt", b"465")
    lab.answer("total", "total = int(open('../number.txt').read())")
    assert lab.run(lab.select("total")) == ""
    lab.answer("quad", f"FOUR = int(open({str(above)!r}).read(1))\nquad = lambda x: FOUR * x")
    assert lab.run(lab.select("quad")) == ""
    said = lab.save_and_check()
    assert states(said) == RIGHT | {"total": "failed", "quad": "failed"} and verdict(said) == "Not ready"
    assert "uses ../number.txt, outside" in unwrapped(said) and f"uses {above}, outside" in unwrapped(said)
    above.unlink()  # The grading machine is not the student's.
    assert grade().score == FULL_MARKS - 3


def test_a_deleted_cell_whose_name_lives_on_is_not_ready(lab, grade):
    lab.add_cell("setup", "FOUR = 4")
    lab.run(lab.page.locator(".jp-Cell.jp-mod-active"))
    lab.press("d", "d")
    lab.answer("quad", "def quad(x):\n    return FOUR * x\nprint(quad(1))")
    assert lab.run(lab.select("quad")).strip() == "4"
    said = lab.save_and_check()
    assert verdict(said) == "Not ready" and "`FOUR` exists in your running kernel" in unwrapped(said)
    assert not passes_visible_checks(grade())


def test_a_written_answer_must_be_saved_in_its_own_cell(lab, grade):
    def is_blank():
        return next(question.blank for question in grade().questions if question.key == "why")

    lab.answer("why", "YOUR ANSWER HERE")
    said = lab.save_and_check()
    assert verdict(said) == "Not ready" and states(said) == RIGHT | {"why": "unanswered"}
    assert is_blank()

    lab.add_cell("why", "It evens out in the long run.", "m")
    said = lab.save_and_check()
    assert verdict(said) == "Not ready" and "Your words are below the answer cell" in unwrapped(said)
    assert not is_blank()  # The grader moves them in.

    lab.answer("why", "It evens out.")
    saved_at = time.strftime("saved at %H:%M:%S", time.localtime(lab.path.stat().st_mtime))
    said = lab.closing_says()
    assert verdict(said) == "Not ready" and saved_at in said
    assert verdict(lab.save_and_check()) == "Ready"


def test_a_forbidden_helper_is_named(lab, grade):
    lab.answer("double", "from shop import doubled as two\ndef double(x):\n    return two(x)")
    said = lab.save_and_check()
    assert verdict(said) == "Not ready" and "It uses `shop.doubled`" in unwrapped(said)
    standing = grade()
    assert standing.status == "review" and [note.code for note in standing.notes] == ["borrowed"]


def test_a_cell_over_the_time_limit_is_stopped(lab, grade):
    lab.answer("total", "import time\ntime.sleep(20)\ntotal = 465")
    said = lab.save_and_check()
    assert states(said) == RIGHT | {"total": "failed"} and "more than the limit of 3 seconds" in unwrapped(
        said
    )
    assert not passes_visible_checks(grade())


def test_a_game_is_played_by_keyboard_after_run_all(server, page):
    _, root = server
    cells = [code("import poker_helpers\npoker_helpers.play_kuhn()"), code("print('The', 'end')")]
    lab = Lab(page, root, save_notebook(root / "game.ipynb", cells))
    lab.command("notebook:run-all-cells")
    page.get_by_text("The end").wait_for()
    game = page.locator("poker-kuhn")
    game.get_by_role("button", name="Bet 1").click()
    lab.press("Enter", "Space", "Enter", "Enter", "d", "d")  # The last two would delete the cell.
    assert game.get_by_text("Hands played: 3.").is_visible()
    lab.close()
