"""Where things are in a course folder."""

import contextlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from traitlets.config import Config

from autograder.course.config import CONFIG_FILE, read_config
from autograder.course.settings import Settings, read_settings
from autograder.errors import UserError
from autograder.files import CLUTTER, is_folder

SETTINGS_FILE = "course.toml"


def bundled_course() -> Path:
    """The course that ships with us: inside an installed wheel, or the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    in_checkout = not (package / "bundled").is_dir() and (package.parent / SETTINGS_FILE).is_file()
    return package.parent if in_checkout else package / "bundled"


@dataclass(frozen=True)
class CourseFolder:
    root: Path
    config: Config
    settings: Settings
    config_text: bytes

    @classmethod
    def open(cls, folder: Path, earlier: "CourseFolder | None" = None) -> "CourseFolder":
        """The configuration of `earlier` is used again if its file has not changed."""
        root = folder.expanduser().resolve()
        if not root.is_dir():
            raise UserError(f"There is no folder {folder}. Name your course folder with --course.")
        if not _is_course(root):
            above = next(filter(_is_course, root.parents), None)
            advice = "Name your course with --course DIR, or make one with `pokergrade init DIR`."
            raise UserError(
                f"{root} is not a course folder: it has no {CONFIG_FILE} and no {SETTINGS_FILE}. "
                + (f"Did you mean --course {above}?" if above else advice)
            )
        text = (root / CONFIG_FILE).read_bytes() if (root / CONFIG_FILE).is_file() else b""
        config = earlier.config if earlier and earlier.config_text == text else read_config(root)
        course = cls(root, config, read_settings(root / SETTINGS_FILE), text)
        course._refuse_misspelt()
        return course

    def _refuse_misspelt(self) -> None:
        """A misspelt table would silently drop a due date. One for a deleted assignment does no harm."""
        unset = {name.lower(): name for name in self.assignments() if name not in self.settings.assignments}
        for name in sorted(set(self.settings.assignments) - set(self.assignments())):
            if close := get_close_matches(name.lower(), unset, n=1, cutoff=0.8):
                raise UserError(
                    f"{self.root / SETTINGS_FILE} has [assignments.{name}], but there is no such assignment. "
                    f"Rename it to [assignments.{unset[close[0]]}], or delete it."
                )

    def option(self, name: str, default: Any, section: str = "CourseDirectory") -> Any:
        """An option of nbgrader_config.py."""
        value = self.config.get(section, {}).get(name, default)
        return value.get_value(default) if hasattr(value, "get_value") else value

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of `step`: source, release, submitted, autograded or feedback."""
        layout = self.option("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        folder = self.option(f"{step}_directory", step)
        return self.root / layout.format(nbgrader_step=folder, student_id=student, assignment_id=assignment)

    def collected(self, assignment: str) -> Path:
        return self.root / "collected" / assignment

    def feedback_page(self, assignment: str, student: str) -> Path:
        return self.path("feedback", assignment, student) / f"{assignment}.html"

    @property
    def course_id(self) -> str:
        return self.option("course_id", "") or "default_course"

    @property
    def db_url(self) -> str:
        url = self.option("db_url", "") or "sqlite:///gradebook.db"
        return f"sqlite:///{self.root / url[len('sqlite:///') :]}" if url.startswith("sqlite:///") else url

    @property
    def ignored(self) -> tuple[str, ...]:
        """Patterns of the files that are neither handed out nor taken in."""
        return (*CLUTTER, *self.option("ignore", ["feedback"]))

    def assignments(self) -> list[str]:
        found = _folders_like(lambda name: self.path("source", name))
        return [name for name in found if self.source_notebooks(name)]

    def source_notebooks(self, assignment: str) -> list[Path]:
        return sorted(self.path("source", assignment).glob("[!.]*.ipynb"))

    def require(self, assignment: str) -> str:
        """The assignment's name, if the course has it."""
        name, known = assignment.rstrip("/\\"), self.assignments()
        if name not in known:
            choice = f"Choose from: {', '.join(known)}." if known else "Start one with `pokergrade new NAME`."
            raise UserError(f"There is no assignment {assignment!r} in {self.path('source', '')}. {choice}")
        return name

    def students_in(self, step: str, assignment: str) -> list[str]:
        return _folders_like(lambda student: self.path(step, assignment, student))

    def submitters(self, assignment: str) -> list[str]:
        """The ids of the students who have a folder for this assignment in submitted/, or may have."""
        return sorted(set(self.students_in("submitted", assignment)) - self.excluded_students)

    @property
    def excluded_students(self) -> set[str]:
        return set(self.option("student_id_exclude", "").split(","))

    def is_plain(self, assignment: str) -> bool:
        """Whether it is an nbgrader assignment as it is, which never promised a complete reference."""
        return not ((self.root / SETTINGS_FILE).exists() and self.settings.separates(assignment))

    def editable(self, assignment: str) -> tuple[str, ...]:
        """The hand-out's files of which a student's own version counts."""
        names = self.option("exclude_overwriting", {}, "Autograde")
        return tuple(Path(name).as_posix() for name in names.get(assignment, ()))

    def uses_nbgrader_penalties(self, assignment: str) -> bool:
        """Whether nbgrader_config.py has a late policy, and course.toml no due date to overrule it."""
        configured = self.config.get("LateSubmissionPlugin") or self.config.get("AssignLatePenalties")
        return bool(configured) and self.settings.of(assignment).due is None

    @contextlib.contextmanager
    def locked(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Keep other pokergrade commands from writing to the course. A killed holder lets go by itself."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.root / ".pokergrade.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            on_wait("Another pokergrade command is working on this course. Waiting for it to finish.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _is_course(folder: Path) -> bool:
    return any((folder / name).exists() for name in (CONFIG_FILE, SETTINGS_FILE))


def _folders_like(path_for: Callable[[str], Path]) -> list[str]:
    """Every name for which `path_for(name)` is a folder, a link, or behind something that cannot be read."""
    before, _, after = str(path_for("\0")).partition("\0")
    (parent, start), end = os.path.split(before), after.partition(os.sep)[0]
    entries = os.listdir(parent) if is_folder(Path(parent)) else []
    fitting = [one for one in entries if one.startswith(start) and one.endswith(end) and one[0] != "."]
    names = [entry.removeprefix(start).removesuffix(end) for entry in fitting]
    return sorted(name for name in names if name and _may_be_folder(before + name + after))


def _may_be_folder(path: str) -> bool:
    try:
        return is_folder(Path(path)) or os.path.islink(path)
    except OSError:
        return True
