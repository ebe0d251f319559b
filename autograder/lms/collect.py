"""`collect`: from an LMS's download into submitted/.

A download is first sorted into attempts by its system's adapter. A `Collector` then gives each account its
folder id, offers each student's attempts to the `AttemptStore`, writes any times that staff gave, and checks
the dates. What goes wrong for one student is reported, and the rest of the class is still collected.
"""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.files import digest
from autograder.grades.deadline import Deadline
from autograder.intake.arrival import Receipt, read_arrival, read_receipt
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.listener import Listener
from autograder.lms import date_checks, systems
from autograder.lms.archives import MAX_DOWNLOAD_BYTES, open_download
from autograder.lms.attempts import AttemptStore, fingerprint
from autograder.lms.class_update import ClassUpdate
from autograder.lms.collect_report import CollectReport
from autograder.lms.detection import read_download
from autograder.lms.downloads import Attempt, Download, KnownNames, ListFiles
from autograder.lms.placement import Placement, is_same_attempt
from autograder.lms.returned import read_returned
from autograder.lms.times import read_times, times_by_student
from autograder.lms.timing import give_time
from autograder.lms.unpacking import Contents, handed_out_names, may_be_work, unpack
from autograder.notes import listed
from autograder.roster.accounts import FOLDER
from autograder.roster.parsing import read_roster
from autograder.sandbox.limits import MB


def collect(course: CourseFolder, assignment: str, path: Path | None, lists: ListFiles) -> CollectReport:
    """Place each student's latest attempt from a zip or a folder. The caller holds the course's lock.

    Without a `path`, or with submitted/ itself, only the lists are taken in.
    """
    if path and course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the zip from the LMS, or a folder of its own.")
    with Collector(course, assignment, lists, Listener()) as collector:
        if not path or _holds_submitted(course, assignment, path):
            collector.place_all(Download(FOLDER))
            collector.report.unchanged = course.submitters(assignment)
            collector.report.has_download = bool(path)
            return collector.report

        with open_download(path, course.settings.limits.notebook_mb) as entries:
            download = read_download(entries, collector.known_names)
            # The roster may lie in the folder of the download, and is then no stray file.
            list_paths = {file.resolve() for file in lists.paths}
            root = path.resolve()
            download.unplaced = [entry for entry in download.unplaced if root / entry.shown not in list_paths]
            if not download.attempts:
                raise UserError(_nothing_found(path, download))
            collector.place_all(download)
        return collector.report


class Collector:
    """One run of `collect`, for a download from a file or from an API. Call `place_all` inside a `with`.

    Entering it finishes what an interrupted run left. Leaving it turns an OSError into a UserError.
    """

    def __init__(self, course: CourseFolder, assignment: str, lists: ListFiles, listener: Listener) -> None:
        self.course = course
        self.assignment = assignment
        self.class_update = ClassUpdate(course, assignment)
        if lists.roster:
            self.class_update.set_roster(read_roster(lists.roster), str(lists.roster.resolve()))
        if lists.groups:
            self.class_update.set_groups(read_roster(lists.groups))
        self._times_file = lists.times
        self._times = read_times(lists.times, course.settings.zone) if lists.times else {}

        handed_out = handed_out_names(course, assignment)
        self.known_names = KnownNames(assignment, handed_out, self.class_update.known_ids())
        self.report = CollectReport(assignment, FOLDER)
        self._listener = listener
        self._store = AttemptStore(course, assignment)
        self._returned = read_returned(course, assignment)
        self._latest_offered: dict[str, Receipt] = {}  # by student
        self._timed: set[str] = set()  # the students in the table of times
        self._unpacked_bytes = 0
        self._unpacked_early: dict[Attempt, Contents] = {}  # to tell which attempt it is

    def __enter__(self) -> Self:
        self._store.finish_interrupted()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, OSError):
            place = f" at {error.filename}" if error.filename else ""
            raise UserError(
                f"Collecting stopped{place}: {error.strerror or error}. "
                "Nothing is lost. Put that right and run `collect` again."
            ) from None

    def place_all(self, download: Download) -> None:
        """Bring the class's record and submitted/ up to date with a download, and fill in `report`."""
        report = self.report
        update = self.class_update
        folder_ids, roster = update.add_accounts([attempt.account for attempt in download.attempts])
        times = times_by_student(self._times_file, self._times, roster) if self._times_file else {}
        # Save before any folder is made, so that an interrupted run gives the same ids next time.
        update.save()
        report.source = download.source
        report.source_title = systems.title_of(download.source)
        report.missing = update.missing
        report.problems += roster.problems
        report.groups = {group.name: group.members for group in roster.groups}

        if update.given_roster:
            systems.adapter_for(download.source).add_times(download, update.given_roster)
        attempts = defaultdict(list)
        for attempt in download.attempts:
            attempts[folder_ids[attempt.account]].append(attempt)
        self._timed = set(times)
        self._place_students(attempts)
        self._report_leftovers(download)
        self._write_times(times)

        date_checks.record_hidden_extensions(self.course, self.assignment, update.record)
        update.save()
        students = sorted(attempts)
        report.notes += date_checks.notes_on_missing_times(
            self.course, self.assignment, download.source, students
        )
        report.notes += date_checks.notes_on_moved_due_date(
            self.course, self.assignment, update.record, download.source, students
        )

    # Placing attempts.

    def _place_students(self, attempts: dict[str, list[Attempt]]) -> None:
        label = f"Collecting {self.assignment}"
        for done, student in enumerate(sorted(attempts)):
            self._listener.progress(label, done, len(attempts))
            try:
                self._place(student, self._without_closed(student, attempts[student]))
            except Unreachable as error:
                self.report.problems.append(f"{student}: not collected. {error} Run `collect` again.")
        if attempts:
            self._listener.progress(label, len(attempts), len(attempts))

    def _without_closed(self, student: str, attempts: list[Attempt]) -> list[Attempt]:
        """Set aside the attempts that came after closing, so that they push out no work that came before.

        If the student has nothing that came before, all are returned.
        """
        deadline = self._deadline(student)
        current = self._store.current(student)
        self._recall_times(student, attempts)
        closed = [attempt for attempt in attempts if deadline.is_closed(self._time_of(attempt))]
        in_time = [attempt for attempt in attempts if attempt not in closed]
        current_time = read_arrival(current, self.course.settings.zone).when
        current_is_in_time = current.is_dir() and not deadline.is_closed(current_time)
        if not in_time and not current_is_in_time:
            return attempts

        for attempt in closed:
            contents = self._unpack(attempt)
            receipt = self._receipt(attempt, contents)
            present = read_receipt(current)
            if is_same_attempt(receipt, present) and not present.time:
                in_time.append(attempt)  # it is the one that counts, whose time was not known
                self._unpacked_early[attempt] = contents
            else:
                folder = self._store.keep_after_closing(student, contents.files, receipt)
                self._report_closed(student, folder)
        return in_time

    def _recall_times(self, student: str, attempts: list[Attempt]) -> None:
        """Give an attempt without a time the one under which it was set aside as after closing, if it was."""
        times = self._store.times_after_closing(student)
        if not times:
            return
        for attempt in attempts:
            if not attempt.time:
                contents = self._unpack(attempt)
                self._unpacked_early[attempt] = contents
                receipt = self._receipt(attempt, contents)
                attempt.time = times.get((receipt.content, receipt.rank), "")

    def _place(self, student: str, attempts: list[Attempt]) -> None:
        """Offer the attempts to the store, the latest first, so that the others go straight to earlier/."""
        placements: list[Placement] = []
        for attempt in sorted(attempts, key=_rank, reverse=True):
            contents = self._unpack(attempt)
            is_latest = not placements
            placements.append(self._offer(student, attempt, contents))
            if is_latest:
                self.report.problems += [f"{student}: {problem}" for problem in contents.problems]

        if Placement.NEW in placements:
            self.report.new.append(student)
        elif Placement.REPLACED in placements or Placement.REPLACED_MANUAL in placements:
            self.report.replaced.append(student)
        else:
            self.report.unchanged.append(student)
        self._explain(student, placements)
        self._report_lacking_notebooks(student)

    def _offer(self, student: str, attempt: Attempt, contents: Contents) -> Placement:
        """Offer one attempt to the store, unless it may have been made with the feedback in hand."""
        receipt = self._receipt(attempt, contents)
        self._latest_offered.setdefault(student, receipt)
        is_known = self._store.has(student, receipt)
        authors = self.class_update.record.sharing(student)
        if not is_known and self._returned.precedes(authors, self._time_of(attempt)):
            if any(self._store.has(author, receipt) for author in authors):  # Staff have accepted it.
                return Placement.UNCHANGED
            self._store.hold(student, contents.files, receipt)
            return Placement.HELD
        placement = self._store.offer(student, contents.files, receipt)
        was_passed_over = is_known and placement in (Placement.OLDER, Placement.SEEMS_OLDER)
        return Placement.UNCHANGED if was_passed_over and self._counts_best else placement

    @property
    def _counts_best(self) -> bool:
        return self.course.settings.of(self.assignment).counts == "best"

    def _unpack(self, attempt: Attempt) -> Contents:
        """Read an attempt's files, less those that nbgrader's settings keep out of a submission."""
        if attempt in self._unpacked_early:
            return self._unpacked_early.pop(attempt)
        contents = unpack(attempt.entries, self.known_names.files, self.course.settings.limits.notebook_mb)
        for name, data in list(contents.files.items()):
            if may_be_work(name):
                continue
            option = self.course.held_back(name, len(data))
            if option:
                self.report.notes.append(f"{attempt.account.key}: {option} leaves {name} out.")
                del contents.files[name]

        self._unpacked_bytes += contents.size
        if self._unpacked_bytes > MAX_DOWNLOAD_BYTES:
            raise UserError(
                f"With students' own zips, the download is past the limit of {MAX_DOWNLOAD_BYTES // MB:,} "
                f"MB. Collecting stopped at {attempt.account.key}. Collect the rest from a folder of its own."
            )
        return contents

    def _receipt(self, attempt: Attempt, contents: Contents) -> Receipt:
        content = fingerprint(contents.files)
        if contents.problems:
            content = digest(content, contents.problems)
        when = self._time_of(attempt)
        return Receipt(
            source=self.report.source,
            content=content,
            rank=_rank(attempt),
            ranked_by_lms=attempt.rank is not None,
            time=timestamp_text(when) if when else attempt.time,
            time_as_given=attempt.time,
            marked_late=attempt.marked_late,
            problems=tuple(contents.problems),
            collected=datetime.now(UTC) if attempt.marked_late and not when else None,
            attachment=attempt.attachment,
        )

    # Times.

    def _time_of(self, attempt: Attempt) -> datetime | None:
        try:
            return parse_time(attempt.time, self.course.settings.zone)
        except ValueError:
            return None

    def _deadline(self, student: str) -> Deadline:
        record = self.class_update.record
        return record.deadline(self.course, self.assignment, record.people[student])

    def _write_times(self, times: dict[str, str]) -> None:
        """Write the times of staff's table. One for a member without a folder goes to their group's work."""
        for student, time in times.items():
            folders = (student, *self.class_update.record.sharing(student))
            owner = next((folder for folder in folders if self._store.current(folder).is_dir()), None)
            if owner is None:
                self.report.problems.append(f"{student} has a time of arrival, but no work in submitted/.")
            elif time in self._store.times_of_other_attempts(owner):
                note = f"{student}: the table's time is another attempt's, and was not taken."
                self.report.notes.append(note)
            elif owner == student or owner not in times:
                give_time(self.course, self.assignment, owner, time, self._latest_offered.get(owner))
                set_aside = self._store.revert_if_closed(owner, self._deadline(owner))
                if set_aside:
                    self._report_closed(owner, set_aside)
        if self._times_file:
            self.report.notes.append(f"Times of arrival in {self._times_file}: {len(times)}.")

    # Reporting.

    def _explain(self, student: str, placements: list[Placement]) -> None:
        """Say which attempt counts, where that is not obvious. `placements` start with the latest's."""
        report = self.report
        earlier = self._store.earlier(student)
        latest = placements[0] if placements else None
        if Placement.HELD in placements:
            report.problems.append(
                f"{student}: an attempt came after they had their feedback, and does not count. "
                f"`pokergrade accept {self.assignment} {student}` takes it."
            )
        elif latest is Placement.UNTIMED and student not in self._timed:
            report.problems.append(
                f"{student} also handed in on the site, and that attempt stays, since this one has no time. "
                f"It is kept in {earlier}. Collect the download again with --times."
            )
        elif Placement.NO_WORK in placements or Placement.REPLACED in placements[1:]:
            report.problems.append(
                f"{student}: the latest attempt has no notebook, so an earlier one counts. See {earlier}."
            )
        elif Placement.REPLACED_MANUAL in placements:
            report.notes.append(f"{student}: the files that were in submitted/ are now in {earlier}.")
        elif latest is Placement.SEEMS_OLDER:
            report.problems.append(
                f"{student}: this download's files seem older than those collected, which stay. "
                f"To grade that one, move {self._store.current(student)} away and collect again."
            )
        elif latest is Placement.OLDER:
            report.notes.append(f"{student}: this download has an older attempt, so the newer one stays.")
        elif len(placements) > 1 and student not in report.unchanged and not self._counts_best:
            report.notes.append(f"{student}: the latest of {len(placements)} attempts counts; see {earlier}.")

    def _report_lacking_notebooks(self, student: str) -> None:
        """Point out a notebook that only an earlier attempt has: some students hand in one at a time."""
        names = [path.name for path in self.course.source_notebooks(self.assignment)]
        if len(names) <= 1:
            return
        current = self._store.current(student)
        for name in names:
            found_in = [
                folder for folder in self._store.earlier_attempts(student) if (folder / name).exists()
            ]
            if found_in and not (current / name).exists():
                self.report.problems.append(
                    f"{student}: the latest attempt lacks {name}, which is in {found_in[-1]}. "
                    f"To count it, copy it to {current}."
                )

    def _report_closed(self, student: str, folder: Path) -> None:
        self.report.notes.append(f"{student}: an attempt came after closing, and is kept in {folder}.")

    def _report_leftovers(self, download: Download) -> None:
        problems = self.report.problems
        problems += download.problems
        for entry in download.unplaced:
            cause = entry.refusal or "its name does not say whose it is"
            problems.append(f"Not placed: {entry.shown}: {cause}.")
        if any(not entry.refusal for entry in download.unplaced):
            problems.append(f"To have such a file graded, copy it to {self._store.current('STUDENT')}.")


def _holds_submitted(course: CourseFolder, assignment: str, path: Path) -> bool:
    return course.path("submitted", assignment, "anyone").resolve().is_relative_to(path.resolve())


def _rank(attempt: Attempt) -> float:
    """Return the rank that the LMS gave, or else the date of the attempt's newest file."""
    if attempt.rank is not None:
        return attempt.rank
    return max((entry.modified for entry in attempt.entries), default=0.0)


def _nothing_found(path: Path, download: Download) -> str:
    files = []
    for entry in download.unplaced:
        files.append(f"{entry.shown} ({entry.refusal})" if entry.refusal else entry.shown)
    contents = f"Not placed: {listed(files, 20)}." if files else "It is empty."
    titles = [systems.title_of(system.name) for system in systems.SYSTEMS if system.download]
    return (
        f"{path} holds no student's work. {contents} Name the zip from {systems.one_of(titles)}, "
        "or a folder that has STUDENT.ipynb or STUDENT/ for each student."
    )
