"""`Assignment`: all that can be done with one assignment.

Each method checks its arguments, opens the course anew, and hands over to the package that does the work.
Slow imports wait inside the methods that need them, to keep a rerun of `grade` quick.
"""

import contextlib
import math
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from autograder.api.display import Export, Feedback, Standings
from autograder.course import CourseFolder
from autograder.course.texts.syncing import sync_texts
from autograder.errors import UserError
from autograder.grading.batch import Batch
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.grading.regrouping import pass_marks_on
from autograder.grading.renamed import refuse_if_renamed
from autograder.grading.saving import refresh_page
from autograder.grading.site_work import take_in_site_work
from autograder.listener import Listener, as_warning
from autograder.lms import systems
from autograder.lms.attempts import AttemptStore
from autograder.lms.records import read_class_record
from autograder.marking import decisions
from autograder.model import Standing, Status
from autograder.notes import Note
from autograder.roster.deadlines import policy_warnings
from autograder.store.gradebook import Gradebook
from autograder.store.log import AuditEntry

if TYPE_CHECKING:
    import pandas

    from autograder.api.marking import Marking
    from autograder.authoring.proof import Proof
    from autograder.lms.api import Publication
    from autograder.lms.collect_report import CollectReport
    from autograder.marking.settling import Settled
    from autograder.similarity.pairs import Pairs

PathLike = str | os.PathLike[str]


class Assignment:
    """One assignment of a course. Get one from `Course.assignment`.

    A method and its arguments do what the command and its flags do.
    """

    def __init__(self, name: str, open_folder: Callable[[], CourseFolder], listener: Listener) -> None:
        self.name = name
        self._open_folder = open_folder
        self._listener = listener

    def __repr__(self) -> str:
        return f"<Assignment {self.name}>"

    # Authoring.

    def convert(self, to: str) -> list[Path]:
        """Make the source a text, "py" or "md", or notebooks alone, "ipynb". Returns the files to edit."""
        from autograder.authoring.converting import convert_source

        return convert_source(self._open_course(), self.name, to)

    def check(self, mutate: bool = False, seeds: int = 10) -> "Proof":
        """Prove the tests against the reference, and the answer bank or mutants. `gaps` are to be mended."""
        from autograder.authoring.check import prove

        return prove(self._open_course_and_warn(), self.name, mutate, seeds, self._listener.progress)

    def release(self, zip: bool = False, force: bool = False, single: bool = False) -> list[Path]:
        """Write the hand-outs, and return where they are. Raises `Refused` for a faulty source."""
        from autograder.authoring.check import releasable_plan
        from autograder.authoring.due_dates import past_due_warnings
        from autograder.authoring.handout import held_back_warnings
        from autograder.authoring.release import write_release

        course = self._open_course_and_warn()
        plan = releasable_plan(course, self.name, f"{self.name} was not released.", force, self._tell)
        self._tell(*held_back_warnings(course, plan), *past_due_warnings(course, self.name))
        with self._open_class(locked=True) as students:
            follow_source(students, plan)  # stock nbgrader needs its rows
            return write_release(students.course, plan, zip, single, self._tell)

    def preview(self) -> Path:
        """Write a page with the hand-out, and the feedback that the blank and each wrong answer would get."""
        from autograder.authoring.preview import write_preview

        return write_preview(self._open_course_and_warn(), self.name, self._listener)

    def gradescope(
        self,
        output: PathLike | None = None,
        visibility: str = "after_published",
        packages: Iterable[str] = (),
        require_sandbox: bool = False,
        force: bool = False,
    ) -> Path:
        """Write an autograder zip for Gradescope. Raises `Refused` where `release` would."""
        from autograder.authoring.gradescope import write_autograder_zip

        course = self._open_course_and_warn()
        path = _as_path(output) or course.root / f"{self.name}-gradescope.zip"
        write_autograder_zip(
            course, self.name, path, visibility, _as_list(packages), require_sandbox, force, self._tell
        )
        return path

    # Collecting and grading.

    def collect(
        self,
        path: PathLike | None = None,
        roster: PathLike | None = None,
        groups: PathLike | None = None,
        times: PathLike | None = None,
        from_: str | None = None,
    ) -> "CollectReport":
        """Put each student's latest attempt into submitted/. Each of the `problems` needs a person."""
        from autograder.lms.collect import collect
        from autograder.lms.downloads import ListFiles

        course = self._open_course()
        lists = ListFiles(_as_path(roster), _as_path(groups), _as_path(times))
        api_names = systems.api_names()
        if from_ and (from_.lower() not in api_names or path or roster):
            choices = systems.one_of([f"`{name}`" for name in api_names])
            raise UserError(f"--from takes {choices}, and then no PATH and no --roster: the LMS gives both.")
        if not (path or from_ or lists.paths):
            choices = systems.one_of(api_names)
            raise UserError(f"Name the zip from the LMS or a folder, or pass --from {choices}.")

        with course.locked(self._listener.message):
            with Gradebook(course, self.name, self._listener.message) as book:
                refuse_if_renamed(course, book, self._listener)
            take_in_site_work(course, self.name, self._listener, has_lock=True)
            record_before = read_class_record(course, self.name)
            if from_:
                report = systems.api_for(from_.lower()).collect(course, self.name, lists, self._listener)
            else:
                report = collect(course, self.name, _as_path(path), lists)
            if record_before.groups:
                with ClassList(course, self.name, self._listener, None) as students:
                    pass_marks_on(students, record_before)

        record = read_class_record(course, self.name)
        people = record.with_aliases(record.people.values())
        self._tell(*report.notes, *policy_warnings(course.settings.of(self.name), people), *report.problems)
        return report

    def replace_work(self, student: str, folder: PathLike) -> Path | None:
        """Let the files in a folder or a zip count as a student's work. Returns where the old ones are."""
        from autograder.lms.replacing import put_in_copy

        with self._open_class(locked=True) as students:
            submitter = students.submitter(students.require(str(student)))
            # The best attempt may be in submitted/, but a good copy stands for the latest.
            rivals = students.choices.rivals(submitter)
            latest = rivals[0].folder if rivals and students.choices.are_made else None
            return put_in_copy(students.course, students.plan, submitter, Path(folder).expanduser(), latest)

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
        if timeout is not None and not 0 < timeout < math.inf:
            raise UserError(f"--timeout must be a number of seconds above 0, not {timeout:g}.")
        if jobs is not None and jobs < 1:
            raise UserError(f"--jobs must be 1 or more, not {jobs}.")

        with self._open_class(locked=True) as everyone:
            course = everyone.course
            self._tell(*course.warnings())
            batch = Batch(everyone, jobs, timeout, force, require_sandbox, scheduler)
            if students is None:
                chosen = list(everyone.students)
            else:
                chosen = [everyone.require(student) for student in dict.fromkeys(_as_list(students))]
            standings = Standings(batch.run(chosen))
        standings.graded = tuple(student for student in batch.pending if student not in batch.postponed)
        standings.postponed = tuple(batch.postponed)

        if not everyone.submitters:
            folder = course.path("submitted", self.name, "<student>")
            self._tell(f"Nothing to grade in {folder}. Bring work in with `pokergrade collect`.")
        elif students is None:
            self._tell(*everyone.policy_warnings())
        return standings

    def standings(self) -> Standings:
        """Return where everyone stands now. It grades nothing."""
        with self._open_class() as students:
            return Standings(students.standings())

    def table(self) -> "pandas.DataFrame":
        """Return the standings, with the plain CSV's columns."""
        return self.standings().table()

    # Marking, and other decisions by staff.

    def mark(self, student: str, question: str, score: float | None, comment: str = "", by: str = "") -> None:
        """Set a question's total, or the score of the test with that id. None takes the mark back.

        The student reads `comment`. `by` is for the log, and defaults to your login name.
        """
        student = str(student)
        with self._open_class(only=student) as students:
            decisions.mark(students, student, question, score, comment or "", by)

    def marking(self) -> "Marking":
        """Return what the marking pages work through."""
        from autograder.api.marking import Marking

        return Marking(self.name, self._open_course, self._listener)

    def write_sheet(self, path: PathLike, hide_names: bool = False) -> int:
        """Write the answers that are still to be marked as .xlsx or .csv, and return how many."""
        with self.marking().session() as session:
            return session.write_sheet(Path(path).expanduser(), hide_names)

    def import_sheet(self, path: PathLike, by: str = "") -> int:
        """Save that sheet's marks, all or none, and return how many students' answers got one."""
        with self.marking().session() as session:
            return session.import_sheet(Path(path).expanduser(), by)

    def resolve(
        self, student: str, note: str = "", by: str = "", zero: bool = False, reply: str = ""
    ) -> list[Note]:
        """Close the student's open notes, and return them. Only staff read `note`, the reason.

        With `zero`, unreadable work gets 0 for as long as its files stay the same. With a `reply`, which
        the student reads, only their requests for a regrade are closed.
        """
        student = str(student)
        with self._open_class(only=student) as students:
            if reply and zero:
                raise UserError("--reply and --zero close different notes. Give one at a time.")
            if reply:
                return decisions.answer_requests(students, student, reply, note or "", by)
            return decisions.resolve(students, student, note or "", by, zero)

    def accept(self, student: str, by: str = "") -> None:
        """Let the attempt count that came after the student's feedback, or after their work was marked."""
        from autograder.marking.accepting import accept

        with self._open_class(locked=True) as students:
            accept(students, str(student), by)

    def settle(self, question: str, how: str, by: str = "") -> "Settled":
        """Decide for all marks that a question got under another mark scheme: keep, scale, items or discard.

        For a marked cell that is gone, "discard" says that it was not renamed.
        """
        from autograder.marking.settling import settle_question

        with self._open_class() as students:
            return settle_question(students, question, how.lower(), by)

    def excuse(self, student: str, reason: str, undo: bool = False, by: str = "") -> None:
        """Leave this assignment out of the student's term. Only staff read `reason`."""
        student = str(student)
        with self._open_class(only=student) as students:
            decisions.excuse(students, student, reason or "", undo, by)

    def adjust(self, student: str, points: float, reason: str, by: str = "") -> Standing:
        """Add `points` to one student's score, in place of any earlier adjustment. They read `reason`."""
        student = str(student)
        with self._open_class(only=student) as students:
            decisions.adjust(students, student, points, reason or "", by)
            return students.standing(student)

    def log(self, student: str | None = None) -> list[AuditEntry]:
        """List all that people did to marks, rubrics and reviews, oldest first: who, when, what and why."""
        student = None if student is None else str(student)
        with self._open_class(only=student) as students:
            if not student:
                return list(students.book.history())
            # Marks on a group's work are logged under the folder that counts.
            ids = (student, students.submitter(student))
            return [entry for entry in students.book.history() if entry.student in ids]

    # Handing back.

    def feedback_page(self, student: str) -> Path:
        """Return where a student's page is, or will be."""
        return self._open_course().feedback_page(self.name, str(student))

    def feedback(self, zip: bool = False, to: str | None = None, output: PathLike | None = None) -> Feedback:
        """Rewrite the pages with today's marks, comments and resolutions, and pack them for a system."""
        from autograder.grading.returning import Packer

        packer = Packer(to, zip, _as_path(output))
        with self._open_class(locked=True) as students:
            standings = self._standings_once_graded(students)
            graded = [
                standing
                for standing in standings
                if students.is_current(students.submitter(standing.student))
            ]
            pages = {}
            for standing in graded:
                refresh_page(students, standing)
                pages[standing.student] = students.course.feedback_page(self.name, standing.student)
            packed = packer.pack(students, graded)

        unmarked = [standing for standing in graded if standing.unmarked]
        if unmarked:
            self._tell(f"{len(unmarked)} of the pages still have answers to be marked by hand, and say so.")
        behind = [
            standing.student
            for standing in standings
            if standing.status is Status.UNGRADED or standing.outdated
        ]
        if behind:
            self._tell(f"Work or tests have changed for {', '.join(behind)}. {students.run_grade_advice}")
        return Feedback(pages, packed.path, behind, packed.unreached, packed.is_partial)

    def publish(self, yes: "bool | Publication" = False, overwrite: Iterable[str] = ()) -> "Publication":
        """Say what would change in the LMS. `yes` posts it: all, or what an earlier call's result showed."""
        from autograder.grading.publishing import publish

        course = self._open_course()
        with course.locked(self._listener.message):
            take_in_site_work(course, self.name, self._listener, has_lock=True)
            return publish(course, self.name, self._listener, yes, _as_list(overwrite))

    def export(
        self,
        to: str = "csv",
        roster: PathLike | None = None,
        column: str | None = None,
        output: PathLike | BinaryIO | None = None,
        dry_run: bool = False,
    ) -> Export:
        """Return the grades as CSV, plain or for an LMS. It is also written to `output`, if that is given.

        A `dry_run` is only for reading: the next upload will not take it to have gone to the LMS.
        """
        from autograder.lms.export import export

        with self._open_class() as students:
            students.back_up()
            standings = students.standings()
        target = _as_path(output) if isinstance(output, str | os.PathLike) else output
        text, warnings = export(
            students.course, self.name, standings, to.lower(), _as_path(roster), column, target, dry_run
        )
        for warning in warnings:
            self._tell(as_warning(warning))
        exported = Export(text)
        exported.warnings = tuple(warnings)
        return exported

    # Looking at the class.

    def report(self) -> Path:
        """Write one offline page on how the class did, and bring the pages that it links to up to date."""
        from autograder.grading.reporting import write_report

        with self._open_class(locked=True) as students:
            return write_report(students, self._standings_once_graded(students))

    def similar(self, against: PathLike | None = None) -> "Pairs":
        """List the pairs whose work is alike enough for a look, most alike first. It writes their `page`."""
        from autograder.similarity.page import compare_class

        with self._open_class() as students:
            return compare_class(students, _as_path(against))

    # What the methods above share.

    def _open_course(self) -> CourseFolder:
        """Read the course's settings anew. Raises UserError if the assignment is no longer there."""
        course = self._open_folder()
        course.require(self.name)
        return course

    def _open_course_and_warn(self) -> CourseFolder:
        course = self._open_course()
        self._tell(*course.warnings())
        sync_texts(course, self.name, self._tell)  # Reading the source would do this too, but say nothing.
        return course

    @contextlib.contextmanager
    def _open_class(self, locked: bool = False, only: str | None = None) -> Iterator[ClassList]:
        """Open the class. A command that writes files asks for it `locked`, and gets a backup first."""
        course = self._open_course()
        sync_texts(course, self.name, self._tell)
        lock = course.locked(self._listener.message) if locked else contextlib.nullcontext()
        with lock:
            if locked:
                AttemptStore(course, self.name).finish_interrupted()
            if only is None:
                take_in_site_work(course, self.name, self._listener, has_lock=locked)
            with ClassList(course, self.name, self._listener, only) as students:
                if locked:
                    students.back_up()
                yield students

    def _standings_once_graded(self, students: ClassList) -> list[Standing]:
        """Return everyone's standing, or raise UserError if grading has not run yet."""
        standings = students.standings()
        possible_without_grading = (Status.MISSING, Status.UNGRADED, Status.EXCUSED)
        for standing in standings:
            if standing.questions or standing.status not in possible_without_grading:
                return standings
        raise UserError(f"Nothing is graded yet. Run `pokergrade grade {self.name}` first.")

    def _tell(self, *lines: str) -> None:
        for line in lines:
            self._listener.message(line)


def _as_path(path: PathLike | None) -> Path | None:
    return Path(path).expanduser() if path else None


def _as_list(items: Iterable[str]) -> list[str]:
    """Turn an argument into a list of strings. People also pass a lone string, and ids as numbers."""
    if isinstance(items, str | int):
        return [str(items)]
    return [str(item) for item in items]
