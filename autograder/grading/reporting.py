"""The class report: gathering what it shows, and writing it beside the feedback pages that it links to."""

from collections.abc import Mapping
from pathlib import Path

from autograder.course.scheme import read_scheme
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.grading.saving import refresh_stale_pages
from autograder.model import RubricItem, Standing
from autograder.store.work import Work
from autograder.views.pages import relative_url
from autograder.views.report import render_report


def write_report(class_list: ClassList, standings: list[Standing]) -> Path:
    """Write the report, and refresh the pages that it links to. The caller holds the course's lock."""
    course = class_list.course
    assignment = class_list.assignment
    path = course.report_page(assignment)
    links = {
        standing.student: relative_url(course.feedback_page(assignment, standing.student), path)
        for standing in refresh_stale_pages(class_list, standings)
    }
    similar = course.similarity_page(assignment)
    similar_link = relative_url(similar, path) if similar.exists() else ""
    write_atomically(path, report_page(class_list, standings, links, similar_link))
    return path


def report_page(
    class_list: ClassList, standings: list[Standing], links: Mapping[str, str], similar: str
) -> str:
    """The report as HTML, with `links` to students' feedback, and any link to the page on `similar` work."""

    def work_of(student: str) -> Work:
        return class_list.work(class_list.submitter(student))

    return render_report(class_list.assignment, standings, work_of, _rubrics(class_list), links, similar)


def _rubrics(class_list: ClassList) -> dict[str, list[RubricItem]]:
    """The rubric of each question that is marked by hand, even if nobody has ticked an item of it."""
    shared = class_list.book.rubrics_and_locks()
    rubrics = {}
    for cell in class_list.plan.cells:
        if cell.is_marked_by_hand:
            key = str(cell.question)
            rubrics[key] = shared.rubric(key, read_scheme(class_list.course, cell).items)
    return rubrics
