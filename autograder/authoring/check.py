"""Proving an assignment: its tests are fair, they catch every known mistake, and nothing leaks."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.authoring.bank import Answer, read_bank
from autograder.authoring.handout import lesson_files
from autograder.authoring.leaks import copied_secrets, stated_numbers, student_texts
from autograder.authoring.rules import read_tests
from autograder.backends.choice import open_backend
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.engine.job import Outcome
from autograder.errors import Refused
from autograder.grading.trials import Trials
from autograder.model import Part, Plan, QuestionResult, Result, Role, Verdict

_OTHER_SEEDS = ("second", "third")


@dataclass(frozen=True)
class TriedAnswer:
    answer: Answer
    question: QuestionResult
    gaps: list[str]

    @property
    def caught_by(self) -> list[str]:
        return [part.grade_id for part in _failed(self.question)]


@dataclass(repr=False)
class Proof:
    plan: Plan
    trials: dict[str, list[TriedAnswer]] = field(default_factory=dict)  # by question
    gaps: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # to separation, where it is off

    def __repr__(self) -> str:
        """Which test catches each answer, and what is to be mended."""
        name, lines = self.plan.assignment, []
        for key, trials in self.trials.items():
            lines += [f"\n{name}: {key}"] if trials else []
            for trial in trials:
                caught = f", caught by {', '.join(trial.caught_by)}" if trial.caught_by else ""
                mark, score = (
                    "GAP" if trial.gaps else "ok ",
                    f"{trial.question.earned:g}/{trial.question.max_score:g}",
                )
                lines.append(f"  {mark} {trial.answer.kind:6} {trial.answer.title}: {score}{caught}")
        if not self.plan.separate:
            heading = (
                "These stand in the way of separation:"
                if self.obstacles
                else "Nothing stands in the way of separation."
            )
            lines += [f"\nThe tests of {name} run in the students' process.", heading]
            lines += [f"  {obstacle}" for obstacle in self.obstacles]
            lines.append("Separation is switched on by a course.toml without `separate_tests = false`.")
        answers = sum(map(len, self.trials.values()))
        verdict = (
            f"{len(self.gaps)} to mend" if self.gaps else f"passed, with {answers} answers from the bank"
        )
        return "\n".join([*lines, f"\n{name}: {verdict}.", *(f"  - {gap}" for gap in self.gaps)])


@contextlib.contextmanager
def open_trials(course: CourseFolder, assignment: str) -> Iterator[Trials]:
    source = read_source(course, assignment)
    with open_backend(course, source) as backend:
        yield Trials(backend, build_plan(course, assignment, source))


def releasable_plan(course: CourseFolder, assignment: str, otherwise: str) -> Plan:
    with open_trials(course, assignment) as trials:
        if faults := _release_faults(course, trials):
            raise Refused("\n  - ".join([f"{otherwise} Mend {course.path('source', assignment)}:", *faults]))
    return trials.plan


def _release_faults(course: CourseFolder, trials: Trials) -> list[str]:
    """What stops a release: a reference that fails, or a hand-out that gives something away."""
    plan, baseline = trials.plan, trials.baseline(with_numbers=True)
    texts = student_texts(plan, plan.files | lesson_files(course, plan.assignment))
    faults = [f"The reference {fault}" for fault in _shortfalls(baseline.reference.result)]
    faults += copied_secrets(course, plan, texts)
    if plan.separate:  # a plain nbgrader course never promised these
        faults += _failing_cells(plan, baseline.reference)
        faults += stated_numbers(plan, texts, baseline.numbers)
        faults += [
            f"The blank hand-out earns {part.score:g} on {part.grade_id}. Is a solution outside its markers?"
            for part in baseline.free_points
        ]
    return faults


def prove(course: CourseFolder, assignment: str) -> Proof:
    with open_trials(course, assignment) as trials:
        plan = trials.plan
        bank = read_bank(course, plan)
        proof = Proof(plan, gaps=_release_faults(course, trials))
        findings = [finding for notebook in plan.notebooks for finding in read_tests(notebook)]
        if plan.separate:
            proof.gaps += map(str, findings)
            proof.gaps += _unsteady(trials) if not proof.gaps else []
        else:
            blocked = {finding.test: str(finding) for finding in findings if finding.blocks_separation}
            proof.obstacles = [str(finding) for finding in findings if finding.blocks_separation]
            proof.obstacles += [
                f"{part.grade_id} fails the reference when run apart: {part.message}"
                for question in trials.run({0: trials.job(separate=True)})[0].result.questions
                for part in _failed(question)
                if part.grade_id not in blocked
            ]
        _try_bank(trials, bank, proof)
    return proof


def _failed(question: QuestionResult) -> list[Part]:
    return [
        part for part in question.parts if part.verdict not in (Verdict.PASSED, Verdict.MANUAL, Verdict.BLANK)
    ]


def _shortfalls(result: Result) -> Iterator[str]:
    """Of work that should be right. Each completes a sentence."""
    for question in result.questions:
        yield from (f"fails {part.grade_id}: {part.message}" for part in _failed(question))
    yield from (f"is marked for review: {note}" for note in result.notes if note.is_open)


def _failing_cells(plan: Plan, reference: Outcome) -> Iterator[str]:
    for notebook in plan.notebooks:
        for number, (cell, outputs) in enumerate(
            zip(notebook.cells, reference.outputs[notebook.name], strict=False), 1
        ):
            errors = [output["traceback"][0] for output in outputs if output["output_type"] == "error"]
            if (
                errors
                and cell.role is not Role.TEST
                and "raises-exception" not in cell.metadata.get("tags", ())
            ):
                yield f"Cell {number} of {notebook.name}.ipynb fails with the reference answers: {errors[0]}"


def _unsteady(trials: Trials) -> list[str]:
    jobs = {f"In a {seed} run, with other random numbers": trials.job(seed=seed) for seed in _OTHER_SEEDS}
    jobs["With the tests in its own process, as in stock nbgrader"] = trials.job(separate=False)
    outcomes = trials.run(jobs).items()
    return [
        f"{how}, the reference {fault}" for how, outcome in outcomes for fault in _shortfalls(outcome.result)
    ]


def _try_bank(trials: Trials, bank: dict[str, list[Answer]], proof: Proof) -> None:
    cells = trials.plan.cells
    tests = [cell for cell in cells if cell.role is Role.TEST]
    answered = {cell.question for cell in cells if cell.role is Role.ANSWER}
    tested = [key for key in bank if key in answered and any(test.question == key for test in tests)]
    jobs = {
        (key, number): trials.job(
            {key: answer.source}, answer.source, () if answer.kind == "right" else [key]
        )
        for key in tested
        for number, answer in enumerate(bank[key])
    }
    outcomes = trials.run(jobs)
    for key in tested:
        found = [_judge(key, answer, outcomes[key, number].result) for number, answer in enumerate(bank[key])]
        proof.trials[key] = found
        proof.gaps += [
            f"{key}: the {t.answer.kind} answer {t.answer.title!r} {gap}" for t in found for gap in t.gaps
        ]
        if not (found or trials.plan.separate):
            continue
        wrong = [trial for trial in found if trial.answer.kind == "wrong"]
        idle = [
            t.grade_id
            for t in tests
            if t.question == key and t.points and not any(t.grade_id in w.caught_by for w in wrong)
        ]
        place = f"answers/{trials.plan.assignment}/{key}.py"
        proof.gaps += [
            f"{test} catches no wrong answer. Strengthen it, or add one to {place}." for test in idle
        ]


def _judge(key: str, answer: Answer, result: Result) -> TriedAnswer:
    question = next(question for question in result.questions if question.key == key)
    gaps: list[str] = []
    if answer.kind == "right":
        gaps += _shortfalls(result)
    elif answer.kind == "review" and not any(note.is_open for note in result.notes):
        gaps.append("is not marked for review. See `review_if_uses` in course.toml.")
    elif answer.kind == "wrong":
        if not any(part.points and (part.score or 0) < part.points for part in _failed(question)):
            gaps.append("gets full marks. Add a test of that kind of mistake.")
        elif not answer.hint:
            gaps.append("has no `# hint:` line to say which hint is meant for it.")
        elif " ".join(answer.hint.split()) not in " ".join(question.message.split()):
            gaps.append(f"does not get the hint {answer.hint!r}. It gets: {question.message}")
    if answer.score is not None and abs(question.earned - answer.score) > 1e-6:
        gaps.append(f"earns {question.earned:g}, not the {answer.score:g} that its `# score:` line says.")
    return TriedAnswer(answer, question, gaps)
