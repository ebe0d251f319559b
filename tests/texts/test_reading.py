"""What a text means, however it was saved, and where its mistakes are."""

import pytest

from autograder import Course
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.errors import UserError
from tests.support import code, save_notebook
from tests.texts.samples import LIGHT, MARKDOWN, MYST, PERCENT, cells_of, text_course


def summary(cells):
    rows = []
    for cell in cells:
        marks = cell["metadata"].get("nbgrader", {})
        flags = [flag for flag in ("grade", "solution", "locked", "task") if marks.get(flag)]
        rows.append((cell["cell_type"], flags, marks.get("points"), cell["source"].split("\n")[0]))
    return rows


EXPECTED = [
    ("markdown", ["locked"], None, "**Question 1.** Define `spread(numbers)`."),
    ("code", ["locked"], None, "import math"),
    ("code", ["solution"], None, "def spread(numbers):"),
    ("code", ["grade", "locked"], 2, "### BEGIN HIDDEN TESTS"),
    ("code", [], None, "spread([1, 2])"),
    ("markdown", ["grade", "solution"], 3, "### BEGIN SOLUTION"),
]
SAVED = {
    "clean": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "tabs": lambda text: (
        text.replace("    ", "\t").replace('" points', '"\tpoints').replace("%% ", "%%\t").encode()
    ),
    "blank lines": lambda text: ("\n\n" + text.replace("\n\n", "\n\n \n\n") + "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "single quotes": lambda text: text.replace('"spread"', "'spread'").replace("=true", "=True").encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(("name", "text"), [("hw.py", PERCENT), ("hw.md", MARKDOWN)], ids=["py", "md"])
def test_the_kinds_of_cell_however_the_text_was_saved(tmp_path, name, text, saved):
    assert summary(cells_of(text_course(tmp_path, SAVED[saved](text), name))) == EXPECTED


@pytest.mark.parametrize(("name", "text"), [("hw.py", LIGHT), ("hw.md", MYST)], ids=["light", "myst"])
def test_other_formats_of_jupytext(tmp_path, name, text):
    assert summary(cells_of(text_course(tmp_path, text, name))) == EXPECTED


def test_a_task(tmp_path):
    text = '# %% [markdown] task="poster" points=1.5\n# Make a poster.\n'
    assert summary(cells_of(text_course(tmp_path, text))) == [
        ("markdown", ["locked", "task"], 1.5, "Make a poster.")
    ]


def test_a_comment_stays_a_comment_and_a_magic_comes_alive(tmp_path):
    text = PERCENT.replace("import math", "# %matplotlib inline\n# copy the table\n# Why?\n# answer = 1")
    assert (
        cells_of(text_course(tmp_path, text))[1]["source"]
        == "%matplotlib inline\n# copy the table\n# Why?\n# answer = 1"
    )


def test_only_python_fences_are_cells(tmp_path):
    text = "```bash\npip install pandas\n```\n\n```python3\nx = 1\n```\n\n" + MARKDOWN
    cells = cells_of(text_course(tmp_path, text, "hw.md"))
    found = [(cell["cell_type"], cell["source"]) for cell in cells[:2]]
    assert found == [("markdown", "```bash\npip install pandas\n```"), ("code", "x = 1")]


MISTAKES = [
    # The file, a change to it, the line, and words of the message.
    ("hw.py", 'answer="spread"', 'anwser="spread"', 7, "Did you mean `answer`"),
    ("hw.py", 'answer="spread"', "answer=spread", 7, "quotes"),
    ("hw.py", 'answer="spread"', "answer=“spread”", 7, "straight quotes"),
    ("hw.py", 'answer="spread"', 'answer "spread"', 7, "cannot be read"),
    ("hw.py", 'answer="spread"', 'answer="the spread"', 7, "cannot be a cell's id"),
    ("hw.py", 'answer="spread"', 'answer="a" test="b"', 7, "both"),
    ("hw.py", 'answer="spread"', 'answer="spread" tags=3', 7, "cannot be read"),
    ("hw.py", '# %% answer="spread"', '# % answer="spread"', 7, "starts no cell"),
    ("hw.py", '# %% answer="spread"', '# %%answer="spread"', 7, "starts no cell"),
    ("hw.py", "# %% test=", "# test=", 13, "starts no cell"),
    ("hw.py", "import math", 'text = """never closed', 7, "not closed"),
    ("hw.py", "# %%\nimport", "import", 4, "Markdown cell"),
    ("hw.py", " points=2", "", 13, "needs its points"),
    ("hw.py", "points=2", 'points="two"', 13, "points=2"),
    ("hw.py", "points=2", "points=-2", 13, "0 or more"),
    ("hw.py", '" points=2', '", points=2', 13, "spaces between"),
    ("hw.py", 'test="test_spread"', 'test="spread"', 13, "line 7"),
    ("hw.py", 'test="test_spread" ', "", 13, "Only a test"),
    ("hw.py", '[markdown] answer="why"', '[markdwon] answer="why"', 21, "cannot be read"),
    ("hw.py", "points=2", "points=2  # points=5", 13, "twice"),
    ("hw.py", 'answer="why" points=3', "Answer", 21, "cannot be read"),
    ("hw.py", " points=3", "", 21, "marked by hand"),
    ("hw.py", "    ### END SOLUTION\n", "", 9, "no end solution"),
    ("hw.py", 'answer="spread"', "", 9, 'first line `answer="id"`'),
    ("hw.py", 'test="test_spread" points=2', "", 14, "non-grade cell"),
    ("hw.py", "# %% [markdown]\n", "# ---\n# jupyter:\n#   a: [\n# ---\n# %% [markdown]\n", 1, "YAML"),
    ("hw.md", '```python answer="spread"', '```py answer="spread"', 7, "starts no cell"),
    ("hw.md", '```python answer="spread"', '  ```python answer="spread"', 7, "starts no cell"),
    ("hw.md", "import math\n```", "import math", 3, "never ends"),
    ("hw.md", "<!-- #endregion -->", "", 24, "never ends"),
    ("hw.md", "<!-- #region ", "<!-- region ", 24, "starts no cell"),
    ("hw.md", "points=2", "pts=2", 14, "no option"),
]


@pytest.mark.parametrize(("name", "old", "new", "line", "words"), MISTAKES)
def test_a_mistake_is_told_with_its_file_and_line(tmp_path, name, old, new, line, words):
    text = PERCENT if name == "hw.py" else MARKDOWN
    assert old in text
    path = text_course(tmp_path, text.replace(old, new, 1), name)
    with pytest.raises(UserError) as raised:
        build_plan(CourseFolder.open(tmp_path), "hw")
    assert f"{path}, line {line}:" in str(raised.value) and words in str(raised.value)


def test_a_script_without_our_options_is_no_source(tmp_path):
    text_course(tmp_path, "# %% editable=true\nanswer = 42\n")
    with pytest.raises(UserError, match="hw.py is no source"):
        Course(tmp_path).assignment("hw")


def test_a_text_of_a_later_format_is_refused(tmp_path):
    path = text_course(tmp_path, "# ---\n# jupyter:\n#   pokergrade:\n#     format: 2\n# ---\n" + PERCENT)
    with pytest.raises(UserError, match="Upgrade"):
        cells_of(path)


def test_check_names_the_line_of_what_it_finds(tmp_path):
    changes = [
        ("1.** Define", "1.**\n#\n# This homework has 4 points.\n#\n# Define"),
        ("import math", "import math\nlimit = 1 / 0"),
        ("spread([1, 2])", "x = 1\n### BEGIN SOLUTON"),
        (', "The list may be in any order."', ""),
        ("# %% editable", '# %% test="test_more" points=0\nx = 2\nassert (spread([1]) == 0\n\n# %% editable'),
    ]
    text = PERCENT
    for old, new in changes:
        text = text.replace(old, new)
    text_course(tmp_path, text)
    save_notebook(tmp_path / "header.ipynb", [code("# Statistics", "markdown")])
    (tmp_path / "nbgrader_config.py").write_text("c.IncludeHeaderFooter.header = 'header.ipynb'")
    proof = Course(tmp_path).assignment("hw").check()
    gaps = proof.gaps + proof.advice

    def line_of(words):
        return text[: text.index(words)].count("\n") + 1

    for words, finding in [
        ("4 points", " states 4 points"),
        ("1 / 0", " fails with the reference"),
        ("SOLUTON", " has the marker"),
        ("assert (", " is no valid Python"),
        ("### BEGIN HIDDEN", f") has an `assert` on line {line_of('assert spread')} with no message"),
    ]:
        assert any(f"hw.py, line {line_of(words)}{finding}" in gap for gap in gaps), gaps
