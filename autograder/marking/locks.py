"""Who has which answer open, so that two markers are not sent to the same one.

A lock is on an answer's identity, and so covers all identical answers. It blocks no save: it is the version
that keeps one marker from overwriting another.
"""

import time
from collections.abc import Collection

from autograder.store.gradebook import Gradebook
from autograder.store.rubrics_and_locks import AnswerLock

LOCK_SECONDS = 300  # an open page renews it each minute
_FRESH_LOCK_SECONDS = 30  # a lock that is younger than this is not written again


class AnswerLocks:
    """The locks on the answers to one question."""

    def __init__(self, book: Gradebook, question: str) -> None:
        self._book = book
        self._question = question

    def take(self, identity: str, by: str) -> str:
        """Lock an answer for `by`. Returns who has it instead, if anyone."""
        wanted = AnswerLock(by, self._question, identity, time.time() + LOCK_SECONDS)
        with self._book.writing():
            for lock in self._live():
                if lock.answer != identity:
                    continue
                if lock.by != by:
                    return lock.by
                if lock.until > wanted.until - _FRESH_LOCK_SECONDS:
                    return ""
            shared = self._book.rubrics_and_locks()
            shared.put_lock(wanted)
            self._book.write_rubrics_and_locks(shared)
        return ""

    def release(self, identity: str, by: str) -> None:
        """End the lock that `by` has on an answer, if any."""
        with self._book.writing():
            shared = self._book.rubrics_and_locks()
            shared.drop_lock(by, self._question, identity)
            self._book.write_rubrics_and_locks(shared)

    def owners(self, identities: Collection[str]) -> list[str]:
        """The markers who have any of these answers open."""
        return list(dict.fromkeys(lock.by for lock in self._live() if lock.answer in identities))

    def _live(self) -> list[AnswerLock]:
        locks = self._book.rubrics_and_locks().locks
        return [lock for lock in locks if lock.question == self._question and lock.until > time.time()]
