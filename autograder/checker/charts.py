"""Pictures of charts that would need a script, where their library can draw one.

The specification is the student's, so it is drawn in a confined process. That is not the notebook's own, and
it starts after the tests have run, so a hang or a crash in it costs no points.
"""

import functools
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import NamedTuple

from autograder.checker.cell_run import CellRun
from autograder.checker.session import Session
from autograder.kernel.displays import PICTURES, Piece
from autograder.kernel.error_report import Author
from autograder.kernel.outputs import MAX_IMAGE_BYTES

SPARE_ADDRESSES_MB = 4_000_000  # a JavaScript engine reserves far more than it uses


class _Renderer(NamedTuple):
    module: str  # that must be installed
    expression: str  # for the PNG of `specification`


_RENDERERS = {  # by the kind of chart
    "plotly": _Renderer(
        "kaleido", "__import__('plotly.io').io.to_image(specification, 'png', validate=False)"
    ),
    "vega-lite": _Renderer("vl_convert", "__import__('vl_convert').vegalite_to_png(specification)"),
    "vega": _Renderer("vl_convert", "__import__('vl_convert').vega_to_png(specification)"),
}
_PROGRAM = "import json\nspecification = json.loads({!r})\ndisplay({{'image/png': {}}}, raw=True)"


def draw_charts(runs: Iterable[CellRun], start: Callable[[], Session]) -> None:
    """Put a picture in the place of each chart's notice. `start` is called only if there is one to draw."""
    session = functools.cache(start)
    failed: set[str] = set()  # kinds, which are not tried again: a browser that cannot start takes seconds
    for run in runs:
        room = MAX_IMAGE_BYTES - sum(len(content) for kind, content in run.pieces if kind in PICTURES)
        pieces: list[Piece] = []
        for kind, content in run.pieces:
            picture = ""
            if kind in _RENDERERS and kind not in failed and find_spec(_RENDERERS[kind].module):
                picture = _drawn(session(), kind, content)
                if not picture:
                    failed.add(kind)
            if 0 < len(picture) <= room:
                room -= len(picture)
                pieces[-1:] = [("png", picture)]
            else:
                pieces.append((kind, content))
        run.pieces = pieces


def _drawn(session: Session, kind: str, specification: str) -> str:
    """The PNG in base64, or nothing if drawing fails."""
    program = _PROGRAM.format(specification, _RENDERERS[kind].expression)
    pieces = session.run(program, session.new_budget(), Author.SETUP).pieces
    return dict(pieces).get("png", "")
