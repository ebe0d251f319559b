"""Which folder counts for a group, when more than one member has handed in."""

from dataclasses import dataclass

from autograder.course import CourseFolder
from autograder.files import list_files
from autograder.intake.arrival import read_handed_in, read_receipt
from autograder.lms.unpacking import is_notebook
from autograder.model import HandedIn
from autograder.notes import Audience, Note
from autograder.roster.enrolment import Enrolment, Group


@dataclass(frozen=True)
class Choice:
    folder: str | None
    notes: tuple[Note, ...] = ()


def choose_work(course: CourseFolder, assignment: str, enrolment: Enrolment, group: Group) -> Choice:
    """The latest work counts, as of when it first came. A person is told unless the order is certain."""
    paths = {one: course.path("submitted", assignment, one) for one in group.everyone}
    folders = [one for one in paths if paths[one].is_dir() and one not in course.excluded_students]
    if len(folders) <= 1:
        return Choice(next(iter(folders), None))
    rivals = [read_handed_in(course, assignment, enrolment.people[one]) for one in folders]
    deadline = enrolment.deadline(course, assignment, rivals[0].person)
    rivals = [
        one for one in rivals if one.error or any(map(is_notebook, list_files(paths[one.person.id])))
    ] or rivals
    rivals = [one for one in rivals if not deadline.is_closed(one.arrival.when)] or rivals
    rivals = [one for one in rivals if one.person.id not in enrolment.drafts] or rivals
    receipts = {one.person.id: read_receipt(paths[one.person.id]) for one in rivals}
    is_timed = all(one.arrival.when for one in rivals)
    is_ranked = {(r.source, r.ranked_by_lms) for r in receipts.values()} == {("canvas", True)}

    def order(one: HandedIn) -> float:
        return one.arrival.when.timestamp() if is_timed and one.arrival.when else receipts[one.person.id].rank

    latest = max(rivals, key=order)
    chosen = min((one for one in rivals if one.work == latest.work), key=order).person.id
    if not (others := [one.person.id for one in rivals if one.work != latest.work]):
        return Choice(chosen)
    is_sure = is_timed or is_ranked
    text = f"Several members handed in work, and that of {chosen} counts for the group"
    text += ", as the latest." if is_sure else ". Which is the latest is not known."
    advice = f"For that of {' or '.join(others)} to count, move the others out of submitted/."
    return Choice(chosen, (Note("group_rivals", text, Audience.STAFF, not is_sure, advice),))
