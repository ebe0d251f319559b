"""Canvas without files: `collect --from canvas` and `publish`. Start with `collecting` or `publishing`.

- `changes`: what to post and what to hold back. It makes no request.
- `client`: the requests that we make, through the library canvasapi.
- `records`: Canvas's answers, as dataclasses.
- `transport`: where the token goes.

`client` needs the extra `canvas`, so it is imported only on use.
"""

from collections.abc import Collection

from autograder.course import CourseFolder
from autograder.listener import Listener
from autograder.lms.api import Api, OpenClass, Publication
from autograder.lms.collect_report import CollectReport
from autograder.lms.downloads import ListFiles


class CanvasApi(Api):
    """Canvas's REST API, at the address under [canvas] in course.toml."""

    def is_configured(self, course: CourseFolder, assignment: str) -> bool:
        return bool(course.settings.canvas and course.settings.of(assignment).canvas_id)

    def collect(
        self, course: CourseFolder, assignment: str, lists: ListFiles, listener: Listener
    ) -> CollectReport:
        from autograder.lms.canvas.api.collecting import collect_from_canvas

        return collect_from_canvas(course, assignment, lists, listener)

    def publish(
        self,
        course: CourseFolder,
        assignment: str,
        open_class: OpenClass,
        yes: bool | Publication,
        overwrite: Collection[str],
    ) -> Publication:
        from autograder.lms.canvas.api.publishing import publish_to_canvas

        return publish_to_canvas(course, assignment, open_class, yes, overwrite)
