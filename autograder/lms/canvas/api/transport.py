"""Every request to Canvas or its file stores passes here. Only this module sends the token.

Left alone, canvasapi would send the token to a file's host.
"""

from typing import Any

from requests import PreparedRequest, Response

from autograder.addresses import origin_of
from autograder.lms.transport import LmsTransport


class Transport(LmsTransport):
    """Adds the token to requests for Canvas itself."""

    def __init__(self, url: str, token: str) -> None:
        super().__init__()
        self._origin = origin_of(url)
        self._token = token

    def send(self, request: PreparedRequest, *arguments: Any, **options: Any) -> Response:
        request.headers.pop("Authorization", None)
        # An upload carries a key of its own, also where the file store is on Canvas's host.
        is_upload = "multipart/" in str(request.headers.get("Content-Type"))
        if origin_of(request.url or "") == self._origin and not is_upload:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return super().send(request, *arguments, **options)
