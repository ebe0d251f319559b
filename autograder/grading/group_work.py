"""Reading the folders of a group's members, so that `grades.groups` can choose the one that counts."""

from collections.abc import Container

from autograder.course import CourseFolder
from autograder.files import list_files
from autograder.grades.deadline import Deadline
from autograder.grades.groups import Candidate, Choice, choose_work
from autograder.intake.arrival import read_handed_in, read_receipt
from autograder.lms.systems import SITE, adapter_for
from autograder.lms.unpacking import has_notebook
from autograder.roster.class_record import ClassRecord, Group


def find_group_work(
    course: CourseFolder, assignment: str, record: ClassRecord, group: Group, chosen: Container[str]
) -> Choice:
    """Find the folder in submitted/ that counts for a group. `chosen` are those that hold a best attempt."""
    folders = []
    for folder in group.everyone:
        if course.path("submitted", assignment, folder).is_dir() and folder not in course.excluded_students:
            folders.append(folder)
    if not folders:
        return Choice(None)
    folders = [folder for folder in folders if folder in chosen] or folders
    if len(folders) == 1:
        return Choice(folders[0])

    deadline = record.deadline(course, assignment, record.people[folders[0]])
    candidates = [_read_candidate(course, assignment, record, folder, deadline) for folder in folders]
    choice = choose_work(candidates)
    # On the site a group shares its attempts, so there is nothing to remark on.
    return Choice(choice.folder) if all(one.ranked_by == SITE for one in candidates) else choice


def _read_candidate(
    course: CourseFolder, assignment: str, record: ClassRecord, folder: str, deadline: Deadline
) -> Candidate:
    path = course.path("submitted", assignment, folder)
    handed_in = read_handed_in(course, assignment, record.people[folder])
    receipt = read_receipt(path)
    is_one_series = receipt.source == SITE or adapter_for(receipt.source).ranks_compare_across_students
    rank_compares = receipt.ranked_by_lms and is_one_series
    return Candidate(
        folder=folder,
        work=handed_in.work,
        arrived=handed_in.arrival.when,
        rank=receipt.rank,
        ranked_by=receipt.source if rank_compares else "",
        may_have_notebook=bool(handed_in.error) or has_notebook(list_files(path)),
        is_after_closing=deadline.is_closed(handed_in.arrival.when),
        is_draft=folder in record.drafts,
    )
