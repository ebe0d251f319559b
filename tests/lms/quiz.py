"""A real course with a 7-point quiz. Each notebook is signed, to tell whose a page is."""

import json
import re
import shutil

from autograder import Course
from tests.lms.helpers import zipped
from tests.support import QUIZ_ANSWERS, Heard, handout, make_course, quiz_cells

_ANSWERED = {7: ("double", "total", "halve"), 5: ("double", "total"), 3: ("double",)}


class Quiz:
    def __init__(self, folder, settings="", with_written=False, names=("quiz",)):
        self.folder, self.root, self.heard = folder, folder / "course", Heard()
        for name in names:
            make_course(self.root, quiz_cells()[: None if with_written else -1], settings, name)
        self.course = Course(self.root, self.heard)
        self.hw = self.course.assignment(names[0])

    def copy_to(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        copy = object.__new__(Quiz)
        copy.folder, copy.root, copy.heard = folder, folder / "course", Heard()
        copy.course = Course(copy.root, copy.heard)
        copy.hw = copy.course.assignment(self.hw.name)
        return copy

    def settings(self, text):
        (self.root / "course.toml").write_text(text, encoding="utf-8")

    def work(self, score, author):
        answers = {name: QUIZ_ANSWERS[name] for name in (*_ANSWERED[score], "why")}
        answers["double"] += f"  # signed{author}"
        return json.dumps(handout(self.root, self.hw.name, answers))

    def file(self, name, content):
        content = zipped(content) if isinstance(content, dict) else content
        (path := self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def collect(self, files=None, assignment=None, **lists):
        paths = {name: self.file(f"{name}.csv", text) for name, text in lists.items()}
        hw = self.course.assignment(assignment) if assignment else self.hw
        return hw.collect(files and self.file("download.zip", files), **paths)

    def results(self):
        return {s.student: str(s.status) if s.score is None else s.score for s in self.hw.standings()}

    def page(self, student):
        return self.hw.feedback_page(student).read_text(encoding="utf-8")

    @property
    def told(self):
        return "\n".join(self.heard.messages)


def signature(feedback):
    [author] = set(re.findall(r"signed(\w+)", feedback))
    return author
