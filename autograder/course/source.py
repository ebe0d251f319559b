"""An assignment's source files, read cheaply: enough to tell whether anything changed."""

import importlib.util
import json
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from autograder.analysis.imports import imports, module_of
from autograder.course.folder import CourseFolder, bundled_course
from autograder.course.options import options_of, steady
from autograder.course.settings import TOOLKIT
from autograder.errors import UserError
from autograder.files import CLUTTER, code_digest, digest, list_files, read_tree
from autograder.notes import listed
from autograder.text import decode_text

_SKIP_TAG = ("skip_cells_with_tag", "skip-execution", "Execute")
_SHAPE_THE_TESTS = ("InstantiateTests", "ClearSolutions", "ClearHiddenTests", "ClearMarkScheme")


@dataclass(frozen=True)
class Source:
    notebooks: dict[str, dict[str, Any]]  # parsed JSON, by name without .ipynb
    files: dict[str, bytes]  # their side files, and the packages that the course hands out
    code: str  # of all code cells
    max_score: float
    fingerprint: str
    staff_files: dict[str, bytes]  # which only tests see
    options: str  # a digest of what else decides scores, which older gradebooks did not record
    frames: list[dict[str, Any]]  # the cells of the header and the footer


def read_source(course: CourseFolder, assignment: str) -> Source:
    notebooks = {path.stem: _read_notebook(path) for path in course.source_notebooks(assignment)}
    files = read_tree(course.path("source", assignment), (*course.ignored, "*.ipynb"))
    staff = _staff_files(course, assignment)
    files = {name: data for name, data in files.items() if name not in staff}
    cells = [cell for notebook in notebooks.values() for cell in notebook["cells"]]
    code = _code_of(cells)
    is_framed = course.option("enabled", True, "IncludeHeaderFooter")
    names = [course.option(part, "", "IncludeHeaderFooter") for part in ("header", "footer") if is_framed]
    frames = [cell for name in names if name for cell in _read_notebook(course.root / name)["cells"]]
    cells += frames
    for package in course.settings.hand_out:
        files.update(_package_files(course, package))
    if imports(_code_of(cells), TOOLKIT) and TOOLKIT not in map(module_of, files):
        files.update(_package_files(course, TOOLKIT))
    texts = [
        (cell.get("cell_type"), "".join(cell["source"]), cell["metadata"].get("nbgrader")) for cell in cells
    ]
    stubs = sorted((name, options) for name, options in course.config.items() if name.startswith("Clear"))
    fingerprint = digest(
        list(notebooks),
        texts,
        [(name, steady(options)) for name, options in stubs if options],
        list(files),
        *files.values(),
        *(x for pair in staff.items() for x in pair),
    )
    points, options = round(sum(map(_points, cells), 0.0), 6), _options_digest(course, assignment, cells)
    return Source(notebooks, files, code, points, fingerprint, staff, options, frames)


def _code_of(cells: list[dict[str, Any]]) -> str:
    return "\n".join("".join(cell["source"]) for cell in cells if cell.get("cell_type") == "code")


def is_skipped(course: CourseFolder, cell: dict[str, Any]) -> bool:
    """Only a setup cell can be: a test that is skipped would give its points away."""
    tags, marks = cell["metadata"].get("tags"), cell["metadata"].get("nbgrader") or {}
    if not isinstance(tags, list) or any(map(marks.get, ("grade", "solution", "task"))):
        return False
    return cell.get("cell_type") == "code" and course.option(*_SKIP_TAG) in tags


def autotests_file(course: CourseFolder, assignment: str) -> Path:
    """The assignment's own comes before the course's."""
    name = course.option("autotest_filename", "autotests.yml", "InstantiateTests")
    own = course.path("source", assignment) / name
    return own if own.exists() else course.root / name


def _options_digest(course: CourseFolder, assignment: str, cells: list[dict[str, Any]]) -> str:
    delimiter = course.option("autotest_delimiter", "AUTOTEST", "InstantiateTests")
    templates = autotests_file(course, assignment)
    has_autotests = templates.is_file() and any(delimiter in "".join(cell["source"]) for cell in cells)
    return digest(
        templates.read_bytes() if has_autotests else b"",
        [number for number, cell in enumerate(cells) if is_skipped(course, cell)],
        [steady(options_of(course.config, step)) for step in _SHAPE_THE_TESTS],
        sorted(course.ignored),
        steady(course.late_policy),
    )


def _staff_files(course: CourseFolder, assignment: str) -> dict[str, bytes]:
    """A misspelt name is an error, since the file would be handed out."""
    names, folder = course.settings.of(assignment).staff_files, course.path("source", assignment)
    found: dict[str, bytes] = {}
    paths = list_files(folder, (*CLUTTER, "*.ipynb"), follow_links=True) if names else {}
    for name in names:
        wanted = PurePosixPath(name.replace("\\", "/"))
        if not (matches := [file for file in paths if PurePosixPath(file).is_relative_to(wanted)]):
            raise UserError(
                f"course.toml names {name!r} in `staff_files`, but {folder} has no such file. "
                f"Its files are: {listed(paths, most=20) or 'none'}."
            )
        found |= {file: paths[file].read_bytes() for file in matches}
    return found


def _points(cell: dict[str, Any]) -> float:
    marks = cell["metadata"].get("nbgrader", {})
    try:
        return float(marks["points"]) if marks.get("grade") or marks.get("task") else 0.0
    except (LookupError, TypeError, ValueError):
        return 0.0  # building the plan names this fault


def _read_notebook(path: Path) -> dict[str, Any]:
    try:
        notebook = json.loads(decode_text(path.read_bytes()))
        for cell in notebook["cells"]:
            "".join(cell["source"])
            cell["metadata"].get("nbgrader")
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read: {error}. Restore it from a good copy.") from None
    except (LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is not a version 4 notebook. Open it in Jupyter and save it.") from None
    return notebook


def _package_files(course: CourseFolder, package: str) -> dict[str, bytes]:
    """The course's own copy of a package comes before the installed one."""
    places = [course.root / package, course.root / f"{package}.py", bundled_course() / package]
    if package.isidentifier() and (spec := importlib.util.find_spec(package)) and spec.origin:
        origin = Path(spec.origin)
        places.append(origin.parent if spec.submodule_search_locations else origin)
    for place in places:
        if place.is_dir():
            return {f"{package}/{name}": data for name, data in read_tree(place).items()}
        if place.is_file():
            return {place.name: place.read_bytes()}
    raise UserError(
        f"course.toml hands out {package!r}, which is neither in {course.root} nor installed. "
        "Put it there, or take it out of `hand_out`."
    )


def tests_digest(course: CourseFolder, assignment: str, source: Source) -> str:
    """Due dates are left out: they change the penalty, not what the code earned."""
    settings, own = course.settings, course.settings.of(assignment)
    rules = [settings.review_if_uses, own.review_if_uses]
    rules += [(key, *question.review_if_uses) for key, question in sorted(own.questions.items())]
    is_separated = not course.is_stock_nbgrader and bool(settings.separates(assignment))
    tests = digest(source.fingerprint, rules, is_separated, *course.editable(assignment))
    return f"{tests}+{source.options}"


def setup_digest(course: CourseFolder, assignment: str, tests: str, seconds: float | None) -> str:
    """Our own code is in, so that an upgrade which mends a wrong grade reaches those graded before it."""
    limits = {name: float(value) for name, value in vars(course.limits(seconds)).items()}
    modes = course.settings.separates(assignment), course.settings.carries_forward(assignment)
    return f"{tests}:{digest(limits, *modes, code_digest())}"


def has_tests(setup: str, tests: str) -> bool:
    """Whether work with this setup digest met these tests, as far as the release that graded it recorded."""
    return tests.startswith(setup.partition(":")[0])
