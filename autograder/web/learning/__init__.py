"""The students' routes, which `serve` adds: `pages` for a browser, below /my, and `api` for a program.

Each starts from `g.student`, and none has a student in its address. `common` has what the two share.
"""

from flask import Blueprint

from autograder.web.learning import api, pages
from autograder.web.learning.common import explain_error

__all__ = ["explain_error", "routes"]

routes = Blueprint("learning", __name__)
routes.register_blueprint(api.routes)
routes.register_blueprint(pages.routes)
