"""Making a Gradescope autograder zip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from autograder.analysis.imports import imports
from autograder.authoring.check import release_faults
from autograder.authoring.installable import NAME, installable_files, is_published
from autograder.authoring.trials import open_trials
from autograder.backends.gradescope_bundle import Bundle
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import write_atomically, zip_bytes
from autograder.model import Plan, Role

_SCRIPTS = ("setup.sh", "run_autograder")
_TEMPLATES = Path(__file__).with_name("gradescope_files")


@dataclass(frozen=True)
class Packed:
    faults: list[str]  # if there are any, nothing was written
    advice: list[str] = field(default_factory=list)


def pack(
    course: CourseFolder,
    assignment: str,
    output: Path,
    visibility: str,
    require_sandbox: bool,
    packages: Sequence[str],
) -> Packed:
    _check_output(course, output)
    for package in packages:
        _check_requirement(package)
    with open_trials(course, assignment) as trials:
        plan, faults = trials.plan, release_faults(course, trials)
    if faults:
        return Packed(faults)
    files = installable_files([*_imported_packages(plan), *packages])
    for name in (*_SCRIPTS, "pack_wheel.py"):
        files[name] = (_TEMPLATES / name).read_bytes().replace(b"\r\n", b"\n")  # a Windows checkout
    files |= Bundle(plan, course.settings.preload, visibility, require_sandbox).files()
    write_atomically(output, zip_bytes(files, executable=_SCRIPTS))
    return Packed([], list(_advice(course, plan)))


def _check_output(course: CourseFolder, output: Path) -> None:
    if output.is_dir() or output.suffix.lower() != ".zip":
        raise UserError(f"--output must name a .zip file, such as autograder.zip, and not {output}.")
    for name in course.assignments():
        for folder in (course.path("source", name), course.path("release", name), course.path("release", "")):
            if folder.resolve() != course.root and output.resolve().is_relative_to(folder.resolve()):
                raise UserError(
                    f"The zip holds the solutions, and what is in {folder} goes to students. "
                    "Choose another --output."
                )


def _check_requirement(package: str) -> None:
    try:
        if not Requirement(package).url:
            return
    except InvalidRequirement:
        pass
    raise UserError(f"--with takes a package's name, such as scipy or 'scipy>=1.11', and not {package!r}.")


def _imported_packages(plan: Plan) -> Iterator[str]:
    """The installed distributions that the notebooks, or the modules handed out with them, import."""
    texts = [cell.source for nb in plan.notebooks for cell in nb.cells if cell.cell_type == "code"]
    texts += [data.decode("utf-8", "replace") for name, data in plan.files.items() if name.endswith(".py")]
    code, handed_out = "\n".join(texts), {name.partition("/")[0].removesuffix(".py") for name in plan.files}
    for module, names in sorted(metadata.packages_distributions().items()):
        if module in handed_out or not module.isidentifier() or not imports(code, module):
            continue
        for name in sorted(set(names) - {NAME}):
            if not is_published(metadata.distribution(name)):
                raise UserError(
                    f"{plan.assignment} imports {module}, which was installed from a folder or a link, so "
                    f"Gradescope cannot fetch it. Add {module!r} to `hand_out` in course.toml."
                )
            yield name


def _advice(course: CourseFolder, plan: Plan) -> Iterator[str]:
    boxes = [cell for notebook in plan.notebooks for cell in notebook.cells if cell.points is not None]
    tested = sum(cell.points or 0.0 for cell in boxes if cell.role is Role.TEST)
    yield f"In Gradescope, set Autograder Points to {tested:g}. The zip holds the solutions: keep it private."
    if by_hand := [f"{cell.question} ({cell.points:g})" for cell in boxes if cell.role is not Role.TEST]:
        yield f"Enable manual grading there, and add these to the outline: {', '.join(by_hand)}."
    if course.settings.of(plan.assignment).due:
        yield "The zip applies no due date or late penalty: those of course.toml are left out."
    if not plan.separate:
        yield "These tests run in the students' process, where their code could read one or fake a pass."
