"""An assignment's source files, read cheaply: enough to tell whether anything changed.

Building a plan needs nbgrader, which is slow to import. This module reads the notebooks as plain JSON, and
makes two digests that are stored with each result:

- `tests_digest` covers all that the staff wrote and that decides a score. If it changes, results are
  "outdated".
- `setup_digest` adds the limits, `shared_data` and our own code. If it changes, `grade` runs the work again.

Gradebooks hold these digests, so a change to what goes into them outdates every class's results.
"""

import importlib.util
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from autograder.analysis.imports import imports, module_of
from autograder.course.folder import CourseFolder, bundled_course
from autograder.course.notebook_files import nbgrader_metadata, read_notebook
from autograder.course.options import options_of, with_stable_repr
from autograder.course.settings import TOOLKIT
from autograder.course.texts.agreement import unstamped
from autograder.course.texts.finding import patterns_for
from autograder.course.texts.syncing import sync_texts
from autograder.errors import UserError
from autograder.files import CLUTTER, code_digest, digest, list_files, read_tree
from autograder.notes import listed

_STEPS_THAT_SHAPE_TESTS = ("InstantiateTests", "ClearSolutions", "ClearHiddenTests", "ClearMarkScheme")

_Cell = dict[str, Any]  # as parsed JSON


@dataclass(frozen=True)
class Source:
    """What is in an assignment's folder in source/, before any of nbgrader's release steps."""

    notebooks: dict[str, dict[str, Any]]  # parsed JSON, by name without .ipynb
    files: dict[str, bytes]  # their side files, and the packages that the course hands out
    code: str  # of all code cells, without those of the header and the footer
    max_score: float
    fingerprint: str  # a digest of the cells and the files
    staff_files: dict[str, bytes]  # which only tests see
    options: str  # a digest of the options in nbgrader_config.py that decide scores
    frames: list[dict[str, Any]]  # the cells of the header and the footer


def read_source(course: CourseFolder, assignment: str) -> Source:
    """Read an assignment's source, once any text and its notebook agree.

    Raises UserError for a file that is missing or faulty.
    """
    text_patterns = [
        pattern for text in sync_texts(course, assignment) for pattern in patterns_for(text.name)
    ]
    notebooks = {path.stem: unstamped(read_notebook(path)) for path in course.source_notebooks(assignment)}
    side_files = read_tree(course.path("source", assignment), (*course.ignored, *text_patterns, "*.ipynb"))
    staff_files = _staff_files(course, assignment)
    own_cells = [cell for notebook in notebooks.values() for cell in notebook["cells"]]
    frames = frame_cells(course, "header") + frame_cells(course, "footer")
    cells = own_cells + frames

    files = {name: data for name, data in side_files.items() if name not in staff_files}
    for package in course.settings.hand_out:
        files.update(package_files(course, package))
    if imports(_code_of(cells), TOOLKIT) and TOOLKIT not in map(module_of, files):
        files.update(package_files(course, TOOLKIT))

    return Source(
        notebooks=notebooks,
        files=files,
        code=_code_of(own_cells),
        max_score=round(sum(map(_points, cells), 0.0), 6),
        fingerprint=_fingerprint(course, list(notebooks), cells, files, staff_files),
        staff_files=staff_files,
        options=_options_digest(course, assignment, cells),
        frames=frames,
    )


def is_skipped(course: CourseFolder, cell: _Cell) -> bool:
    """Whether a cell is tagged as not to be run.

    Only a setup cell can be: a test that is skipped would give its points away.
    """
    tags = cell["metadata"].get("tags")
    if not isinstance(tags, list) or is_part_of_question(cell) or cell.get("cell_type") != "code":
        return False
    return course.option("skip_cells_with_tag", "skip-execution", "Execute") in tags


def is_part_of_question(cell: _Cell) -> bool:
    """Whether a source cell is an answer, a test or a task."""
    return any(nbgrader_metadata(cell).get(flag) for flag in ("grade", "solution", "task"))


def autotests_file(course: CourseFolder, assignment: str) -> Path:
    """The file with nbgrader's templates for autotests. The assignment's own comes before the course's."""
    name = course.option("autotest_filename", "autotests.yml", "InstantiateTests")
    in_assignment = course.path("source", assignment) / name
    return in_assignment if in_assignment.exists() else course.root / name


def tests_digest(course: CourseFolder, assignment: str, source: Source) -> str:
    """A digest of all that the staff wrote and that decides a score.

    Due dates and `credit` are left out: they change how a result counts, not what the code earned.
    """
    settings = course.settings.of(assignment)
    review_rules = [course.settings.review_if_uses, settings.review_if_uses]
    for key, question in sorted(settings.questions.items()):
        if question.model_fields_set - {"credit"}:
            review_rules.append((key, *question.review_if_uses))
    is_isolated = not course.is_stock_nbgrader and bool(course.settings.separates(assignment))
    tests = digest(source.fingerprint, review_rules, is_isolated, *course.editable(assignment))
    return f"{tests}+{source.options}"


def setup_digest(course: CourseFolder, assignment: str, tests: str, seconds: float | None) -> str:
    """The `tests_digest`, then a colon, then a digest of how those tests are run.

    Our own code is in it, so that an upgrade which mends a wrong grade reaches those graded before it.
    """
    limits = {name: float(value) for name, value in vars(course.limits(seconds)).items()}
    separates = course.settings.separates(assignment)
    carries_forward = course.settings.carries_forward(assignment)
    shared_folders = course.settings.shared_folders(assignment)
    return f"{tests}:{digest(limits, separates, carries_forward, shared_folders, code_digest())}"


def _fingerprint(
    course: CourseFolder,
    notebook_names: list[str],
    cells: list[_Cell],
    files: dict[str, bytes],
    staff_files: dict[str, bytes],
) -> str:
    """A digest of all that a hand-out is made from. Outputs and other metadata do not count."""
    texts = [(cell.get("cell_type"), _text_of(cell), cell["metadata"].get("nbgrader")) for cell in cells]
    stub_options = [
        (step, with_stable_repr(options))
        for step, options in sorted(course.config.items())
        if step.startswith("Clear") and options
    ]
    parts: list[object] = [notebook_names, texts, stub_options, list(files), *files.values()]
    for name, data in staff_files.items():
        parts += [name, data]
    return digest(*parts)


def _options_digest(course: CourseFolder, assignment: str, cells: list[_Cell]) -> str:
    delimiter = course.option("autotest_delimiter", "AUTOTEST", "InstantiateTests")
    templates = autotests_file(course, assignment)
    has_autotests = templates.is_file() and any(delimiter in _text_of(cell) for cell in cells)
    return digest(
        templates.read_bytes() if has_autotests else b"",
        [index for index, cell in enumerate(cells) if is_skipped(course, cell)],
        [with_stable_repr(options_of(course.config, step)) for step in _STEPS_THAT_SHAPE_TESTS],
        sorted(course.ignored),
        with_stable_repr(course.late_policy),
    )


def _text_of(cell: _Cell) -> str:
    return "".join(cell["source"])  # which may be a list of lines


def _code_of(cells: list[_Cell]) -> str:
    return "\n".join(_text_of(cell) for cell in cells if cell.get("cell_type") == "code")


def _points(cell: _Cell) -> float:
    metadata = nbgrader_metadata(cell)
    try:
        return float(metadata["points"]) if metadata.get("grade") or metadata.get("task") else 0.0
    except (LookupError, TypeError, ValueError):
        return 0.0  # building the plan names this fault


def frame_cells(course: CourseFolder, option: Literal["header", "footer"]) -> list[_Cell]:
    """The cells that nbgrader puts above each notebook, or below it."""
    is_enabled = course.option("enabled", True, "IncludeHeaderFooter")
    name = course.option(option, "", "IncludeHeaderFooter")
    return read_notebook(course.root / name)["cells"] if is_enabled and name else []


def _staff_files(course: CourseFolder, assignment: str) -> dict[str, bytes]:
    """The files that `staff_files` names. A misspelt name is an error, since the file would be handed out."""
    names = course.settings.of(assignment).staff_files
    if not names:
        return {}
    folder = course.path("source", assignment)
    paths = list_files(folder, (*CLUTTER, "*.ipynb"), follow_links=True)
    found = {}
    for name in names:
        file_or_folder = PurePosixPath(name.replace("\\", "/"))
        matches = [file for file in paths if PurePosixPath(file).is_relative_to(file_or_folder)]
        if not matches:
            raise UserError(
                f"course.toml names {name!r} in `staff_files`, but {folder} has no such file. "
                f"Its files are: {listed(paths, 20) or 'none'}."
            )
        for file in matches:
            found[file] = paths[file].read_bytes()
    return found


def package_places(course: CourseFolder, package: str) -> list[Path]:
    """Where a package or a module to hand out may be. The course's own copy comes before an installed one."""
    places = [course.root / package, course.root / f"{package}.py", bundled_course() / package]
    spec = importlib.util.find_spec(package) if package.isidentifier() else None
    if spec and spec.origin:
        origin = Path(spec.origin)
        places.append(origin.parent if spec.submodule_search_locations else origin)
    return places


def package_files(course: CourseFolder, package: str) -> dict[str, bytes]:
    """The files of a package or a module to hand out, from the first of its places that exists."""
    for place in package_places(course, package):
        if place.is_dir():
            return {f"{package}/{name}": data for name, data in read_tree(place).items()}
        if place.is_file():
            return {place.name: place.read_bytes()}
    raise UserError(
        f"course.toml hands out {package!r}, which is neither in {course.root} nor installed. "
        "Put it there, or take it out of `hand_out`."
    )
