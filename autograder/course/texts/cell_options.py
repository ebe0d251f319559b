"""A cell's options in a text source, and the notebook metadata that they stand for.

>>> metadata = metadata_for({"test": "test_spread", "points": 2}, "code")
>>> metadata["nbgrader"]["grade"], metadata["nbgrader"]["grade_id"]
(True, 'test_spread')
>>> options_for(metadata)
{'test': 'test_spread', 'points': 2}
"""

import math
import re
from difflib import get_close_matches
from typing import Any

from autograder.course.checksum import is_locked

Options = dict[str, Any]

KINDS = ("answer", "test", "task")  # each has the cell's id as its value
AUTOMATIC_ID = re.compile(r"auto-[0-9a-f]{8}(-\d+)?")  # of a read-only cell that the text gives no id

_JUPYTER_OPTIONS = ("tags", "jupyter", "slideshow", "deletable")  # Other metadata stands under `metadata`.
_TYPES: dict[str, tuple[Any, str]] = {
    **dict.fromkeys((*KINDS, "id"), (str, '"spread"')),
    "points": (int | float, "2"),
    "editable": (bool, "true"),
    "tags": (list, '["raises-exception"]'),
    "jupyter": (dict, '{"source_hidden": true}'),
    "slideshow": (dict, '{"slide_type": "slide"}'),
    "deletable": (bool, "false"),
    "metadata": (dict, '{"cellView": "form"}'),
    # These three hold what of a notebook's cell cannot be typed as its lines.
    "attachments": (dict, "{}"),
    "ending": (str, '"\\n"'),
    "source": (str, '"x = 1"'),
}
# What editors write into a cell as it is run or viewed. A change to these is no edit.
_PASSING_METADATA = frozenset({
    "autoscroll", "collapsed", "scrolled", "trusted", "execution", "ExecuteTime", "executionInfo",
    "outputId", "colab", "id", "vscode", "lines_to_next_cell", "lines_to_end_of_cell_marker",
})  # fmt: skip
_IDLE_METADATA = {  # what Jupyter writes to say that nothing is set
    "tags": [],
    "editable": True,
    "deletable": True,
    "slideshow": {"slide_type": ""},
    "jupyter": {},
}


class OptionError(ValueError):
    """A cell's options make no sense. The message is a sentence that says how to mend them."""


def id_in(options: Options) -> str | None:
    """The id that the options give their cell, if any."""
    return next((options[name] for name in (*KINDS, "id") if name in options), None)


# From options to metadata


def metadata_for(options: Options, cell_type: str) -> dict[str, Any]:
    """Make a cell's metadata. A read-only cell may still lack its id. Raises `OptionError`."""
    _require_known(options)
    _require_consistent(options, cell_type)
    metadata = dict(options.get("metadata", {}))
    metadata |= {name: options[name] for name in _JUPYTER_OPTIONS if name in options}
    metadata.pop("nbgrader", None)

    is_editable = options.get("editable", False)
    if is_editable and id_in(options) is None:
        return metadata
    nbgrader = {
        "grade": "points" in options and "task" not in options,
        "grade_id": id_in(options),
        "locked": "answer" not in options and not is_editable,
        "schema_version": 3,
        "solution": "answer" in options,
        "task": "task" in options,
    }
    if "points" in options:
        nbgrader["points"] = options["points"]
    return metadata | {"nbgrader": nbgrader}


def _require_known(options: Options) -> None:
    """See that each option exists, since a misspelt `answer` would hand out a solution, and has its type."""
    for name, value in options.items():
        if name not in _TYPES:
            similar = get_close_matches(str(name).lower(), _TYPES, n=1)
            advice = f"Did you mean `{similar[0]}`?" if similar else "Use answer, test, task or editable."
            raise OptionError(f"`{name}` is no option of a cell. {advice}")
        expected_type, example = _TYPES[name]
        is_flag_for_number = name == "points" and isinstance(value, bool)
        if not isinstance(value, expected_type) or is_flag_for_number:
            raise OptionError(f"Write `{name}` as in `{name}={example}`, with spaces between the options.")


def _require_consistent(options: Options, cell_type: str) -> None:
    """Hold the options to nbgrader's rules for its kinds of cell."""
    naming = [name for name in (*KINDS, "id") if name in options]
    kind = next((name for name in KINDS if name in options), None)
    cell_id = id_in(options)
    if len(naming) > 1:
        raise OptionError(f"A cell cannot have both `{naming[0]}` and `{naming[1]}`. Keep one.")
    if cell_id is not None and not re.fullmatch(r"[A-Za-z0-9_-]+", cell_id):
        raise OptionError(f"{cell_id!r} cannot be a cell's id. nbgrader takes letters, digits, - and _.")
    if options.get("editable") and kind not in (None, "answer"):
        raise OptionError(f"A {kind} cannot be editable.")
    if kind == "test" and cell_type == "markdown":
        raise OptionError('A test must be code. For a written answer, use `answer="id" points=2`.')
    if kind == "task" and cell_type != "markdown":
        raise OptionError("A task must be a Markdown cell.")

    if "points" in options:
        if kind is None:
            raise OptionError('Only a test, an answer or a task has points. Add, say, `test="test_spread"`.')
        if not 0 <= options["points"] < math.inf:
            raise OptionError(f"The points must be 0 or more, and not {options['points']}.")
    elif kind in ("test", "task"):
        raise OptionError(f"This {kind} needs its points. Add, say, `points=2`, or `points=0`.")
    elif kind == "answer" and cell_type == "markdown":
        raise OptionError("A written answer is marked by hand, and needs its points. Add, say, `points=2`.")


# From metadata to options


def options_for(metadata: dict[str, Any]) -> Options:
    """Make the options that say all that matters in a notebook cell's metadata."""
    options = _nbgrader_options(metadata.get("nbgrader") or {})
    others = {}
    for name, value in sorted(metadata.items()):
        if name == "jupyter" and isinstance(value, dict):
            value = {key: item for key, item in value.items() if key != "outputs_hidden"}
        is_idle = name in _IDLE_METADATA and value == _IDLE_METADATA[name]
        if name == "nbgrader" or name in _PASSING_METADATA or is_idle:
            continue
        if name in _JUPYTER_OPTIONS:
            options[name] = value
        else:
            others[name] = value
    if others:
        options["metadata"] = others
    return options


def _nbgrader_options(nbgrader: dict[str, Any]) -> Options:
    grade_id = nbgrader.get("grade_id") or ""
    points = nbgrader.get("points")
    if isinstance(points, float) and points.is_integer():
        points = int(points)

    if nbgrader.get("task"):
        return {"task": grade_id, "points": points}
    if nbgrader.get("solution"):
        return {"answer": grade_id, "points": points} if nbgrader.get("grade") else {"answer": grade_id}
    if nbgrader.get("grade"):
        return {"test": grade_id, "points": points}
    options: Options = {} if is_locked(nbgrader) else {"editable": True}
    if grade_id and not AUTOMATIC_ID.fullmatch(grade_id):
        options["id"] = grade_id
    return options
