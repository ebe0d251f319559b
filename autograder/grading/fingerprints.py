"""Digests that tell whether a submission, or the way to grade it, has changed."""

from pathlib import Path

from autograder.course import CourseFolder
from autograder.course.source import Source
from autograder.files import code_digest, digest, list_files
from autograder.runtime.limits import MB

# So that an upgrade which mends a wrong grade reaches those who were graded before it.
_GRADING_CODE = ("course/plan.py", "engine/*.py", "intake/*.py", "runtime/*.py", "analysis/*.py")


def files_digest(course: CourseFolder, folder: Path) -> str:
    parts: list[object] = []
    limit = course.settings.limits.notebook_mb * MB
    try:
        for name, path in list_files(folder).items():
            status = path.stat()
            parts += [name, digest(path.read_bytes() if status.st_size <= limit else status.st_size)]
    except OSError as error:
        parts.append(error.errno)
    return digest(*parts)


def setup_digest(course: CourseFolder, assignment: str, source: Source, seconds: float | None = None) -> str:
    """Due dates are left out: they change the penalty, not what the code earned."""
    settings, own = course.settings, course.settings.of(assignment)
    rules = [settings.review_if_uses, own.review_if_uses]
    rules += [(key, *question.review_if_uses) for key, question in sorted(own.questions.items())]
    tests = digest(source.fingerprint, rules, settings.separates(assignment))
    limits = {name: float(value) for name, value in vars(settings.limits).items()}
    limits["seconds"] = float(seconds or limits["seconds"])
    return f"{tests}:{digest(limits, code_digest(_GRADING_CODE))}"


def same_tests(one_setup: str, another: str) -> bool:
    return one_setup.partition(":")[0] == another.partition(":")[0]
