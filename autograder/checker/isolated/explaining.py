"""Finding out why an isolated test ended in an exception, and wording that for the student."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from types import CodeType

from autograder.checker.isolated.names import TestNames
from autograder.checker.isolated.steps import Step
from autograder.kernel.environment_faults import fault_of
from autograder.kernel.error_text import case_words
from autograder.kernel.library_assertions import failed_assertion
from autograder.model import Verdict
from autograder.rpc.conversation import Conversation, failure_of
from autograder.rpc.failure import Failure
from autograder.rpc.requests import Call

_MAX_QUOTED_LENGTH = 200  # of a visible statement
_MAX_DENIED_ATTRIBUTES = 20  # that are looked into


def explain(
    error: BaseException, step: Step, steps: list[Step], names: TestNames, conversation: Conversation
) -> Failure:
    """The failure for an exception out of one of a test's `steps`.

    Raises Abandoned if a rule is behind it.
    """
    if unusable := names.unusable:
        name = min(unusable)
        return Failure(Verdict.FAILED, f"`{name}` is {unusable[name]}.")
    if failure := failure_of(error):
        return failure
    _forbid_denied_attribute(conversation)
    if isinstance(error, NameError) and error.name in names.undefined:
        message = f"`{error.name}` is not defined. Check its spelling and capitals."
        return Failure.fixed(Verdict.ERROR, message, "Undefined")

    detail = ""
    with contextlib.suppress(Exception):
        detail = str(error)
    may_quote = step.is_visible and len(step.statement.text) < _MAX_QUOTED_LENGTH
    line = step.statement.text if may_quote else ""
    fault, missing = fault_of(error) or (None, "")
    is_check = isinstance(error, AssertionError)
    failure = Failure.from_test_error(type(error).__name__, is_check, detail, line, fault, missing)
    # All tests are compiled under one file name, and equal code can stand in two of them.
    own_code = {id(code) for one in steps for code in _code_in(one.code)}
    assertion = failed_assertion(error, lambda code: id(code) in own_code)
    return replace(failure, assertion=assertion).with_case(case_words(error))


def _code_in(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of the functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_in(constant)


def _forbid_denied_attribute(conversation: Conversation) -> None:
    """If the test was denied an attribute that the student's object does have, a rule has refused it."""
    for proxy, name in conversation.denied_attributes[-_MAX_DENIED_ATTRIBUTES:]:
        with contextlib.suppress(Exception):
            if conversation.call(Call.HAS_ATTRIBUTE, proxy, name) is True:
                conversation.forbid(proxy, f"use `{name}` of")
