"""What marks are given against, as an assignment's source has it now: each cell's points and mark scheme."""

from autograder.course import CourseFolder
from autograder.course.scheme import read_scheme
from autograder.files import digest
from autograder.model import Plan, Role
from autograder.store.records import CellKey, MarkScale, PlannedScale


def planned_scales(course: CourseFolder, plan: Plan) -> dict[CellKey, PlannedScale]:
    """The scale of each cell that has points, as the source has it now."""
    planned = {}
    for notebook in plan.notebooks:
        question_ids = {question.key: question.grade_id for question in notebook.questions}
        for cell in notebook.cells:
            if cell.points is None:
                continue
            question_key = str(cell.question)
            scheme = read_scheme(course, cell)
            scale = MarkScale(
                cell=(notebook.name, str(cell.grade_id)),
                points=cell.points,
                question=question_ids[question_key],
                scheme=digest(scheme.text.split()),
                identity=cell.cell_id or digest(cell.source),
            )
            planned[scale.cell] = PlannedScale(scale, question_key, scheme.items, cell.role is Role.TEST)
    return planned
