"""Keeping a text source out of stock nbgrader's hand-outs.

`nbgrader generate_assignment` copies every file beside a notebook, and a text holds the solutions. So before
its notebook is written, a line in nbgrader_config.py adds it to `CourseDirectory.ignore`.
"""

from fnmatch import fnmatchcase
from pathlib import Path

from traitlets.config import Config

from autograder.course.config import CONFIG_FILE, all_config_files, config_files_in, read_config
from autograder.course.folder import CourseFolder
from autograder.course.options import checked_option, options_of
from autograder.course.texts.finding import patterns_for
from autograder.errors import UserError
from autograder.files import write_atomically

_COMMENT = (
    b"# Text sources hold solutions, and stock nbgrader would hand them out. pokergrade adds these lines."
)


def require_ignored(course: CourseFolder, text: Path) -> None:
    """See that stock nbgrader leaves a text source out, or raise `UserError` if that cannot be done."""
    if _ignores(course.config, text.name):
        return
    # nbgrader reads the configuration of the folder in which it is run.
    folders = [course.home]
    if course.root != course.home and config_files_in(course.root):
        folders.append(course.root)
    for folder in folders:
        if not _is_ignored_in(folder, text.name):
            _add_to_config(folder, text)


def _ignores(config: Config, name: str) -> bool:
    """Whether `CourseDirectory.ignore` matches a file's name.

    A list for one command alone, as in `c.GenerateAssignmentApp.CourseDirectory`, must match it too.
    """
    sections = [section for section in config.values() if isinstance(section, Config)]
    own_options = [options_of(section, "CourseDirectory") for section in sections]
    with_own_list = [options for options in own_options if "ignore" in options]
    for options in (options_of(config, "CourseDirectory"), *with_own_list):
        patterns = checked_option("CourseDirectory", "ignore", options.get("ignore", []), [])
        if not any(fnmatchcase(name, pattern) for pattern in patterns):
            return False
    return True


def _is_ignored_in(folder: Path, name: str) -> bool:
    """Whether the configuration that is on disk now leaves the file out."""
    return _ignores(read_config(all_config_files(folder), folder), name)


def _add_to_config(folder: Path, text: Path) -> None:
    """Append our line to the folder's configuration. If it has no effect there, put the file back."""
    path = (folder / CONFIG_FILE).resolve()
    before = path.read_bytes() if path.exists() else None
    content = before or b"c = get_config()\n"
    if not content.endswith(b"\n"):
        content += b"\n"
    if _COMMENT not in content:
        content += _COMMENT + b"\n"
    content += f"c.CourseDirectory.ignore.extend({patterns_for(text.name)!a})\n".encode()
    try:
        write_atomically(path, content)
    except OSError as error:
        raise _refusal(text, f"{path} cannot be written ({error.strerror})") from None
    try:
        if _is_ignored_in(folder, text.name):
            return
        cause = "another setting overrules our line"
    except UserError:
        cause = "the list there cannot be extended"
    if before is None:
        path.unlink()
    else:
        write_atomically(path, before)
    raise _refusal(text, cause)


def _refusal(text: Path, cause: str) -> UserError:
    return UserError(
        f"{text} holds solutions, and stock nbgrader would hand it out. pokergrade could not add it to "
        f'`CourseDirectory.ignore` in {CONFIG_FILE}, since {cause}. Add "{text.name}" to that list yourself.'
    )
