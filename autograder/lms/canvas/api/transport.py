"""Every request to Canvas or its file stores passes here. Only this module sends the token.

Left alone, canvasapi would send the token to a file's host, wait for ever, and give up when throttled.

A throttled request was not carried out, so it is sent again after each of `WAITS`. One that fails, or gets a
status of 500 or more, is sent again only if it is a GET, and only on its first three tries. A write that
failed may have been carried out, and a second would add a second comment.
"""

from typing import Any, NamedTuple, Self
from urllib.parse import urlsplit

from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import Retry

WAITS = (0.5, 1, 2, 4, 8, 16, 32)  # seconds, before each further try
_MAX_RETRIES_AFTER_FAULT = 3
_TIMEOUT_SECONDS = 60
_NO_RETRY = Retry(0, read=False)  # the default of `requests`


class Transport(HTTPAdapter):
    """Adds the token to requests for Canvas itself, and a timeout and retries to all."""

    def __init__(self, url: str, token: str) -> None:
        retry = _CanvasRetry(
            total=len(WAITS),
            allowed_methods=None,  # any, since a throttled write is repeated too
            status_forcelist={403, 429, *range(500, 1000)},
            raise_on_status=False,
            respect_retry_after_header=False,
        )
        super().__init__(max_retries=retry)
        self._origin = _origin(url)
        self._token = token

    def send(self, request: PreparedRequest, stream: bool = False, *_: Any, **options: Any) -> Response:
        request.headers.pop("Authorization", None)
        # An upload carries a key of its own, also where the file store is on Canvas's host.
        is_upload = "multipart/" in str(request.headers.get("Content-Type"))
        if _origin(request.url or "") == self._origin and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT_SECONDS
        return super().send(request, stream, **options)


class _CanvasRetry(Retry):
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
        # Older servers throttle with 403, and only the text tells that from a refusal. Reading it uses it up,
        # which is harmless: `client` has its own words for a refusal.
        return response.status == 429 or b"Rate Limit" in response.read(decode_content=True)


class _Origin(NamedTuple):
    scheme: str
    host: str | None
    port: int


def _origin(url: str) -> _Origin:
    parts = urlsplit(url)
    default_port = 443 if parts.scheme == "https" else 80
    return _Origin(parts.scheme, parts.hostname, parts.port or default_port)
