"""The marking pages, and formgrader's buttons. Like the command line, both are clients of the API.

Start with `app`, which puts the Flask application together. Its routes are in `overview`, `answers` and
`reviews`, and `context` has what they share. `auth` lets markers in, and `serving` listens for them.

A GET returns a whole page. A POST returns JSON, and static/marking.js then loads the next page, so a save
that fails loses nothing that was typed.

`formgrader` stands apart: it is an extension of Jupyter's server.
"""
