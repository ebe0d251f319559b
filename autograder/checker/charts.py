"""Pictures of charts that would need a script, where their library can draw one.

The specification is the student's, so it is drawn in a confined process. That is not the notebook's own, and
it starts after the tests have run, so a hang or a crash in it costs no points.
"""

import functools
from collections.abc import Callable, Iterable
from importlib.util import find_spec

from autograder.checker.session import CellRun, Session
from autograder.kernel.displays import PICTURES, Piece
from autograder.kernel.outputs import MAX_IMAGE_BYTES
from autograder.sandbox.channel import Author

SPARE_ADDRESSES_MB = 4_000_000  # a JavaScript engine reserves far more than it uses
# For each kind of chart: the module that draws it, and an expression for the PNG of `specification`.
_PAINTERS = {
    "plotly": ("kaleido", "__import__('plotly.io').io.to_image(specification, 'png', validate=False)"),
    "vega-lite": ("vl_convert", "__import__('vl_convert').vegalite_to_png(specification)"),
    "vega": ("vl_convert", "__import__('vl_convert').vega_to_png(specification)"),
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
            if kind in _PAINTERS and kind not in failed and find_spec(_PAINTERS[kind][0]):
                picture = _drawn(session(), kind, content)
                failed |= set() if picture else {kind}
            if 0 < len(picture) <= room:
                room -= len(picture)
                pieces[-1:] = [("png", picture)]
            else:
                pieces.append((kind, content))
        run.pieces = pieces


def _drawn(session: Session, kind: str, specification: str) -> str:
    """The PNG in base64, or nothing if drawing fails."""
    program = _PROGRAM.format(specification, _PAINTERS[kind][1])
    pieces = session.run(program, session.budget(), Author.SETUP).pieces
    return dict(pieces).get("png", "")
