"""Running a test in the student's process, and noticing code that helps itself to the staff's files there."""

import re

from autograder.analysis.imports import imports, module_of
from autograder.analysis.names import cached_identifiers
from autograder.checker.cell_run import CellRun
from autograder.checker.job import Job
from autograder.checker.session import Session
from autograder.kernel.cell_options import CellOptions
from autograder.model import PlanCell, PlanNotebook, Role, Verdict, code_in
from autograder.text import decode_python


def run_in_process(
    session: Session, notebook: PlanNotebook, test: PlanCell, source: str, options: CellOptions | None = None
) -> CellRun:
    """Run `source`, which is a test or a part of one. A function that has hung gets little time again."""
    tested_names = {question.key: question.tested_names for question in notebook.questions}
    mentioned = [
        name for names in tested_names.values() for name in names if name in cached_identifiers(source)
    ]
    budget = session.reduced_budget(*mentioned) or session.new_budget()
    session.add_to_history(test.released)
    run = session.run_test(source, test.released, budget, options)
    if run.failure and run.failure.verdict is Verdict.TIMEOUT:
        session.note_hang(set(mentioned).intersection(tested_names[str(test.question)]))
    return run


def staff_files_touched(session: Session, job: Job, notebook: PlanNotebook) -> list[str]:
    """The staff files in a session that the student's code has opened or names, unlike the reference's."""
    if not session.secret_files:
        return []
    cells = [cell for cell in job.submission.notebooks[notebook.name] if cell.role is not Role.TEST]
    modules = [decode_python(data) for name, data in job.submission.files.items() if name.endswith(".py")]
    student_code = "\n".join([code_in(cells), *modules])
    reference_code = code_in(cell for cell in notebook.cells if cell.role is not Role.TEST)
    named = {
        name
        for name in session.secret_files
        if _names_file(student_code, name) and not _names_file(reference_code, name)
    }
    opened_by_reference = {name for cell in notebook.cells for name in cell.profile.files}
    return sorted(named | (session.opened_staff_files - opened_by_reference))


def staff_files_read_unheard(session: Session, notebook: PlanNotebook) -> set[str]:
    """The staff files that a program, a pool or compiled code has opened, unlike for the reference.

    Nothing tells whose code did that, so this holds only for tests that the trial has run in this way too.
    """
    profiles = [cell.profile for cell in notebook.cells]
    as_for_reference = {name for profile in profiles for name in (*profile.files, *profile.unheard_files)}
    return session.unheard_staff_files - as_for_reference


def _names_file(code: str, name: str) -> bool:
    """This goes by text, since a name may stand in a magic or in code that does not parse."""
    if name.endswith(".py") and imports(code, module_of(name)):
        return True
    return re.search(rf"(?<![\w./-])(\./)?{re.escape(name)}(?![\w-])", code) is not None
