"""One small assignment of 5 points, in each format."""

from autograder import Course
from autograder.course import CourseFolder
from autograder.course.source import read_source

PERCENT = """\
# %% [markdown]
# **Question 1.** Define `spread(numbers)`.

# %%
import math

# %% answer="spread"
def spread(numbers):
    ### BEGIN SOLUTION
    return max(numbers) - min(numbers)
    ### END SOLUTION

# %% test="test_spread" points=2
### BEGIN HIDDEN TESTS
assert spread([9, -1, 3]) == 10, "The list may be in any order."
### END HIDDEN TESTS

# %% editable=true
spread([1, 2])

# %% [markdown] answer="why" points=3
# ### BEGIN SOLUTION
# One far value decides it.
# ### END SOLUTION
"""

MARKDOWN = """\
**Question 1.** Define `spread(numbers)`.

```python
import math
```

```python answer="spread"
def spread(numbers):
    ### BEGIN SOLUTION
    return max(numbers) - min(numbers)
    ### END SOLUTION
```

```python test="test_spread" points=2
### BEGIN HIDDEN TESTS
assert spread([9, -1, 3]) == 10, "The list may be in any order."
### END HIDDEN TESTS
```

```python editable=true
spread([1, 2])
```

<!-- #region answer="why" points=3 -->
### BEGIN SOLUTION
One far value decides it.
### END SOLUTION
<!-- #endregion -->
"""

MYST = (
    MARKDOWN.replace('```python answer="spread"', "```{code-cell}\n:answer: spread")
    .replace(
        '```python test="test_spread" points=2', "```{code-cell}\n---\ntest: test_spread\npoints: 2\n---"
    )
    .replace("```python editable=true", "```{code-cell}\n:editable: true")
    .replace("```python", "```{code-cell}")
    .replace('<!-- #region answer="why" points=3 -->', '+++ {"answer": "why", "points": 3}\n')
    .replace("<!-- #endregion -->\n", "")
)
LIGHT = PERCENT.replace("# %%", "# +")


def text_course(root, text=PERCENT, name="hw.py"):
    """An empty course, and then this text. Returns the text's path."""
    Course.create(root, empty=True)
    path = root / "source" / "hw" / name
    path.parent.mkdir()
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def cells_of(text_path):
    """The cells of its notebook, as any command would now read them."""
    course = CourseFolder.open(text_path.parents[2])
    cells = read_source(course, text_path.parent.name).notebooks[text_path.stem]["cells"]
    return [cell | {"source": "".join(cell["source"])} for cell in cells]


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
