"""Canvas. Start with `Canvas`, the adapter.

- `download`: the names in its zip, and how a student's files fall into attempts.
- `gradebook`: the gradebook, as a roster and as an upload.
- `feedback`, `migration`: the zip for "Re-Upload Submissions", and the older receipts that it may meet.
- `api`: doing all of that without files.
"""

from autograder.lms.adapter import Adapter
from autograder.lms.archives import Entry
from autograder.lms.canvas.api import CanvasApi
from autograder.lms.canvas.download import SOURCE, read_zip
from autograder.lms.canvas.feedback import CanvasFeedback
from autograder.lms.canvas.gradebook import CanvasSheet, is_gradebook
from autograder.lms.downloads import Download, KnownNames
from autograder.roster.accounts import Account
from autograder.roster.roster_file import Field, RosterFile, Row


class Canvas(Adapter):
    """The adapter for Canvas. An account's key is the user id. Attempts are ranked by attachment id."""

    name = SOURCE
    grade_sheets = (CanvasSheet(),)
    feedback = CanvasFeedback()
    api = CanvasApi()
    detection_order = 90  # its file names are the least distinctive
    id_kind = Field.ID
    test_students = (("Test", "Student"),)  # the user of Student View
    ranks_compare_across_students = True
    marks_late_without_time = True
    time_advice = "Canvas marks them late without a time. Write the time that SpeedGrader shows"

    def read_download(self, entries: list[Entry], known: KnownNames) -> Download | None:
        return read_zip(entries, known)

    def is_own_roster(self, roster: RosterFile) -> bool:
        return is_gradebook(roster)

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        if is_gradebook(roster):
            return roster.with_id(account.key, Field.ID)
        by_email = roster.with_id(account.email, Field.EMAIL)
        return by_email or roster.with_id_and_name(account.key, account.name) or None
