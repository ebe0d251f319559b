"""sent.json holds only what was really written, and people.json can be made again."""

import io

import pytest

from autograder import UserError
from tests.lms.quiz import Quiz

WORKSHEET = (
    "Identifier,Full name,Status,Grade,Last modified (submission),Last modified (grade),Feedback comments\n"
    'Participant 1,Ada Quill,"Submitted - Extension granted until: 2026-09-30 12:00",,2026-09-26 08:00,-,\n'
    "Participant 2,Ben Okafor,No submission,,-,-,\n"
    "Participant 3,Cy Cut,Draft (not submitted),,2026-09-20 08:00,-,\n"
)
GROUPS = "Name,Group\nAda Quill,Red\nBen Okafor,Red\n"


def collect(quiz):
    work = {"Ada Quill_1": quiz.work(7, "Ada"), "Cy Cut_3": quiz.work(3, "Cy")}
    download = {f"{name}_assignsubmission_file/quiz.ipynb": text for name, text in work.items()}
    quiz.collect(download, roster=WORKSHEET, groups=GROUPS)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    settings = "[assignments.quiz]\ndue = 2026-09-24\nlate_percent_per_day = 10"
    collect(quiz := Quiz(tmp_path_factory.mktemp("records"), settings))
    quiz.hw.grade()
    return quiz


@pytest.fixture
def quiz(graded, tmp_path):
    return graded.copy_to(tmp_path)


class ClosedPipe(io.BytesIO):
    def flush(self):
        raise BrokenPipeError


def test_an_export_that_was_not_written_leaves_the_worksheet_unused(quiz):
    for output in (quiz.folder, quiz.folder / "upload.xlsx", quiz.folder / "roster.csv/upload.csv"):
        with pytest.raises(UserError):
            quiz.hw.export("moodle-worksheet", output=output)
    with pytest.raises(BrokenPipeError):
        quiz.hw.export("moodle-worksheet", output=ClosedPipe())
    assert not (quiz.root / "collected/quiz/sent.json").exists()
    for was_used in (False, True):
        warnings = quiz.hw.export("moodle-worksheet", output=quiz.folder / "upload.csv").warnings
        assert ("fresh worksheet" in "".join(warnings)) == was_used


def test_the_advice_for_a_damaged_list_of_people_loses_nothing(quiz):
    quiz.hw.adjust("2", -1, "Did less.", by="ana")
    before = quiz.hw.standings()
    assert [(one.score, one.status) for one in before] == [(7, "graded"), (6, "graded"), (3, "review")]
    (people := quiz.root / "collected/quiz/people.json").write_text(people.read_text()[:50])
    with pytest.raises(UserError, match="each download or --from canvas or lti, --roster, and --groups"):
        quiz.hw.standings()
    people.unlink()
    collect(quiz)
    assert quiz.hw.standings() == before
