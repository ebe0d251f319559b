"""The instructor's pages, which `serve` adds to the marking pages. All lie below /teach, behind one guard.

- `term` is the home page, with each assignment's stage from `stages`, and has the totals and the markers.
- `assignment` is one assignment's page, and starts its steps. What each step does is in `work`, and
  `uploads` keeps the files for it. `returning` sends grades and feedback back.
- `settings` edits course.toml through the forms of `fields`. `students` has what concerns one student.
- `links` gives students their links. `lms` connects an LMS in place of those.
"""

from flask import Blueprint, abort, g

from autograder.web.teaching import assignment, links, lms, returning, settings, students, term

routes = Blueprint("teaching", __name__, url_prefix="/teach")
for _module in (assignment, links, lms, returning, settings, students, term):
    routes.register_blueprint(_module.routes)


@routes.before_request
def _require_instructor() -> None:
    if not g.is_instructor:
        abort(403, "This is for the instructor, and yours is a marker's link.")
