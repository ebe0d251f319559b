"""Receiving a request's body: into a temporary file, and no more of it than its sender may send.

Tornado's own container has each body in memory, and can only hang up on one that is too large. Here a body
past a student's limit is read and thrown away, so that the application can say why it was refused.
"""

import asyncio
import contextlib
import io
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import IO, Any

from tornado import httputil
from tornado.wsgi import WSGIContainer

from autograder.api.class_view import MAX_DOWNLOAD_BYTES
from autograder.errors import TooLarge
from autograder.web.app import SiteApp
from autograder.web.auth import bearer_token
from autograder.web.context import BODY_ENDED, BODY_FAILURE, upload_limit_bytes

MAX_SMALL_BODY_BYTES = 1_000_000  # of a body without files or from a stranger, and of any in memory
_THREADS = 8
_SECONDS_FOR_UPLOAD = 1800  # of a student's. One that has stalled counts towards their limit until then.


class SpoolingContainer(WSGIContainer, httputil.HTTPServerConnectionDelegate):
    """Runs the application in threads, each time a request has come in whole."""

    def __init__(self, app: SiteApp) -> None:
        super().__init__(app, ThreadPoolExecutor(_THREADS))
        self.auth = app.auth
        self.students = app.students
        self.bytes_in_transit = Counter[str]()  # by student. Only the server's own thread touches it.
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)  # likewise

    def start_request(self, server_conn: object, request_conn: httputil.HTTPConnection) -> "_Receiver":
        return _Receiver(self, request_conn)

    async def handle_request(self, request: Any) -> None:
        """A student's uploads take turns, so that many at once leave the other threads free."""
        student = request.receiver.student
        with contextlib.closing(request.receiver):
            async with self._turns[student] if student else contextlib.nullcontext():
                await super().handle_request(request)

    def environ(self, request: Any) -> dict[str, Any]:
        environ = super().environ(request) | request.receiver.environ()
        environ.pop("HTTP_TRANSFER_ENCODING", None)  # The chunks have been joined.
        return environ


class _Receiver(httputil.HTTPMessageDelegate):
    """Receives one request."""

    def __init__(self, container: SpoolingContainer, connection: Any) -> None:
        self._container = container
        self._connection = connection
        self._body: IO[bytes] = tempfile.SpooledTemporaryFile(MAX_SMALL_BODY_BYTES)  # noqa: SIM115 (see `close`)
        self._size = 0
        self.student = ""  # the site id of one who is uploading
        self._failure: Exception | None = None
        self._ended: datetime | None = None

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        request: Any = httputil.HTTPServerRequest(
            connection=self._connection, start_line=start_line, headers=headers
        )
        request.receiver = self
        self._request = request
        if not headers.get("Content-Type", "").startswith("multipart/"):
            return
        cookies = httputil.parse_cookie(headers.get("Cookie", ""))
        tokens = [bearer_token(headers.get("Authorization", "")), *cookies.values()]
        if self._container.auth.is_instructors(tokens):
            self._connection.set_max_body_size(MAX_DOWNLOAD_BYTES)
        elif student := self._container.auth.student_among(tokens):
            self.student = student.id
            self._connection.set_max_body_size(MAX_DOWNLOAD_BYTES)
            self._connection.set_body_timeout(_SECONDS_FOR_UPLOAD)

    def data_received(self, chunk: bytes) -> None:
        if self._failure:
            return
        self._size += len(chunk)
        self._container.bytes_in_transit[self.student] += len(chunk)
        try:
            self._require_within_limit()
            self._body.write(chunk)
        except (TooLarge, OSError) as error:
            self._failure = error
            self.close()
            self._body = io.BytesIO()

    def _require_within_limit(self) -> None:
        """A student's uploads that are under way share one limit, so that many cannot fill the disk."""
        students = self._container.students
        if not (students and self.student):
            return
        if self._container.bytes_in_transit[self.student] > upload_limit_bytes(students):
            raise TooLarge(
                f"An upload may have {students.max_upload_mb:g} MB at most. Clear the notebook's outputs."
            )

    def finish(self) -> None:
        self._ended = datetime.now(UTC)  # now, since the request may wait for a thread
        try:
            self._body.seek(0)  # which writes what was buffered
        except OSError as error:
            self._failure = error
        self._container(self._request)

    def environ(self) -> dict[str, Any]:
        """What the application is told of the body."""
        length = 0 if self._failure else self._size
        return {
            "wsgi.input": self._body,
            "CONTENT_LENGTH": str(length),
            BODY_ENDED: self._ended,
            BODY_FAILURE: self._failure,
        }

    def close(self) -> None:
        self._container.bytes_in_transit[self.student] -= self._size
        self._size = 0
        with contextlib.suppress(OSError):  # A full disk fails the last write once more.
            self._body.close()

    def on_connection_close(self) -> None:
        self.close()
