"""What a student process may read: Python, its libraries and the system's, less the course."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share"),
    *("/usr/include", "/usr/local/bin", "/usr/local/include", "/usr/local/lib"),
    *("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime", "/etc/matplotlibrc"),
    *("/etc/mime.types", "/etc/os-release", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/loadavg", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu"),
)


def library_folders() -> list[Path]:
    """Where modules are installed. Not all of sys.path: an editable install puts the course there."""
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    installed += [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    installed.append(os.path.join(sys.base_exec_prefix, "DLLs"))  # the compiled part of Windows's stdlib
    known = [Path(folder).resolve() for folder in installed]
    others = (Path(entry).resolve() for entry in sys.path if entry and any(Path(entry).glob("*.dist-info")))
    # Not those within, which come and go: importing setuptools adds its own copies of libraries to the path.
    return known + [folder for folder in others if not any(map(folder.is_relative_to, known))]


def readable_paths(extra: Iterable[Path], hidden: Iterable[Path]) -> list[tuple[str, bool]]:
    """Pairs of a path and whether its files may be read; the other paths may only be listed."""
    prefixes = {sys.prefix, sys.base_prefix}
    parts = ("bin", "include", "lib", "lib64", "share", "pyvenv.cfg")
    shared_objects = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    roots: list[str | Path] = [*_SYSTEM, *shared_objects, *library_folders()]
    roots.append(Path(__file__).parents[1])  # our own code, which `%autoreload` reads with all other modules
    roots += [Path(prefix, part) for prefix in prefixes for part in parts]
    secrets = [path.resolve() for path in hidden]
    rules = [rule for root in roots for rule in _without(Path(root).resolve(), secrets)]
    return list(dict.fromkeys([*rules, *((str(path), True) for path in extra)]))


def _without(root: Path, secrets: list[Path]) -> Iterator[tuple[str, bool]]:
    """Landlock can only allow, so a folder with a secret inside is allowed child by child."""
    if root in secrets or not os.path.exists(root):
        return
    if not any(root in secret.parents for secret in secrets):
        yield str(root), True
        return
    yield str(root), False
    for child in root.iterdir():
        if not child.is_symlink():  # a link is judged by where it leads
            yield from _without(child, secrets)
