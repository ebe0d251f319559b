"""Proving an assignment: its tests are fair, they catch every known mistake, and nothing leaks."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from autograder.authoring.bank import Answer, read_bank
from autograder.authoring.handout import handed_out, lesson_files
from autograder.authoring.leaks import copied_secrets, stated_numbers, stray_markers, student_texts
from autograder.authoring.rules import read_tests
from autograder.backends.choice import open_backend
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.engine.job import Outcome
from autograder.errors import Refused
from autograder.grading.fallback import described, evident_reasons
from autograder.grading.trials import Trials
from autograder.model import Plan, QuestionResult, Result, Role

_OTHER_SEEDS = ("second", "third")


@dataclass(repr=False)
class Proof:
    assignment: str
    gaps: list[str]  # to be mended
    findings: list[str] = field(default_factory=list)  # which test catches each answer; what cannot run apart
    answers: int = 0

    def __repr__(self) -> str:
        passed = f"passed, with {self.answers} answers from the bank"
        verdict = f"\n{self.assignment}: {f'{len(self.gaps)} to mend' if self.gaps else passed}."
        return "\n".join([*self.findings, verdict, *(f"  - {gap}" for gap in self.gaps)])


@contextlib.contextmanager
def open_trials(course: CourseFolder, assignment: str) -> Iterator[Trials]:
    source = read_source(course, assignment)
    with open_backend(course, source) as backend:
        yield Trials(backend, build_plan(course, assignment, source), with_numbers=True)


def releasable_plan(
    course: CourseFolder,
    assignment: str,
    otherwise: str,
    force: bool = False,
    warn: Callable[[str], None] = lambda text: None,
) -> Plan:
    """A course without a course.toml never asked for our checks, so only a stray marker stops it."""
    with open_trials(course, assignment) as trials:
        markers, faults = _marker_faults(course, trials.plan), _release_faults(course, trials)
    if markers or (faults and course.settings_file.exists() and not force):
        advice = "No option overrides a stray marker." if markers else "--force overrides this."
        heading = f"{otherwise} {advice} Mend {course.path('source', assignment)}:"
        raise Refused("\n  - ".join([heading, *markers, *faults]))
    for fault in faults:
        warn(f"Warning: {assignment}: {fault}")
    return trials.plan


def _texts(course: CourseFolder, plan: Plan) -> dict[str, str]:
    return student_texts(plan, handed_out(course, plan) | lesson_files(course, plan.assignment))


def _marker_faults(course: CourseFolder, plan: Plan) -> list[str]:
    return list(stray_markers(course, plan, _texts(course, plan)))


def _release_faults(course: CourseFolder, trials: Trials) -> list[str]:
    """A reference that fails, or a hand-out that seems to give something away."""
    plan, baseline, texts = trials.plan, trials.baseline, _texts(course, trials.plan)
    faults = [f"The reference {fault}" for fault in _shortfalls(baseline.reference.result)]
    faults += copied_secrets(course, plan, texts)
    if not plan.is_plain:  # a plain nbgrader course never promised these
        faults += _failing_cells(plan, baseline.reference)
        faults += stated_numbers(plan, texts, baseline.numbers)
        for part in baseline.free_points:
            cause = "Is a solution outside its markers?"
            faults.append(f"The blank hand-out earns {part.score:g} on {part.grade_id}. {cause}")
    return faults


def prove(course: CourseFolder, assignment: str) -> Proof:
    with open_trials(course, assignment) as trials:
        plan, bank = trials.plan, read_bank(course, trials.plan)
        proof = Proof(assignment, _marker_faults(course, plan) + _release_faults(course, trials))
        if not plan.is_plain:
            findings = [finding for notebook in plan.notebooks for finding in read_tests(notebook)]
            proof.findings += [str(finding) for finding in findings if finding.waived_for]
            proof.gaps += [str(finding) for finding in findings if not finding.waived_for]
            proof.gaps += [] if proof.gaps else _unsteady(trials)
        _try_bank(trials, bank, proof)
        proof.findings += _separation(trials)
    return proof


def _separation(trials: Trials) -> Iterator[str]:
    plan = trials.plan if trials.plan.separate else trials.variant("auto").plan
    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    count = f"{sum(not test.beside for test in tests)} of the {len(tests)} tests of {plan.assignment}"
    if trials.plan.separate:
        yield f"\n{count} run apart from students' code."
    else:
        yield "\nAll tests run in the students' process."
        yield f"Without `separate_tests = false`, {count} would run apart."
    yield from (f"  {line}" for line in described(plan))
    for (_, test), reason in evident_reasons(plan).items() if plan.separate is True else ():
        yield f"  {test} is not safe apart: {reason}. Change it, or take out `separate_tests = true`."


def _shortfalls(result: Result) -> Iterator[str]:
    """Of work that should be right. Each completes a sentence."""
    for question in result.questions:
        yield from (f"fails {part.grade_id}: {part.message}" for part in question.failed)
    yield from (f"is marked for review: {note}" for note in result.notes if note.is_open)


def _failing_cells(plan: Plan, reference: Outcome) -> Iterator[str]:
    for notebook in plan.notebooks:
        for index, cell in enumerate(notebook.cells):
            outputs, number = reference.outputs[notebook.name][index], index + 1
            errors = [output["traceback"][0] for output in outputs if output["output_type"] == "error"]
            may_fail = cell.role is Role.TEST or "raises-exception" in cell.metadata.get("tags", ())
            if errors and not may_fail:
                yield f"Cell {number} of {notebook.name}.ipynb fails with the reference answers: {errors[0]}"


def _unsteady(trials: Trials) -> Iterator[str]:
    jobs = {f"In a {seed} run, with other random numbers": trials.job(seed=seed) for seed in _OTHER_SEEDS}
    jobs["With the tests in its own process, as in stock nbgrader"] = trials.job(separate=False)
    for how, outcome in trials.run(jobs).items():
        yield from (f"{how}, the reference {fault}" for fault in _shortfalls(outcome.result))


def _try_bank(trials: Trials, bank: dict[str, list[Answer]], proof: Proof) -> None:
    plan, tests = trials.plan, [cell for cell in trials.plan.cells if cell.role is Role.TEST]
    tested = [key for key in plan.reference_answers if any(test.question == key for test in tests)]
    jobs = {
        (key, one): trials.job({key: one.source}, one.source, [] if one.kind == "right" else [key])
        for key in tested
        for one in bank[key]
    }
    outcomes = trials.run(jobs)
    for key in (key for key in tested if bank[key] or not plan.is_plain):
        idle = [test.grade_id for test in tests if test.question == key and test.points]
        proof.findings += [f"\n{plan.assignment}: {key}"] if bank[key] else []
        for answer in bank[key]:
            question = next(q for q in outcomes[key, answer].result.questions if q.key == key)
            gaps = _judge(answer, question, outcomes[key, answer].result)
            caught = [part.grade_id for part in question.failed]
            idle = [test for test in idle if answer.kind != "wrong" or test not in caught]
            line = f"{answer.kind:6} {answer.title}: {question.earned:g}/{question.max_score:g}"
            line += f", caught by {', '.join(caught)}" if caught else ""
            proof.findings.append(f"  {'GAP' if gaps else 'ok '} {line}")
            proof.gaps += [f"{key}: the {answer.kind} answer {answer.title!r} {gap}" for gap in gaps]
            proof.answers += 1
        advice = f"Strengthen it, or add one to answers/{plan.assignment}/{key}.py."
        proof.gaps += [f"{test} catches no wrong answer. {advice}" for test in idle]


def _judge(answer: Answer, question: QuestionResult, result: Result) -> list[str]:
    gaps: list[str] = []
    if answer.kind == "right":
        gaps += _shortfalls(result)
    elif answer.kind == "review" and not any(note.is_open for note in result.notes):
        gaps.append("is not marked for review. See `review_if_uses` in course.toml.")
    elif answer.kind == "wrong":
        if not any(part.points and (part.score or 0) < part.points for part in question.failed):
            gaps.append("gets full marks. Add a test of that kind of mistake.")
        elif not answer.hint:
            gaps.append("has no `# hint:` line to say which hint is meant for it.")
        elif " ".join(answer.hint.split()) not in " ".join(question.message.split()):
            gaps.append(f"does not get the hint {answer.hint!r}. It gets: {question.message}")
    if answer.score is not None and abs(question.earned - answer.score) > 1e-6:
        gaps.append(f"earns {question.earned:g}, not the {answer.score:g} that its `# score:` line says.")
    return gaps
