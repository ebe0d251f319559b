"""Reading what `collect` remembers of a class, with the words that each system has for it."""

from autograder.course import CourseFolder
from autograder.formats import read_json
from autograder.lms import systems
from autograder.notes import Note
from autograder.roster.accounts import FOLDER
from autograder.roster.class_record import FORMAT, ClassRecord, class_record_path


def read_class_record(course: CourseFolder, assignment: str) -> ClassRecord:
    """Read an assignment's people.json. Before the first `collect`, the record is empty."""
    advice = (
        "It holds the roster, the groups, and the LMS's excusals, extensions and drafts. Put back a copy if "
        "you have one. Otherwise delete it and, before any other command, "
        f"run `pokergrade collect {assignment}` with all that you gave it before: "
        f"each download or --from {systems.one_of(systems.api_names())}, --roster, and --groups. "
        "Work, times of arrival, marks, and what you did with `excuse` and `adjust` are kept."
    )
    return read_json(ClassRecord, class_record_path(course, assignment), FORMAT, advice)


def notes_on_folder(record: ClassRecord, folder: str) -> list[Note]:
    """Say why the work in a folder may not count as handed in."""
    account = record.senders.get(folder)
    notes = []
    if folder in record.drafts:
        notes.append(_draft_note(account.source if account else FOLDER))
    if account:
        adapter = systems.adapter_for(account.source)
        notes += adapter.notes_on_account(account, record.group_of.get(folder))
    return notes


def _draft_note(source: str) -> Note:
    """Use the words of the work's own system, or else of the first whose roster can have told of a draft."""
    for adapter in (systems.adapter_for(source), *systems.all_adapters()):
        if adapter.draft_note:
            return adapter.draft_note
    raise LookupError("No adapter has a `draft_note`.")
