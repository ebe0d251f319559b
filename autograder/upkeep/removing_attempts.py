"""The part of removing a student that concerns their link, and the attempts that their group shares."""

import shutil
from pathlib import Path

from autograder.course import CourseFolder
from autograder.grading.class_list import ClassList
from autograder.lms.attempts import AttemptStore
from autograder.lms.sent import forget_posted_scores
from autograder.lms.site.attempts import SiteAttempts
from autograder.lms.site.site_class import SiteClass
from autograder.roster.class_record import ClassRecord
from autograder.roster.identities import Identity
from autograder.roster.links import Links


def site_id_of(course: CourseFolder, student: str, identity: Identity) -> str | None:
    """Find the site id of the student, if they have a link."""
    links = Links(course.root)
    if not links.students():
        return None
    for assignment, folder_id in identity.ids.items():
        if site_id := SiteClass(course, assignment).site_ids.get(folder_id):
            return site_id
    named = links.named(student)
    return named[0].id if len(named) == 1 else None


def leave_attempts_to_group(
    students: ClassList, student: str, heir: str | None, new_record: ClassRecord
) -> None:
    """Give a teammate the student's attempts that the group sees on the site, or that may yet be its best.

    The work that counts now is not among them: that goes to the `heir`, with its marks.
    """
    course, assignment = students.course, students.assignment
    record = students.class_record
    is_shared = students.choices.are_made or student in record.site_ids
    keeper = heir or students.submitter(student)
    if not is_shared or keeper == student:
        return
    store = AttemptStore(course, assignment)
    store.pass_on(student, keeper)
    if not heir and student in students.submitters:
        store.keep_for(student, keeper)

    site_ids = SiteClass(course, assignment).site_ids
    teammates = [one for one in (keeper, *record.sharing(student)) if one != student and one in site_ids]
    if student in record.site_ids and teammates:
        teammate = teammates[0]
        SiteAttempts(course, assignment).pass_on(site_ids[student], site_ids[teammate])
        if teammate == keeper:
            new_record.site_ids[keeper] = site_ids[keeper]


def remove_from_site(course: CourseFolder, site_id: str, backup: Path) -> None:
    """End the student's link, and move what they handed in on the site into the backup."""
    links = Links(course.root)
    shutil.copy2(links.path, backup / links.path.name)
    users = [student.lms_user for student in links.students() if student.id == site_id]
    links.remove(site_id)
    for assignment in course.assignments():
        for user in filter(None, users):
            forget_posted_scores(course, assignment, user.id)
        folder = SiteAttempts(course, assignment).folder_of(site_id)
        if folder.exists():
            (backup / assignment).mkdir(exist_ok=True)
            shutil.move(folder, backup / assignment / "site")
