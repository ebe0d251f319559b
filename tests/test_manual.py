"""The manual's commands and examples, taken from its pages and run."""

import json
import re
import shlex
import zipfile

import pytest

from autograder.cli import app
from autograder.course.settings import (
    AssignmentSettings,
    CanvasSettings,
    LtiSettings,
    QuestionSettings,
    Settings,
    SiteSettings,
    TermSettings,
    read_settings,
)
from autograder.sandbox.limits import Limits
from tests.support import (
    QUIZ_ANSWERS,
    REPO,
    grade,
    handout,
    make_course,
    pokergrade,
    reference_answers,
    submit,
)

pytestmark = pytest.mark.slow

PAGES = [REPO / "README.md", *sorted((REPO / "docs").glob("*.md"))]


def text_of(page):
    return (REPO / "docs" / page).read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.MULTILINE | re.DOTALL)


def run_block(block, folder):
    """Returns the folder that the commands end in. `mark`, which waits for a person, has its own tests."""
    for program, *arguments in map(shlex.split, block.splitlines()):
        if program == "cd":
            folder = folder / arguments[0]
        elif arguments[0] != "mark":
            assert program == "pokergrade"
            pokergrade(*arguments, cwd=folder, expect=0)
    return folder


def test_a_term_from_release_to_upload(tmp_path):
    set_up, *term = blocks("instructors.md", "sh")
    course = run_block(set_up, tmp_path)
    with zipfile.ZipFile(course / "submissions.zip", "w") as archive:
        notebook = handout(course, "whowin", reference_answers(course, "whowin"))
        archive.writestr("quillada_48213_9917001_whowin.ipynb", json.dumps(notebook))
    (course / "gradebook.csv").write_text('Student,ID,Section,Whowin (5521)\n"Quill, Ada",48213,A,\n')
    for block in term:
        run_block(block, course)
    assert '"Quill, Ada",48213,A,17' in (course / "upload.csv").read_text()
    assert all(
        (course / name).is_file()
        for name in ("release/whowin.zip", "reports/whowin.html", "whowin-feedback-canvas.zip")
    )


def test_the_guide_to_writing_questions_quotes_the_example():
    example = (REPO / "examples/kiosk.py").read_text(encoding="utf-8")
    assert [block for block in blocks("writing-questions.md", "python") if block not in example] == []


def test_writing_a_course_then_fixing_a_test(tmp_path):
    [commands] = blocks("writing-questions.md", "sh")
    course = run_block(commands, tmp_path)
    assert (course / "release/kiosk.zip").is_file()

    (course / "source/kiosk/kiosk.ipynb").unlink()
    (course / "source/kiosk/kiosk.py").unlink()
    path = course / "source/kiosk/kiosk.md"
    [text] = re.findall(r"(?ms)^````markdown\n(.*?)^````", text_of("text-sources.md"))
    path.write_text(text)
    flawed = {"spread": "def spread(n):\n    return max(n) - min(n[:3])"}
    submit(course, "kiosk", "me", handout(course, "kiosk", flawed))
    assert grade(course, "kiosk")["me"]["score"] == 2
    path.write_text(text.replace("[9, -1, 3]", "[9, 3, 5, -1]"))
    assert grade(course, "kiosk")["me"]["questions"]["spread"]["message"] == "The list may be in any order."


def test_an_existing_course(tmp_path):
    course = make_course(tmp_path, settings=None, assignment="ps1")
    submit(course, "ps1", "ada", handout(course, "ps1", QUIZ_ANSWERS))
    for block in blocks("nbgrader.md", "sh"):
        run_block(block, course)
    assert grade(course, "ps1")["ada"]["score"] == 7


@pytest.mark.parametrize("page", ["course-toml.md", "term.md", "canvas.md"])
def test_sample_settings_are_valid(tmp_path, page):
    for block in blocks(page, "toml"):
        (tmp_path / "course.toml").write_text(block, encoding="utf-8")
        assert read_settings(tmp_path / "course.toml").of("whowin") != AssignmentSettings()


def test_every_command_and_setting_is_in_the_reference():
    commands = [command.callback.__name__.replace("_", "-") for command in app.registered_commands]
    assert [name for name in commands if f"| `{name}" not in text_of("commands.md")] == []
    tables = (
        Settings,
        AssignmentSettings,
        QuestionSettings,
        TermSettings,
        SiteSettings,
        CanvasSettings,
        LtiSettings,
    )
    settings = {name for table in tables for name in table.model_fields} | set(vars(Limits()))
    settings -= {"limits", "assignments", "questions", "term", "site", "canvas", "lti"}
    assert [name for name in settings if f"`{name}`" not in text_of("course-toml.md")] == []


def test_the_index_leads_to_every_page():
    linked = re.findall(r"\]\(([\w-]+\.md)\)", text_of("index.md"))
    assert {page.name for page in (REPO / "docs").glob("*.md")} == {"index.md", *linked}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
