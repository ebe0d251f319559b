"""Where an assignment stands in its way from release to upload, and the one thing to do next.

The stage is worked out from the course each time, so steps that were done in a terminal count too. Only the
way back leaves no trace there: that is known from what the site has handed out or posted.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from flask import url_for

from autograder.api.class_view import ClassView
from autograder.api.marking import MarkingSession, Progress
from autograder.web.context import current_steps
from autograder.web.steps import State
from autograder.web.wording import for_reader

# What the site records of a download, beside the steps.
GRADES_TAKEN = "grades-taken"
FEEDBACK_TAKEN = "feedback-taken"


class Stage(NamedTuple):
    """A stage, in words, with the link to the next step."""

    section: str  # of the assignment's page. It is empty once all is done.
    state: str
    action: str
    url: str


@dataclass(frozen=True)
class Overview:
    """All that decides one assignment's stage."""

    name: str
    view: ClassView
    progress: Progress

    @classmethod
    def of(cls, session: MarkingSession) -> "Overview":
        return cls(session.assignment, session.class_view(), session.progress())

    @property
    def is_handout_outdated(self) -> bool:
        """Whether the source or the due date has changed since. That is known only of a release from here."""
        release = current_steps().last(self.name, "release")
        handouts = self.view.handouts()
        if not (handouts and release.state is State.DONE and release.when):
            return False
        is_ours = datetime.fromtimestamp(handouts[0].stat().st_mtime, UTC) <= release.when
        return is_ours and release.version != self.view.handout_version

    @property
    def has_sent_grades(self) -> bool:
        """Whether today's grades have been downloaded or posted."""
        return self._is_published or self._was_done(GRADES_TAKEN, self.progress.grades_version)

    @property
    def has_sent_feedback(self) -> bool:
        have_it, lack_it = self.view.returned_on_site()
        if have_it:  # They read it as it is today, so it never needs sending again.
            return not lack_it or self._is_published
        return self._is_published or self._was_done(FEEDBACK_TAKEN, self.progress.feedback_version)

    @property
    def _is_published(self) -> bool:
        return self._was_done("publish", self.progress.feedback_version)

    def _was_done(self, kind: str, version: str) -> bool:
        step = current_steps().last(self.name, kind)
        return step.state is State.DONE and step.version == version

    def stage(self) -> Stage:
        if running := current_steps().running(self.name):
            return self._on_page("running", f"{for_reader(running.label)}…", "See how far it is")
        if not self.progress.handed_in:
            return self._before_work()
        return self._with_work() or self._on_way_back()

    def _before_work(self) -> Stage:
        if not self.view.handouts():
            return self._on_page("release", "Not handed out yet", "Release the hand-out")
        if self.is_handout_outdated:
            return self._on_page("release", "Changed since it was released", "Release it again")
        action = "See what has come in" if self.view.settings.opens else "Collect the work"
        return self._on_page("collect", "Released, and waiting for work", action)

    def _with_work(self) -> Stage | None:
        progress = self.progress
        if progress.ungraded:
            return self._on_page("grade", f"{progress.ungraded} to grade", "Grade")
        for question in progress.questions:
            if question.unmarked:
                url = url_for("answers.next_unmarked", assignment=self.name, q=question.key)
                return Stage("mark", f"{progress.unmarked} to mark by hand", "Mark", url)
        if progress.reviews:
            url = url_for("reviews.students", assignment=self.name)
            return Stage("mark", f"{progress.reviews} to review", "Review", url)
        return None

    def _on_way_back(self) -> Stage:
        url = url_for("teaching.returning.page", assignment=self.name)
        unreadable = len(self.progress.unreadable)
        remark = f", but {unreadable} without a score" if unreadable else ""
        if not self.has_sent_grades:
            was_sent = any(
                current_steps().last(self.name, kind).version for kind in (GRADES_TAKEN, "publish")
            )
            state = "Grades have changed since you took them" if was_sent else "Graded and marked"
            return Stage("return", state + remark, "Return the grades", url)
        if not self.has_sent_feedback:
            return Stage("return", f"Grades downloaded{remark}", "Return the feedback", f"{url}#feedback")
        state = "Posted" if self._is_published else "Downloaded for your LMS"
        return Stage("", state + remark, "", "")

    def _on_page(self, section: str, state: str, action: str) -> Stage:
        url = url_for("teaching.assignment.page", assignment=self.name, _anchor=section)
        return Stage(section, state, action, url)
