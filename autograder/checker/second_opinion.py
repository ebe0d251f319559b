"""The second opinion: tests that were not plainly exact run again in one process, as under stock nbgrader.

Isolation imitates one process, and may differ from it in ways that nobody has thought of:

    def names(table): return table.keys()       # the answer, which should give a snapshot
    before = names(table); table["b"] = 2       # isolated, `before` is a copy, and the test passes

`rpc.exactness` notes that something other than a plain value has crossed. The notebook and its tests then run
in a confined process, of which nothing is kept but each test's score. If that differs, a person is asked. The
code there could fake a pass, so this score is never awarded.
"""

import ast
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.analysis.mentions import read_by_functions
from autograder.analysis.names import global_mentions
from autograder.analysis.parsing import parse
from autograder.analysis.statements import Code, Statement, join_statements, keys_of, names_bound_by
from autograder.checker.cutting import needed_by
from autograder.checker.in_process import run_in_process, staff_files_touched
from autograder.checker.isolated.executor import TestRun
from autograder.checker.notebook_run import NotebookRun
from autograder.checker.scoring import failure_on_stderr, score_test
from autograder.checker.session import Session
from autograder.intake.source_index import index_of
from autograder.kernel.cell_options import CellOptions
from autograder.kernel.error_report import Author
from autograder.kernel.given_names import alias_of
from autograder.model import Cell, PlanCell, Role, Verdict
from autograder.notes import SECOND_OPINION, Audience, Note, Notes
from autograder.rpc.failure import Failure


@dataclass(frozen=True)
class Opinion:
    """What one process makes of a test that was not plainly exact."""

    grade_id: str
    score: float | None  # None if no opinion could be had
    reasons: tuple[str, ...]  # as in `Exactness`
    refusal: str

    def note_against(self, score: float, points: float) -> Note | None:
        """The review to ask for, if any, when the isolated `score` is the one that counts."""
        if self.score == score or (self.score is None and score >= points):
            return None
        text = f"{self.grade_id} earned {score:g} of {points:g} apart from the student's code"
        if self.score is None:
            text += ", and no score could be had from one process with it."
        else:
            text += f", and {self.score:g} in one process with it, as under stock nbgrader."
        other_score = self.score
        if self.refusal and (self.score is None or self.score > score):
            advice = f"A rule against faking a pass refused the answer: {self.refusal}"
            other_score = None
        else:
            advice = f"The two can differ, since the test met {'; '.join(self.reasons) or 'a rule'}."
        if other_score is not None and other_score > score:
            advice += " Code can fake a pass in one process, so read it before you give that score."
        return Note(
            SECOND_OPINION,
            text,
            Audience.STAFF,
            needs_person=True,
            advice=advice,
            subject=self.grade_id,
            other_score=other_score,
        )


def inexact_tests(run: NotebookRun, grade_ids: Collection[str]) -> list[int]:
    """The indexes, among a run's cells, of those among these tests that need a second opinion."""
    blank = {question.key for question in run.questions() if question.blank}
    indexes = []
    for index, test_run in run.test_runs.items():
        test = run.planned[index]
        if not test.points or test.grade_id not in grade_ids or test_run.exactness.is_exact:
            continue
        failure = test_run.failure
        has_nothing_to_lose = failure and (test.question in blank or failure.needs_review)
        if not has_nothing_to_lose:
            indexes.append(index)
    return indexes


class OneProcessRun:
    """Repeats an isolated run with its tests in the student's process, and on the same random numbers."""

    def __init__(self, isolated: NotebookRun, asked: list[int], session: Session) -> None:
        """`asked` are the indexes of the tests whose scores are wanted."""
        self._isolated = isolated
        self._asked = asked
        self._session = session
        self._has_stopped = False  # whether a cell has hung or crashed that did not in the isolated run
        self._splits_random = any(run.drew_random for run in isolated.test_runs.values())

        notebook = isolated.notebook
        own_cells = [
            cell for cell in isolated.cells if cell.cell_type == "code" and cell.is_by_student(notebook)
        ]
        own_statements = [statement for cell in own_cells for statement in self._own_statements(cell)]
        self._rebound = names_bound_by(own_statements)
        self._patched = {name for statement in own_statements for name in _patched_by(statement)}
        setup = (statement for cell in index_of(notebook).setup for statement in cell.code.statements)
        self._setup_classes = {
            statement.node.name for statement in setup if isinstance(statement.node, ast.ClassDef)
        }
        given = {name for run in isolated.test_runs.values() for name in self._to_put_back(run)}
        self._aliased = sorted(
            given & {name for cell in own_cells for name in read_by_functions(cell.to_run)}
        )

    def opinions(self) -> Iterator[Opinion]:
        """Run the notebook up to the last test that is asked about."""
        isolated = self._isolated
        feed = isolated.carrier.feed(self._session, parts={}) if isolated.carrier else None
        if self._splits_random:
            self._session.apply(CellOptions(splits_random=True))
        sources = self._test_sources()
        for index, cell in enumerate(isolated.cells[: self._asked[-1] + 1]):
            if cell.role is Role.TEST:
                score = self._run_test(index, sources[index])
                if index in self._asked:
                    yield self._opinion(index, score)
            elif cell.cell_type == "code":
                self._run_cell(index)
            if feed:
                feed.after_cell(cell)

    def _opinion(self, index: int, score: float | None) -> Opinion:
        isolated = self._isolated
        test = isolated.planned[index]
        run = isolated.test_runs[index]
        refusal = run.exactness.refusal
        if patched := self._patched & {*run.given_names, *self._setup_classes}:
            refusal = f"The notebook changes `{min(patched)}`, which the test uses as it was given."
        if touched := staff_files_touched(self._session, isolated.job, isolated.notebook):
            refusal = f"The code reaches for the staff's {touched[0]}."
        if test.profile.fails_in_one_process:
            score = None
        return Opinion(str(test.grade_id), score, tuple(run.exactness.reasons), refusal)

    # Cells

    def _run_cell(self, index: int) -> None:
        isolated = self._isolated
        session = self._session
        cell = isolated.cells[index]
        planned = isolated.planned.get(index)
        if planned and planned.is_skipped:
            return
        author = Author.STUDENT if cell.is_by_student(isolated.notebook) else Author.SETUP
        kept, removed = _given_statements(cell, planned) if planned else ([], [])
        self._run_removed_imports(removed)
        setup_index = cell.plan_index if isolated.carrier and cell.role is Role.GIVEN else None
        session.add_to_history(cell.to_run)
        run = session.run(
            cell.to_run,
            session.new_budget(),
            author,
            show=False,
            random_state=isolated.random_states.get(index),
            options=CellOptions(given_names=sorted(names_bound_by(kept)), setup_index=setup_index),
        )
        self._has_stopped |= run.was_stopped and not isolated.was_stopped(index)

    def _run_removed_imports(self, removed: list[Statement]) -> None:
        """Run any imports among the staff's statements that the student has taken out of a cell."""
        if imports := [statement for statement in removed if statement.is_import]:
            options = CellOptions(given_names=sorted(names_bound_by(imports)))
            budget = self._session.new_budget()
            self._session.run(join_statements(imports), budget, Author.SETUP, show=False, options=options)

    def _own_statements(self, cell: Cell) -> list[Statement]:
        """The statements that the student has added to a cell."""
        released = "" if cell.plan_index is None else self._isolated.notebook.cells[cell.plan_index].released
        given = keys_of(Code(released).statements)
        return [statement for statement in Code(cell.to_run).statements if statement.key not in given]

    # Tests

    def _test_sources(self) -> dict[int, str]:
        """What to run of each test.

        Of one that did not run to its end when isolated, only what others need.
        """
        isolated = self._isolated
        plan_indexes = {index: isolated.cells[index].plan_index or 0 for index in isolated.planned}
        whole = [
            index
            for index, run in isolated.test_runs.items()
            if index in self._asked or (index < self._asked[-1] and not _was_stopped(run.failure))
        ]
        needed = needed_by(isolated.notebook, [plan_indexes[index] for index in whole], with_visible=False)
        sources = {index: needed.get(plan_index, "") for index, plan_index in plan_indexes.items()}
        return sources | {index: isolated.planned[index].source for index in whole}

    def _run_test(self, index: int, source: str) -> float | None:
        """Run a test, and return its score, or None if it met a hang or a crash of its own."""
        isolated = self._isolated
        test = isolated.planned[index]
        isolated_run = isolated.test_runs.get(index)
        bound = names_bound_by(Code(source).statements)
        options = CellOptions(
            given_names=sorted(bound),
            put_back=sorted(self._to_put_back(isolated_run)) if isolated_run else [],
            aliased=self._aliased,
            test_seed=isolated.job.test_seed if self._splits_random else None,
        )
        source = _with_aliases(source, set(self._aliased) - bound)
        run = run_in_process(self._session, isolated.notebook, test, source, options)
        is_stopped_as_before = isolated_run is not None and _was_stopped(isolated_run.failure)
        if run.was_stopped and not is_stopped_as_before:
            return None
        failure = run.failure or failure_on_stderr(test, run.test_stderr)
        if failure and self._has_stopped:
            return None
        part, _ = score_test(test, failure, run.value, Notes())
        return part.score

    def _to_put_back(self, run: TestRun) -> set[str]:
        """The names for which a test had the checker's value, and that the student may have rebound."""
        return set(run.given_names) if "*" in self._rebound else self._rebound.intersection(run.given_names)


def _given_statements(cell: Cell, planned: PlanCell) -> tuple[list[Statement], list[Statement]]:
    """The staff's statements that the student has kept in a cell, and those that they have removed.

    Of an answer's stub, only the imports are the staff's.
    """
    given = Code(planned.released).statements
    if cell.role is Role.ANSWER:
        given = [statement for statement in given if statement.is_import]
    present = keys_of(Code(cell.to_run).statements)
    kept = [statement for statement in given if statement.key in present]
    removed = [statement for statement in given if statement.key not in present]
    return kept, removed


def _patched_by(statement: Statement) -> Iterator[str]:
    """The `Board` of each `Board.is_full = ...` that a statement assigns."""
    for target in getattr(statement.node, "targets", ()):
        if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
            yield target.value.id


def _was_stopped(failure: Failure | None) -> bool:
    return failure is not None and (failure.verdict is Verdict.TIMEOUT or bool(failure.stop_reason))


def _with_aliases(source: str, names: Collection[str]) -> str:
    """A test that reads these global names under their aliases."""
    tree = parse(source) if names else None
    if tree is None:
        return source
    for mention in list(global_mentions(tree)):
        if mention.id in names and isinstance(mention.ctx, ast.Load):
            mention.id = alias_of(mention.id)
    return ast.unparse(tree) + (";" if source.rstrip().endswith(";") else "")
