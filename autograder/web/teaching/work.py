"""What each kind of step does. Each function calls the API as a command would, and says what came of it."""

import contextlib
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder import Assignment, Course, UserError
from autograder.api import systems
from autograder.api.class_view import Publication
from autograder.api.marking import Progress
from autograder.formats import from_json
from autograder.model import Standing
from autograder.web.context import current_steps
from autograder.web.steps import Step, Work
from autograder.web.teaching import uploads

FEEDBACK_FILE = "feedback.zip"  # in the assignment's site folder


def start(assignment: str, kind: str, **arguments: Any) -> None:
    """Begin a step. An `incoming` argument is a folder of uploads, which is removed once it is not needed."""
    runner = current_steps()
    arguments["scheduler"] = runner.scheduler  # today's, also for a step that is run again
    incoming = arguments.get("incoming")
    left_over = runner.last(assignment, kind).arguments.get("incoming")  # by a step that was cut short
    try:
        runner.start(assignment, Step(kind, arguments), KINDS[kind])
    except UserError:
        if incoming and incoming != left_over:
            shutil.rmtree(incoming)
        raise
    if left_over and left_over != incoming:
        shutil.rmtree(left_over, ignore_errors=True)


def _check(course: Course, name: str, step: Step) -> None:
    proof = course.assignment(name).check()
    if proof.gaps:
        raise UserError(proof.summary)
    step.outcome = proof.summary


def _release(course: Course, name: str, step: Step) -> None:
    assignment = course.assignment(name)
    with assignment.marking().session() as session:
        step.version = session.class_view().handout_version
    assignment.release(zip=True, single=step.arguments["single"])
    step.outcome = "The hand-out is ready. Download it, and post it in your LMS."
    if course.settings().of(name).opens:
        step.outcome = "The hand-out is ready. Students get it here, from when the assignment opens."


def _collect(course: Course, name: str, step: Step) -> None:
    assignment = course.assignment(name)
    if system := step.arguments.get("system"):
        report = assignment.collect(from_=system)
    else:
        with _uploaded(step) as folder:
            report = assignment.collect(
                uploads.work_in(folder),
                roster=uploads.only_file(folder, "roster"),
                groups=uploads.only_file(folder, "groups"),
                times=uploads.only_file(folder, "times"),
            )
    step.outcome = str(report)
    step.needs_person = bool(report.problems)


def _replace(course: Course, name: str, step: Step) -> None:
    assignment = course.assignment(name)
    student = step.arguments["student"]
    with _uploaded(step) as folder:
        _require_same_attempt(assignment, step)
        earlier = assignment.replace_work(student, folder / "work")
        standing = _grade_student(assignment, step)
    kept = f" The files from before are kept in {earlier}." if earlier else ""
    step.outcome = f"The new copy counts, and {_score_in_words(standing)}.{kept}"
    step.needs_person = standing.score is None


def _arrival(course: Course, name: str, step: Step) -> None:
    assignment = course.assignment(name)
    with _uploaded(step) as folder:
        _require_same_attempt(assignment, step)
        assignment.collect(times=uploads.only_file(folder, "times"))
        standing = _grade_student(assignment, step)
    penalty = f"a late penalty of {standing.late_penalty:g}" if standing.late_penalty else "no late penalty"
    step.outcome = f"The work now has {penalty}."
    wanted = datetime.fromisoformat(step.arguments["when"]).replace(tzinfo=course.settings().zone)
    if not standing.submitted_at or standing.submitted_at.timestamp() != wanted.timestamp():
        step.outcome = f"The work that counts has not got that time: see why below. It has {penalty}."
        step.needs_person = True


def _accept(course: Course, name: str, step: Step) -> None:
    assignment = course.assignment(name)
    assignment.accept(step.arguments["student"], step.arguments["by"])
    standing = _grade_student(assignment, step)
    step.outcome = f"The attempt counts, and {_score_in_words(standing)}."
    step.needs_person = standing.score is None


def _grade_student(assignment: Assignment, step: Step) -> Standing:
    """Grade the one student whom the step is about."""
    [standing] = assignment.grade([step.arguments["student"]], scheduler=step.arguments["scheduler"])
    return standing


def _score_in_words(standing: Standing) -> str:
    if standing.score is None:
        return f"is {standing.status}"
    return f"has {standing.score:g} of {standing.max_score:g}"


def _require_same_attempt(assignment: Assignment, step: Step) -> None:
    with assignment.marking().session(whole_class=True) as session:
        if session.class_view().attempt_of(step.arguments["student"]) != step.arguments["attempt"]:
            raise UserError("Another attempt of theirs has been collected since, so nothing was changed.")


def _grade(course: Course, name: str, step: Step) -> None:
    standings = course.assignment(name).grade(scheduler=step.arguments["scheduler"])
    step.outcome = f"Graded {len(standings.graded)} that were new or changed."
    step.needs_person = bool(standings.postponed)


def _similar(course: Course, name: str, step: Step) -> None:
    pairs = course.assignment(name).similar()
    step.outcome = f"Pairs worth a look: {len(pairs)}. Likeness is not proof."


def _feedback(course: Course, name: str, step: Step) -> None:
    # This comes first, so that a mark that is given meanwhile outdates the pages.
    step.version = _progress(course, name).feedback_version
    target = step.arguments["to"]
    output = course.site_folder(name) / FEEDBACK_FILE
    feedback = course.assignment(name).feedback(zip=not target, to=target or None, output=output)
    step.outcome = f"Feedback pages packed: {len(feedback.reached)}."
    step.is_partial = feedback.is_partial
    step.needs_person = feedback.needs_person


def _return(course: Course, name: str, step: Step) -> None:
    feedback = course.assignment(name).feedback(to=systems.SITE)
    step.outcome = f"Students who can read their feedback here: {len(feedback.reached)}."
    step.needs_person = feedback.needs_person


def _compare(course: Course, name: str, step: Step) -> None:
    step.publication = course.assignment(name).publish(overwrite=step.arguments["overwrite"])


def _publish(course: Course, name: str, step: Step) -> None:
    """Only the changes that were shown are posted, whatever has happened since."""
    shown = from_json(Publication, step.arguments["shown"])
    version = _progress(course, name).feedback_version
    publication = course.assignment(name).publish(yes=shown, overwrite=step.arguments["overwrite"])
    step.messages += [f"{student} is held back: {reason}" for student, reason in publication.held.items()]
    step.outcome = publication.outcome
    step.needs_person = publication.needs_person
    if not step.needs_person:
        step.version = version


def _progress(course: Course, name: str) -> Progress:
    with course.assignment(name).marking().session(whole_class=True) as session:
        return session.progress()


@contextlib.contextmanager
def _uploaded(step: Step) -> Iterator[Path]:
    """Yield a step's uploads, and remove them when it is done or has failed, but not if it is stopped."""
    folder = Path(step.arguments["incoming"])
    if not folder.is_dir():
        raise UserError("The files that you sent are no longer here. Choose them again.")
    try:
        yield folder
    except Exception:
        shutil.rmtree(folder)
        raise
    shutil.rmtree(folder)


KINDS: dict[str, Work] = {
    "check": _check,
    "release": _release,
    "collect": _collect,
    "replace": _replace,
    "arrival": _arrival,
    "accept": _accept,
    "grade": _grade,
    "similar": _similar,
    "feedback": _feedback,
    "return": _return,
    "compare": _compare,
    "publish": _publish,
}
