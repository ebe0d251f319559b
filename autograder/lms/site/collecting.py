"""Bringing the site's attempts into submitted/, as if they were a download.

The site does this soon after each upload. So does any command that reads the whole class, in case the site
was stopped first. An attempt counts as collected only once its copy is on disk, and collecting it twice
changes nothing.
"""

import contextlib

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import sync_to_disk, sync_tree
from autograder.intake.arrival import read_receipt
from autograder.intake.timestamps import timestamp_text
from autograder.listener import Listener
from autograder.lms.archives import MAX_DOWNLOAD_BYTES, Entry
from autograder.lms.attempts import AttemptStore
from autograder.lms.class_update import ClassUpdate
from autograder.lms.collect import Collector
from autograder.lms.downloads import Attempt, Download, ListFiles
from autograder.lms.site.attempts import SiteAttempt, SiteAttempts
from autograder.lms.site.site_class import SiteClass
from autograder.lms.systems import SITE
from autograder.roster.accounts import Account
from autograder.roster.class_record import class_record_path

_MAX_BATCH_BYTES = MAX_DOWNLOAD_BYTES // 4  # Unpacking counts a zip of data and its contents again.


def has_news(course: CourseFolder, assignment: str) -> bool:
    """Whether `collect_from_site` has anything to do."""
    if course.settings.of(assignment).opens and ClassUpdate(course, assignment).has_new_site_roster:
        return True
    return bool(_due_attempts(course, assignment))


def collect_from_site(course: CourseFolder, assignment: str) -> None:
    """Bring the class and submitted/ up to date with the site. The caller holds the course's lock."""
    attempts = _due_attempts(course, assignment)
    while True:
        batch = _first_batch(attempts)
        _collect(course, assignment, batch)
        del attempts[: len(batch)]
        if not attempts:
            return


def revert_closed(course: CourseFolder, assignment: str) -> None:
    """Where the dates have changed so that the attempt that counts is after closing, let one in time count.

    The caller holds the course's lock.
    """
    if not course.settings.of(assignment).closes:
        return
    site_class = SiteClass(course, assignment)
    store = AttemptStore(course, assignment)
    for folder, site_id in site_class.record.site_ids.items():
        receipt = read_receipt(store.current(folder))
        if receipt.source != SITE or site_id not in site_class.linked:
            continue
        deadline = site_class.deadline_of(course, site_id)
        if store.revert_if_closed(folder, deadline):
            for attempt in SiteAttempts(course, assignment).of([site_id]):
                if deadline.is_closed(attempt.time) and not attempt.is_waiting:
                    attempt.note_collected(is_set_aside=True)


def _due_attempts(course: CourseFolder, assignment: str) -> list[SiteAttempt]:
    """List the new attempts, and those after closing that an extension has since let in."""
    stored = SiteAttempts(course, assignment)
    attempts = stored.waiting()
    if set_aside := [attempt for attempt in stored.set_aside() if attempt not in attempts]:
        site_class = SiteClass(course, assignment)
        attempts += [attempt for attempt in set_aside if not _is_after_closing(course, site_class, attempt)]
    return attempts


def _first_batch(attempts: list[SiteAttempt]) -> list[SiteAttempt]:
    """Take as many attempts as one download may hold, and at least one."""
    size = 0
    for count, attempt in enumerate(attempts):
        size += sum(file.size for file in attempt.files)
        if count and size > _MAX_BATCH_BYTES:
            return attempts[:count]
    return attempts[:]


def _collect(course: CourseFolder, assignment: str, attempts: list[SiteAttempt]) -> None:
    site_class = SiteClass(course, assignment)
    download = Download(SITE)
    folders = set()
    with Collector(course, assignment, ListFiles(), Listener()) as collector:
        record = collector.class_update.record
        for attempt in attempts:
            _require_known_sender(site_class, attempt)
            folder, account = site_class.place_for(attempt.sender)
            record.senders[folder] = account
            record.site_ids[folder] = attempt.sender
            download.attempts.append(_as_downloaded(attempt, account))
            folders.add(folder)
        collector.place_all(download)

    store = AttemptStore(course, assignment)
    sync_to_disk(class_record_path(course, assignment), course.collected(assignment))
    for folder in folders:
        for place in (store.current(folder), *store.other_folders(folder).values()):
            with contextlib.suppress(FileNotFoundError):
                sync_tree(place)
                sync_to_disk(place.parent, place.parent.parent)
    for attempt in attempts:
        attempt.note_collected(is_set_aside=_is_after_closing(course, site_class, attempt))


def _require_known_sender(site_class: SiteClass, attempt: SiteAttempt) -> None:
    if attempt.sender not in site_class.linked:
        raise UserError(
            f"{attempt.folder} was handed in on the site, but {attempt.sender} is not among the students "
            "with links. Run `pokergrade links` with the roster that has them."
        )


def _as_downloaded(attempt: SiteAttempt, account: Account) -> Attempt:
    entries = []
    for file in attempt.files:
        path = attempt.files_folder / file.name
        entries.append(
            Entry(tuple(file.name.split("/")), file.name, file.size, attempt.rank, path.read_bytes)
        )
    return Attempt(account, entries, attempt.rank, timestamp_text(attempt.received))


def _is_after_closing(course: CourseFolder, site_class: SiteClass, attempt: SiteAttempt) -> bool:
    is_known = attempt.sender in site_class.linked
    return is_known and site_class.deadline_of(course, attempt.sender).is_closed(attempt.time)
