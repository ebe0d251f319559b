"""Collecting from the site before a command reads the class, so that no grade passes over an attempt."""

from autograder.course import CourseFolder
from autograder.grading.class_list import ClassList
from autograder.grading.regrouping import pass_marks_on
from autograder.grading.renamed import refuse_if_renamed
from autograder.listener import Listener
from autograder.lms.records import read_class_record
from autograder.lms.site.attempts import SiteAttempts
from autograder.roster.links import Links
from autograder.store.gradebook import Gradebook


def take_in_site_work(course: CourseFolder, assignment: str, listener: Listener, has_lock: bool) -> None:
    """Collect what has come in on the site. Unless the caller `has_lock`, it takes that when there is any."""
    if not (Links(course.root).path.exists() or SiteAttempts(course, assignment).senders()):
        return

    from autograder.lms.site import collecting  # A course without the site is spared this import.

    has_news = collecting.has_news(course, assignment)
    if has_lock:
        if has_news:
            _collect(course, assignment, listener)
        collecting.revert_closed(course, assignment)
    elif has_news:
        with course.locked(listener.message):
            if assignment in course.assignments():  # The lock's last holder may have renamed it.
                take_in_site_work(course, assignment, listener, has_lock=True)


def _collect(course: CourseFolder, assignment: str, listener: Listener) -> None:
    from autograder.lms.site.collecting import collect_from_site

    with Gradebook(course, assignment, listener.message) as book:
        refuse_if_renamed(course, book, listener)
    record_before = read_class_record(course, assignment)
    collect_from_site(course, assignment)
    if record_before.groups != read_class_record(course, assignment).groups:
        with ClassList(course, assignment, listener, None) as students:
            pass_marks_on(students, record_before)
