"""Carrying forward: questions that rely on an earlier wrong answer are tested again with the reference's.

If `hand_rank` is wrong, a right `winner` that calls it fails its tests too. So the notebook runs once more,
and after the tests of each question that is still wrong, the reference's answer takes its place (see
`carrier`). `winner` gets the better of its two scores. The code could read those answers, so nothing leaves
that run but scores and the tests' own fixed words. docs/carrying-forward.md has the rules.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autograder.analysis.placeholders import is_unsolved
from autograder.analysis.statements import (
    Statement,
    cached_code,
    names_bound_by,
    names_changed_by,
    names_used_by,
    needed_for,
)
from autograder.checker.carrier import Carriable, Carrier, SourceStatements
from autograder.checker.cutting import cut_to, needed_by
from autograder.checker.job import Job
from autograder.checker.notebook_run import NotebookRun
from autograder.intake.source_index import SourceCell, index_of, names_read_by
from autograder.model import Part, QuestionResult, Role, Verdict
from autograder.notes import CARRIED, Audience, Notes

_HOW_IT_FAILS = {
    Verdict.FAILED: "This test fails",
    Verdict.ERROR: "Your code stops with an error",
    Verdict.TIMEOUT: "Your code takes too long",
}
_NO_HINT = (
    "So this answer has a mistake of its own. Mend the earlier one first, and then try yours on examples."
)


class Carrying:
    """What to carry into which questions of one notebook, and what came of it."""

    def __init__(self, first: NotebookRun) -> None:
        """Work out, from the first run, which wrong answers rely on earlier ones."""
        self.dependencies: dict[str, list[Carriable]] = {}  # of each question that is to be tested again
        self.tests: set[str] = set()  # the ids of those questions' tests that can gain by it
        self._job = first.job
        self._first = first
        self._notebook = first.notebook
        self._cells = first.cells
        self._results = {result.key: result for result in first.questions()}
        wrong = {key for key, result in self._results.items() if result.is_wrong}
        if len(wrong) > 1:  # the first cannot rely on another
            answers = index_of(self._notebook).answers
            self._find_dependencies([one for one in answers if one.is_code and one.planned.question in wrong])

    # What to carry

    def _find_dependencies(self, wrong: list[SourceCell]) -> None:
        self._source = SourceStatements(self._notebook)
        self._statements = [
            cached_code(cell.to_run).statements
            if cell.cell_type == "code" and cell.role is not Role.TEST
            else []
            for cell in self._cells
        ]
        asked_for = {answer: self._names_asked_for(answer) for answer in wrong}
        solved = [answer for answer in wrong if not is_unsolved(answer.planned)]
        for answer in wrong[1:]:
            question = str(answer.planned.question)
            if self._results[question].blank:
                continue
            used = self._names_used_by(answer)
            for earlier in (earlier for earlier in solved if earlier.index < answer.index):
                if names := self._still_bound(asked_for[earlier] & used, earlier.index, answer.index):
                    # Or else `except` and `==` would tell the reference's class from the student's.
                    names |= self._source.classes_behind(earlier.index, names)
                    carriable = Carriable(str(earlier.planned.question), tuple(sorted(names)), earlier.index)
                    self.dependencies.setdefault(question, []).append(carriable)
        carriable_names = {
            name for items in self.dependencies.values() for item in items for name in item.names
        }
        for answer in wrong:
            if answer.planned.question in self.dependencies:
                self.tests.update(self._own_tests(answer, asked_for[answer], carriable_names))

    def _own_tests(self, answer: SourceCell, own_names: set[str], carriable_names: set[str]) -> Iterator[str]:
        """The ids of a question's tests, but for any that stands under it and checks an earlier answer alone.

        The reference would pass that one in the student's place.
        """
        index = index_of(self._notebook)
        for test in index.tests_of[answer]:
            reads = test.reads
            if reads.isdisjoint(own_names):  # It may use them through an earlier test's helpers or data.
                needed = needed_by(self._notebook, [test.index], with_visible=False)
                reads = names_read_by("\n".join(needed.values()))
            if reads & own_names or reads.isdisjoint(carriable_names):
                yield str(test.planned.grade_id)

    def _names_asked_for(self, answer: SourceCell) -> set[str]:
        """The names that an answer is known by or its stub binds, and the data that it changes for tests."""
        index = index_of(self._notebook)
        statements = self._source.by_index[answer.index]
        tests = index.tests_of[answer]
        fetched = {name for test in tests for name in test.planned.profile.student_names}
        changed = names_changed_by(statements) | (fetched & names_used_by(statements))
        tested = {name for test in tests for name in test.reads}
        imported = {name for cell in index.cells[: answer.index + 1] for name in cell.imported_names}
        imported |= names_bound_by(statement for statement in statements if statement.is_import)
        made = answer.binds | (changed & tested)
        return {*answer.answer_names, *(made - imported)}

    def _names_used_by(self, answer: SourceCell) -> set[str]:
        """The names that a student's answer uses, however indirectly.

        It may go on in their own cells below.
        """
        all_statements: list[Statement] = []
        answer_statements: list[Statement] = []
        has_started = False
        end = self._end_of(str(answer.planned.question))
        for cell, statements in zip(self._cells[:end], self._statements, strict=False):
            all_statements += statements
            has_started |= cell.plan_index == answer.index
            if has_started and cell.plan_index in (answer.index, None):
                answer_statements += statements
        # Two answers do not rely on each other for calling one module, as `plt.plot(values)` does.
        modules = names_bound_by(statement for statement in all_statements if statement.is_import)
        makers = [statement for statement in all_statements if statement.binds or statement.touches - modules]
        used_directly = names_used_by(answer_statements)
        return used_directly | names_used_by(needed_for(makers, answer.answer_names | used_directly))

    def _still_bound(self, names: set[str], earlier: int, later: int) -> set[str]:
        """Those of an answer's names that the source has not defined anew by the end of a later answer."""
        for index in range(earlier + 1, later + 1):
            names = names - self._source.fresh_names.get(index, set())
        return names

    def _end_of(self, question: str) -> int:
        """How many of the student's cells there are up to and with a question's last."""
        last = max(index for index, cell in enumerate(self._notebook.cells) if cell.question == question)
        return next(count for count, cell in enumerate(self._cells, start=1) if cell.plan_index == last)

    # The run

    def job_and_carrier(self) -> tuple[Job, Carrier]:
        """A job that ends with the last question to test again, and has no more tests than those need."""
        cells = self._cells[: max(map(self._end_of, self.dependencies))]
        notebook = cut_to(self._notebook, self.dependencies, with_visible=self._uses_visible_tests())
        job = replace(
            self._job,
            plan=replace(self._job.plan, notebooks=(notebook,)),
            submission=replace(self._job.submission, notebooks={notebook.name: cells}),
            is_carrying=True,
        )
        names: dict[tuple[str, int], set[str]] = {}
        for carriables in self.dependencies.values():
            for carriable in carriables:
                names.setdefault((carriable.question, carriable.answer), set()).update(carriable.names)
        carriables = [Carriable(question, tuple(names[question, index]), index) for question, index in names]
        return job, Carrier(notebook, self._source, carriables, self._results, self.dependencies.keys())

    def _uses_visible_tests(self) -> bool:
        """Whether the student's cells may rely on what the visible tests bind."""
        bound = {name for cell in index_of(self._notebook).cells if cell.is_test for name in cell.binds}
        return "*" in bound or any(bound & names_used_by(statements) for statements in self._statements)

    # What came of it

    def better_results(
        self, second: NotebookRun, carrier: Carrier, notes: Notes
    ) -> dict[str, QuestionResult]:
        """The results of the second run that count, by question. Notes tell the student of that run."""
        results = {result.key: result for result in second.questions()}
        has_new_doubt = any(
            note.needs_person and not notes.has(note.code, note.subject) for note in second.notes
        )
        better = {}
        for key, carriables in self.dependencies.items():
            first = self._results[key]
            pairs = zip(first.parts, results[key].parts, strict=True)
            result = replace(
                first, parts=tuple(new if new.grade_id in self.tests else old for old, new in pairs)
            )
            carried = [carriable for carriable in carriables if carrier.is_carried.get(carriable.question)]
            # A question that needed a fallback to prove itself right was carried, but needs no mending.
            carried = [item for item in carried if not self._is_mended(item.question, results)] or carried
            if not carried:
                continue
            names = " and ".join(dict.fromkeys(f"`{name}`" for item in carried for name in item.names))
            earlier = [self._results[item.question] for item in carried]
            notes.note(CARRIED, _told(first, result, names, earlier), subject=key)
            if result.earned > first.earned:
                parts = [self._with_fixed_words(part, second, names) for part in result.parts]
                better[key] = replace(result, parts=tuple(parts))
            if (has_new_doubt or carrier.has_failed) and better.get(key, first).is_wrong:
                text = f"{key} could not be tested in full with the earlier answers put right."
                advice = "A slip may have cost twice."
                notes.flag_for_review(
                    "not_carried", text, audience=Audience.STAFF, advice=advice, subject=key
                )
        return better

    def _is_mended(self, question: str, results: dict[str, QuestionResult]) -> bool:
        return question in self.dependencies and not results[question].is_wrong

    def _with_fixed_words(self, part: Part, second: NotebookRun, names: str) -> Part:
        """A part of the second run, without any words into which the code could have put a solution.

        A test that fails in just the same way in both runs owes that to no slip, so its first message stands.
        """
        if part.verdict not in _HOW_IT_FAILS or part.grade_id not in self.tests:
            return part
        message = f"{_HOW_IT_FAILS[part.verdict]} even with the staff's {names}."
        first_part = self._first.part(part.grade_id)
        if self._first.whole_message(part.grade_id) == second.whole_message(part.grade_id):
            return replace(first_part, score=part.score, message=f"{message} {first_part.message}")
        hint = second.closing_hint(part.grade_id) if part.verdict is Verdict.FAILED else ""
        return replace(part, message=f"{message} {hint or _NO_HINT}", cause="")


def _told(
    first: QuestionResult, second: QuestionResult, names: str, earlier: Sequence[QuestionResult]
) -> str:
    """What a student reads of a question's second run, with the staff's answers to the `earlier` ones."""
    text = f"So that one slip costs once, {first.label} was also tested with the staff's {names}."
    mend = f"Mend your answer to {' and '.join(question.label for question in earlier)}"
    if second.earned <= first.earned:
        return f"{text} That earned no more points. {mend} first, since it may be behind the messages here."
    return f"{text} That raised its points from {first.earned:g} to {second.earned:g}. {mend}."
