"""The list of the systems that we know. A new LMS gets one line in `SYSTEMS`.

The command line's help is made from this list, so this module imports nothing slow, and an adapter is
imported only when it is needed. That is why a line repeats which ways back its adapter has. Loading the
adapter checks that the two agree.

>>> "moodle-worksheet" in sheet_names()
True
>>> adapter_for("canvas").marks_late_without_time
True
"""

import functools
import pkgutil
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from autograder.course import CourseFolder
    from autograder.lms.adapter import Adapter
    from autograder.lms.api import Api
    from autograder.lms.grade_sheets import GradeSheet
    from autograder.roster.accounts import Sources


class System(NamedTuple):
    """What can be said of an LMS without importing its adapter."""

    name: str  # the adapter's `name`
    adapter: str  # its class, as MODULE:CLASS
    sheets: tuple[str, ...] = ()  # the names of its `grade_sheets`, which `export --to` takes
    feedback: bool = False  # whether it has a `feedback`, for `feedback --to`
    api: bool = False  # whether it has an `api`, for `collect --from` and `publish`
    title: str = ""  # what messages call it, if that is not its name with a capital
    download: bool = True  # whether `collect` takes a zip of its own


# Help and messages list them in this order.
SYSTEMS = [
    System("canvas", "autograder.lms.canvas:Canvas", sheets=("canvas",), feedback=True, api=True),
    System("moodle", "autograder.lms.moodle:Moodle", sheets=("moodle", "moodle-worksheet"), feedback=True),
    System("blackboard", "autograder.lms.blackboard:Blackboard", sheets=("blackboard",)),
    System("brightspace", "autograder.lms.brightspace:Brightspace", sheets=("brightspace",), feedback=True),
    System("lti", "autograder.lms.lti:Lti", api=True, title="the LMS", download=False),
]

# `feedback --to` also takes these, which need no LMS.
EXCHANGE = "nbgrader"
MAIL = "mail"
SITE = "site"  # as the source of the same name in `roster.accounts`, which is slow to import


# Names, for help and messages. These load no adapter.


def title_of(name: str) -> str:
    """Spell a system's name as a message should."""
    for system in SYSTEMS:
        if system.name == name and system.title:
            return system.title
    return name.title()


def sheet_names() -> list[str]:
    """List the grade sheets of all systems."""
    names: list[str] = []
    for system in SYSTEMS:
        names += system.sheets
    return names


def feedback_targets() -> list[str]:
    """List what `feedback --to` takes: the systems that take files in bulk, and the ways that need none."""
    return [system.name for system in SYSTEMS if system.feedback] + [EXCHANGE, MAIL, SITE]


def api_names() -> list[str]:
    """List the systems that can be asked directly."""
    return [system.name for system in SYSTEMS if system.api]


def one_of(choices: Sequence[str]) -> str:
    """Join choices as "a, b or c"."""
    if len(choices) <= 1:
        return "".join(choices)
    return f"{', '.join(choices[:-1])} or {choices[-1]}"


# Adapters.


def adapter_for(source: str) -> "Adapter":
    """Load the adapter of the system that work came from. A plain folder gets one with every default."""
    for system in SYSTEMS:
        if system.name == source:
            return _load(system)

    from autograder.lms.adapter import Adapter

    return Adapter()


def all_adapters() -> "list[Adapter]":
    return [_load(system) for system in SYSTEMS]


def all_sources() -> "Sources":
    """Gather what the package `roster` needs to know of each system."""
    from autograder.roster.accounts import Sources
    from autograder.roster.site_matching import SiteIds

    return Sources({SITE: SiteIds(), **{adapter.name: adapter for adapter in all_adapters()}})


def all_grade_sheets() -> "dict[str, GradeSheet]":
    """Gather every system's grade sheets, by name."""
    sheets = {}
    for adapter in all_adapters():
        for sheet in adapter.grade_sheets:
            sheets[sheet.name] = sheet
    return sheets


def api_for(name: str) -> "Api":
    """Return the API of one of the `api_names`."""
    api = adapter_for(name).api
    assert api
    return api


def configured_api_name(course: "CourseFolder", assignment: str) -> str:
    """Name the first API that an assignment is set up for, or return "" if there is none."""
    return next((name for name in api_names() if api_for(name).is_configured(course, assignment)), "")


@functools.cache
def _load(system: System) -> "Adapter":
    adapter = pkgutil.resolve_name(system.adapter)()
    actual = system._replace(
        name=adapter.name,
        sheets=tuple(sheet.name for sheet in adapter.grade_sheets),
        feedback=adapter.feedback is not None,
        api=adapter.api is not None,
    )
    if actual != system:
        raise TypeError(f"The line for {system.adapter} in {__name__} should be {actual}.")
    return adapter
