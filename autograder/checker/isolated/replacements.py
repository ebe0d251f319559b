"""The reference's functions in place of a student's, for carrying forward.

They run in a confined process of their own, so that the student's code cannot read them. The checker relays:

    student's process  --callback-->  checker  --request-->  reference's process

The student chooses the arguments, so the reference's process is trusted no more than theirs.
"""

import functools
import sys
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from autograder.checker.session import Session
from autograder.kernel.error_report import Author
from autograder.model import TestProfile
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.call_stack import Abandoned
from autograder.rpc.client import Client
from autograder.rpc.conversation import Conversation, GlobalNames, TestContext
from autograder.rpc.messages import FromStudent, FromTest
from autograder.rpc.overlay import Place
from autograder.rpc.requests import Query
from autograder.sandbox.process import Budget, Stopped

_KEPT_NAME = "_reference_{}"  # where a function stays, whatever a test binds to its own name


class _NoTestNames:
    """The global names of no test, for a call that comes from a cell."""

    def overrides(self) -> dict[Place, Any]:
        return {}

    def follow(self, name: str, value: Any) -> None:
        pass


_NO_TEST_NAMES = _NoTestNames()


class Replacements:
    """Connects a student's session to one that runs the source notebook."""

    def __init__(
        self,
        student: Session,
        student_client: Client[Conversation],
        reference: Session,
        reference_client: Client[Conversation],
    ) -> None:
        self._student = student
        self._student_client = student_client
        self._reference = reference
        self._reference_client = reference_client
        reference_client.patches = student_client.patches  # a test's patches hold for both
        self._served_names: GlobalNames | None = None  # which tell one test from the next
        self._functions: dict[str, Any] = {}  # proxies for the reference's, fetched anew for each test

    def run_in_reference(self, source: str, random_state: list[Any] | None = None) -> None:
        """Run a cell of the source notebook in the reference's process."""
        budget = self._reference.new_budget()
        self._reference.run(source, budget, Author.SETUP, show=False, random_state=random_state)
        self._served_names = None

    def replace(self, names: Collection[str]) -> None:
        """From here on, these functions of the student's lead to the reference's."""
        self.run_in_reference("\n".join(f"{_KEPT_NAME.format(name)} = {name}" for name in names))
        for name in names:
            self._student_client.replacements[name] = functools.partial(self._call_reference, name)
        setup_values = self._student_client.setup_values()
        classes = [name for name, value in setup_values.items() if isinstance(value, type)]
        self._student.replace(names, classes, self._serve_cell)

    def _call_reference(self, name: str, /, *arguments: Any, **keywords: Any) -> Any:
        student_test = self._student_client.test
        if self._served_names is not student_test.context.names:
            context = replace(
                student_test.context, allowlist=Allowlist(TestProfile()), protects_setup_data=False
            )
            Conversation(self._reference_client, context)
            self._served_names = context.names
            self._functions = {}
        reference_test = self._reference_client.test
        try:
            if name not in self._functions:
                [self._functions[name]] = reference_test.query(Query.FETCH, _KEPT_NAME.format(name))
            return self._functions[name](*arguments, **keywords)
        except Abandoned:
            if reference_test.fatal:
                student_test.abort(reference_test.fatal)
            raise Abandoned from None

    def _serve_cell(self, call: FromStudent, budget: Budget) -> FromTest:
        """Answer a running cell's call of a replaced function, as if a test without rights were running."""
        client = self._student_client
        if client.is_in_test:
            raise self._student.process.reject()
        allowlist = Allowlist(TestProfile())
        context = TestContext(allowlist, _NO_TEST_NAMES, muted_streams=(sys.stdout, sys.stderr))
        conversation = Conversation(client, context)
        client.files.begin_test(allowlist, test_source="")
        try:
            return conversation.serve_cell(call, budget)
        except Abandoned:
            self._student.process.stop()
            needs_review = bool(conversation.fatal and conversation.fatal.needs_review)
            raise Stopped("could not use a function that was replaced", needs_review=needs_review) from None
        finally:
            conversation.end()
