"""Listening for markers: on loopback, or anywhere with TLS. Tornado serves the Flask application."""

import asyncio
import ipaddress
import logging
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.wsgi import WSGIContainer

from autograder import UserError
from autograder.web.app import MarkingApp

_THREADS = 8
_MAX_BODY_BYTES = 1_000_000


class MarkingServer:
    """An HTTP server. It takes its port as it is made, so `address` is known before it serves."""

    def __init__(self, host: str, port: int, cert: Path | None, key: Path | None) -> None:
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
        self.address = f"{scheme}://{_host_in_url(host)}:{bound_port}"

    def serve(self, app: MarkingApp) -> None:
        """Answer requests until Ctrl-C."""
        logging.getLogger("tornado.access").disabled = True  # it would print tokens

        async def serve_forever() -> None:
            container = WSGIContainer(app, ThreadPoolExecutor(_THREADS))
            server = HTTPServer(container, ssl_options=self._tls, max_body_size=_MAX_BODY_BYTES)
            server.add_sockets(self._sockets)
            await asyncio.Event().wait()

        asyncio.run(serve_forever())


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
