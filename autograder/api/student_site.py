"""The students' half of the site, as its pages use it. It lasts as long as the server. Threads share it."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from autograder.course import CourseFolder
from autograder.errors import LaunchRefused
from autograder.handin.course_state import CourseState
from autograder.handin.invitations import Invitations
from autograder.handin.receiving import Upload, max_upload_mb
from autograder.handin.regrades import MAX_REASON_LENGTH
from autograder.handin.results import AttemptResult
from autograder.handin.service import HandInService
from autograder.handin.student_assignment import StudentAssignment
from autograder.listener import Listener
from autograder.lms import lti
from autograder.lms.lti.store import read_course
from autograder.lms.site.attempts import SiteAttempt
from autograder.marking.markers import Holder
from autograder.roster.links import LinkedStudent

if TYPE_CHECKING:
    from autograder.api.lti_launches import LtiLaunches

__all__ = [
    "MAX_REASON_LENGTH",
    "AttemptResult",
    "Holder",
    "Invitations",
    "LinkedStudent",
    "SiteAttempt",
    "StudentAssignment",
    "StudentSite",
    "Upload",
]


class StudentSite:
    """Get one from `Course.student_site`. Attempts are collected and checked while its `service` runs."""

    def __init__(
        self, open_folder: Callable[[], CourseFolder], listener: Listener, scheduler: str | None
    ) -> None:
        self._state = CourseState(open_folder)
        self.service = HandInService(self._state, listener, scheduler)
        self._launches: LtiLaunches | None = None
        if lti.has_library():
            from autograder.api import lti_launches

            self._launches = lti_launches.LtiLaunches(self._state.course)

    @property
    def launches(self) -> "LtiLaunches":
        """The way in for those who come from the LMS."""
        if not self._launches:
            raise LaunchRefused(lti.NO_LIBRARY)
        return self._launches

    def staff_from_lms(self, token: str) -> Holder | None:
        """The one of the LMS's staff whom a launch gave this token, if any."""
        entry = read_course(self._state.course()).staff_with(token) if token else None
        return Holder(entry.name, entry.is_instructor) if entry else None

    def doubts_from_lms(self) -> int:
        """Count the LMS's students who cannot come in until staff say who they are."""
        return len(read_course(self._state.course()).doubts)

    def holder_of(self, token: str) -> LinkedStudent | None:
        """The student who has this token, if any."""
        return self._state.links.holder_of(token)

    @property
    def max_upload_mb(self) -> float:
        """The limit for one upload. It reads no file, so the server can ask before it takes the body."""
        return max_upload_mb(self._state.last_course)

    def assignments_of(self, student: LinkedStudent) -> list[StudentAssignment]:
        """List the assignments that a student can see."""
        course = self._state.course()
        every = (StudentAssignment(self._state, course, name, student) for name in course.assignments())
        return [assignment for assignment in every if assignment.is_shown]

    def assignment_of(self, student: LinkedStudent, name: str) -> StudentAssignment | None:
        """Find one of those. To a student, an assignment that is not open is one that does not exist."""
        course = self._state.course()
        if name not in course.assignments():
            return None
        assignment = StudentAssignment(self._state, course, name, student)
        return assignment if assignment.is_shown else None

    def hand_in(
        self, assignment: StudentAssignment, uploads: Sequence[Upload], received: datetime
    ) -> SiteAttempt:
        """Store an upload, and queue its check. Once this returns, it is on disk. Raises Declined."""
        attempt = assignment.hand_in(uploads, received)
        self.service.notice(assignment.course, assignment.name, assignment.team)
        return attempt
