"""From an LMS download into submitted/."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import digest, list_files
from autograder.intake.arrival import Receipt, read_arrival
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.lms.archives import MAX_DOWNLOAD_BYTES, MB, open_download
from autograder.lms.attempts import AttemptStore, Placement, fingerprint
from autograder.lms.downloads import Attempt, Download, Expected
from autograder.lms.enrolment import class_list, enrol, senders_of
from autograder.lms.people import Enrolment, read_enrolment, write_enrolment
from autograder.lms.roster import ID_FIELDS, Roster, parse_roster, read_roster
from autograder.lms.roster_matching import Matching, match_class
from autograder.lms.spelling import id_key
from autograder.lms.systems import sort_download, system_named
from autograder.lms.unpacking import Contents, is_notebook, is_zip, unpack
from autograder.model import Person
from autograder.notes import listed


@dataclass
class Collected:
    assignment: str
    source: str  # canvas, moodle, blackboard, brightspace or folder
    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    missing: list[Person] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # each needs a person

    def __str__(self) -> str:
        source = "a plain folder" if self.source == "folder" else f"a {self.source.title()} download"
        counts = f"{len(self.new)} new, {len(self.replaced)} resubmitted, {len(self.unchanged)} unchanged"
        missing = ", ".join(f"{one.name} ({one.id})" if one.name else one.id for one in self.missing)
        missing = missing and f"\nOn the roster and missing: {missing}."
        return f"Collected {self.assignment} from {source}: {counts}.{missing}"

    __repr__ = __str__


def collect(course: CourseFolder, assignment: str, path: Path, roster: Path | None = None) -> Collected:
    """Place each student's latest attempt. The caller holds the course's lock."""
    path = path.expanduser()
    given = read_roster(roster) if roster else None
    if course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the zip from the LMS, or a folder of its own.")
    try:
        return _Run(course, assignment, given).collect(path)
    except OSError as error:
        raise UserError(
            f"Collecting stopped at {error.filename or path}: {error.strerror or error}. Nothing is lost. "
            "Put that right and run `collect` again."
        ) from None


class _Run:
    def __init__(self, course: CourseFolder, assignment: str, given: Roster | None) -> None:
        self.course, self.assignment, self.given = course, assignment, given
        self.store = AttemptStore(course, assignment)
        self.enrolment: Enrolment = read_enrolment(course, assignment)
        if given:
            self.enrolment.roster, self.enrolment.roster_path = given.table, str(Path(given.name).resolve())
        remembered = self.enrolment.roster
        self.roster = given or (parse_roster(self.enrolment.roster_path, remembered) if remembered else None)
        ids = [key for row in self.roster.rows for key in row.keys(*ID_FIELDS)] if self.roster else []
        handed_out = list_files(course.path("source", assignment), follow_links=True)
        self.expected = Expected(assignment, set(handed_out), {*ids, *map(id_key, self.enrolment.senders)})
        self.report = Collected(assignment, "folder")
        self.unpacked = 0

    def collect(self, path: Path) -> Collected:
        self.store.finish_interrupted()
        if self.store.current("anyone").resolve().is_relative_to(path.resolve()):
            self._place_all(Download("folder"))  # submitted/ itself: there is only the roster to learn
            self.report.unchanged = self.course.submitters(self.assignment)
            return self.report
        with open_download(path, self.course.settings.limits.notebook_mb) as entries:
            download = sort_download(entries, self.expected)
            roster = Path(self.given.name).resolve() if self.given else None
            download.unplaced = [e for e in download.unplaced if path.resolve() / e.shown != roster]
            if not download.attempts:
                raise UserError(_nothing_found(path, download))
            self._place_all(download)
        return self.report

    def _place_all(self, download: Download) -> None:
        report = self.report
        report.source = download.source
        folders = self.course.submitters(self.assignment)
        ids = enrol(self.enrolment, (attempt.sender for attempt in download.attempts), folders)
        self._learn_people({*folders, *ids.values()})
        if self.given:
            system_named(download.source).take_times(download, self.given)
        attempts = defaultdict(list)
        for attempt in download.attempts:
            attempts[ids[attempt.sender]].append(attempt)
        for student in sorted(attempts):
            self._place(student, attempts[student])
        report.problems += download.doubts
        report.problems += [
            f"Not placed: {entry.shown}: {entry.refusal or 'its name does not say whose it is'}."
            for entry in download.unplaced
        ]
        if any(not entry.refusal for entry in download.unplaced):
            report.problems.append(f"To have such a file graded, copy it to {self.store.current('STUDENT')}.")
        self._check_times(download.source, sorted(attempts))

    def _learn_people(self, students: set[str]) -> None:
        """Saved before any folder is made, so that an interrupted run gives the same ids next time."""
        enrolment = self.enrolment
        senders = senders_of(enrolment, sorted(students))
        matching = (
            match_class(self.course, self.assignment, self.roster, senders) if self.roster else Matching()
        )
        for student in matching.certain & enrolment.senders.keys():
            if email := matching.rows[student].person.email:
                enrolment.senders[student] = dataclasses.replace(senders[student], email=email)
        enrolment.people = class_list(senders, matching)
        write_enrolment(self.course, self.assignment, enrolment)
        self.report.missing = [person for person in enrolment.people.values() if person.id not in students]
        self.report.problems += matching.warnings

    def _place(self, student: str, attempts: list[Attempt]) -> None:
        """Offer the latest first: the earlier ones then go straight to their place."""
        report, earlier = self.report, self.store.earlier(student)
        outcomes = []
        for attempt in sorted(attempts, key=_rank, reverse=True):
            contents = self._unpack(attempt)
            outcomes.append(self.store.offer(student, contents.files, self._receipt(attempt, contents)))
            if len(outcomes) == 1:
                report.problems += [f"{student}: {problem}" for problem in contents.problems]
        if Placement.NEW in outcomes:
            report.new.append(student)
        elif {Placement.REPLACED, Placement.REPLACED_OTHERS} & set(outcomes):
            report.replaced.append(student)
        else:
            report.unchanged.append(student)

        swap = f"To grade that one, move {self.store.current(student)} away and collect again."
        if Placement.NO_WORK in outcomes or (Placement.REPLACED in outcomes[1:]):
            report.problems.append(
                f"{student}: the latest attempt has no notebook, so an earlier one counts. See {earlier}."
            )
        elif Placement.REPLACED_OTHERS in outcomes:
            report.notes.append(f"{student}: the files that were in submitted/ are now in {earlier}.")
        elif outcomes[0] is Placement.SEEMS_OLDER:
            report.problems.append(
                f"{student}: this download's files seem older than those collected, which stay. {swap}"
            )
        elif outcomes[0] is Placement.OLDER:
            report.notes.append(f"{student}: this download has an older attempt, so the newer one stays.")
        elif len(attempts) > 1 and student not in report.unchanged:
            report.notes.append(f"{student}: the latest of {len(attempts)} attempts counts; see {earlier}.")
        self._check_notebooks(student)

    def _check_notebooks(self, student: str) -> None:
        """Some students hand in an assignment's notebooks one at a time."""
        wanted = [path.name for path in self.course.source_notebooks(self.assignment)]
        for name in wanted if len(wanted) > 1 else []:
            had = [folder for folder in self.store.earlier_attempts(student) if (folder / name).exists()]
            if had and not (self.store.current(student) / name).exists():
                self.report.problems.append(
                    f"{student}: the latest attempt lacks {name}, which is in {had[-1]}. "
                    f"To count it, copy it to {self.store.current(student)}."
                )

    def _unpack(self, attempt: Attempt) -> Contents:
        contents = unpack(attempt.entries, self.expected.files, self.course.settings.limits.notebook_mb)
        for name, data in list(contents.files.items()):
            if not (is_notebook(name) or is_zip(name)) and (option := self.course.held_back(name, len(data))):
                self.report.notes.append(f"{attempt.sender.key}: {option} leaves {name} out.")
                del contents.files[name]
        self.unpacked += contents.size
        if self.unpacked > MAX_DOWNLOAD_BYTES:
            raise UserError(
                f"With students' own zips, the download is past the limit of {MAX_DOWNLOAD_BYTES // MB:,} "
                f"MB. Collecting stopped at {attempt.sender.key}. Collect the rest from a folder of its own."
            )
        return contents

    def _receipt(self, attempt: Attempt, contents: Contents) -> Receipt:
        content = fingerprint(contents.files)
        return Receipt(
            source=attempt.sender.source,
            content=digest(content, contents.problems) if contents.problems else content,
            rank=_rank(attempt),
            ranked_by_lms=attempt.rank is not None,
            time=self._in_utc(attempt.time) or attempt.time,
            time_as_given=attempt.time,
            marked_late=attempt.marked_late,
            problems=tuple(contents.problems),
        )

    def _in_utc(self, time: str) -> str:
        try:
            return timestamp_text(parse_time(time, self.course.settings.zone))
        except ValueError:
            return ""

    def _check_times(self, source: str, students: list[str]) -> None:
        """Say so where a late penalty is set and cannot be worked out."""
        settings = self.course.settings
        if not settings.of(self.assignment).late_percent_per_day:
            return
        system = system_named(source)
        arrivals = {student: read_arrival(self.store.current(student), settings.zone) for student in students}
        untimed = [
            student
            for student, arrival in arrivals.items()
            if not arrival.when and (arrival.marked_late or not system.marks_late_without_time)
        ]
        if untimed:
            self.report.notes.append(
                f"No time of arrival, so no late penalty yet, for {', '.join(untimed)}. "
                f"{system.time_advice} in {self.store.current('STUDENT') / 'timestamp.txt'}."
            )


def _rank(attempt: Attempt) -> float:
    if attempt.rank is not None:
        return attempt.rank
    return max((entry.modified for entry in attempt.entries), default=0.0)


def _nothing_found(path: Path, download: Download) -> str:
    files = [f"{one.shown} ({one.refusal})" if one.refusal else one.shown for one in download.unplaced]
    held = f"Not placed: {listed(files, 20)}." if files else "It is empty."
    return (
        f"{path} holds no student's work. {held} Name the zip from Canvas, Moodle, Blackboard or "
        "Brightspace, or a folder that has STUDENT.ipynb or STUDENT/ for each student."
    )
