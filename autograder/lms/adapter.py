"""`Adapter`: all that the grader knows of one LMS.

Every hook has a default, so a simple system needs only a name and a way to read its download. This one's zip
holds files such as `aquill--whowin.ipynb`:

>>> import re
>>> from autograder.lms.downloads import Attempt, match_entries, path_in_attempt
>>> class Acme(Adapter):
...     name = "acme"
...
...     def read_download(self, entries, known):
...         matches, others = match_entries(re.compile("(?P<user>.+)--(?P<file>.+)"), entries)
...         attempts = {}
...         for match, entry in matches:
...             account = Account(self.name, match["user"])
...             attempts.setdefault(account, Attempt(account)).add(entry, path_in_attempt(match, entry))
...         return Download(self.name, list(attempts.values()), others) if matches else None
>>> entry = Entry(("aquill--whowin.ipynb",), "aquill--whowin.ipynb", size=2, modified=0, read=lambda: b"{}")
>>> [attempt] = Acme().read_download([entry], KnownNames("whowin")).attempts
>>> attempt.account.key, attempt.entries[0].parts
('aquill', ('whowin.ipynb',))

With a line in `systems`, `collect` then takes that zip. Add a `GradeSheet` for `export --to acme`, and a
`FeedbackFormat` for `feedback --to acme`.
"""

from collections.abc import Collection

from autograder.lms.api import Api
from autograder.lms.archives import Entry
from autograder.lms.downloads import Download, KnownNames
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.grade_sheets import GradeSheet
from autograder.lms.statuses import RowStatus
from autograder.notes import Note
from autograder.roster.accounts import FOLDER, Account, IdRules
from autograder.roster.class_record import ClassRecord, Group
from autograder.roster.roster_file import RosterFile, Row
from autograder.spreadsheets import Table


class Adapter(IdRules):
    """One LMS: its download, its rosters, and the ways to send grades and feedback back.

    The hooks that say how its accounts are matched to a roster are those of `IdRules`. By default a key may
    be any id on the roster, and names are compared if it is none.
    """

    # What `--to` and `--from` take, in lower case. It is stored with each attempt, so it must never change.
    name = FOLDER

    # The ways back.

    # The files that `export --to` can write for this system.
    grade_sheets: tuple[GradeSheet, ...] = ()

    # How `feedback --to` packs the pages, if the system takes them in bulk.
    feedback: FeedbackFormat | None = None

    # How `collect --from` and `publish` talk to the system, if they can.
    api: Api | None = None

    # The download.

    # Downloads are offered to the lowest first. Raise it if the system's file names are easily imitated.
    detection_order = 50

    # Whether the `rank` of one student's attempt can be compared with another's, as a running number can.
    # A group's latest work is then known without times.
    ranks_compare_across_students = False

    def read_download(self, entries: list[Entry], known: KnownNames) -> Download | None:
        """Sort a download's files into attempts. Return None if they are not named in this system's way.

        After None it is asked again without each folder that encloses all the files, so it need not look
        for the zip's own. To read a file of the system's, such as a receipt, first check that the entry has
        no `refusal`, then call its `read`, and catch `Unreadable`.
        """
        return None

    def notes_on_account(self, account: Account, group: Group | None) -> list[Note]:
        """Say why the work that came under one of this system's accounts may not count as theirs."""
        return []

    # Times and lateness.

    # Whether the download marks late work without giving its time. Work without the mark was then on time.
    marks_late_without_time = False

    # Whether the system marks late work as well as giving its time. If it marks none that is late by our
    # `due`, staff are told that the two due dates seem to differ.
    marks_late_with_time = False

    # What a message calls the roster that has the times of arrival, if the download has none. Such a roster
    # may be older than the download, so its times are treated with more care. See `add_times`.
    roster_with_times = ""

    # How a message starts that goes on "in timestamp.txt, or pass --times", for work without a time.
    time_advice = "Write the time"

    def add_times(self, download: Download, roster: RosterFile) -> None:
        """Fill in each attempt's `time` and `marked_late` from a roster that was given with the download."""

    # What a roster tells beyond who the students are. Every adapter is asked about every roster, wherever the
    # work came from, so each must return nothing for a roster that is not its own.

    # The note on work that `row_statuses` calls a draft. A system that tells of drafts needs one.
    draft_note: Note | None = None

    def row_statuses(self, roster: RosterFile) -> dict[Row, RowStatus]:
        """Read each student's own due date, and whether their work is only a draft."""
        return {}

    def team_list(self, roster: RosterFile, accounts: Collection[Account]) -> Table:
        """Make a list of groups, as `--groups` takes one, if the `accounts` are the roster's teams."""
        return []

    def compare_rosters(self, record: ClassRecord, fresh: RosterFile, assignment: str) -> list[str]:
        """Compare the roster given to `export` with the one that `collect` stored, and return warnings.

        Raise UserError if an upload made from it would give grades to the wrong students.
        """
        return []
