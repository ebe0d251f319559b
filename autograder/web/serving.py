"""Listening for requests: on loopback, or anywhere with TLS. Tornado serves the Flask application."""

import asyncio
import logging
import signal
import ssl
from pathlib import Path

from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from autograder import UserError
from autograder.addresses import is_loopback
from autograder.web.addresses import checked_url, host_in_url
from autograder.web.app import SiteApp
from autograder.web.bodies import MAX_SMALL_BODY_BYTES, SpoolingContainer


class SiteServer:
    """An HTTP server. It takes its port as it is made, so `address` is known before it serves.

    With `url`, that is its address: a reverse proxy there has the certificate, and passes requests on.
    """

    def __init__(self, host: str, port: int, cert: Path | None, key: Path | None, url: str = "") -> None:
        self.public_url = checked_url(url) if url else ""
        if key and not cert:
            raise UserError("--key needs its certificate, with --cert.")
        if not (cert or is_loopback(host)):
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
        self.own_address = f"{scheme}://{host_in_url(host)}:{bound_port}"
        self.address = self.public_url or self.own_address

    def serve(self, app: SiteApp) -> None:
        """Answer requests until Ctrl-C, or the signal by which systemd stops a service."""
        logging.getLogger("tornado.access").disabled = True  # it would print tokens

        async def serve_forever() -> None:
            server = HTTPServer(
                SpoolingContainer(app), ssl_options=self._tls, max_body_size=MAX_SMALL_BODY_BYTES
            )
            server.add_sockets(self._sockets)
            is_stopped = asyncio.Event()
            loop = asyncio.get_running_loop()
            signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(is_stopped.set))
            await is_stopped.wait()

        asyncio.run(serve_forever())


def _tls_context(cert: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert.expanduser(), key and key.expanduser())
    except OSError as error:
        raise UserError(
            f"{cert} and {key or 'no --key'} are not a certificate and its key, in PEM: {error.strerror}."
        ) from None
    return context
