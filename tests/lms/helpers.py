"""Small courses, downloads and rosters. Nothing here grades, so a "notebook" is any text."""

import csv
import io
import zipfile

from autograder.course import CourseFolder
from autograder.files import list_files
from autograder.lms.collect import collect
from autograder.lms.downloads import ListFiles
from autograder.lms.export import export
from autograder.lms.records import read_class_record
from autograder.model import Part, QuestionResult, Standing, Status, Verdict


def zipped(files, date=(2026, 9, 25, 12, 0, 0)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name, date)
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def standing(person, score, status=Status.GRADED, **fields):
    part = Part("test_q", "q", 20, score, Verdict.MANUAL if score is None else Verdict.PASSED)
    return Standing(person, status, 20, (QuestionResult("q", "whowin", "q", (part,)),), **fields)


class Workspace:
    """An instructor's course with one assignment, whowin."""

    def __init__(self, folder):
        self.folder, self.root = folder, folder / "course"
        self.write("course/source/whowin/whowin.ipynb", "{}")
        self.settings("")

    def settings(self, text):
        self.write("course/course.toml", text)

    @property
    def course(self):
        return CourseFolder.open(self.root)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, files, roster=None, groups=None, times=None, **options):
        download = self.write("download.zip", zipped(files, **options)) if isinstance(files, dict) else files
        lists = {"roster": roster, "groups": groups, "times": times}
        lists = ListFiles(**{name: self.write(f"{name}.csv", text) for name, text in lists.items() if text})
        return collect(self.course, "whowin", download, lists)

    def submitted(self, student):
        return self.root / "submitted" / student / "whowin"

    def work(self):
        """What each student has in submitted/, without our own files."""
        return {student: _texts(self.submitted(student)) for student in self.course.submitters("whowin")}

    def earlier(self, student):
        return [_texts(path) for path in sorted((self.root / "collected/whowin/earlier" / student).glob("*"))]

    def export(self, to, roster=None, column=None):
        """Export with each student's score being the number that their "notebook" holds."""
        work = self.work()
        standings = [
            standing(person, float(work[student]["whowin.ipynb"]))
            if student in work
            else Standing(person, Status.MISSING, 20)
            for student, person in read_class_record(self.course, "whowin").people.items()
        ]
        path = roster and self.write("other-roster.csv", roster)
        text, warnings = export(self.course, "whowin", standings, to, path, column)
        return rows_of(text), "\n".join(warnings)


def _texts(folder):
    files = list_files(folder, ignore=(".pokergrade.json", "timestamp.txt"))
    return {name: path.read_text(errors="replace") for name, path in files.items()}
