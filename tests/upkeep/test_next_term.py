"""`next-term`: what comes along, what does not, and that the two courses share nothing."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.files import read_tree
from autograder.grading import following
from autograder.grading.class_list import ClassList
from autograder.store.gradebook import Gradebook
from tests.marking.editing import cells, edit, give_items, hand_in, rubric, scheme
from tests.marking.rubrics import change_item
from tests.store.test_format_2 import stored as format_2  # noqa: F401
from tests.support import Heard, code, make_course, pokergrade, save_notebook

SETTINGS = """\
timezone = "America/New_York"
[canvas]
url = "https://canvas.example.edu"
course_id = 770011
[assignments.quiz]
due = 2097-02-04 23:59:00
canvas_id = 550022
[assignments.quiz.extensions]
zq48213 = 2097-02-06  # Quillfeather is ill
"""
EDITED = [("Law of large numbers", 3), ("Untidy", -0.5)]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def everything_in(folder):
    return read_tree(folder, ignore=["__pycache__"])


def next_term(old, days=182):
    """The new course's folder, and all that was said."""
    heard = Heard()
    return Course(old, heard).next_term(old.parent / "autumn", days).root, "\n".join(heard.messages)


def configured(tmp_path, config, settings=None):
    old = make_course(tmp_path / "spring", cells(), settings)
    write(old, {"nbgrader_config.py": "c = get_config()\n" + config.replace("OLD", old.as_posix())})
    return old


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A course after its term, with a rubric that was edited, and the token of a marker."""
    old = make_course(tmp_path_factory.mktemp("taught") / "spring", cells(), SETTINGS)
    write(old, {"class.txt": "Student,ID,Email\nAda Quillfeather,zq48213,aquill@example.edu\n"})
    hand_in(old, "zq48213", "As Quillfeather sees it.")
    quiz = Course(old).assignment("quiz")
    quiz.release(zip=True, force=True)
    quiz.collect(roster=old / "class.txt")
    quiz.grade(jobs=1)
    with quiz.marking().session() as session:
        law, rate = session.questions["why"].rubric()
        change_item(session, "why", law, "Law of large numbers", 3, "Markowitz")
        change_item(session, "why", rate, "", None, "Markowitz")
        change_item(session, "why", None, "Untidy", -0.5, "Markowitz")
        session.questions["why"].lock("zq48213", "Markowitz")
    give_items(quiz, "zq48213", [0])
    quiz.adjust("zq48213", 1, "Quillfeather helped out.")
    quiz.export(output=old / "source" / "grades.dat")
    quiz.report()
    Course(old).back_up()
    return old, Course(old).markers().invite("Markowitz", "http://localhost").partition("token=")[2]


@pytest.fixture
def old(taught, tmp_path):
    return shutil.copytree(taught[0], tmp_path / "spring")


def quiz_in(course):
    return Course(course).assignment("quiz")


@pytest.mark.slow
def test_no_byte_of_the_new_course_tells_of_the_old_class(old, taught):
    write(old, {".git/HEAD": "zq48213", "source/quiz/.git/HEAD": "zq48213", "answers/quiz/a.csv": "zq48213"})
    before = everything_in(old)
    done = pokergrade("next-term", "../autumn", "--days", 182, cwd=old, expect=0)

    files = everything_in(old.parent / "autumn")
    assert set(files) == {
        *(".gitignore", "course.toml", "gradebook.db", "nbgrader_config.py", "source/quiz/quiz.ipynb")
    }
    for secret in ("zq48213", "Quillfeather", "aquill", "Markowitz", taught[1], "770011", "550022"):
        assert any(secret.encode() in data for data in before.values()), secret
        assert [name for name, data in files.items() if secret.encode() in data] == []
    assert everything_in(old) == before
    assert "quiz: due Monday 2097-08-05 23:59 EDT" in done.stdout
    left = done.stdout.partition("Left behind: ")[2].splitlines()[0].split(", ")
    assert {".git/", "answers/", "class.txt", "release/", "source/grades.dat", "submitted/"} <= set(left)


@pytest.mark.slow
def test_edited_rubrics_stay_through_release_and_grading_and_then_follow_the_source(old):
    new, _ = next_term(old)
    quiz = quiz_in(new)
    assert rubric(quiz) == EDITED and quiz.log() == [] and list(quiz.standings()) == []
    quiz.release(force=True)
    hand_in(new, "bo", "So.")
    quiz.grade(jobs=1)
    assert rubric(quiz) == EDITED
    edit(new, "why", points=8)
    quiz.grade(jobs=1)
    assert rubric(quiz) == [("Law of large numbers", 6), ("Untidy", -1)]


def follow_source(course, assignment="quiz"):
    """What `release` and `grade` do to the gradebook, without their trial."""
    with ClassList(CourseFolder.open(course), assignment, Heard(), None) as class_list:
        following.follow_source(class_list, class_list.plan)


@pytest.mark.slow
@pytest.mark.parametrize("when", ["before the copy", "after the copy", "a term later"])
@pytest.mark.parametrize("change", [{"points": 8}, {"points": 8, "source": scheme(5, 3)}])
def test_a_rubric_follows_an_edit_before_any_grading_as_it_would_in_the_old_course(old, when, change):
    if when == "before the copy":
        edit(old, "why", **change)
    new, _ = next_term(old)
    if when == "a term later":
        new = Course(new).next_term(old.parent / "winter", 91).root
    for course in (old, new):
        edit(course, "why", **change)
        follow_source(course)
        follow_source(course)
    assert rubric(quiz_in(new)) == rubric(quiz_in(old)) != EDITED


@pytest.mark.slow
def test_a_rubric_follows_renamings_and_a_second_notebook(old):
    new, _ = next_term(old)
    Course(new).rename("quiz/why", "reason")
    week = Course(new).rename("quiz", "week1")
    follow_source(new, "week1")
    save_notebook(new / "source/week1/extra.ipynb", [code("1")])
    follow_source(new, "week1")
    assert rubric(week, "quiz/reason") == EDITED


@pytest.mark.slow
def test_rubrics_come_from_a_gradebook_of_format_2_which_stays_as_it_is(format_2, tmp_path):  # noqa: F811
    before = everything_in(format_2[0])
    new = Course(format_2[0]).next_term(tmp_path / "autumn", 182).root
    assert everything_in(format_2[0]) == before
    assert rubric(quiz_in(new)) == [("Law", 3), ("Rate", 1), ("Untidy", -0.5)]
    edit(new, "why", points=8)
    follow_source(new)
    assert rubric(quiz_in(new)) == [("Law", 6), ("Rate", 2), ("Untidy", -1)]


@pytest.mark.slow
def test_a_student_or_the_old_folder_in_the_material_gets_a_warning(old):
    write(old, {"source/quiz/thanks.txt": "To Ada Quillfeather", "source/quiz/load.py": f"# {old}/data"})
    _, said = next_term(old)
    assert "thanks.txt names Ada Quillfeather" in said and "load.py names the old course's folder" in said


def test_all_kinds_of_material_come_along(tmp_path):
    old = configured(
        tmp_path,
        'import policy\nc.IncludeHeaderFooter.header = "OLD/source/header.ipynb"\nload_subconfig("base.py")\n'
        'c.AssignLatePenalties.plugin_class = "plugins.late.Late"',
    )
    lesson = old / "notes/one.ipynb"
    save_notebook(lesson, [code("![A die](img/die.png)", "markdown")])
    save_notebook(old / "source/header.ipynb", [code("# Statistics", "markdown")])
    settings = f'hand_out = ["my_tools"]\n[assignments.quiz]\nlesson = "{lesson.as_posix()}"\n'
    (old / "course.toml").write_bytes(settings.replace("\n", "\r\n").encode("utf-8-sig"))
    material = [
        *("source/quiz/data/a.csv", "source/quiz/.quiz.py.sync", "source/text/text.md", "answers/text/q.py"),
        *("notes/img/die.png", "my_tools/__init__.py", "docs/my-tools.md", "autotests.yml", "base.py"),
        *("plugins/rates.py", "numbers_of_days.py", ".gitignore"),
    ]
    others = ["notes/img/class.png", "docs/minutes.md", "plugins/roster.csv", "mail.py", "source/old/a.csv"]
    write(old, dict.fromkeys(material + others, "# text"))
    write(old, {"source/text/text.md": '```python answer="q"\nq = 1\n```\n'})
    programs = {
        "policy.py": "import numbers_of_days",
        "plugins/late.py": "from . import rates\nclass Late: ...",
    }
    write(old, programs)

    new, said = next_term(old)
    fixed = {"course.toml", "nbgrader_config.py", "source/quiz/quiz.ipynb", "source/header.ipynb"}
    assert set(everything_in(new)) == {*material, *programs, *fixed, "notes/one.ipynb"}
    assert all(name.removesuffix("a.csv") in said for name in others)
    assert (
        (new / "course.toml").read_bytes().endswith(b'[assignments.quiz]\r\nlesson = "notes/one.ipynb"\r\n')
    )
    assert CourseFolder.open(new).option("header", "", "IncludeHeaderFooter") == "source/header.ipynb"


def test_a_course_of_stock_nbgrader_keeps_its_layout_and_its_gradebooks_dates_move(tmp_path):
    old = configured(
        tmp_path,
        'c.CourseDirectory.source_directory = "master"\nc.CourseDirectory.db_url = "sqlite:///db/book.db"\n'
        'c.CourseDirectory.directory_structure = "{assignment_id}/{nbgrader_step}/{student_id}"',
    )
    write(old, {"quiz/submitted/ada/quiz.ipynb": "{}", "db/notes.txt": ""})
    (old / "source/quiz").rename(old / "quiz/master")
    with Gradebook(CourseFolder.open(old), "quiz", print) as book, book.writing():
        book.write_due_date(datetime(2020, 2, 3, 12, tzinfo=UTC))

    new, said = next_term(old, 7)
    assert set(everything_in(new)) == {
        ".gitignore",
        "nbgrader_config.py",
        "quiz/master/quiz.ipynb",
        "db/book.db",
    }
    assert (new / "nbgrader_config.py").read_bytes() == (old / "nbgrader_config.py").read_bytes()
    with Gradebook(CourseFolder.open(new), "quiz", print) as book:
        assert book.due_date("") == datetime(2020, 2, 10, 12, tzinfo=UTC)
    assert "quiz: due Monday 2020-02-10 12:00 UTC" in said and "which has passed" in said


@pytest.mark.parametrize(
    "config",
    [
        'c.CourseDirectory.root = "OLD"\nc.CourseDirectory.db_url = "sqlite:///OLD/gradebook.db"',
        'c.NbGrader.course_directory = "OLD"\nc.CourseDirectory.source_directory = "OLD/source"',
        'c.CourseDirectory.submitted_directory = "../handed-in"\nc.NbGrader.db_url = "sqlite:///../book.db"',
        'c.CourseDirectory.directory_structure = "OLD/{nbgrader_step}/{student_id}/{assignment_id}"',
        'here = "OLD"\nif here:\n    c.CourseDirectory.root = here\nc.CourseDirectory["db_url"] = "sqlite:///../b"',
    ],
)
def test_the_new_course_uses_no_folder_or_gradebook_of_the_old(tmp_path, config):
    new, said = next_term(configured(tmp_path, config))
    opened = CourseFolder.open(new)
    steps = ("source", "release", "submitted", "autograded", "feedback")
    places = [opened.gradebook, *(opened.path(step, "quiz", "ada") for step in steps)]
    assert opened.root == new and all(place.resolve().is_relative_to(new) for place in places)
    assert opened.assignments() == ["quiz"] and list(opened.warnings()) == [] and "now sets" in said


def test_options_of_the_users_own_configuration_and_of_json_are_overridden_too(tmp_path, monkeypatch):
    old = configured(tmp_path, "")
    write(
        tmp_path, {"jupyter/nbgrader_config.py": f'c.CourseDirectory.db_url = "sqlite:///{old.as_posix()}/b"'}
    )
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "jupyter"))
    options = {"root": str(old), "student_id_exclude": "ada", "course_id": "stats"}
    write(old, {"nbgrader_config.json": json.dumps({"CourseDirectory": options})})
    opened = CourseFolder.open(next_term(old)[0])
    assert opened.gradebook == tmp_path / "autumn/gradebook.db"
    assert json.loads((opened.root / "nbgrader_config.json").read_text()) == {
        "CourseDirectory": {"course_id": "stats"}
    }


@pytest.mark.parametrize(
    ("exchange", "expected"),
    [("OLD/../exchange", ("exchange", "stats-autumn")), ("OLD/exchange", ("autumn/exchange", "stats"))],
)
def test_the_old_class_cannot_be_collected_from_the_exchange(tmp_path, exchange, expected):
    old = configured(tmp_path, f'c.CourseDirectory.course_id = "stats"\nc.Exchange.root = "{exchange}"')
    opened = CourseFolder.open(next_term(old)[0])
    folder, course_id = expected
    assert (tmp_path / opened.config.Exchange.root).resolve() == tmp_path / folder
    assert opened.course_id == course_id


def test_lists_of_students_are_taken_out_of_the_configuration(tmp_path):
    students = """\
# Ada joined late.
c.CourseDirectory.db_students = [
    dict(id="ada", last_name="Quill"),  # a visitor
    {"id": "ben"},
]
c.CourseDirectory.student_id_exclude = "cy"  # has left
"""
    rest = "\n# Slow machines.\nc.Execute.timeout = 90\n"
    new, _ = next_term(configured(tmp_path, "\n" + students + rest))
    assert (new / "nbgrader_config.py").read_text() == "c = get_config()\n\n" + rest


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ('ours = [{"id": "ada"}]\nc.CourseDirectory.db_students = ours', "db_students, which names students"),
        ('c.CourseDirectory.db_students.append({"id": "ada"})', "db_students, which names students"),
        ('c.CourseDirectory.student_id_exclude = open("left.txt").read()', "FileNotFoundError"),
    ],
)
def test_what_cannot_be_mended_is_refused_and_leaves_nothing(tmp_path, config, cause):
    old = configured(tmp_path, config)
    write(old, {"left.txt": "ada"})
    with pytest.raises(UserError, match=cause):
        Course(old).next_term(tmp_path / "2027/autumn", 182)
    assert [path.name for path in tmp_path.iterdir()] == ["spring"]


def test_links_become_copies_unless_they_lead_to_students_work(tmp_path):
    old = configured(tmp_path, "")
    (old / "source").rename(tmp_path / "shared")
    write(old, {"submitted/ada/gone/quiz.ipynb": "{}"})
    try:
        (old / "source").symlink_to(tmp_path / "shared")
        (old / "source/quiz/samples").symlink_to(old / "submitted")
    except OSError:
        pytest.skip("needs symbolic links")
    new, said = next_term(old)
    assert set(everything_in(new)) == {".gitignore", "nbgrader_config.py", "source/quiz/quiz.ipynb"}
    assert not any(path.is_symlink() for path in new.rglob("*")) and "source/quiz/samples/" in said


def test_the_new_folder_must_be_empty_and_outside_the_course(tmp_path):
    old = configured(tmp_path, "")
    write(tmp_path, {"full/.hidden": "", "file": ""})
    before = everything_in(tmp_path)
    causes = {
        "full": "no empty",
        "file": "no empty",
        ".": "no empty",
        "spring": "inside",
        "spring/a": "inside",
    }
    for name, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            Course(old).next_term(tmp_path / name, 7)
    with pytest.raises(UserError, match="whole number"):
        Course(old).next_term(tmp_path / "autumn", 10**9)
    assert everything_in(tmp_path) == before

    (tmp_path / "autumn").mkdir()
    assert Course(old).next_term(tmp_path / "autumn", 7).assignment("quiz").name == "quiz"
