"""The site, and formgrader's buttons. Like the command line, both are clients of the API.

Start with `app`, which puts the Flask application together. `mark` serves the marking pages, whose routes are
in `overview`, `answers`, `rubric`, `reviews` and `history`. `serve` adds the instructor's, in `teaching`,
and the students', in `learning`. `lti` is where an LMS sends people.
`context` has what routes share, `steps` runs long work in threads, and `wording` fits messages to a page.
`auth` lets people in. `serving` listens for them at one of the `addresses`, and `bodies` takes their uploads.

A GET returns a whole page. A POST returns JSON, and static/forms.js then loads the next page, so a save
that fails loses nothing that was typed.

`formgrader` stands apart: it is an extension of Jupyter's server.
"""
