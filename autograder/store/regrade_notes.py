"""The note by which a student's request for a regrade enters the review queue."""

from autograder.files import digest
from autograder.notes import Audience, Note
from autograder.store.records import RegradeRequest

REGRADE_REQUEST = "regrade_request"


def note_on_request(request: RegradeRequest) -> Note:
    text = f"Request {request.number} for a regrade is about {request.question}: “{request.reason}”"
    return Note(
        REGRADE_REQUEST,
        text,
        Audience.STAFF,
        needs_person=True,
        subject=request.question,
        basis=_basis(request),
    )


def is_note_on(request: RegradeRequest, note: Note) -> bool:
    return note.code == REGRADE_REQUEST and note.basis == _basis(request)


def _basis(request: RegradeRequest) -> str:
    """A request stays answered whatever becomes of the work. Gradebooks hold a digest of this."""
    return digest(request.number, request.when.timestamp())
