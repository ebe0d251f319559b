"""Where things are in a course folder."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from traitlets.config import Config

from autograder.course.config import CONFIG_FILE, config_files, files_in, read_config
from autograder.course.options import PARTS, checked_option, options_of, unheeded
from autograder.course.settings import Settings, read_settings
from autograder.errors import UserError
from autograder.files import CLUTTER, is_folder
from autograder.model import STOCK_NBGRADER_POLICIES, Policies
from autograder.sandbox.limits import Limits

SETTINGS_FILE = "course.toml"
_NO_LIMIT = 24 * 3600.0  # seconds


def bundled_course() -> Path:
    """The course that ships with us: inside an installed wheel, or the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    in_checkout = not (package / "bundled").is_dir() and (package.parent / SETTINGS_FILE).is_file()
    return package.parent if in_checkout else package / "bundled"


@dataclass(frozen=True)
class CourseFolder:
    home: Path  # the folder that was named
    root: Path  # where the course lies: that folder, unless its configuration names another
    config: Config
    settings: Settings
    config_text: list[bytes]

    @classmethod
    def open(cls, folder: Path, earlier: "CourseFolder | None" = None) -> "CourseFolder":
        """The configuration of `earlier` is used again if its files have not changed."""
        home = folder.expanduser().resolve()
        if not home.is_dir():
            raise UserError(f"There is no folder {folder}. Name your course folder with --course.")
        if earlier and earlier.config_text == _config_text(home, earlier.root):
            course = earlier
        else:
            course = cls(home, home, read_config(config_files(home), home), Settings(), [])._in_its_root()
        if not (_is_course(home) or course.assignments()):
            above = next(filter(_is_course, home.parents), None)
            advice = "Name your course with --course DIR, or make one with `pokergrade init DIR`."
            raise UserError(
                f"{home} is not a course folder: it has no {CONFIG_FILE}, no {SETTINGS_FILE} and no "
                "notebook in source/<assignment>/. "
                + (f"Did you mean --course {above}?" if above else advice)
            )
        text = _config_text(home, course.root)
        return replace(course, settings=read_settings(course.settings_file), config_text=text)

    @property
    def _named_root(self) -> Path:
        return (self.home / os.path.expanduser(self.option("root", ""))).resolve()

    def _in_its_root(self) -> "CourseFolder":
        """A folder with assignments stays the course if that root is gone, or is not its own choice."""
        if (root := self._named_root) == self.home:
            return self
        if self.assignments():
            own = options_of(read_config(files_in(self.home), self.home), "CourseDirectory")
            if not ("root" in own and root.is_dir()):
                return self
        if not root.is_dir():
            raise UserError(f"CourseDirectory.root in {CONFIG_FILE} names {root}. There is no such folder.")
        config = read_config(config_files(self.home, root), self.home) if files_in(root) else self.config
        config.CourseDirectory.root = str(root)
        return replace(self, root=root, config=config)

    def warnings(self) -> Iterator[str]:
        """Of settings and options that may change a score or a hand-out, and have no effect here."""
        yield from (f"Warning: {text}" for text in self.unused_settings())
        if names := [f"{section}.{name}" for section, name in unheeded(self.config)]:
            yield (
                f"Warning: pokergrade does not honour {', '.join(names)} in {CONFIG_FILE}, so scores or "
                "hand-outs may differ from stock nbgrader's."
            )
        if (named := self._named_root) != self.root:
            why = "is not set by this course" if named.is_dir() else "does not exist"
            yield f"Warning: CourseDirectory.root names {named}, which {why}. {self.root} is used instead."
        elif self.root != self.home and replace(self, root=self.home).assignments():
            yield f"Warning: CourseDirectory.root names {named}, so the source in {self.home} is not used."

    def orphaned_tables(self) -> list[str]:
        """The names in course.toml's `[assignments.<name>]` that are no assignment of the course."""
        return sorted(set(self.settings.assignments) - set(self.assignments()))

    def unused_settings(self) -> Iterator[str]:
        """A sentence or two on each place where course.toml names an assignment that does not exist."""
        for name in self.orphaned_tables():
            effect = "its settings are not used"
            if self.settings.of(name).staff_files:
                effect += ", and its `staff_files` are not kept from students or their code"
            yield (
                f"{SETTINGS_FILE} has [assignments.{name}], but there is no such assignment, so {effect}. "
                f"If it was renamed, run `pokergrade rename {name} NEW`. Otherwise mend or delete the table."
            )
        for name in sorted(set(self.settings.term.never_drop) - set(self.assignments())):
            yield f"`never_drop` in {SETTINGS_FILE} names {name}, which is no assignment. Mend or delete it."

    @property
    def settings_file(self) -> Path:
        beside_config = self.home / SETTINGS_FILE
        return beside_config if beside_config.exists() else self.root / SETTINGS_FILE

    def refuse_misspelt(self) -> None:
        """A misspelt table would silently drop a due date. One like no assignment gets a warning."""
        unset = {name.lower(): name for name in self.assignments() if name not in self.settings.assignments}
        for name in sorted(set(self.settings.assignments) - set(self.assignments())):
            if close := get_close_matches(name.lower(), unset, n=1, cutoff=0.8):
                raise UserError(
                    f"{self.settings_file} has [assignments.{name}], but there is no such assignment. "
                    f"Rename it to [assignments.{unset[close[0]]}], or delete it. If it is the assignment "
                    f"that was renamed, run `pokergrade rename {name} {unset[close[0]]}`."
                )

    def option(self, name: str, default: Any, section: str = "CourseDirectory") -> Any:
        """An option of nbgrader_config.py."""
        return checked_option(section, name, self._options[section].get(name, default), default)

    @cached_property
    def _options(self) -> dict[str, dict[str, Any]]:
        return {part: options_of(self.config, part) for part in PARTS}

    def limits(self, timeout: float | None = None) -> Limits:
        """`timeout` wins over course.toml, and that over nbgrader_config.py."""
        limits = self.settings.limits
        if not (timeout or self.settings.sets_limit("seconds")):
            timeout = self.option("timeout", 30, "Execute")
            timeout = min(timeout, _NO_LIMIT) if timeout and timeout > 0 else _NO_LIMIT
        seconds, total = float(timeout or limits.seconds), limits.submission_seconds
        if not self.settings.sets_limit("submission_seconds"):
            total = max(total, seconds, min(seconds, _NO_LIMIT) * total / Limits.seconds)
        return replace(limits, seconds=seconds, submission_seconds=total)

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of `step`: source, release, submitted, autograded or feedback."""
        layout = self.option("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        folder = self.option(f"{step}_directory", step)
        return self.root / layout.format(nbgrader_step=folder, student_id=student, assignment_id=assignment)

    def collected(self, assignment: str) -> Path:
        return self.root / "collected" / assignment

    def feedback_page(self, assignment: str, student: str) -> Path:
        return self.path("feedback", assignment, student) / f"{assignment}.html"

    def release_archive(self, assignment: str) -> Path:
        return self.path("release", assignment).with_name(f"{assignment}.zip")

    def report_page(self, assignment: str) -> Path:
        return self.root / "reports" / f"{assignment}.html"

    def similarity_page(self, assignment: str) -> Path:
        return self.root / "reports" / f"{assignment}-similar.html"

    @property
    def course_id(self) -> str:
        return self.option("course_id", "") or "default_course"

    @property
    def db_url(self) -> str:
        return self.option("db_url", "") or "sqlite:///gradebook.db"

    @property
    def gradebook(self) -> Path | None:
        """None for a database server. The course's own path is never read as part of a URL."""
        if not (sqlite := re.fullmatch(r"(?s)sqlite(?:\+pysqlite)?:///(.+)", self.db_url)):
            return None
        if (self.root / (path := Path(sqlite[1]))).is_file():
            return self.root / path
        base = next(filter(path.is_relative_to, (self.root, self.home)), None)
        rest = str(path.relative_to(base) if base else path)
        return (base or self.root) / unquote(re.sub(r"\?\w+=[^/]*$", "", rest))

    @property
    def ignored(self) -> tuple[str, ...]:
        """Patterns of the files that are neither handed out nor taken in."""
        return (*CLUTTER, *self.option("ignore", ["feedback"]))

    def held_back(self, name: str, size: int) -> str:
        """The option for which nbgrader's exchange would not pass this file on, if any."""
        patterns, kilobytes = self.option("include", []), self.option("max_file_size", 0)
        if patterns and not any(fnmatch(name.rpartition("/")[2], pattern) for pattern in patterns):
            return "CourseDirectory.include"
        return "CourseDirectory.max_file_size" if kilobytes and size > 1000 * kilobytes else ""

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

    @property
    def is_stock_nbgrader(self) -> bool:
        """Whether it is an nbgrader course without a course.toml, which never asked for our rules."""
        return not self.settings_file.exists()

    @property
    def policies(self) -> Policies:
        """The rules that this course's assignments are held to."""
        return STOCK_NBGRADER_POLICIES if self.is_stock_nbgrader else Policies()

    def editable(self, assignment: str) -> tuple[str, ...]:
        """The hand-out's files of which a student's own version counts."""
        names = self.option("exclude_overwriting", {}, "Autograde").get(assignment, ())
        if isinstance(names, str):
            raise UserError(
                f"Autograde.exclude_overwriting in {CONFIG_FILE} needs a list: write [{names!r}]."
            )
        return tuple(Path(name).as_posix() for name in (sorted(names) if isinstance(names, set) else names))

    @cached_property
    def late_policy(self) -> dict[str, Any]:
        """All that nbgrader_config.py says of late penalties."""
        step = options_of(self.config, "AssignLatePenalties")
        own_section = self.config.get(getattr(step.get("plugin_class"), "__name__", ""), {})
        policy = step | options_of(self.config, "LateSubmissionPlugin") | own_section
        return policy if policy.pop("enabled", True) else {}

    def uses_nbgrader_penalties(self, assignment: str) -> bool:
        """Whether nbgrader_config.py has a late policy, and course.toml no due date to overrule it."""
        return bool(self.late_policy) and self.settings.of(assignment).due is None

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
    is_marked = files_in(folder) or (folder / SETTINGS_FILE).exists()
    return bool(is_marked) or any(folder.glob("source/[!.]*/[!.]*.ipynb"))


def _config_text(*folders: Path) -> list[bytes]:
    return [path.read_bytes() for folder in folders for path in files_in(folder)]


def _folders_like(path_for: Callable[[str], Path]) -> list[str]:
    """Every name for which `path_for(name)` is a folder, a link, or behind something that cannot be read."""
    before, _, after = str(path_for("\0")).partition("\0")
    (parent, start), end = os.path.split(before), after.partition(os.sep)[0]
    entries = os.listdir(parent) if is_folder(parent) else []
    fitting = [one for one in entries if one.startswith(start) and one.endswith(end) and one[0] != "."]
    names = [entry.removeprefix(start).removesuffix(end) for entry in fitting]
    return sorted(name for name in names if name and _may_be_folder(before + name + after))


def _may_be_folder(path: str) -> bool:
    try:
        return is_folder(path) or os.path.islink(path)
    except OSError:
        return True
