"""Listening for requests: on loopback, or anywhere with TLS. Tornado serves the Flask application."""

import asyncio
import ipaddress
import logging
import socket
import ssl
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tornado import httputil
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.wsgi import WSGIContainer

from autograder import UserError
from autograder.api.class_view import MAX_DOWNLOAD_BYTES
from autograder.web.app import SiteApp

_THREADS = 8
_MAX_BODY_BYTES = 1_000_000  # of anyone but an instructor, and of any body in memory


class SiteServer:
    """An HTTP server. It takes its port as it is made, so `address` is known before it serves.

    With `url`, that is its address: a reverse proxy there has the certificate, and passes requests on.
    """

    def __init__(self, host: str, port: int, cert: Path | None, key: Path | None, url: str = "") -> None:
        self.public_url = _checked_url(url) if url else ""
        if key and not cert:
            raise UserError("--key needs its certificate, with --cert.")
        if not (cert or _is_loopback(host)):
            raise UserError(
                f"On {host}, links and students' work would cross the network in the clear. "
                "Give --cert and --key, or leave --host out and reach the pages through `ssh -L`."
            )
        self._tls = _tls_context(cert, key) if cert else None
        try:
            self._sockets = bind_sockets(port, host)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", error)
            raise UserError(
                f"The pages cannot be served on {host}, port {port}: {cause}. "
                "If they are open already, use that link. Or choose another --port."
            ) from None
        scheme = "https" if cert else "http"
        bound_port = self._sockets[0].getsockname()[1]  # which the system chose, if `port` is 0
        self.own_address = f"{scheme}://{_host_in_url(host)}:{bound_port}"
        self.address = self.public_url or self.own_address

    def serve(self, app: SiteApp) -> None:
        """Answer requests until Ctrl-C."""
        logging.getLogger("tornado.access").disabled = True  # it would print tokens

        async def serve_forever() -> None:
            server = HTTPServer(_SpoolingContainer(app), ssl_options=self._tls, max_body_size=_MAX_BODY_BYTES)
            server.add_sockets(self._sockets)
            await asyncio.Event().wait()

        asyncio.run(serve_forever())


class _SpoolingContainer(WSGIContainer, httputil.HTTPServerConnectionDelegate):
    """Runs the application with each request's body in a temporary file. Tornado's own has it in memory."""

    def __init__(self, app: SiteApp) -> None:
        super().__init__(app, ThreadPoolExecutor(_THREADS))
        self.auth = app.auth

    def start_request(self, server_conn: object, request_conn: httputil.HTTPConnection) -> "_Receiver":
        return _Receiver(self, request_conn)

    async def handle_request(self, request: Any) -> None:
        with request.spooled_body:
            await super().handle_request(request)

    def environ(self, request: Any) -> dict[str, Any]:
        return super().environ(request) | {"wsgi.input": request.spooled_body}


class _Receiver(httputil.HTTPMessageDelegate):
    """Receives one request. Only an instructor may send a large body, so nobody else can fill the disk."""

    def __init__(self, container: _SpoolingContainer, connection: Any) -> None:
        self._container = container
        self._connection = connection
        self._body = tempfile.SpooledTemporaryFile(_MAX_BODY_BYTES)  # noqa: SIM115 (it outlives this call)

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        request: Any = httputil.HTTPServerRequest(
            connection=self._connection, start_line=start_line, headers=headers
        )
        request.spooled_body = self._body
        self._request = request
        has_files = headers.get("Content-Type", "").startswith("multipart/")
        cookies = httputil.parse_cookie(headers.get("Cookie", ""))
        if has_files and self._container.auth.is_instructors(cookies.values()):
            self._connection.set_max_body_size(MAX_DOWNLOAD_BYTES)

    def data_received(self, chunk: bytes) -> None:
        self._body.write(chunk)

    def finish(self) -> None:
        self._body.seek(0)
        self._container(self._request)

    def on_connection_close(self) -> None:
        self._body.close()


def _checked_url(url: str) -> str:
    """The public address, spelt as a browser would spell it. Raises UserError if it is unsafe."""
    try:
        parts = urlsplit(url.strip())
        is_plain = (
            parts.hostname and parts.port != 0 and not (parts.query or parts.fragment or parts.username)
        )
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https"):
        raise UserError(
            f"--url takes the site's public address, such as https://grades.example.edu, not {url!r}."
        )
    if parts.scheme == "http" and not _is_loopback(str(parts.hostname)):
        raise UserError(
            f"At {url}, links and students' work would cross the network in the clear. Use https."
        )
    host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}://{host}{parts.path.rstrip('/')}"


def _host_in_url(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):  # every interface, which is no address to put into a link
        return socket.getfqdn()
    return f"[{host}]" if ":" in host else host


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _tls_context(cert: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert.expanduser(), key and key.expanduser())
    except OSError as error:
        raise UserError(
            f"{cert} and {key or 'no --key'} are not a certificate and its key, in PEM: {error.strerror}."
        ) from None
    return context
