"""Which paths a student's process may read: Python, its libraries and the system's, but never the course.

Landlock can only allow, and a rule for a folder covers all that is beneath it. So a folder with a secret
inside is allowed child by child. If the course is /usr/lib/course, the rules for /usr/lib are:

    ("/usr/lib", False)          it may be listed, which imports need, but this opens none of its files
    ("/usr/lib/python3", True)   and so on, for each child but the course
"""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

# A path, and whether the files at or beneath it may be read. If not, its folders may only be listed.
ReadablePath = tuple[str, bool]
EVERYTHING = ("/", True)  # for the staff's own code, while we find out what it reads

_SYSTEM_PATHS = (
    # Programs, libraries and their data.
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
    "/usr/include", "/usr/local/bin", "/usr/local/include", "/usr/local/lib",
    # Settings that libraries read.
    "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc",
    "/etc/mime.types", "/etc/os-release",
    # Harmless devices, and facts about the machine.
    "/dev/random", "/dev/urandom", "/dev/zero",
    "/proc/cpuinfo", "/proc/loadavg", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu",
    # On macOS. Its time zones are a link that leads out of /usr/share.
    "/System/Library", "/Library/Fonts", "/etc/apache2/mime.types", "/usr/share/zoneinfo",
)  # fmt: skip
_PARTS_OF_A_PYTHON = ("bin", "include", "lib", "lib64", "share", "pyvenv.cfg")
_PARTS_ON_WINDOWS = ("Library", "Scripts", "tcl", "python.exe")


def lies_under(path: str | Path, roots: Iterable[str | Path]) -> bool:
    """Whether a path is one of the `roots` or lies below one, going by its text."""
    return any(map(Path(path).is_relative_to, roots))


def library_folders() -> list[Path]:
    """List the folders in which modules are installed.

    That is not all of `sys.path`, since an editable install puts the course there.
    """
    standard = [
        *site.getsitepackages(),
        site.getusersitepackages(),
        sysconfig.get_path("stdlib"),
        sysconfig.get_path("platstdlib"),
        os.path.join(sys.base_exec_prefix, "DLLs"),  # the compiled part of the standard library on Windows
    ]
    standard_folders = [Path(folder).resolve() for folder in standard]

    other_folders = []
    for entry in sys.path:
        if not entry or not any(Path(entry).glob("*.dist-info")):
            continue
        folder = Path(entry).resolve()
        # Folders within those come and go: importing setuptools adds its own copies of libraries to the path.
        if not lies_under(folder, standard_folders):
            other_folders.append(folder)
    return standard_folders + other_folders


def readable_paths(extra: Iterable[Path], hidden: Iterable[Path]) -> list[ReadablePath]:
    """List what running Python needs, less the `hidden` paths. The `extra` paths are added as they are."""
    hidden_paths = [path.resolve() for path in hidden]
    rules: list[ReadablePath] = []
    for root in _paths_that_python_needs():
        rules.extend(_rules_for(Path(root).resolve(), hidden_paths))
    rules.extend((str(path), True) for path in extra)
    return list(dict.fromkeys(rules))


def _paths_that_python_needs() -> Iterator[str | Path]:
    if sys.platform == "win32":
        yield Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "Fonts")
    else:
        yield from _SYSTEM_PATHS
    yield from filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    yield from library_folders()
    yield Path(__file__).parents[1]  # our own code, which `%autoreload` reads with all other modules
    for prefix in {sys.prefix, sys.base_prefix}:
        for part in _PARTS_OF_A_PYTHON + (_PARTS_ON_WINDOWS if sys.platform == "win32" else ()):
            yield Path(prefix, part)


def _rules_for(root: Path, hidden: list[Path]) -> Iterator[ReadablePath]:
    """Yield the rules that allow all of `root` but the `hidden` paths."""
    if root in hidden or not os.path.exists(root):
        return
    holds_a_hidden_path = any(root in path.parents for path in hidden)
    if not holds_a_hidden_path:
        yield str(root), True
        return
    yield str(root), False
    for child in root.iterdir():
        if not child.is_symlink():  # Landlock judges a link by where it leads.
            yield from _rules_for(child, hidden)
