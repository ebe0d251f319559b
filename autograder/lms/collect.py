"""From an LMS download into submitted/."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.files import digest, list_files, write_atomically
from autograder.grades.lateness import Deadline
from autograder.intake.arrival import TIMESTAMP_FILE, Receipt, read_arrival, read_receipt
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.listener import Listener
from autograder.lms.archives import MAX_DOWNLOAD_BYTES, MB, open_download
from autograder.lms.attempts import AttemptStore, Placement, fingerprint, is_same
from autograder.lms.downloads import Attempt, Download, Expected
from autograder.lms.register import Register
from autograder.lms.systems import sort_download, system_named
from autograder.lms.times import by_student, read_times
from autograder.lms.unpacking import Contents, may_be_work, unpack
from autograder.model import Person
from autograder.notes import listed
from autograder.roster.roster_file import read_roster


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
    groups: dict[str, tuple[str, ...]] = field(default_factory=dict)  # their members, by name
    has_download: bool = True

    def __str__(self) -> str:
        source = "a plain folder" if self.source == "folder" else f"a {self.source.title()} download"
        counts = f"{len(self.new)} new, {len(self.replaced)} resubmitted, {len(self.unchanged)} unchanged"
        missing = ", ".join(f"{one.name} ({one.id})" if one.name else one.id for one in self.missing)
        missing = missing and f"\nOn the roster and missing: {missing}."
        groups = f"\nGroups: {len(self.groups)}." * bool(self.groups)
        done = f"Collected {self.assignment} from {source}: {counts}."
        return f"{done if self.has_download else f'Updated the class of {self.assignment}.'}{groups}{missing}"

    __repr__ = __str__


@dataclass(frozen=True)
class Lists:
    """The files that staff may give with a download, or alone."""

    roster: Path | None = None
    groups: Path | None = None
    times: Path | None = None


def collect(course: CourseFolder, assignment: str, path: Path | None, lists: Lists) -> Collected:
    """Place each student's latest attempt. The caller holds the course's lock."""
    if path and course.root.is_relative_to(path.resolve()):
        raise UserError(f"{path} holds the course itself. Name the zip from the LMS, or a folder of its own.")
    with Collector(course, assignment, lists, Listener()) as run:
        if not path or run.store.current("anyone").resolve().is_relative_to(path.resolve()):
            run.place_all(Download("folder"))  # there are only the lists to learn
            run.report.unchanged, run.report.has_download = course.submitters(assignment), bool(path)
            return run.report
        with open_download(path, course.settings.limits.notebook_mb) as entries:
            download = sort_download(entries, run.expected)
            given = {file.resolve() for file in vars(lists).values() if file}
            download.unplaced = [e for e in download.unplaced if path.resolve() / e.shown not in given]
            if not download.attempts:
                raise UserError(_nothing_found(path, download))
            run.place_all(download)
        return run.report


class Collector:
    def __init__(self, course: CourseFolder, assignment: str, lists: Lists, listener: Listener) -> None:
        self.course, self.assignment, self.lists, self.listener = course, assignment, lists, listener
        self.store = AttemptStore(course, assignment)
        self.register = Register(course, assignment)
        if lists.roster:
            self.register.take_roster(read_roster(lists.roster), str(lists.roster.resolve()))
        if lists.groups:
            self.register.take_groups(read_roster(lists.groups))
        self.times = read_times(lists.times, course.settings.zone) if lists.times else {}
        handed_out = list_files(course.path("source", assignment), follow_links=True)
        self.expected = Expected(assignment, set(handed_out), self.register.known_ids())
        self.report = Collected(assignment, "folder")
        self.unpacked = 0
        self._opened: dict[Attempt, Contents] = {}  # unpacked early, to tell which attempt it is

    def __enter__(self) -> Self:
        self.store.finish_interrupted()
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, OSError):
            raise UserError(
                f"Collecting stopped{f' at {error.filename}' if error.filename else ''}: "
                f"{error.strerror or error}. Nothing is lost. Put that right and run `collect` again."
            ) from None

    def place_all(self, download: Download) -> None:
        report, register = self.report, self.register
        report.source = download.source
        ids, roll = register.enrol([attempt.sender for attempt in download.attempts])
        times = by_student(self.lists.times, self.times, roll.directory) if self.lists.times else {}
        register.save()  # before any folder is made, so that an interrupted run gives the same ids next time
        report.missing, report.problems = register.missing, [*report.problems, *roll.problems]
        report.groups = {group.name: group.members for group in roll.groups}
        if register.given:
            system_named(download.source).take_times(download, register.given)
        attempts = defaultdict(list)
        for attempt in download.attempts:
            attempts[ids[attempt.sender]].append(attempt)
        for done, student in enumerate(sorted(attempts)):
            self.listener.progress(f"Collecting {self.assignment}", done, len(attempts))
            try:
                self._place(student, self._in_time(student, attempts[student]))
            except Unreachable as error:
                report.problems.append(f"{student}: not collected. {error} Run `collect` again.")
        if attempts:
            self.listener.progress(f"Collecting {self.assignment}", len(attempts), len(attempts))
        report.problems += download.doubts
        report.problems += [
            f"Not placed: {entry.shown}: {entry.refusal or 'its name does not say whose it is'}."
            for entry in download.unplaced
        ]
        if any(not entry.refusal for entry in download.unplaced):
            report.problems.append(f"To have such a file graded, copy it to {self.store.current('STUDENT')}.")
        self._write_times(times)
        self._doubt_hidden_extensions()
        self._check_times(download.source, sorted(attempts))
        self._check_due_date(download.source, sorted(attempts))

    def _deadline(self, student: str) -> Deadline:
        enrolment = self.register.enrolment
        return enrolment.deadline(self.course, self.assignment, enrolment.people[student])

    def _in_time(self, student: str, attempts: list[Attempt]) -> list[Attempt]:
        """Work that came after closing does not push out work that came before."""
        deadline, current = self._deadline(student), self.store.current(student)
        if kept := self.store.kept_out(student):
            for attempt in (attempt for attempt in attempts if not attempt.time):
                self._opened[attempt] = self._unpack(attempt)
                receipt = self._receipt(attempt, self._opened[attempt])
                attempt.time = kept.get((receipt.content, receipt.rank), "")
        closed = [attempt for attempt in attempts if deadline.is_closed(self._time_of(attempt))]
        in_time = [attempt for attempt in attempts if attempt not in closed]
        arrived = read_arrival(current, self.course.settings.zone).when
        if not (in_time or (current.is_dir() and not deadline.is_closed(arrived))):
            return attempts
        for attempt in closed:
            receipt = self._receipt(attempt, contents := self._unpack(attempt))
            if is_same(receipt, present := read_receipt(current)) and not present.time:
                in_time.append(attempt)  # it is the same one, whose time was not known
                self._opened[attempt] = contents
            else:
                self._tell_closed(student, self.store.keep_out(student, contents.files, receipt))
        return in_time

    def _tell_closed(self, student: str, folder: Path) -> None:
        self.report.notes.append(f"{student}: an attempt came after closing, and is kept in {folder}.")

    def _write_times(self, times: dict[str, str]) -> None:
        for student, time in times.items():
            sharing = (student, *self.register.enrolment.sharing(student))
            owner = next((one for one in sharing if self.store.current(one).is_dir()), None)
            if owner is None:
                self.report.problems.append(f"{student} has a time of arrival, but no work in submitted/.")
            elif time in self.store.times_of_other_attempts(owner):
                self.report.notes.append(
                    f"{student}: the table's time is another attempt's, and was not taken."
                )
            elif owner == student or owner not in times:
                write_atomically(self.store.current(owner) / TIMESTAMP_FILE, time)
                if folder := self.store.step_back(owner, self._deadline(owner)):
                    self._tell_closed(owner, folder)
        if self.lists.times:
            self.report.notes.append(f"Times of arrival in {self.lists.times}: {len(times)}.")

    def _doubt_hidden_extensions(self) -> None:
        """Work that Canvas does not mark late, though it marks earlier work, must have a later due date."""
        enrolment, arrivals = self.register.enrolment, {}
        for student in self.course.submitters(self.assignment):
            folder = self.store.current(student)
            if system_named(read_receipt(folder).source).marks_late_without_time:
                arrivals[student] = read_arrival(folder, self.course.settings.zone)
        first_late = min(
            (one.when for one in arrivals.values() if one.when and one.marked_late), default=None
        )
        for student, arrival in arrivals.items():
            enrolment.date_doubts.pop(student, None)
            is_later = first_late and arrival.when and arrival.when > first_late
            if is_later and not arrival.marked_late and student not in enrolment.extensions:
                enrolment.date_doubts[student] = "Canvas marks earlier work late, but not this."
        self.register.save()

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
        elif outcomes[:1] == [Placement.SEEMS_OLDER]:
            report.problems.append(
                f"{student}: this download's files seem older than those collected, which stay. {swap}"
            )
        elif outcomes[:1] == [Placement.OLDER]:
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
        if attempt in self._opened:
            return self._opened.pop(attempt)
        contents = unpack(attempt.entries, self.expected.files, self.course.settings.limits.notebook_mb)
        for name, data in list(contents.files.items()):
            if not may_be_work(name) and (option := self.course.held_back(name, len(data))):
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
        content, when = fingerprint(contents.files), self._time_of(attempt)
        return Receipt(
            source=attempt.sender.source,
            content=digest(content, contents.problems) if contents.problems else content,
            rank=_rank(attempt),
            ranked_by_lms=attempt.rank is not None,
            time=timestamp_text(when) if when else attempt.time,
            time_as_given=attempt.time,
            marked_late=attempt.marked_late,
            problems=tuple(contents.problems),
            collected=datetime.now(UTC) if attempt.marked_late and not when else None,
            attachment=attempt.attachment,
        )

    def _time_of(self, attempt: Attempt) -> datetime | None:
        try:
            return parse_time(attempt.time, self.course.settings.zone)
        except ValueError:
            return None

    def _check_times(self, source: str, students: list[str]) -> None:
        """Say so where a late penalty is set and cannot be worked out."""
        settings = self.course.settings
        if not ((own := settings.of(self.assignment)).late_percent_per_day or own.closes):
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
                f"{system.time_advice} in {self.store.current('STUDENT') / TIMESTAMP_FILE}, or pass --times."
            )

    def _check_due_date(self, source: str, students: list[str]) -> None:
        """Moodle's worksheet does not hold the class's due date, but shows where that is later than ours."""
        if source != "moodle" or not self.course.settings.of(self.assignment).late_percent_per_day:
            return
        arrivals = {one: read_arrival(self.store.current(one), self.course.settings.zone) for one in students}
        late = [one for one, arrival in arrivals.items() if self._deadline(one).days_late(arrival.when)]
        if late and not any(arrival.marked_late for arrival in arrivals.values()):
            self.report.notes.append(
                f"Moodle calls no work late, but by `due` in course.toml these pay for lateness: "
                f"{listed(late, 30)}. If the due date was moved in Moodle, move `due` too."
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
