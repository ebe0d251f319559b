"""Who is asking, and what a browser may do with the reply."""

import hmac
import secrets
from urllib.parse import urlencode

from flask import Flask, Response, abort, g, redirect, request
from werkzeug.wrappers import Response as Reply

from autograder import Course

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_MONTH = 30 * 24 * 3600


class Door:
    """A marker's link sets a cookie. A change also needs the page's proof, which no other site can read."""

    def __init__(self, app: Flask, course: Course) -> None:
        self._team, self._tickets = course.markers(), dict[str, str]()
        app.before_request(self._admit)
        app.after_request(self._restrict)

    def ticket_for(self, token: str) -> str:
        """A token that works once, for a command line, which other users of the machine can see."""
        self._tickets[ticket := secrets.token_urlsafe(24)] = token
        return ticket

    def _admit(self) -> Reply | None:
        cookie = f"pokergrade-{request.environ['SERVER_PORT']}"  # browsers share cookies between ports
        offered = request.args.get("token", "") if request.method == "GET" else ""
        token = self._tickets.pop(offered, offered) or request.cookies.get(cookie, "")
        if not (marker := self._team.name_for(token)):
            abort(403, "This needs a marker's link, and yours is missing or revoked. Ask for a new one.")
        if offered:
            rest = urlencode([pair for pair in request.args.items() if pair[0] != "token"])
            reply = redirect(f"{request.base_url}?{rest}".rstrip("?"))
            reply.set_cookie(cookie, token, _MONTH, secure=request.is_secure, httponly=True, samesite="Lax")
            return reply
        g.marker, g.proof = marker, hmac.new(token.encode(), b"proof", "sha256").hexdigest()
        is_ours = request.origin in (None, request.host_url.rstrip("/"))
        has_proof = hmac.compare_digest(request.headers.get("X-Proof", "").encode(), g.proof.encode())
        if request.method not in ("GET", "HEAD") and not (is_ours and has_proof):
            abort(403, "This did not come from a page of yours. Reload the page, and try again.")
        return None

    def _restrict(self, reply: Response) -> Response:
        reply.headers.update(_HEADERS)
        return reply
