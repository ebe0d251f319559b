"""A course, and the way to its assignments."""

import copy
from collections.abc import Generator, Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Self

from autograder.api.assignment import Assignment, PathLike
from autograder.api.defaults import LOCAL_ADDRESS
from autograder.api.display import Export, default_listener
from autograder.course import CourseFolder
from autograder.course.settings import Settings
from autograder.errors import UserError
from autograder.grading.site_work import take_in_site_work
from autograder.listener import Listener, as_warning
from autograder.marking.validation import name_in_log
from autograder.model import Person
from autograder.store import backups
from autograder.store.database import Database

if TYPE_CHECKING:
    from autograder.api.lti_setup import LtiSetup
    from autograder.api.student_site import StudentSite
    from autograder.authoring.proof import Proof
    from autograder.handin.invitations import Invitations
    from autograder.marking.markers import Markers
    from autograder.upkeep.removing import Removal

_DEMO_OPENS = date(2026, 1, 1)


class Course:
    """A course folder. Its settings are read anew for each call, so they can be edited meanwhile.

    Nothing here prints, exits or changes the working directory. Wrong use raises `UserError`.
    `listener` hears of warnings and progress; in a notebook they show below the cell by default.
    """

    def __init__(self, path: PathLike = ".", listener: Listener | None = None) -> None:
        self._folder = CourseFolder.open(Path(path))
        self._listener = listener or default_listener()

    @property
    def root(self) -> Path:
        """The folder that holds source/, submitted/ and the rest."""
        return self._folder.root

    def __repr__(self) -> str:
        return f"Course({str(self.root)!r})"

    @classmethod
    def create(cls, path: PathLike, listener: Listener | None = None, empty: bool = False) -> Self:
        """Make the poker course, or an `empty` one. A course that is there only gains what it lacks."""
        from autograder.authoring.gitignore import write_gitignore
        from autograder.authoring.scaffold import init_course, sync_bundled_texts

        listener = listener or default_listener()
        init_course(Path(path).expanduser(), empty, listener.message)
        course = cls(path, listener)
        write_gitignore(course._folder, listener.message)
        if not empty:
            sync_bundled_texts(course._folder)
        return course

    @classmethod
    def demo(cls, path: PathLike, listener: Listener | None = None) -> list[Assignment]:
        """The poker assignments, open on the site, and collected from made-up downloads in demo-lms/."""
        from autograder.authoring.release import write_release
        from autograder.authoring.sample_class import write_downloads
        from autograder.course.plan import build_plan

        root = Path(path).expanduser()
        downloads_folder = root / "demo-lms"
        if not downloads_folder.is_dir() and any(root.glob("submitted/*/*")):
            raise UserError(f"{path} holds students' work, and the demo would add more. Name a new folder.")
        is_new = not any(root.glob("*"))
        course = cls.create(path, listener)
        roster, downloads = write_downloads(course._folder, downloads_folder)
        course.links(roster)
        unopened = [name for name in downloads if not course.settings().of(name).opens]
        course.configure({("assignments", name, "opens"): _DEMO_OPENS for name in unopened}, by="demo")
        for name, download in downloads.items():
            if is_new:  # The sources are as we have checked them, so this spares a trial of each.
                plan = build_plan(course._folder, name)
                write_release(
                    course._folder, plan, as_zip=True, as_single=False, warn=course._listener.message
                )
            else:
                course.assignment(name).release(zip=True)
            course.assignment(name).collect(download, roster)
        return [course.assignment(name) for name in downloads]

    def heard_by(self, listener: Listener) -> Self:
        """The same course, with another listener."""
        other = copy.copy(self)
        other._listener = listener
        return other

    def _reopen(self) -> CourseFolder:
        """The course with its settings as they are now."""
        self._folder = CourseFolder.open(self._folder.home, self._folder)
        self._folder.refuse_misspelt()
        return self._folder

    def assignment(self, name: str) -> Assignment:
        """The assignment with that name. Raises `UserError` if source/ has none."""
        return Assignment(self._reopen().require(name), self._reopen, self._listener)

    def assignments(self) -> list[Assignment]:
        """All assignments in source/."""
        return [Assignment(name, self._reopen, self._listener) for name in self._reopen().assignments()]

    def new(self, name: str, ipynb: bool = False) -> list[Path]:
        """Start an assignment as a text or, with `ipynb`, a notebook and a bank. Returns those files."""
        from autograder.authoring.scaffold import new_assignment

        return new_assignment(self._reopen(), name, ipynb)

    def watch(
        self, *names: str, mutate: bool = False, seeds: int = 10
    ) -> Generator["Proof | UserError", None, None]:
        """Yield what `check` returns or raises, now and after each save, until the iterator is closed.

        Without `names` it watches all assignments, new ones included.
        """
        from autograder.authoring.watch import watch

        folder = self._reopen()
        return watch(folder, [folder.require(name) for name in names], mutate, seeds, self._listener)

    def rename(self, old: str, new: str, by: str = "") -> Assignment:
        """Rename "hw", "hw/CELL" or "hw/NOTEBOOK.ipynb", with all that is stored under that name.

        It also works after a renaming by hand. Returns the assignment.
        """
        from autograder.upkeep.renaming_assignments import rename_assignment
        from autograder.upkeep.renaming_cells import rename_part

        assignment, _, part = old.rstrip("/").partition("/")
        new = new.rstrip("/")
        by = name_in_log(by)
        with self._folder.locked(self._listener.message):
            if part:
                folder = self._reopen()
                new = new.removeprefix(f"{assignment}/")
                rename_part(folder, folder.require(assignment), part, new, by, self._listener)
                return self.assignment(assignment)
            # After a renaming by hand, course.toml has a table that would pass for a misspelt one.
            folder = CourseFolder.open(self._folder.home, self._folder)
            rename_assignment(folder, assignment, new, by, self._listener)
            return self.assignment(new)

    def remove(self, student: str, yes: bool = False) -> "Removal":
        """Say what removing a student, named by id or email address, takes away. `yes` does it."""
        from autograder.upkeep.removing import remove_student

        with self._folder.locked(self._listener.message):
            return remove_student(self._reopen(), str(student), yes, self._listener)

    def next_term(self, path: PathLike, days: int) -> Self:
        """Copy the teaching material and the rubrics to a new course, whose dates are `days` later."""
        from autograder.upkeep.next_term import copy_for_next_term

        folder = copy_for_next_term(self._reopen(), Path(path), days, self._listener)
        return type(self)(folder, self._listener)

    def export(self, output: PathLike | None = None) -> Export:
        """The term as CSV: a row for each student, with their total. It is also written to `output`."""
        from autograder.grading.term import term_table
        from autograder.lms.export import write_export
        from autograder.spreadsheets import csv_text

        folder = self._reopen()
        for name in folder.assignments():
            take_in_site_work(folder, name, self._listener, has_lock=False)
        table, warnings = term_table(folder, self._listener)
        exported = Export(csv_text(table))
        exported.warnings = tuple(warnings)
        exported.table = table
        if output:
            write_export(folder, exported, Path(output).expanduser(), None)
        for warning in warnings:
            self._listener.message(as_warning(warning))
        return exported

    def settings(self) -> Settings:
        """What course.toml says now."""
        return self._reopen().settings

    @property
    def has_settings_file(self) -> bool:
        """Whether it has a course.toml. One that has none is graded by stock nbgrader's rules."""
        return not self._folder.is_stock_nbgrader

    def configure(self, changes: Mapping[tuple[str, ...], object], by: str = "") -> None:
        """Change course.toml, and keep its comments. Each key is the path of a setting, and None deletes one.

        It is all or nothing. `by` is for the log, and defaults to your login name.
        """
        from autograder.upkeep.changing_settings import change_settings

        change_settings(self._reopen(), changes, name_in_log(by), self._listener)

    def site_folder(self, assignment: str) -> Path:
        """Where `serve` keeps what its steps on an assignment said, and the files on their way in and out."""
        self._folder.make_cache()
        return self._folder.site_folder(assignment)

    def markers(self) -> "Markers":
        """Who may use the pages."""
        from autograder.marking.markers import Markers

        return Markers(self.root)

    def links(self, roster: PathLike | None = None, url: str = "") -> "Invitations":
        """Give a link to the site to everyone on a roster, and return those. Without one, return all links.

        They lead to `url`, or else to where the site was last served.
        """
        from autograder.handin.invitations import Invitations
        from autograder.lms import systems
        from autograder.roster.links import Links
        from autograder.roster.parsing import read_roster

        links = Links(self.root)
        students = links.add(read_roster(Path(roster)), systems.all_sources()) if roster else links.students()
        return Invitations.of(students, url.rstrip("/") or self.markers().address or LOCAL_ADDRESS)

    def revoke_link(self, student: str) -> Person:
        """End the link of a student, named by id or email address. The next `links` gives them a new one."""
        from autograder.roster.links import Links

        return Links(self.root).revoke(str(student)).person

    def student_site(self, scheduler: str | None = None) -> "StudentSite":
        """What the students' pages work through."""
        from autograder.api.student_site import StudentSite

        return StudentSite(self._reopen, self._listener, scheduler)

    def lti_setup(self) -> "LtiSetup":
        """What the instructor's page on the LMS works through. It needs the extra `lti`."""
        from autograder.lms.lti import require_library

        require_library()
        from autograder.api.lti_setup import LtiSetup

        return LtiSetup(self._reopen, self._listener)

    def formgrader_setup(self) -> tuple[Path, list[str]]:
        """Where a Jupyter server must start, and its options, for formgrader to find this course."""
        from autograder.api.formgrader import jupyter_options

        folder = self._reopen()
        return folder.home, jupyter_options(folder)

    def back_up(self) -> None:
        """Copy the gradebook into backups/, if anything given by hand has changed since the last copy."""
        folder = self._reopen()
        with Database(folder, self._listener.message) as database:
            if not database.tables():
                backups.require_no_earlier_work(folder, database, folder.assignments())
            backups.back_up(database)
