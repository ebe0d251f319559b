"""An invented LMS, which is this module and one line, goes through collect, export and feedback."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from autograder import UserError
from autograder.lms import systems
from autograder.lms.adapter import Adapter
from autograder.lms.downloads import Attempt, Download, match_entries, path_in_attempt, time_rank
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.grade_sheets import GradeSheet
from autograder.lms.systems import System
from autograder.roster.accounts import Account
from autograder.roster.roster_file import Field
from tests.lms.helpers import rows_of
from tests.lms.quiz import Quiz, signature

FILE = re.compile(r"(?P<user>\w+)~(?P<day>[\d-]+)~(?P<file>.+)")


class AcmeSheet(GradeSheet):
    name = "acme"
    roster_advice = "Acme's gradebook, with the column Login"
    title_pattern = r"(?P<name>.+) / (?P<maximum>\d+)"

    def fits(self, roster):
        return roster.column("Login") is not None


class AcmeFeedback(FeedbackFormat):
    def file_name(self, account, folder, page_name):
        return f"{account.key}~{page_name}"


class Acme(Adapter):
    name = "acme"
    id_kind = Field.USERNAME
    grade_sheets = (AcmeSheet(),)
    feedback = AcmeFeedback()

    def read_download(self, entries, known):
        matches, others = match_entries(FILE, entries)
        attempts = {}
        for match, entry in matches:
            time = f"{match['day']} 12:00"
            attempt = Attempt(Account(self.name, match["user"]), rank=time_rank(time), time=time)
            attempts.setdefault((match["user"], time), attempt).add(entry, path_in_attempt(match, entry))
        return Download(self.name, list(attempts.values()), others) if matches else None


LINE = System("acme", f"{__name__}:Acme", sheets=("acme",), feedback=True, title="ACME Learn")
ROSTER = "Name,Login,Essay / 9,Quiz / 7\nAda Quill,ada,8,\nBen Okafor,ben,7,\nCy Gone,cy,6,\nDi Ill,di,5,EX\n"


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    monkeypatch.setattr(systems, "SYSTEMS", [*systems.SYSTEMS, LINE])
    return Quiz(tmp_path, "[assignments.quiz]\ndue = 2026-09-24\nlate_percent_per_day = 10\n")


def test_there_and_back(quiz):
    files = {
        "ada~2026-09-22~quiz.ipynb": quiz.work(3, "Early"),
        "ada~2026-09-23~quiz.ipynb": quiz.work(5, "Ada"),
        "ben~2026-09-25~quiz.ipynb": quiz.work(7, "Ben"),
    }
    report = quiz.collect(files, roster=ROSTER)
    assert "ACME Learn download: 2 new" in str(report) and not report.problems
    assert [person.name for person in report.missing] == ["Cy Gone"]

    quiz.hw.grade()
    assert quiz.results() == {"ada": 5, "ben": 6.3, "cy": "missing", "di": "excused"}
    assert rows_of(quiz.hw.export("acme")) == [
        ["Name", "Login", "Quiz / 7"],
        ["Ada Quill", "ada", "5"],
        ["Ben Okafor", "ben", "6.3"],
        ["Cy Gone", "cy", ""],
    ]

    feedback = quiz.hw.feedback(to="acme")
    assert (feedback.archive.name, feedback.unreached) == ("quiz-feedback-acme.zip", [])
    with zipfile.ZipFile(feedback.archive) as archive:
        authors = {name: signature(archive.read(name).decode()) for name in archive.namelist()}
    assert authors == {"ada~quiz.html": "Ada", "ben~quiz.html": "Ben"}


def test_errors_offer_it(quiz):
    with pytest.raises(UserError, match=" or ACME Learn, or a folder"):
        quiz.collect({"notes.txt": ""})
    with pytest.raises(UserError, match=", acme"):
        quiz.hw.export("other")
    with pytest.raises(UserError, match=", acme, nbgrader"):
        quiz.hw.feedback(to="other")


@pytest.mark.parametrize("command", ["export", "feedback"])
def test_help_offers_it_and_loads_no_adapter(command):
    code = f"""
import atexit, sys
from autograder.lms.systems import SYSTEMS, System
SYSTEMS.append({LINE!r})
from autograder.cli import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""
    done = subprocess.run([sys.executable, "-c", code, command, "--help"], capture_output=True, text=True)
    loaded = set(done.stderr.split())
    assert "acme" in done.stdout and "autograder.cli" in loaded
    assert not {"autograder.lms.adapter", "autograder.course"} & loaded


def test_a_line_that_disagrees_with_its_adapter_is_refused(monkeypatch):
    monkeypatch.setattr(systems, "SYSTEMS", [LINE._replace(feedback=False)])
    with pytest.raises(TypeError, match="should be .*feedback=True"):
        systems.adapter_for("acme")


def test_no_other_module_imports_a_systems_code():
    """Its line names it as text, so this leaves the adapter as the only way to it."""
    root = Path(systems.__file__).parents[1]
    # LTI is also a way into the site, whose links name assignments.
    also_for_lti = [
        "api/course",
        "api/student_site",
        "api/lti_launches",
        "api/lti_setup",
        "upkeep/renaming_assignments",
    ]
    for system in systems.SYSTEMS:
        package, _, _ = system.adapter.partition(":")
        importing = re.compile(rf"from {package}\b|from autograder.lms import .*\b{system.name}\b")
        for path in root.rglob("*.py"):
            module = path.relative_to(root).with_suffix("")
            is_exempt = system.name == "lti" and module.as_posix() in also_for_lti
            if system.name not in module.parts and not is_exempt:
                assert not importing.search(path.read_text(encoding="utf-8")), path
