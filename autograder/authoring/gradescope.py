"""Making a Gradescope autograder zip.

It holds pokergrade itself (see `installable`), Gradescope's two scripts, and the assignment as a `Bundle`.
`backends.gradescope_run` is what runs at the other end.
"""

from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from autograder.authoring.check import releasable_plan
from autograder.authoring.installable import installable_files, is_published
from autograder.authoring.requirements import imported_distributions
from autograder.backends.gradescope_results import VISIBILITIES
from autograder.backends.gradescope_run import Bundle
from autograder.checker.file_access import required_files
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically, zip_bytes
from autograder.grading.fallback import described
from autograder.model import Credit, Plan, Role, code_in
from autograder.notes import listed

_TEMPLATES = Path(__file__).with_name("gradescope_files")
_SCRIPTS = ("setup.sh", "run_autograder")
_BUILD_BACKEND = "pack_wheel.py"


def write_autograder_zip(
    course: CourseFolder,
    assignment: str,
    output: Path,
    visibility: str,
    packages: Sequence[str],
    require_sandbox: bool,
    force: bool,
    tell: Callable[[str], None],
) -> None:
    """Write an assignment's zip to `output`, and `tell` staff how to set Gradescope up for it.

    `visibility` is when the results of hidden tests are shown. `packages` are installed there besides those
    that the notebooks import. Raises `Refused` where `release` would.
    """
    if visibility not in VISIBILITIES:
        raise UserError(f"--visibility is one of {', '.join(VISIBILITIES)}, and not {visibility!r}.")
    _check_output_path(course, output)
    for package in packages:
        _check_requirement(package)
    plan = releasable_plan(course, assignment, "No zip was written.", force, tell)

    files = installable_files([*_published_distributions(plan), *packages])
    for name in (*_SCRIPTS, _BUILD_BACKEND):
        # A checkout on Windows may have line ends that bash cannot read.
        files[name] = (_TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n")
    credits = course.settings.of(assignment).credits
    files |= Bundle(plan, course.settings.preload, visibility, require_sandbox, credits).files()
    write_atomically(output, zip_bytes(files, executable=_SCRIPTS))
    for line in _setup_advice(course, plan):
        tell(line)


def _check_output_path(course: CourseFolder, output: Path) -> None:
    """Raise `UserError` unless `output` is a zip file outside every folder that goes to students."""
    if output.is_dir() or output.suffix.lower() != ".zip":
        raise UserError(f"--output must name a .zip file, such as autograder.zip, and not {output}.")
    for name in course.assignments():
        for folder in (course.path("source", name), course.path("release", name), course.path("release", "")):
            if folder.resolve() != course.root and output.resolve().is_relative_to(folder.resolve()):
                raise UserError(f"{folder} goes to students, and the zip has solutions. Put it elsewhere.")


def _check_requirement(package: str) -> None:
    """Raise `UserError` unless `package` is a requirement that an index can meet."""
    try:
        is_usable = not Requirement(package).url
    except InvalidRequirement:
        is_usable = False
    if not is_usable:
        raise UserError(
            f"--with takes a package's name, such as scipy or 'scipy>=1.11', and not {package!r}."
        )


def _published_distributions(plan: Plan) -> Iterator[str]:
    """Yield the installed distributions that the notebooks, or the modules beside them, import."""
    for module, names in imported_distributions(code_in(plan.cells), plan.files | plan.staff_files).items():
        for name in names:
            if not is_published(metadata.distribution(name)):
                raise UserError(
                    f"{plan.assignment} imports {module}, which was installed from a folder or a link, so "
                    f"Gradescope cannot fetch it. Add {module!r} to `hand_out` in course.toml."
                )
            yield name


def _setup_advice(course: CourseFolder, plan: Plan) -> Iterator[str]:
    scored = [cell for cell in plan.cells if cell.points is not None]
    credits = course.settings.of(plan.assignment).credits
    in_total = [cell for cell in scored if credits.get(str(cell.question)) in (None, Credit.EVERYONE)]
    points = sum(cell.points or 0.0 for cell in in_total if cell.role is Role.TEST)
    yield f"In Gradescope, set Autograder Points to {points:g}. The zip holds the solutions: keep it private."
    if by_hand := [f"{cell.question} ({cell.points:g})" for cell in scored if cell.role is not Role.TEST]:
        yield f"Enable manual grading there, and add these to the outline: {', '.join(by_hand)}."
    if Credit.BONUS in credits.values():
        yield "For the bonus to count, let the score pass the maximum in the scoring settings there."
    if course.settings.of(plan.assignment).due:
        yield "The zip applies no due date or late penalty: those of course.toml are left out."
    if not plan.separate:
        yield "These tests run in the students' process, where their code could read one or fake a pass."
    if shared := [*plan.shared.folders, *required_files(plan, plan.staff_files)]:
        yield f"The zip holds no shared data. Put it at the same paths in the image: {listed(shared, 20)}."
    yield from described(plan)
