"""Any LMS, by LTI 1.3. A link there signs people in to our site, and `publish` sends the scores back.

LTI calls the LMS a *platform*, and a click on such a link a *launch*. Start with `launches` or `publishing`.

- `registration` connects an LMS. `keys` has our key, and `store` all else that is remembered of the LMS.
- `launches` checks a launch, and `claims` reads what it says. `entrance` decides whether it is let in, and
  `remembering` keeps what it tells.
- `recognising` finds out who a launched student is, `admission` acts on that, and `settling` is staff's say.
  `class_list` admits everyone at once.
- `deep_linking` makes the link to one assignment, and `columns` finds that one's column in the gradebook.
  `scores` reads and writes that, and knows which scores are ours.
- `client` makes every request.

The library pylti1p3 does all signing and checks all signatures. It comes with the extra `lti`, so the modules
that use it are imported only on use.
"""

import importlib.util
from collections.abc import Collection

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.listener import Listener
from autograder.lms.adapter import Adapter
from autograder.lms.api import Api, OpenClass, Publication
from autograder.lms.collect_report import CollectReport
from autograder.lms.downloads import ListFiles
from autograder.roster.accounts import LTI, Account
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.site_matching import SiteIds
from autograder.roster.spelling import names_agree

NO_LIBRARY = "This needs the extra `lti`. In pokergrade's folder: pip install '.[lti]'"


def has_library() -> bool:
    return importlib.util.find_spec("pylti1p3") is not None


def require_library() -> None:
    if not has_library():
        raise UserError(NO_LIBRARY)


class LtiApi(Api):
    """The grade service and the class list of the LMS under [lti] in course.toml."""

    def is_configured(self, course: CourseFolder, assignment: str) -> bool:
        return course.settings.lti is not None

    def collect(
        self, course: CourseFolder, assignment: str, lists: ListFiles, listener: Listener
    ) -> CollectReport:
        """The work is on our own site, so there is only the class list to fetch."""
        require_library()
        from autograder.lms.collect import collect
        from autograder.lms.lti.class_list import take_class_list
        from autograder.lms.lti.store import read_course

        take_class_list(course)
        report = collect(course, assignment, None, lists)
        if problem := read_course(course).doubts_in_words():
            report.problems.append(problem)
        return report

    def publish(
        self,
        course: CourseFolder,
        assignment: str,
        open_class: OpenClass,
        yes: bool | Publication,
        overwrite: Collection[str],
    ) -> Publication:
        require_library()
        from autograder.lms.lti.publishing import publish_by_lti

        return publish_by_lti(course, open_class, yes, overwrite)


class Lti(Adapter):
    """It has no download. Its accounts are those on our site of the students who came from the LMS."""

    name = LTI
    api = LtiApi()

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        """It takes both an id and the name, since people can change their name or address in an LMS."""
        rows = SiteIds().rows_by_id(roster, account) or []
        return [row for row in rows if names_agree(account.name, row.person.name)]
