"""A quiz that is open on the site, and students who use it without a browser."""

import io
import json
import time
from datetime import UTC, datetime, timedelta

from autograder import Course
from autograder.web.app import SiteApp
from autograder.web.context import BODY_ENDED
from autograder.web.steps import StepRunner
from tests.support import QUIZ_ANSWERS, Heard, by_student, handout, make_course
from tests.web.clients import Person, Visitor

ROSTER = "Username,Name,Email\nada,Ada Quill,ada@example.edu\nben,Ben Okafor,ben@example.edu\ncy,Cy Rao,\n"
API = "/api/assignments/quiz/attempts"
PAGE = "/my/a/quiz/"
WRONG_DOUBLE = "def double(x):\n    return abs(2 * x)"  # 5 of the tests' 7 points


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).replace(microsecond=0)


def open_course(root, cells=None, settings="", top=""):
    """Returns each student's token. `settings` go into the quiz's table, and `top` above it."""
    make_course(root, cells, f"format = 1\n{top}\n[assignments.quiz]\nopens = 2026-01-01\n{settings}\n")
    (root / "roster.csv").write_text(ROSTER)
    links = Course(root).links(root / "roster.csv")
    return {person.id: link.partition("token=")[2] for person, link in links.items()}


def notebook_of(root, answers=QUIZ_ANSWERS, **changes):
    return json.dumps(handout(root, "quiz", answers | changes)).encode()


def until(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up
        time.sleep(0.02)
    return value


class Term:
    """Nothing is checked, or collected by the site, until `start`."""

    def __init__(self, root, cells=None, settings="", top=""):
        self.root = root
        self.tokens = open_course(root, cells, settings, top)
        self.heard = Heard()
        self.course = Course(root, self.heard)
        self.quiz = self.course.assignment("quiz")
        self.app = SiteApp(self.course, steps=StepRunner(self.course))
        self.service = self.app.students.service

    def start(self):
        self.service.start()
        return self

    def student(self, name):
        return Student(self, name)

    def instructor(self):
        return Person(self.app, self.root, "ana", is_instructor=True)

    def set(self, **settings):
        self.course.configure({("assignments", "quiz", name): value for name, value in settings.items()})

    def group(self, *members):
        path = self.root / "groups.csv"
        path.write_text("Student,Group\n" + "".join(f"{member},Aces\n" for member in members))
        self.quiz.collect(groups=path)

    def grade(self):
        return by_student(self.quiz.grade())

    def standing(self, student):
        return by_student(self.quiz.standings())[student]

    def said(self, words):
        return any(words in message for message in self.heard.messages)


class Student(Visitor):
    def __init__(self, term, name):
        self._term = term
        self.bearer = {"Authorization": f"Bearer {term.tokens[name]}"}
        super().__init__(term.app, f"/?token={term.tokens[name]}")

    def send(self, files, when=None):
        """`when` is what the server would say of the end of the upload."""
        fields = {"file": [(io.BytesIO(data), name) for name, data in files.items()]}
        return self.client.post(API, data=fields, headers=self.bearer, environ_overrides={BODY_ENDED: when})

    def hand_in(self, when=None, **changes):
        reply = self.send({"quiz.ipynb": notebook_of(self._term.root, **changes)}, when)
        assert reply.status_code == 201, reply.json
        return reply.json["attempt"]

    def state(self, number):
        return self.client.get(f"{API}/{number}", headers=self.bearer).json

    def result(self, number):
        until(lambda: self.state(number)["state"] == "checked")
        return self.state(number)

    def badges(self):
        """What each attempt is labelled, the newest first."""
        return [
            [badge.text for badge in one.select(".badge")] for one in self.page(PAGE).select("details.card")
        ]
