"""The systems that we know."""

from autograder.lms.archives import Member
from autograder.lms.blackboard import Blackboard, BlackboardUpload
from autograder.lms.brightspace import Brightspace, BrightspaceUpload
from autograder.lms.canvas import Canvas, CanvasUpload
from autograder.lms.downloads import Download, Expected, System, unwrapped
from autograder.lms.moodle import Moodle, MoodleUpload, WorksheetUpload
from autograder.lms.plain_folders import sort_plain_folder

SYSTEMS = (Blackboard(), Moodle(), Brightspace(), Canvas())  # Canvas's file names are the least distinctive
UPLOADS = (CanvasUpload(), MoodleUpload(), WorksheetUpload(), BlackboardUpload(), BrightspaceUpload())


def system_named(source: str) -> System:
    return next((system for system in SYSTEMS if system.name == source), System())


def sort_download(entries: list[Member], expected: Expected) -> Download:
    """Recognise the LMS, also below the folders that unpacking and packing again add."""
    level: list[Member] | None = entries
    while level:
        for system in SYSTEMS:
            if download := system.sort(level, expected):
                return download
        level = unwrapped(level)
    return sort_plain_folder(entries, expected)
