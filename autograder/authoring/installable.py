"""This package as files that pip can install elsewhere, whether we run from a checkout or a wheel.

An installed wheel has no pyproject.toml to build from. So the code and its metadata are laid out as an
unpacked wheel, which gradescope_files/pack_wheel.py packs when pip asks:

    pyproject.toml        names that build backend
    constraints.txt       the versions of all that we need, as installed here
    python-version.txt    the Python that proved the tests
    package/              the code, and pokergrade-<version>.dist-info/
"""

import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.errors import UserError
from autograder.files import CLUTTER, read_tree

DISTRIBUTION_NAME = "pokergrade"
_PACKAGES = ("autograder", "nbchecks", "poker_helpers")
_PYPROJECT = """\
[build-system]
requires = ["wheel>=0.42"]
build-backend = "pack_wheel"
backend-path = ["."]
"""
_WHEEL_FILE = f"""\
Wheel-Version: 1.0
Generator: {DISTRIBUTION_NAME}
Root-Is-Purelib: true
Tag: py3-none-any
"""
_FINAL_RELEASE = re.compile(r"\d+(\.\d+)*(\.post\d+)?")  # An index may lack any other kind of version.


def installable_files(also_required: Iterable[str]) -> dict[str, bytes]:
    """Lay out our code, without the bundled course, so that it depends on `also_required` too."""
    try:
        distribution = metadata.distribution(DISTRIBUTION_NAME)
    except metadata.PackageNotFoundError:
        raise UserError(
            f"{DISTRIBUTION_NAME} is not installed. Run `pip install .` in its folder first."
        ) from None
    requirements = [line for line in distribution.requires or () if "extra ==" not in line]
    requirements += also_required

    dist_info = f"package/{DISTRIBUTION_NAME}-{distribution.version}.dist-info"
    texts = {
        "pyproject.toml": _PYPROJECT,
        "python-version.txt": f"{sys.version_info.major}.{sys.version_info.minor}\n",
        "constraints.txt": "".join(f"{pin}\n" for pin in sorted(_pins(requirements))),
        f"{dist_info}/METADATA": _metadata_file(distribution, requirements),
        f"{dist_info}/WHEEL": _WHEEL_FILE,
        f"{dist_info}/entry_points.txt": distribution.read_text("entry_points.txt") or "",
    }
    files = {name: text.encode() for name, text in texts.items()}

    packages_folder = Path(__file__).resolve().parents[2]
    for package in _PACKAGES:
        for name, data in read_tree(packages_folder / package, (*CLUTTER, ".*", "bundled")).items():
            files[f"package/{package}/{name}"] = data
    return files


def _metadata_file(distribution: metadata.Distribution, requirements: list[str]) -> str:
    lines = [
        "Metadata-Version: 2.1",
        f"Name: {DISTRIBUTION_NAME}",
        f"Version: {distribution.version}",
        f"Requires-Python: {distribution.metadata['Requires-Python']}",
    ]
    lines += [f"Requires-Dist: {requirement}" for requirement in dict.fromkeys(requirements)]
    return "".join(f"{line}\n" for line in lines)


def is_published(distribution: metadata.Distribution) -> bool:
    """Whether an index can be expected to have a distribution: it was not installed from a path or a URL.

    Conda records a path for all that it installs, so its record says nothing.
    """
    installer = (distribution.read_text("INSTALLER") or "").strip()
    return installer == "conda" or not distribution.read_text("direct_url.json")


def _pins(requirements: Iterable[str]) -> Iterator[str]:
    """Yield "name==version" for each installed distribution that `requirements` lead to, at any depth."""
    # Each requirement goes with the extra that was asked of its dependant, by which its marker is judged.
    pending = [(Requirement(line), "") for line in requirements]
    seen = set()
    while pending:
        requirement, dependants_extra = pending.pop()
        if requirement.marker and not requirement.marker.evaluate({"extra": dependants_extra}):
            continue
        installed = _installed_for(requirement)
        if installed is None:
            continue
        name = canonicalize_name(requirement.name)
        for extra in ("", *requirement.extras):
            if (name, extra) in seen:
                continue
            seen.add((name, extra))
            pending += [(Requirement(line), extra) for line in installed.requires or ()]
            if not extra and is_published(installed) and _FINAL_RELEASE.fullmatch(installed.version):
                yield f"{name}=={installed.version}"


def _installed_for(requirement: Requirement) -> metadata.Distribution | None:
    """Find the installed distribution that meets a requirement, or return None."""
    try:
        installed = metadata.distribution(canonicalize_name(requirement.name))
    except metadata.PackageNotFoundError:
        return None
    return installed if requirement.specifier.contains(installed.version, prereleases=True) else None
