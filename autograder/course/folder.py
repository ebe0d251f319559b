"""A course folder: where its files are, and what its two settings files say."""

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

from autograder.course.config import CONFIG_FILE, all_config_files, config_files_in, read_config
from autograder.course.discovery import names_with_folder
from autograder.course.options import CONFIGURABLES, checked_option, options_of, unsupported_options
from autograder.course.settings import Settings, read_settings
from autograder.course.texts.finding import possible_texts, text_sources, without_text_patterns
from autograder.errors import UserError
from autograder.files import CLUTTER, write_atomically
from autograder.listener import as_warning
from autograder.model import STOCK_NBGRADER_POLICIES, Policies
from autograder.sandbox.limits import Limits

SETTINGS_FILE = "course.toml"
_MAX_TIMEOUT_SECONDS = 24 * 3600.0  # It also stands in where nbgrader would wait for ever.
_SQLITE_URL = re.compile(r"(?s)sqlite(?:\+pysqlite)?:///(.+)")
_URL_QUERY = re.compile(r"\?\w+=[^/]*$")


def bundled_course() -> Path:
    """Find the course that ships with us: inside an installed wheel, or the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    is_checkout = not (package / "bundled").is_dir() and (package.parent / SETTINGS_FILE).is_file()
    return package.parent if is_checkout else package / "bundled"


@dataclass(frozen=True)
class CourseFolder:
    """A course's paths and settings, as they were when it was opened. Get one from `open`."""

    home: Path  # the folder that the user named
    root: Path  # where the course lies: that folder, unless its configuration names another
    config: Config  # from nbgrader_config.py
    settings: Settings  # from course.toml
    config_text: list[bytes]  # the course's configuration files, to tell later whether they have changed

    # Opening

    @classmethod
    def open(cls, folder: Path, earlier: "CourseFolder | None" = None) -> "CourseFolder":
        """Read a course's settings, or raise `UserError` if the folder is no course.

        Running the configuration can be slow, so that of `earlier` is used again if its files are the same.
        """
        home = folder.expanduser().resolve()
        if not home.is_dir():
            raise UserError(f"There is no folder {folder}. Name your course folder with --course.")
        if earlier and earlier.config_text == _config_text(home, earlier.root):
            course = earlier
        else:
            config = read_config(all_config_files(home), home)
            course = cls(home, home, config, Settings(), [])._moved_to_configured_root()
        if not (_looks_like_course(home) or course.assignments()):
            raise _not_a_course(home)
        config_text = _config_text(home, course.root)
        return replace(course, settings=read_settings(course.settings_file), config_text=config_text)

    @property
    def _configured_root(self) -> Path:
        """The folder that `CourseDirectory.root` names, which by default is `home`."""
        return (self.home / os.path.expanduser(self.option("root", ""))).resolve()

    def _moved_to_configured_root(self) -> "CourseFolder":
        """Follow `CourseDirectory.root`, and read any further configuration there.

        A folder with assignments stays the course if that root is gone, or if only the user's or the
        system's configuration names it.
        """
        root = self._configured_root
        if root == self.home:
            return self
        if self.assignments():
            course_config = read_config(config_files_in(self.home), self.home)
            is_set_by_course = "root" in options_of(course_config, "CourseDirectory")
            if not (is_set_by_course and root.is_dir()):
                return self
        if not root.is_dir():
            raise UserError(f"CourseDirectory.root in {CONFIG_FILE} names {root}. There is no such folder.")
        config = self.config
        if config_files_in(root):
            config = read_config(all_config_files(self.home, root), self.home)
        config.CourseDirectory.root = str(root)
        return replace(self, root=root, config=config)

    # Settings that have no effect

    def warnings(self) -> Iterator[str]:
        """Warn of settings and options that were meant to change a score or a hand-out, and do not."""
        for text in self.unused_settings():
            yield as_warning(text)
        if names := [f"{section}.{name}" for section, name in unsupported_options(self.config)]:
            yield as_warning(
                f"pokergrade does not honour {', '.join(names)} in {CONFIG_FILE}, so scores or "
                "hand-outs may differ from stock nbgrader's."
            )
        named = self._configured_root
        if named != self.root:
            why = "is not set by this course" if named.is_dir() else "does not exist"
            yield as_warning(f"CourseDirectory.root names {named}, which {why}. {self.root} is used instead.")
        elif self.root != self.home and replace(self, root=self.home).assignments():
            yield as_warning(f"CourseDirectory.root names {named}, so the source in {self.home} is not used.")

    def orphaned_tables(self) -> list[str]:
        """List the names in course.toml's `[assignments.<name>]` that are no assignment of the course."""
        return sorted(set(self.settings.assignments) - set(self.assignments()))

    def unused_settings(self) -> Iterator[str]:
        """Describe each place where course.toml names an assignment that does not exist."""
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

    def refuse_misspelt(self) -> None:
        """Raise `UserError` for a table in course.toml whose name is close to an assignment's that has none.

        A misspelt table would silently drop a due date. One that is like no assignment only gets a warning.
        """
        without_table = {
            name.lower(): name for name in self.assignments() if name not in self.settings.assignments
        }
        for name in self.orphaned_tables():
            if matches := get_close_matches(name.lower(), without_table, n=1, cutoff=0.8):
                meant = without_table[matches[0]]
                raise UserError(
                    f"{self.settings_file} has [assignments.{name}], but there is no such assignment. "
                    f"Rename it to [assignments.{meant}], or delete it. If it is the assignment "
                    f"that was renamed, run `pokergrade rename {name} {meant}`."
                )

    # Paths

    @property
    def settings_file(self) -> Path:
        """Where course.toml is, or would be. One in `home` comes before one in `root`."""
        in_home = self.home / SETTINGS_FILE
        return in_home if in_home.exists() else self.root / SETTINGS_FILE

    def path(self, step: str, assignment: str, student: str = ".") -> Path:
        """The folder of one of nbgrader's steps: source, release, submitted, autograded or feedback."""
        layout = self.option("directory_structure", "{nbgrader_step}/{student_id}/{assignment_id}")
        folder = self.option(f"{step}_directory", step)
        return self.root / layout.format(nbgrader_step=folder, student_id=student, assignment_id=assignment)

    def bank_folder(self, assignment: str) -> Path:
        """The folder of an assignment's answer bank."""
        return self.root / "answers" / assignment

    def collected(self, assignment: str) -> Path:
        """The folder in which `collect` keeps its records."""
        return self.root / "collected" / assignment

    def feedback_page(self, assignment: str, student: str) -> Path:
        """The page that a student gets back."""
        return self.path("feedback", assignment, student) / f"{assignment}.html"

    def release_archive(self, assignment: str) -> Path:
        """The zip that `release --zip` writes."""
        return self.path("release", assignment).with_name(f"{assignment}.zip")

    def report_page(self, assignment: str) -> Path:
        """The page that `report` writes."""
        return self.root / "reports" / f"{assignment}.html"

    def similarity_page(self, assignment: str) -> Path:
        """The page that `similar` writes."""
        return self.root / "reports" / f"{assignment}-similar.html"

    def preview_page(self, assignment: str) -> Path:
        """The page that `preview` writes."""
        return self.root / "reports" / f"{assignment}-preview.html"

    @property
    def cache_path(self) -> Path:
        """Where we keep what can be made again. It holds solutions."""
        return self.root / ".pokergrade_cache"

    def site_folder(self, assignment: str) -> Path:
        """Where `serve` keeps an assignment's steps. They name students, and may hold their work."""
        return self.cache_path / "site" / assignment

    def make_cache(self) -> Path:
        """Make the cache's folder, which keeps itself out of git, and return it."""
        gitignore = self.cache_path / ".gitignore"
        if not gitignore.exists():
            write_atomically(gitignore, "*\n")
        return self.cache_path

    @property
    def gradebook(self) -> Path | None:
        """The gradebook's SQLite file, or None if it is on a database server."""
        url = _SQLITE_URL.fullmatch(self.db_url)
        if not url:
            return None
        path = Path(url[1])
        if (self.root / path).is_file():
            return self.root / path
        # The course's own path may hold a % or a ?, so only the part below it is read as a URL's.
        base = self.root
        for folder in (self.root, self.home):
            if path.is_relative_to(folder):
                base = folder
                path = path.relative_to(folder)
                break
        return base / unquote(_URL_QUERY.sub("", str(path)))

    # Assignments and students

    def assignments(self) -> list[str]:
        """List the names of the source folders that hold a notebook, or a text to write one from."""
        names = names_with_folder(lambda name: self.path("source", name))
        return [name for name in names if _holds_a_source(self.path("source", name))]

    def source_notebooks(self, assignment: str) -> list[Path]:
        """List an assignment's notebooks by name, with any that are still to be written from a text."""
        folder = self.path("source", assignment)
        from_texts = [text.with_suffix(".ipynb") for text in text_sources(folder)]
        return sorted({*folder.glob("[!.]*.ipynb"), *from_texts})

    def require(self, assignment: str) -> str:
        """Return the assignment's name without any trailing slash, or raise `UserError` if there is none."""
        name = assignment.rstrip("/\\")
        known = self.assignments()
        if name not in known:
            if texts := possible_texts(self.path("source", name)):
                raise UserError(
                    f'{texts[0]} is no source, since none of its cells has `answer="id"`, `test="id"` or '
                    '`task="id"`. `pokergrade new NAME` writes an example.'
                )
            choice = f"Choose from: {', '.join(known)}." if known else "Start one with `pokergrade new NAME`."
            raise UserError(f"There is no assignment {assignment!r} in {self.path('source', '')}. {choice}")
        return name

    def students_in(self, step: str, assignment: str) -> list[str]:
        """List the ids of the students who have, or may have, a folder for this step and assignment."""
        return names_with_folder(lambda student: self.path(step, assignment, student))

    def submitters(self, assignment: str) -> list[str]:
        """List the students with a folder in submitted/, but for those that the configuration excludes."""
        return sorted(set(self.students_in("submitted", assignment)) - self.excluded_students)

    # Options and rules

    def option(self, name: str, default: Any, section: str = "CourseDirectory") -> Any:
        """Read an option of nbgrader_config.py. Raises `UserError` if it is not of the default's kind."""
        value = self._options_by_section[section].get(name, default)
        return checked_option(section, name, value, default)

    @cached_property
    def _options_by_section(self) -> dict[str, dict[str, Any]]:
        return {section: options_of(self.config, section) for section in CONFIGURABLES}

    @property
    def course_id(self) -> str:
        """The course's id in the gradebook and the exchange."""
        return self.option("course_id", "") or "default_course"

    @property
    def db_url(self) -> str:
        """The gradebook's address, as SQLAlchemy takes it."""
        return self.option("db_url", "") or "sqlite:///gradebook.db"

    @property
    def excluded_students(self) -> set[str]:
        """The ids that `CourseDirectory.student_id_exclude` lists."""
        return set(self.option("student_id_exclude", "").split(","))

    @property
    def ignored(self) -> tuple[str, ...]:
        """Patterns of the files that are neither handed out nor taken in."""
        return (*CLUTTER, *without_text_patterns(self.option("ignore", ["feedback"])))

    @property
    def is_stock_nbgrader(self) -> bool:
        """Whether it is an nbgrader course without a course.toml, which never asked for our rules."""
        return not self.settings_file.exists()

    @property
    def policies(self) -> Policies:
        """The rules that this course's assignments are held to."""
        return STOCK_NBGRADER_POLICIES if self.is_stock_nbgrader else Policies()

    def limits(self, timeout: float | None = None) -> Limits:
        """Work out the limits. `timeout` wins over course.toml, and that over nbgrader_config.py."""
        limits = self.settings.limits
        if timeout:
            seconds = float(timeout)
        elif self.settings.sets_limit("seconds"):
            seconds = float(limits.seconds)
        else:
            seconds = self._nbgrader_timeout()

        total = limits.submission_seconds
        if not self.settings.sets_limit("submission_seconds"):
            # The default for a whole submission grows in step with the limit for each cell.
            scaled = min(seconds, _MAX_TIMEOUT_SECONDS) * total / Limits.seconds
            total = max(total, seconds, scaled)
        return replace(limits, seconds=seconds, submission_seconds=total)

    def _nbgrader_timeout(self) -> float:
        """Read `Execute.timeout`, in which None, 0 or a negative number means no limit."""
        timeout = self.option("timeout", 30, "Execute")
        if timeout and timeout > 0:
            return float(min(timeout, _MAX_TIMEOUT_SECONDS))
        return _MAX_TIMEOUT_SECONDS

    def held_back(self, name: str, size: int) -> str:
        """Name the option for which nbgrader's exchange would not pass a file on, or return ""."""
        patterns = self.option("include", [])
        max_kilobytes = self.option("max_file_size", 0)
        base_name = name.rpartition("/")[2]
        if patterns and not any(fnmatch(base_name, pattern) for pattern in patterns):
            return "CourseDirectory.include"
        if max_kilobytes and size > 1000 * max_kilobytes:
            return "CourseDirectory.max_file_size"
        return ""

    def editable(self, assignment: str) -> tuple[str, ...]:
        """List the hand-out's files of which a student's own version counts."""
        names = self.option("exclude_overwriting", {}, "Autograde").get(assignment, ())
        if isinstance(names, str):
            raise UserError(
                f"Autograde.exclude_overwriting in {CONFIG_FILE} needs a list: write [{names!r}]."
            )
        if isinstance(names, set):
            names = sorted(names)  # They go into a digest.
        return tuple(Path(name).as_posix() for name in names)

    @cached_property
    def late_policy(self) -> dict[str, Any]:
        """All the options of nbgrader_config.py on late penalties, or none if that step is turned off."""
        step_options = options_of(self.config, "AssignLatePenalties")
        plugin_name = getattr(step_options.get("plugin_class"), "__name__", "")
        plugin_options = self.config.get(plugin_name, {})
        policy = step_options | options_of(self.config, "LateSubmissionPlugin") | plugin_options
        is_enabled = policy.pop("enabled", True)
        return policy if is_enabled else {}

    def uses_nbgrader_penalties(self, assignment: str) -> bool:
        """Whether nbgrader_config.py has a late policy, and course.toml no due date to overrule it."""
        return bool(self.late_policy) and self.settings.of(assignment).due is None

    @contextlib.contextmanager
    def locked(self, on_wait: Callable[[str], None]) -> Iterator[None]:
        """Keep other pokergrade commands from writing to the course. A killed process lets go by itself.

        If another has the lock, `on_wait` gets a message for the user, and we wait.
        """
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


def _looks_like_course(folder: Path) -> bool:
    if config_files_in(folder) or (folder / SETTINGS_FILE).exists():
        return True
    return any(map(_holds_a_source, folder.glob("source/[!.]*/")))


def _holds_a_source(folder: Path) -> bool:
    return any(folder.glob("[!.]*.ipynb")) or bool(text_sources(folder))


def _not_a_course(folder: Path) -> UserError:
    """Make the error for a folder that is no course. It suggests any course that the folder lies in."""
    enclosing = next(filter(_looks_like_course, folder.parents), None)
    if enclosing:
        advice = f"Did you mean --course {enclosing}?"
    else:
        advice = "Name your course with --course DIR, or make one with `pokergrade init DIR`."
    return UserError(
        f"{folder} is not a course folder: it has no {CONFIG_FILE}, no {SETTINGS_FILE} and no "
        f"notebook in source/<assignment>/. {advice}"
    )


def _config_text(home: Path, root: Path) -> list[bytes]:
    return [path.read_bytes() for path in (*config_files_in(home), *config_files_in(root))]
