"""All that can be done with an assignment. Slow imports wait until they are needed, to keep a rerun quick."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from autograder.api.display import Export, Feedback, Standings
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grades.lateness import policy_warnings
from autograder.grading.batch import Batch
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.grading.regrouping import pass_marks_on
from autograder.grading.renamed import refuse_if_renamed
from autograder.grading.saving import refresh, refresh_behind
from autograder.listener import Listener
from autograder.marking import decisions
from autograder.model import Standing, Status
from autograder.notes import Note
from autograder.roster.enrolment import read_enrolment
from autograder.store.gradebook import Gradebook
from autograder.store.records import AuditEntry

if TYPE_CHECKING:
    import pandas

    from autograder.api.marking import Marking
    from autograder.authoring.proof import Proof
    from autograder.lms.canvas_api.changes import Publication
    from autograder.lms.collect import Collected
    from autograder.marking.settling import Settled
    from autograder.similarity.pairs import Pairs

PathLike = str | os.PathLike[str]


class Assignment:
    """Get one from `Course.assignment`. A method and its arguments do what the command and its flags do."""

    def __init__(self, name: str, open_folder: Callable[[], CourseFolder], listener: Listener) -> None:
        self.name, self._open_folder, self._listener = name, open_folder, listener

    def __repr__(self) -> str:
        return f"<Assignment {self.name}>"

    def _course(self) -> CourseFolder:
        (course := self._open_folder()).require(self.name)
        return course

    @contextlib.contextmanager
    def _class(self, locked: bool = False, only: str | None = None) -> Iterator[ClassList]:
        course = self._course()
        lock = course.locked(self._listener.message) if locked else contextlib.nullcontext()
        with lock, ClassList(course, self.name, self._listener, only) as students:
            if locked:
                students.back_up()
            yield students

    def _warned_course(self) -> CourseFolder:
        self._tell(*(course := self._course()).warnings())
        return course

    def _tell(self, *lines: str) -> None:
        for line in lines:
            self._listener.message(line)

    def check(self, mutate: bool = False, seeds: int = 10) -> "Proof":
        """Prove the tests against the reference and the answer bank. The proof's `gaps` are to be mended."""
        from autograder.authoring.check import prove

        return prove(self._warned_course(), self.name, mutate, seeds)

    def release(self, zip: bool = False, force: bool = False, single: bool = False) -> list[Path]:
        """Write the hand-outs, and return where they are. Raises `Refused` for a faulty source."""
        from autograder.authoring.check import releasable_plan
        from autograder.authoring.handout import held_back_warnings
        from autograder.authoring.release import write_release

        course = self._warned_course()
        plan = releasable_plan(course, self.name, f"{self.name} was not released.", force, self._tell)
        self._tell(*held_back_warnings(course, plan))
        with self._class(locked=True) as students:
            follow_source(students, plan)  # stock nbgrader needs its rows
            return write_release(students.course, plan, zip, single, self._tell)

    def gradescope(
        self,
        output: PathLike | None = None,
        visibility: str = "after_published",
        packages: Iterable[str] = (),
        require_sandbox: bool = False,
        force: bool = False,
    ) -> Path:
        """Write an autograder zip for Gradescope. Raises `Refused` where `release` would."""
        from autograder.authoring.gradescope import pack

        course = self._warned_course()
        path = _path(output) or course.root / f"{self.name}-gradescope.zip"
        pack(course, self.name, path, visibility, _several(packages), require_sandbox, force, self._tell)
        return path

    def collect(
        self,
        path: PathLike | None = None,
        roster: PathLike | None = None,
        groups: PathLike | None = None,
        times: PathLike | None = None,
        from_: str | None = None,
    ) -> "Collected":
        """Put each student's latest attempt into submitted/. Each of the `problems` needs a person."""
        from autograder.lms.collect import Lists, collect

        course, lists = self._course(), Lists(_path(roster), _path(groups), _path(times))
        if from_ and (from_.lower() != "canvas" or path or roster):
            raise UserError("--from takes `canvas`, and then no PATH and no --roster: Canvas gives both.")
        if not (path or from_ or lists != Lists()):
            raise UserError("Name the zip from the LMS or a folder, or pass --from canvas.")
        with course.locked(self._listener.message):
            with Gradebook(course, self.name, self._listener.message) as book:
                refuse_if_renamed(course, book, self._listener)
            before = read_enrolment(course, self.name)
            if from_:
                from autograder.lms.canvas_api.collecting import collect_from_canvas

                report = collect_from_canvas(course, self.name, lists, self._listener)
            else:
                report = collect(course, self.name, _path(path), lists)
            if before.groups:
                with ClassList(course, self.name, self._listener, None) as students:
                    pass_marks_on(students, before)
        people = read_enrolment(course, self.name).people.values()
        self._tell(*report.notes, *policy_warnings(course.settings.of(self.name), people), *report.problems)
        return report

    def grade(
        self,
        students: Iterable[str] | None = None,
        jobs: int | None = None,
        force: bool = False,
        timeout: float | None = None,
        require_sandbox: bool = False,
        scheduler: str | None = None,
    ) -> Standings:
        """Grade what has changed, and return where everyone stands, or those `students`."""
        if timeout is not None and not 0 < timeout < float("inf"):
            raise UserError(f"--timeout must be a number of seconds above 0, not {timeout:g}.")
        if jobs is not None and jobs < 1:
            raise UserError(f"--jobs must be 1 or more, not {jobs}.")
        with self._class(locked=True) as everyone:
            self._tell(*everyone.course.warnings())
            chosen = everyone.students if students is None else map(everyone.require, _several(students))
            batch = Batch(everyone, jobs, timeout, force, require_sandbox, scheduler)
            standings = Standings(batch.run(list(dict.fromkeys(chosen))))
        standings.graded = tuple(student for student in batch.pending if student not in batch.postponed)
        standings.postponed = tuple(batch.postponed)
        if not everyone.submitters:
            folder = everyone.course.path("submitted", self.name, "<student>")
            self._tell(f"Nothing to grade in {folder}. Bring work in with `pokergrade collect`.")
        elif students is None:
            self._tell(*policy_warnings(everyone.course.settings.of(self.name), everyone.people.values()))
        return standings

    def standings(self) -> Standings:
        """Where everyone stands now. It grades nothing."""
        with self._class() as students:
            return Standings(students.standings())

    def table(self) -> "pandas.DataFrame":
        """The standings, with the plain CSV's columns."""
        return self.standings().table()

    def mark(self, student: str, question: str, score: float | None, comment: str = "", by: str = "") -> None:
        """Set a question's total, or the score of the test with that id. None takes the mark back.

        The student reads `comment`. `by` is for the log, and defaults to your login name.
        """
        with self._class(only=(student := str(student))) as students:
            decisions.mark(students, student, question, score, comment or "", by)

    def marking(self) -> "Marking":
        """What the marking pages work through."""
        from autograder.api.marking import Marking

        return Marking(self.name, self._course, self._listener)

    def write_sheet(self, path: PathLike, hide_names: bool = False) -> int:
        """Write the answers that are still to be marked as .xlsx or .csv, and return how many."""
        with self.marking().sitting() as sitting:
            return sitting.write_sheet(Path(path).expanduser(), hide_names)

    def import_sheet(self, path: PathLike, by: str = "") -> int:
        """Save that sheet's marks, all or none, and return how many students' answers got one."""
        with self.marking().sitting() as sitting:
            return sitting.import_sheet(Path(path).expanduser(), by)

    def resolve(self, student: str, note: str = "", by: str = "") -> list[Note]:
        """Close the student's open notes, and return them. Only staff read `note`, the reason."""
        with self._class(only=(student := str(student))) as students:
            return decisions.resolve(students, student, note or "", by)

    def settle(self, question: str, how: str, by: str = "") -> "Settled":
        """Decide for all marks that a question got under another mark scheme: keep, scale, items or discard.

        For a marked cell that is gone, "discard" says that it was not renamed.
        """
        from autograder.marking.settling import settle_question

        with self._class() as students:
            return settle_question(students, question, how.lower(), by)

    def excuse(self, student: str, reason: str, undo: bool = False, by: str = "") -> None:
        """Leave this assignment out of the student's term. Only staff read `reason`."""
        with self._class(only=(student := str(student))) as students:
            decisions.excuse(students, student, reason or "", undo, by)

    def adjust(self, student: str, points: float, reason: str, by: str = "") -> Standing:
        """Add `points` to one student's score, in place of any earlier adjustment. They read `reason`."""
        with self._class(only=(student := str(student))) as students:
            decisions.adjust(students, student, points, reason or "", by)
            return students.standing(student)

    def log(self, student: str | None = None) -> list[AuditEntry]:
        """All that people did to marks, rubrics and reviews, oldest first: who, when, what and why."""
        with self._class(only=student) as students:
            theirs = (student, student and students.holder(student))
            return [act for act in students.book.history() if not student or act.student in theirs]

    def feedback_page(self, student: str) -> Path:
        return self._course().feedback_page(self.name, student)

    def feedback(self, zip: bool = False, to: str | None = None, output: PathLike | None = None) -> Feedback:
        """Rewrite the pages with today's marks, comments and resolutions, and pack them for a system."""
        from autograder.grading.returning import Packer

        packer = Packer(to, zip, _path(output))
        with self._class(locked=True) as students:
            standings = self._any_graded(students)
            graded = [s for s in standings if students.is_current(students.holder(s.student))]
            for standing in graded:
                refresh(students, standing)
            pages = {s.student: students.course.feedback_page(self.name, s.student) for s in graded}
            archive, unreached = packer.pack(students, graded)
        if unmarked := sum(bool(standing.unmarked) for standing in graded):
            self._tell(f"{unmarked} of the pages still have answers to be marked by hand, and say so.")
        if behind := [s.student for s in standings if s.status is Status.UNGRADED or s.outdated]:
            self._tell(f"Work or tests have changed for {', '.join(behind)}. {students.run_grade}")
        return Feedback(pages, archive, behind, unreached)

    def publish(self, yes: "bool | Publication" = False, overwrite: Iterable[str] = ()) -> "Publication":
        """Say what would change in Canvas. `yes` posts it: all, or what an earlier call's result showed."""
        from autograder.grading.publishing import publish

        with (course := self._course()).locked(self._listener.message):
            return publish(course, self.name, self._listener, yes, _several(overwrite))

    def export(
        self,
        to: str = "csv",
        roster: PathLike | None = None,
        column: str | None = None,
        output: PathLike | BinaryIO | None = None,
    ) -> Export:
        """The grades as CSV, plain or for an LMS. It is also written to `output`, if that is given."""
        from autograder.lms.export import export

        with self._class() as students:
            students.back_up()
            course, standings = students.course, students.standings()
        target = _path(output) if isinstance(output, str | os.PathLike) else output
        text, warnings = export(course, self.name, standings, to.lower(), _path(roster), column, target)
        self._tell(*(f"Warning: {warning}" for warning in warnings))
        (exported := Export(text)).warnings = tuple(warnings)
        return exported

    def report(self) -> Path:
        """Write one offline page on how the class did, and bring the pages that it links to up to date."""
        from autograder.views.report import write_report

        with self._class(locked=True) as students:
            with_page = refresh_behind(students, standings := self._any_graded(students))
            return write_report(
                students.course, self.name, standings, with_page, lambda s: students.work(students.holder(s))
            )

    def similar(self, against: PathLike | None = None) -> "Pairs":
        """The pairs whose work is alike enough for a look, most alike first. It writes their `page`."""
        from autograder.similarity.page import compare_class

        with self._class() as students:
            return compare_class(students, _path(against))

    def _any_graded(self, students: ClassList) -> list[Standing]:
        standings = students.standings()
        if all(
            s.status in (Status.MISSING, Status.UNGRADED, Status.EXCUSED) and not s.questions
            for s in standings
        ):
            raise UserError(f"Nothing is graded yet. Run `pokergrade grade {self.name}` first.")
        return standings


def _path(path: PathLike | None) -> Path | None:
    return Path(path).expanduser() if path else None


def _several(items: Iterable[str]) -> list[str]:
    return [str(items)] if isinstance(items, str | int) else list(map(str, items))
