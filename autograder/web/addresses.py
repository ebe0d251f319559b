"""The addresses at which the site is reached."""

import socket
from urllib.parse import urlsplit

from autograder import UserError
from autograder.addresses import is_loopback, origin_of


def checked_url(url: str) -> str:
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
    if parts.scheme == "http" and not is_loopback(str(parts.hostname)):
        raise UserError(
            f"At {url}, links and students' work would cross the network in the clear. Use https."
        )
    return origin_of(url.strip()) + parts.path.rstrip("/")


def host_in_url(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):  # every interface, which is no address to put into a link
        return socket.getfqdn()
    return f"[{host}]" if ":" in host else host
