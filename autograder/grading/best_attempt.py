"""`counts = "best"`: before grading, putting each student's best attempt into submitted/.

Of the last five attempts that can be read, the one with the most automatic points after its own late penalty
wins, and a tie goes to the latest. The winner is then graded like any other work.

Once work is marked by hand, or staff have accepted an attempt, the choice stays. If another attempt would
then earn more, a review says so.
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.backends.backend import Postponed
from autograder.files import list_files
from autograder.grading.class_list import ClassList
from autograder.grading.rival_results import RivalResults
from autograder.grading.rivals import Rival, rivals_of
from autograder.lms.attempts import AttemptStore
from autograder.lms.choices import Chosen, write_choices
from autograder.lms.unpacking import has_notebook
from autograder.model import HandedIn
from autograder.store.records import StudentState
from autograder.store.standing import combine


class AttemptChooser:
    """Chooses the attempts of one run of `grade`. The caller holds the course's lock."""

    def __init__(self, class_list: ClassList, results: RivalResults) -> None:
        self.postponed: list[str] = []  # the submitters whom trouble with the machine left without a choice
        self._class_list = class_list
        self._results = results
        self._course = class_list.course
        self._assignment = class_list.assignment
        self._store = AttemptStore(self._course, self._assignment)
        self._choices = dict(class_list.choices.by_folder)

    def choose(self, submitters: Sequence[str]) -> None:
        """Put the attempt that is to count into submitted/, for each of these folders or its group."""
        rivals = {submitter: self._eligible(submitter) for submitter in submitters}
        if self._class_list.choices.counts_best:
            self._results.run_tests([attempts for attempts in rivals.values() if len(attempts) > 1])
            for submitter, attempts in rivals.items():
                self._choose_best(submitter, attempts)
        else:
            for submitter, attempts in rivals.items():
                if self._choices.pop(submitter, None):  # The setting has gone back to "latest".
                    self._store.promote(attempts[0].owner, attempts[0].folder)
        if self._choices != self._class_list.choices.by_folder:
            write_choices(self._course, self._assignment, self._choices)
        self._class_list.forget_folders()

    def _eligible(self, submitter: str) -> list[Rival]:
        """List the attempts to choose from, the latest first.

        Those without a notebook are left out, then those after closing, then drafts, but never all of them.
        """
        record = self._class_list.class_record
        deadline = self._class_list.deadline(submitter)
        rivals = self._class_list.choices.rivals(submitter)
        rivals = [rival for rival in rivals if has_notebook(list_files(rival.folder))] or rivals
        rivals = [rival for rival in rivals if not deadline.is_closed(rival.arrival.when)] or rivals
        return [rival for rival in rivals if rival.owner not in record.drafts] or rivals

    def _choose_best(self, submitter: str, attempts: list[Rival]) -> None:
        """Move the right one of these attempts into submitted/, and record the choice."""
        if any(isinstance(self._results.failures.get(rival.work), Postponed) for rival in attempts):
            self.postponed.append(submitter)
            return
        if not attempts:  # The folder cannot be read, which grading will say.
            return
        earlier = self._choices.get(submitter, Chosen(attempt=""))
        points = {rival: self._points(submitter, rival) for rival in self._results.compared(attempts)}
        best = max(points, key=lambda rival: points[rival])  # Of equals, that is the first.
        winner = self._settled_on(submitter, earlier) or best
        chosen = Chosen(winner.key, is_accepted=earlier.is_accepted and earlier.attempt == winner.key)

        failed = [rival for rival in points if rival.work in self._results.failures and rival != winner]
        # A marked attempt may have dropped out of the last five, and so have no points here.
        is_outdone = points[best] > self._points(submitter, winner)
        was_declined = chosen.is_accepted and best.receipt.rank <= winner.receipt.rank
        if failed:
            cause = self._results.failures[failed[0].work]
            doubt = f"The grader itself failed on another attempt, which may be better: {cause}."
            chosen = replace(chosen, passed_over=failed[0].key, doubt=doubt)
        elif is_outdone and not was_declined:
            doubt = f"Another attempt would earn more, {points[best]:g} automatic points, but this one stays."
            chosen = replace(chosen, passed_over=best.key, doubt=doubt)

        self._store.promote(winner.owner, winner.folder)
        for author in self._class_list.class_record.sharing(submitter):
            self._choices.pop(author, None)
        self._choices[winner.owner] = replace(chosen, basis=self._class_list.choices.basis(submitter))

    def _settled_on(self, submitter: str, earlier: Chosen) -> Rival | None:
        """Find the attempt that must stay: one that staff have marked, accepted, or put there by hand."""
        rivals = rivals_of(self._course, self._assignment, [submitter])
        present = next(rival for rival in rivals if rival.folder == self._store.current(submitter))
        if not present.receipt.source:
            return present
        if not (earlier.is_accepted or self._class_list.states[submitter].has_marks_by_hand):
            return None
        return next((rival for rival in (present, *rivals) if rival.key == earlier.attempt), present)

    def _points(self, submitter: str, rival: Rival) -> float:
        """Work out an attempt's automatic points after its late penalty. Without a result they are -1."""
        result = self._results.of(rival)
        if not result:
            return -1.0
        person = self._class_list.people[submitter]
        handed_in = HandedIn(person, self._assignment, rival.arrival, files="", work=rival.work)
        deadline = self._class_list.deadline_at(submitter, rival.arrival.when)
        return combine(self._course, handed_in, result, StudentState(), deadline, rubrics={}).score or 0.0
