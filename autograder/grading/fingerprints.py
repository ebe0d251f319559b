"""Digests that tell whether a submission, or the way to grade it, has changed."""

from itertools import chain

from autograder.course import CourseFolder
from autograder.course.source import Source
from autograder.files import code_digest, digest, list_files
from autograder.intake.receipt import RECEIPT_FILE
from autograder.intake.timestamps import TIMESTAMP_FILE, read_arrival
from autograder.model import HandedIn
from autograder.runtime.limits import MB


def read_handed_in(course: CourseFolder, assignment: str, student: str) -> HandedIn:
    folder, limit = course.path("submitted", assignment, student), course.settings.limits.notebook_mb * MB
    contents: dict[str, object] = {}
    errors: list[OSError] = []
    try:
        for name, path in list_files(folder).items():
            size = path.stat().st_size
            contents[name] = digest(path.read_bytes() if size <= limit else size)
    except OSError as error:
        errors.append(error)
    files = digest(*chain(*contents.items()), *(error.errno for error in errors))
    work = digest(*(item for item in contents.items() if item[0] not in (TIMESTAMP_FILE, RECEIPT_FILE)))
    return HandedIn(read_arrival(folder, course.settings.zone), files, work, "".join(map(str, errors)))


def setup_digest(course: CourseFolder, assignment: str, source: Source, seconds: float | None = None) -> str:
    """Due dates are left out: they change the penalty, not what the code earned.

    Our own code is in, so that an upgrade which mends a wrong grade reaches those graded before it.
    """
    settings, own = course.settings, course.settings.of(assignment)
    rules = [settings.review_if_uses, own.review_if_uses]
    rules += [(key, *question.review_if_uses) for key, question in sorted(own.questions.items())]
    tests = digest(source.fingerprint, rules, settings.separates(assignment))
    limits = {name: float(value) for name, value in vars(settings.limits).items()}
    limits["seconds"] = float(seconds or limits["seconds"])
    return f"{tests}:{digest(limits, code_digest())}"


def same_tests(one_setup: str, another: str) -> bool:
    return one_setup.partition(":")[0] == another.partition(":")[0]
