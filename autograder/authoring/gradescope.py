"""Making a Gradescope autograder zip."""

from collections.abc import Callable, Iterator, Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from autograder.analysis.imports import outside_imports
from autograder.authoring.check import releasable_plan
from autograder.authoring.installable import NAME, installable_files, is_published
from autograder.backends.gradescope_results import VISIBILITIES
from autograder.backends.gradescope_run import Bundle
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically, zip_bytes
from autograder.grading.fallback import described
from autograder.model import Plan, Role, code_in

_SCRIPTS = ("setup.sh", "run_autograder")
_TEMPLATES = Path(__file__).with_name("gradescope_files")


def pack(
    course: CourseFolder,
    name: str,
    output: Path,
    visibility: str,
    packages: Sequence[str],
    strict: bool,
    force: bool,
    tell: Callable[[str], None],
) -> None:
    """Tells how to set Gradescope up. A `strict` zip refuses to grade without confinement."""
    if visibility not in VISIBILITIES:
        raise UserError(f"--visibility is one of {', '.join(VISIBILITIES)}, and not {visibility!r}.")
    _check_output(course, output)
    for package in packages:
        _check_requirement(package)
    plan = releasable_plan(course, name, "No zip was written.", force, tell)
    files = installable_files([*_imported_packages(plan), *packages])
    for name in (*_SCRIPTS, "pack_wheel.py"):
        files[name] = (_TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n")  # a Windows checkout
    files |= Bundle(plan, course.settings.preload, visibility, strict).files()
    write_atomically(output, zip_bytes(files, executable=_SCRIPTS))
    for line in _advice(course, plan):
        tell(line)


def _check_output(course: CourseFolder, output: Path) -> None:
    if output.is_dir() or output.suffix.lower() != ".zip":
        raise UserError(f"--output must name a .zip file, such as autograder.zip, and not {output}.")
    for name in course.assignments():
        for folder in (course.path("source", name), course.path("release", name), course.path("release", "")):
            if folder.resolve() != course.root and output.resolve().is_relative_to(folder.resolve()):
                raise UserError(f"{folder} goes to students, and the zip has solutions. Put it elsewhere.")


def _check_requirement(package: str) -> None:
    try:
        if not Requirement(package).url:
            return
    except InvalidRequirement:
        pass
    raise UserError(f"--with takes a package's name, such as scipy or 'scipy>=1.11', and not {package!r}.")


def _imported_packages(plan: Plan) -> Iterator[str]:
    """The installed distributions that the notebooks, or the modules handed out with them, import."""
    installed = metadata.packages_distributions()
    for module in outside_imports(
        code_in(plan.cells), plan.files | plan.staff_files, filter(str.isidentifier, installed)
    ):
        for name in sorted(set(installed[module]) - {NAME}):
            if not is_published(metadata.distribution(name)):
                raise UserError(
                    f"{plan.assignment} imports {module}, which was installed from a folder or a link, so "
                    f"Gradescope cannot fetch it. Add {module!r} to `hand_out` in course.toml."
                )
            yield name


def _advice(course: CourseFolder, plan: Plan) -> Iterator[str]:
    boxes = [cell for cell in plan.cells if cell.points is not None]
    tested = sum(cell.points or 0.0 for cell in boxes if cell.role is Role.TEST)
    yield f"In Gradescope, set Autograder Points to {tested:g}. The zip holds the solutions: keep it private."
    if by_hand := [f"{cell.question} ({cell.points:g})" for cell in boxes if cell.role is not Role.TEST]:
        yield f"Enable manual grading there, and add these to the outline: {', '.join(by_hand)}."
    if course.settings.of(plan.assignment).due:
        yield "The zip applies no due date or late penalty: those of course.toml are left out."
    if not plan.separate:
        yield "These tests run in the students' process, where their code could read one or fake a pass."
    yield from described(plan)
