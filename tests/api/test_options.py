"""Each option of nbgrader's that can change a score or a hand-out is honoured, or named in a warning."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from nbgrader import converters, plugins, preprocessors
from nbgrader.coursedir import CourseDirectory

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.course.options import CONFIGURABLES
from autograder.course.source import read_source, setup_digest
from autograder.course.source import tests_digest as digest_of_tests
from autograder.store.migration import was_graded_with
from tests.support import (
    REPO,
    Heard,
    answer,
    checks,
    code,
    handout,
    make_course,
    plan_of,
    pokergrade,
    save_notebook,
    submit,
)

CELLS = [answer("n", "n = 1"), checks("test_n", 1, "assert n == 1")]
SKIPPED = code("input()") | {"metadata": {"tags": ["skip-execution"]}}


def configured(root, config, settings=None, cells=CELLS):
    (make_course(root, cells, settings) / "nbgrader_config.py").write_text(config)
    return CourseFolder.open(root)


def setup_of(root):
    course = CourseFolder.open(root)
    return setup_digest(course, "quiz", digest_of_tests(course, "quiz", read_source(course, "quiz")), None)


def test_our_table_agrees_with_the_installed_nbgrader():
    steps = [getattr(preprocessors, name) for name in preprocessors.__all__ if name != "GetGrades"]
    others = [CourseDirectory, converters.Autograde, converters.GenerateAssignment]
    for kind in (*steps, *others, plugins.LateSubmissionPlugin):
        part = CONFIGURABLES[kind.__name__]
        assert kind.section_names()[2:] == [*part.parents, kind.__name__]
        assert set(part.honoured.split()) <= set(kind.class_traits(config=True))


@pytest.mark.parametrize(
    "line",
    [
        "c.Execute.timeout_func = len",
        "c.ExecutePreprocessor.interrupt_on_timeout = False",
        "c.NotebookClient.kernel_name = 'other'",
        "c.Execute.error_on_timeout = None",
        "c.Execute.timeuot = 5",
        "c.NbGraderPreprocessor.enabled = False",
        "c.ClearOutput.enabled = False",
        "c.IgnorePattern.enabled = True",
        "c.Autograde.autograde_preprocessors = []",
        "c.GenerateAssignment.preprocessors.append('mine.Step')",
        "c.BaseConverter.pre_convert_hook = 'mine.hook'",
        "c.Exporter.preprocessors = ['mine.Step']",
        "c.CourseDirectory.notebook_id = 'part*'",
        "c.CourseDirectory.max_dir_size = 5",
    ],
)
def test_an_option_that_we_pass_over_is_named(tmp_path, line):
    [warning] = configured(tmp_path, line).warnings()
    assert ".".join(line.split()[0].split(".")[1:3]) in warning


def test_options_that_are_honoured_or_cannot_matter_are_silent(tmp_path):
    config = (REPO / "nbgrader_config.py").read_text() + (
        "c.Exchange.root = '/srv'\nc.Application.log_level = 10\nc.AutogradeApp.force = True\n"
        "c.FormgradeExtension.debug = False\nc.NbGrader.course_id = 'old'\nc.Execute.startup_timeout = 9\n"
        "c.ExecutePreprocessor.interrupt_on_timeout = True\nc.LockCells.lock_all_cells = True"
    )
    course = configured(tmp_path, config)
    assert (list(course.warnings()), course.course_id) == ([], "old")


def test_a_command_warns_once_and_a_rerun_does_so_without_nbgrader(tmp_path):
    configured(tmp_path, "c.Autograde.sanitize_preprocessors = []")
    save_notebook(tmp_path / "source/more/more.ipynb", CELLS)
    assert pokergrade("release", cwd=tmp_path, expect=0).stderr.count("Autograde.sanitize_preprocessors") == 1
    config = "from nbgrader.preprocessors import *\nc.Autograde.sanitize_preprocessors = [ClearOutput]\n"
    configured(tmp_path, config + "c.GenerateFeedback.preprocessors = [GetGrades]")
    run = [sys.executable, "-X", "importtime", "-m", "autograder", "grade", "quiz"]
    printed = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "Autograde.sanitize_preprocessors" in printed and " nbgrader\n" not in printed


@pytest.mark.parametrize(
    ("config", "settings", "flag", "expected"),
    [
        ("", None, None, (30, 600)),
        ("c.Execute.timeout = 5", "", None, (5, 600)),
        ("c.ExecutePreprocessor.timeout = 900", None, None, (900, 18000)),
        ("c.Execute.timeout = 7\nc.NotebookClient.timeout = 8", None, None, (7, 600)),
        ("c.Execute.timeout = None", "[limits]\nsubmission_seconds = 600", None, (86400, 600)),
        ("c.NotebookClient.timeout = -1", None, None, (86400, 1728000)),
        ("c.Execute.timeout = 90", "[limits]\nseconds = 30", None, (30, 600)),
        ("c.Execute.timeout = 90", "[limits]\nseconds = 30", 700, (700, 14000)),
    ],
)
def test_which_time_limit_wins(tmp_path, config, settings, flag, expected):
    limits = configured(tmp_path, config, settings).limits(flag)
    assert (limits.seconds, limits.submission_seconds) == expected


@pytest.mark.parametrize(
    "line",
    [
        "c.Execute.timeout = '60'",
        "c.CourseDirectory.ignore = '*.md'",
        "c.Autograde.exclude_overwriting = {'quiz': 'work.py'}",
    ],
)
def test_a_value_of_the_wrong_kind_is_named(tmp_path, line):
    with pytest.raises(UserError, match=line.split()[0][2:]):
        setup_of(configured(tmp_path, line).root)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("nbgrader_config.py", "c.ExecutePreprocessor.timeout = 60"),
        ("nbgrader_config.json", json.dumps({"Execute": {"timeout": 60}})),
        ("nbgrader_config.py", "c.Execute.skip_cells_with_tag = 'other'"),
        ("nbgrader_config.py", "c.InstantiateTests.sanitizers = {'python3': lambda text: text}"),
        ("nbgrader_config.py", "c.ClearOutput.remove_metadata_fields = {'a', 'b', 'c', 'd'}"),
        ("nbgrader_config.py", "c.NbGrader.ignore = ['*.csv']"),
        ("nbgrader_config.py", "c.AutogradeApp.exclude_overwriting = {'quiz': ['work.py']}"),
        ("nbgrader_config.py", "c.LateSubmissionPlugin.penalty_method = 'zero'"),
        ("autotests.yml", "new"),
        ("source/quiz/autotests.yml", "new"),
    ],
)
def test_a_change_that_bears_on_scores_regrades_once(tmp_path, name, text):
    configured(tmp_path, "", cells=[SKIPPED, *CELLS, checks("test_auto", 1, visible="### AUTOTEST n")])
    (tmp_path / "autotests.yml").write_text("old")
    before = setup_of(tmp_path)
    (tmp_path / name).write_text(text)
    assert before != setup_of(tmp_path) == setup_of(tmp_path)


def test_only_a_setup_cell_is_skipped_and_its_tag_outdates_scores(tmp_path):
    course = configured(tmp_path, "", cells=[code("input()"), *CELLS])
    before = setup_of(tmp_path)
    tagged = [cell | {"metadata": cell["metadata"] | SKIPPED["metadata"]} for cell in (SKIPPED, *CELLS)]
    make_course(tmp_path, tagged, None)
    assert [cell.is_skipped for cell in plan_of(tmp_path, "quiz").cells] == [True, False, False]
    tests = digest_of_tests(course, "quiz", read_source(course, "quiz"))
    assert not was_graded_with(before, tests) and was_graded_with(setup_of(tmp_path), tests)


def test_the_root_may_lie_elsewhere_and_have_a_configuration_of_its_own(tmp_path):
    configured(tmp_path / "real", "c.Execute.timeout = 7")
    (tmp_path / "nbgrader_config.py").write_text("c.CourseDirectory.root = 'real'")
    course = CourseFolder.open(tmp_path, CourseFolder.open(tmp_path))
    assert (course.assignments(), course.limits().seconds, list(course.warnings())) == (["quiz"], 7, [])
    assert course.gradebook == tmp_path / "real/gradebook.db"
    shutil.rmtree(tmp_path / "real")
    with pytest.raises(UserError, match="CourseDirectory.root .* no such folder"):
        CourseFolder.open(tmp_path)


def test_a_root_that_is_gone_or_is_another_courses_gives_way_to_the_folder(tmp_path, monkeypatch):
    moved = configured(tmp_path / "moved", f"c.CourseDirectory.root = {str(tmp_path / 'gone')!r}")
    assert moved.root == tmp_path / "moved" and "does not exist" in next(moved.warnings())
    (tmp_path / "nbgrader_config.py").write_text(f"c.CourseDirectory.root = {str(moved.root)!r}")
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(tmp_path))
    other = configured(tmp_path / "other", "")
    assert other.root == tmp_path / "other" and "not set by this course" in next(other.warnings())
    (tmp_path / "empty").mkdir()
    assert Course(tmp_path / "empty").assignment("quiz").name == "quiz"


def test_which_files_are_handed_out_and_which_count_in_grading(tmp_path):
    config = (
        "c.CourseDirectory.include = ['*.py', '*.csv']\nc.CourseDirectory.max_file_size = 1\n"
        "c.CourseDirectory.ignore.append('old*')\nc.Autograde.exclude_overwriting = {'quiz': ['work.py']}"
    )
    test = "import os, work\nassert work.N == 2 and open('key.txt').read() and not os.path.exists('old')"
    configured(tmp_path, config, cells=[CELLS[0], checks("test_files", 1, test)])
    for name, text in {"work.py": "N = 2", "key.txt": "k", "big.csv": "1" * 1001, "old.csv": "1"}.items():
        (tmp_path / "source/quiz" / name).write_text(text)
    hw = Course(tmp_path, heard := Heard()).assignment("quiz")
    folder, archive = hw.release(zip=True)
    assert sorted(path.name for path in folder.iterdir()) == ["quiz.ipynb", "work.py"]
    assert len(zipfile.ZipFile(archive).namelist()) == 3
    free_points, not_included, too_large = heard.messages  # work.py is handed out with its answer
    assert "blank hand-out earns 1" in free_points
    assert "include leaves key.txt" in not_included and "size leaves big.csv" in too_large

    for student, number in (("ada", 2), ("ben", 3)):
        own = submit(tmp_path, "quiz", student, handout(tmp_path, "quiz", {"n": "n = 1"})).parent
        (own / "work.py").write_text(f"N = {number}")
        save_notebook(own / "old/data.csv", b"1")
    assert [standing.score for standing in hw.grade()] == [1, 0]
