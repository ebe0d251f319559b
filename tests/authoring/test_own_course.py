"""A course that has nothing to do with poker: how it starts, and what its hand-outs hold."""

import base64
import re
import shutil

import pytest

from autograder import Course
from autograder.authoring.requirements import needed_packages
from autograder.files import read_tree
from tests.support import (
    REPO,
    answer,
    automatic_scores,
    checks,
    code,
    files_in,
    given,
    handout,
    make_course,
    nbgrader,
    pokergrade,
    save_notebook,
    submit,
)


def test_from_nothing_to_a_hand_out_in_four_commands(tmp_path):
    root = tmp_path / "Stats 101"
    pokergrade("init", root, "--empty", expect=0)
    assert sorted(read_tree(root)) == [".gitignore", "course.toml", "nbgrader_config.py"]
    for command in (["new", "hw"], ["check", "hw"], ["release", "hw", "--zip"]):
        pokergrade(*command, cwd=root, expect=0)
    assert (
        sorted(read_tree(root / "source")) == ["hw/hw.ipynb", "hw/hw.py"] and not (root / "answers").exists()
    )
    files = read_tree(root, ignore=("*.zip", ".pokergrade*")) | files_in(root / "release/hw.zip")
    assert [name for name, data in files.items() if re.search(rb"(?i)poker(?!grade)", data)] == []


def test_new_writes_a_notebook_and_a_bank_if_asked(tmp_path):
    course = Course.create(tmp_path, empty=True)
    paths = course.new("hw", ipynb=True)
    assert paths == [tmp_path / "source/hw/hw.ipynb", tmp_path / "answers/hw/median.py"]
    assert list(read_tree(tmp_path / "source")) == ["hw/hw.ipynb"]


def test_init_puts_no_text_beside_a_notebook_of_ones_own(tmp_path):
    make_course(tmp_path, assignment="whowin")
    Course.create(tmp_path)
    assert not (tmp_path / "source/whowin/whowin.py").exists()
    assert "'euler54.py'" in (tmp_path / "nbgrader_config.py").read_text()


SETTINGS = """\
hand_out = ["poker_helpers", "tools", "units", "for_lessons"]
[assignments.quiz]
lesson = "lesson.ipynb"
"""


def test_a_hand_out_holds_the_packages_that_it_imports_and_names_the_libraries(tmp_path):
    cells = [
        given("setup", "import json, tools"),
        answer("total", "import pandas\ntotal = pandas.Series([1, 2]).sum()"),
        checks("test_total", 1, "import yaml\nassert total == 3, 'Add them up.'"),
    ]
    root = make_course(tmp_path, cells, SETTINGS)
    (root / "tools.py").write_text("import units\n")
    (root / "units.py").write_text("def later():\n    import dateutil\n")
    (root / "for_lessons.py").write_text("import PIL\n")
    save_notebook(root / "lesson.ipynb", [code("import for_lessons, nbchecks\ntable.plot()")])

    folder, archive, single, _ = Course(root).assignment("quiz").release(zip=True, single=True)
    assert sorted(read_tree(folder)) == ["quiz.ipynb", "tools.py", "units.py"]
    zipped = files_in(archive)
    assert {name.split("/")[1] for name in zipped} == {
        *("HOW-TO.txt", "quiz.ipynb", "lesson-lesson.ipynb"),
        *("tools.py", "units.py", "for_lessons.py", "nbchecks"),
    }
    assert b"install jupyterlab matplotlib pandas pillow python-dateutil\n" in zipped["quiz/HOW-TO.txt"]
    packed = re.search(r"UEsD[\w+/=]+", single.read_text())[0]  # how a zip starts, in base64
    carried = {name.split("/")[0] for name in files_in(base64.b64decode(packed))}
    assert carried == {"tools.py", "units.py", "for_lessons.py", "nbchecks"}


@pytest.mark.parametrize(
    ("text", "needed"),
    [
        ('pd.read_csv("tools/a.csv")', {"tools"}),
        ("%run tools.py", {"tools"}),
        ("importlib.import_module('tools')", {"tools"}),
        ("Do without `tools` and 'toolsmiths'.", set()),
    ],
)
def test_a_package_can_be_needed_without_an_import(text, needed):
    assert needed_packages(text, {}, ["tools"]) == needed


RIGHT = {
    "clean": "clean = notes.dropna().groupby('day', as_index=False).first().sort_values('cones')",
    "plot_sales": "import seaborn\n\ndef plot_sales(table):\n"
    "    plt.figure()\n    return seaborn.scatterplot(table, x='celsius', y='cones')",
    "model": "from sklearn.pipeline import make_pipeline\nfrom sklearn.preprocessing import StandardScaler\n"
    "model = make_pipeline(StandardScaler(), LinearRegression()).fit(clean[['celsius']], clean['cones'])",
    "least_sure": "least_sure = 'C'",
}
WRONG = {
    "clean": "clean = notes.dropna()",
    "plot_sales": "def plot_sales(table):\n    return table.plot.scatter('cones', 'celsius')",
    "model": "model = LinearRegression().fit(clean[['celsius']], clean['day'])",
    "least_sure": "least_sure = ['a', 'b', 'c']",
}


@pytest.mark.slow
def test_the_example_is_sound_and_scores_the_same_under_stock_nbgrader(tmp_path):
    root = tmp_path / "ours"
    course = Course.create(root, empty=True)
    (root / "source/kiosk").mkdir()
    shutil.copy(REPO / "examples/kiosk.py", root / "source/kiosk")
    kiosk = course.assignment("kiosk")
    proof = kiosk.check()
    assert (proof.gaps, proof.advice) == ([], [])
    kiosk.release()

    for student, answers in [("ada", RIGHT), ("ben", WRONG)]:
        submit(root, "kiosk", student, handout(root, "kiosk", answers))
    stock = shutil.copytree(root, tmp_path / "stock")
    ada, ben = kiosk.grade()
    assert [(standing.status, standing.score) for standing in (ada, ben)] == [("graded", 8), ("graded", 0)]
    assert "still there twice" in ben.questions[0].message
    nbgrader(stock, "autograde", "kiosk")
    assert automatic_scores(stock, "kiosk") == automatic_scores(root, "kiosk")
