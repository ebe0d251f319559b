"""Every request to Canvas or its file stores passes here. Only this module holds the token."""

import time
from typing import Any
from urllib.parse import urlsplit

from requests import PreparedRequest, RequestException, Response
from requests.adapters import HTTPAdapter

WAITS = (0.5, 1, 2, 4, 8, 16, 32)  # seconds, while throttled
_FAULT_RETRIES = 3
_TIMEOUT = 60


class Transport(HTTPAdapter):
    """canvasapi would send the token to a file's host, wait for ever, and give up when throttled."""

    def __init__(self, url: str, token: str) -> None:
        super().__init__()
        self._origin, self._token = _origin(url), token

    def send(self, request: PreparedRequest, stream: bool = False, *_: Any, **options: Any) -> Response:
        request.headers.pop("Authorization", None)
        is_upload = "multipart/" in str(request.headers.get("Content-Type"))
        if _origin(request.url or "") == self._origin and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT
        for tries, wait in enumerate(WAITS):
            # A write that failed may have been carried out, and a second would add a second comment.
            may_repeat = request.method == "GET" and tries < _FAULT_RETRIES
            try:
                response = super().send(request, stream, **options)
            except RequestException:
                if not may_repeat:
                    raise
            else:
                if not (_is_throttled(response) or (may_repeat and response.status_code >= 500)):
                    return response
                response.close()
            time.sleep(wait)
        return super().send(request, stream, **options)


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _is_throttled(response: Response) -> bool:
    """Older servers answer 403."""
    return response.status_code == 429 or (response.status_code == 403 and "Rate Limit" in response.text)
