"""The order in which attempts are checked."""

from pathlib import Path

from autograder.handin.queue import CheckQueue, tasks_for
from autograder.handin.results import AttemptResult
from autograder.lms.site.attempts import SiteAttempt
from tests.handin.term import ago


class Line:
    """A queue that is filled as the site fills it."""

    def __init__(self, capacity=1):
        self.queue, self.results, self.age = CheckQueue(capacity), {}, 1000

    def hand_in(self, *senders):
        for sender in senders:
            self.age -= 1
            results = self.results.setdefault(sender, {})
            results[SiteAttempt(Path(sender, str(len(results) + 1)), ago(minutes=self.age), ())] = None
            self.refill(sender)

    def refill(self, sender, setup="today"):
        self.queue.replace("quiz", [sender], tasks_for("quiz", self.results[sender], [], setup, can_run=True))

    def serve(self, count):
        served = []
        for _ in range(count):
            task = self.queue.take()
            self.results[task.attempt.sender][task.attempt] = AttemptResult("today")
            self.refill(task.attempt.sender)
            self.queue.done(task)
            served.append(f"{task.attempt.sender}{task.attempt.number}")
        return served


def test_the_newest_goes_first_and_many_attempts_hold_up_no_first_one():
    line = Line()
    line.hand_in("ada", "ada", "ada", "ben")
    assert line.serve(1) == ["ada3"]
    line.hand_in("ada", "cy")
    assert line.serve(5) == ["ben1", "cy1", "ada4", "ada2", "ada1"]
    assert line.queue.count("quiz") == 0


def test_older_attempts_take_turns_and_come_before_results_of_older_tests():
    line = Line()
    line.hand_in("cy")
    line.serve(1)
    line.refill("cy", setup="edited")
    line.hand_in("ada", "ada", "ada", "ben", "ben", "ben")
    assert [name[:-1] for name in line.serve(7)] == ["ada", "ben"] * 3 + ["cy"]


def test_everyones_visible_checks_come_before_anyones_points():
    line = Line()
    line.hand_in("ada")
    line.serve(1)
    line.hand_in("ben")
    results = line.results["ada"]
    line.queue.replace("quiz", ["ada"], tasks_for("quiz", results, list(results), "today", can_run=True))
    assert line.serve(1) == ["ben1"] and line.queue.take().is_due_points


def test_one_student_takes_one_checker_at_most():
    line = Line(capacity=2)
    line.hand_in("ben", "ben")
    line.serve(1)
    line.hand_in("ada", "ada")
    assert [line.queue.take().attempt.sender for _ in range(2)] == ["ada", "ben"]
