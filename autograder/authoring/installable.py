"""This package as files that pip can install elsewhere, from a checkout or an installed wheel alike."""

import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.errors import UserError
from autograder.files import CLUTTER, read_tree

NAME = "pokergrade"
_PACKAGES = ("autograder", "nbchecks", "poker_helpers")
_PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "pack_wheel"\nbackend-path = ["."]\n'
_WHEEL = f"Wheel-Version: 1.0\nGenerator: {NAME}\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_PUBLIC_VERSION = re.compile(r"\d+(\.\d+)*(\.post\d+)?")


def installable_files(also_required: Iterable[str]) -> dict[str, bytes]:
    """The code without the bundled course, and the versions of what it needs here."""
    try:
        ours = metadata.distribution(NAME)
    except metadata.PackageNotFoundError:
        raise UserError(f"{NAME} is not installed. Run `pip install .` in its folder first.") from None
    required = [*(line for line in ours.requires or () if "extra ==" not in line), *also_required]
    fields = [("Metadata-Version", "2.1"), ("Name", NAME), ("Version", ours.version)]
    fields += [("Requires-Python", ours.metadata["Requires-Python"])]
    fields += [("Requires-Dist", line) for line in dict.fromkeys(required)]
    info = f"package/{NAME}-{ours.version}.dist-info"
    texts = {
        "pyproject.toml": _PYPROJECT,
        "python-version.txt": "{}.{}\n".format(*sys.version_info),
        "constraints.txt": "".join(f"{pin}\n" for pin in sorted(_pins(required))),
        f"{info}/METADATA": "".join(f"{name}: {value}\n" for name, value in fields),
        f"{info}/WHEEL": _WHEEL,
        f"{info}/entry_points.txt": ours.read_text("entry_points.txt") or "",
    }
    files = {name: text.encode() for name, text in texts.items()}
    for package in _PACKAGES:
        tree = read_tree(Path(__file__).resolve().parents[2] / package, (*CLUTTER, ".*", "bundled"))
        files |= {f"package/{package}/{name}": data for name, data in tree.items()}
    return files


def is_published(distribution: metadata.Distribution) -> bool:
    """Whether an index can be expected to have it. Conda records a path for all that it installs."""
    by_conda = (distribution.read_text("INSTALLER") or "").strip() == "conda"
    return by_conda or not distribution.read_text("direct_url.json")


def _pins(required: Iterable[str]) -> Iterator[str]:
    pending, seen = [(Requirement(line), "") for line in required], set()
    while pending:
        requirement, extra = pending.pop()
        name = canonicalize_name(requirement.name)
        if requirement.marker and not requirement.marker.evaluate({"extra": extra}):
            continue
        try:
            found = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        if not requirement.specifier.contains(found.version, prereleases=True):
            continue
        for wanted in ("", *requirement.extras):
            if (name, wanted) not in seen:
                seen.add((name, wanted))
                pending += [(Requirement(line), wanted) for line in found.requires or ()]
                if not wanted and is_published(found) and _PUBLIC_VERSION.fullmatch(found.version):
                    yield f"{name}=={found.version}"
