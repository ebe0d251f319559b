"""A timeout and retries for requests to an LMS. Libraries would wait for ever, and give up when throttled.

A throttled request was not carried out, so it is sent again after each of `WAITS`. One that fails, or gets a
status of 500 or more, is sent again only if it is a GET, and only on its first three tries. A write that
failed may have been carried out, and a second would add a second comment.
"""

from typing import Any, Self

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import Retry

WAITS = (0.5, 1, 2, 4, 8, 16, 32)  # seconds, before each further try
_MAX_RETRIES_AFTER_FAULT = 3
_TIMEOUT_SECONDS = 60
_HURRIED_TIMEOUT_SECONDS = 10
_NO_RETRY = Retry(0, read=False)  # the default of `requests`


class LmsTransport(HTTPAdapter):
    """If it `is_hurried`, as for a page that someone waits for, it tries once and briefly."""

    def __init__(self, is_hurried: bool = False) -> None:
        retry = _LmsRetry(
            total=len(WAITS),
            allowed_methods=None,  # any, since a throttled write is repeated too
            status_forcelist={403, 429, *range(500, 1000)},
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        super().__init__(max_retries=_NO_RETRY if is_hurried else retry)
        self._timeout = _HURRIED_TIMEOUT_SECONDS if is_hurried else _TIMEOUT_SECONDS

    def send(self, request: PreparedRequest, stream: bool = False, *_: Any, **options: Any) -> Response:
        options["timeout"] = self._timeout
        return super().send(request, stream, **options)


class _LmsRetry(Retry):
    """Narrows `Retry` by two rules that its options cannot state: a 403's text, and writes after a fault."""

    def increment(
        self, method: str | None = None, url: str | None = None, response: Any = None, *args: Any, **more: Any
    ) -> Self:
        if not self._may_repeat(method, response):
            # This raises, so that the request ends just as it would without retries.
            _NO_RETRY.increment(method, url, response, *args, **more)
        return super().increment(method, url, response, *args, **more)

    def get_backoff_time(self) -> float:
        """Wait before the first retry too, which `backoff_factor` would not."""
        return WAITS[len(self.history) - 1]

    def _may_repeat(self, method: str | None, response: Any) -> bool:
        """Decide for a response with a status in `status_forcelist`, or for None after an error."""
        retries = len(self.history)
        if retries >= len(WAITS):
            return False
        if response is None or response.status >= 500:
            return method == "GET" and retries < _MAX_RETRIES_AFTER_FAULT
        # An older Canvas throttles with 403, and only the text tells that from a refusal. Reading it uses it
        # up, which is harmless: each client has its own words for a refusal.
        return response.status == 429 or b"Rate Limit" in response.read(decode_content=True)
