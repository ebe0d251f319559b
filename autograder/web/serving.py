"""Listening for markers: on loopback, or anywhere with TLS."""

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
from autograder.web.app import Desk


class DeskServer:
    """It takes its port as it is made, so `address` is known before it serves."""

    def __init__(self, host: str, port: int, cert: Path | None, key: Path | None) -> None:
        if key and not cert:
            raise UserError("--key needs its certificate, with --cert.")
        if not (cert or _is_loopback(host)):
            raise UserError(
                f"On {host}, links and students' work would cross the network in the clear. "
                "Give --cert and --key, or leave --host out and reach the pages through `ssh -L`."
            )
        self._tls = _context(cert, key) if cert else None
        try:
            self._sockets = bind_sockets(port, host)
        except (OSError, OverflowError) as error:
            cause = getattr(error, "strerror", error)
            raise UserError(
                f"The pages cannot be served on {host}, port {port}: {cause}. "
                "If they are open already, use that link. Or choose another --port."
            ) from None
        name = socket.getfqdn() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.address = f"{'https' if cert else 'http'}://{name}:{self._sockets[0].getsockname()[1]}"

    def serve(self, desk: Desk) -> None:
        """Until Ctrl-C."""
        logging.getLogger("tornado.access").disabled = True  # it would print tokens

        async def forever() -> None:
            pages = WSGIContainer(desk, ThreadPoolExecutor(8))
            HTTPServer(pages, ssl_options=self._tls, max_body_size=1_000_000).add_sockets(self._sockets)
            await asyncio.Event().wait()

        asyncio.run(forever())


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _context(cert: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert.expanduser(), key and key.expanduser())
    except OSError as error:
        raise UserError(
            f"{cert} and {key or 'no --key'} are not a certificate and its key, in PEM: {error.strerror}."
        ) from None
    return context
