"""Who is asking, and what a browser may do with the reply.

A person's link has their token. Opening it sets a cookie, and redirects to the same page without the token.
A request that changes anything must also carry a CSRF token, which each page has and no other site can read.
"""

import hmac
import secrets
from collections.abc import Iterable
from urllib.parse import urlencode

from flask import Flask, abort, g, redirect, request
from werkzeug.wrappers import Response

from autograder import Course

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_COOKIE_SECONDS = 30 * 24 * 3600


class Auth:
    """Guards every route of `app`.

    For a request that it lets in, it sets `g.marker` (the person's name), `g.is_instructor` and
    `g.csrf_token`. Unless the site `has_instructors`, an instructor is a marker like any other.
    """

    def __init__(self, app: Flask, course: Course, has_instructors: bool) -> None:
        self._has_instructors = has_instructors
        self._markers = course.markers()
        self._tokens_by_ticket: dict[str, str] = {}
        app.before_request(self._authenticate)
        app.after_request(_add_security_headers)

    def ticket_for(self, token: str) -> str:
        """A stand-in for `token` that works once, for a command line, which other users can see."""
        ticket = secrets.token_urlsafe(24)
        self._tokens_by_ticket[ticket] = token
        return ticket

    def is_instructors(self, tokens: Iterable[str]) -> bool:
        """Whether one of these is an instructor's token. The server asks before it takes a large upload."""
        holders = filter(None, map(self._markers.holder_of, tokens))
        return self._has_instructors and any(holder.is_instructor for holder in holders)

    def _authenticate(self) -> Response | None:
        in_link = request.args.get("token", "") if request.method == "GET" else ""
        token = self._tokens_by_ticket.pop(in_link, in_link) or request.cookies.get(_cookie_name(), "")
        holder = self._markers.holder_of(token)
        if not holder:
            abort(
                403,
                "This needs your own link, and yours is missing or revoked. Open it, or ask for a new one.",
            )
        if in_link:
            return _sign_in(token)
        g.marker = holder.name
        g.has_instructors = self._has_instructors
        g.is_instructor = self._has_instructors and holder.is_instructor
        g.csrf_token = hmac.new(token.encode(), b"proof", "sha256").hexdigest()
        if request.method not in ("GET", "HEAD") and not _is_from_our_page():
            abort(403, "This did not come from a page of yours. Reload the page, and try again.")
        return None


def _cookie_name() -> str:
    return f"pokergrade-{request.environ['SERVER_PORT']}"  # browsers share cookies between ports


def _sign_in(token: str) -> Response:
    """Move the token from the address into a cookie."""
    query = urlencode([(name, value) for name, value in request.args.items() if name != "token"])
    response = redirect(f"{request.base_url}?{query}".rstrip("?"))
    response.set_cookie(
        _cookie_name(),
        token,
        _COOKIE_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response


def _is_from_our_page() -> bool:
    is_same_origin = request.origin in (None, request.host_url.rstrip("/"))
    offered = request.headers.get("X-Proof", "")
    return is_same_origin and hmac.compare_digest(offered.encode(), g.csrf_token.encode())


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_SECURITY_HEADERS)
    return response
