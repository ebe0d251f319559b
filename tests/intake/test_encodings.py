"""A notebook that was not Unicode may have been misread, so a lost point needs a person."""

import pytest

from autograder.errors import Unreadable
from autograder.sandbox.limits import MB
from tests import support
from tests.intake.sample import (
    RIGHT,
    SHAPES,
    WRONG_SQUARE,
    answer,
    as_bytes,
    cell,
    copy_of,
    hand_in,
    insert,
    own,
    plan_of,
    prose,
    read,
)

STRAY = "STRAY"  # stands for one byte that is not UTF-8
RIGHT_SUIT = 'suit = "♠"'
ESSAY = "Parce qu’il y a quatre couleurs."


def with_stray_byte(document):
    return as_bytes(document).replace(STRAY.encode(), b"\xe9")


def printed(text):
    return [{"output_type": "stream", "name": "stdout", "text": [text]}]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        support.answer("suit", RIGHT_SUIT),
        support.checks("test_suit", 1, "assert len(suit) == 1"),
        support.written("why", 1),
    ]
    root = tmp_path_factory.mktemp("course")
    support.make_course(root, cells)
    return root


@pytest.fixture(scope="module")
def graded(course):
    def notebook(suit, output="", why=ESSAY):
        document = support.handout(course, "quiz", {"suit": suit, "why": why})
        document["cells"][0]["outputs"] = printed(output)
        return document

    much = "x" * 2 * MB
    students = {
        "windows-right": as_bytes(notebook('suit = "é"')).decode().encode("cp1252"),
        "windows-wrong": as_bytes(notebook('suit = "éé"')).decode().encode("cp1252"),
        "utf8-wrong": as_bytes(notebook('suit = "éé"')),
        "utf16-wrong": as_bytes(notebook('suit = "éé"')).decode().encode("utf-16"),
        "small-stray": with_stray_byte(notebook(f"{RIGHT_SUIT}  # {STRAY}")),
        "large-stray": with_stray_byte(notebook(f"{RIGHT_SUIT}  # {STRAY}", much)),
        "blank-stray": with_stray_byte(notebook("", why=ESSAY + STRAY)),
        "small-output": with_stray_byte(notebook(RIGHT_SUIT, STRAY)),
        "large-output": with_stray_byte(notebook(RIGHT_SUIT, much + STRAY)),
        "essay-stray": with_stray_byte(notebook('suit = "s"', why=ESSAY + STRAY)),
    }
    for student, data in students.items():
        support.submit(course, "quiz", student, data)
    return support.grade(course, "quiz")


@pytest.mark.parametrize(
    ("student", "score", "is_reviewed"),
    [
        ("windows-right", 1, False),
        ("windows-wrong", 0, True),
        ("utf8-wrong", 0, False),
        ("utf16-wrong", 0, False),
        ("small-stray", 0, True),
        ("large-stray", 0, True),
        ("blank-stray", 0, True),
        ("small-output", 1, False),
        ("large-output", 1, False),
        ("essay-stray", 1, False),
    ],
)
def test_only_points_lost_without_unicode_are_reviewed(graded, student, score, is_reviewed):
    row = graded[student]
    assert support.scores(row)["suit"] == score
    assert (row["status"] == "review") is is_reviewed
    assert any("may have been misread" in note for note in row["notes"]) is is_reviewed


def test_a_garbled_written_answer_comes_with_a_note(graded):
    assert any("was read as Windows-1252" in note for note in graded["essay-stray"]["notes"])


def test_the_student_reads_the_doubt_but_not_the_advice(course, graded):
    page = support.feedback_page(course, "quiz", "small-stray")
    assert "may have been misread" in page and "grade again" not in page


def test_both_alignments_carry_the_doubt(tmp_path):
    document = insert(hand_in(), "test_square", copy_of("square", f"{WRONG_SQUARE}  # {STRAY}"))
    submission = read(tmp_path, with_stray_byte(document))
    for alignment in (submission, submission.other_alignment):
        assert [note.code for note in alignment.notes_if_points_lost] == ["not_unicode"]


def test_of_two_files_only_the_misread_one_carries_the_doubt(tmp_path):
    rival = hand_in(RIGHT | {"square": f"{WRONG_SQUARE}  # {STRAY}"})
    submission = read(tmp_path, {"shapes.ipynb": hand_in(), "copy.ipynb": with_stray_byte(rival)})
    assert not submission.notes_if_points_lost and submission.other_alignment.notes_if_points_lost


@pytest.mark.parametrize("sign", ["’", "”"], ids=["defined in Windows-1252", "with an undefined byte"])
def test_the_staffs_garbled_text_is_still_recognised(tmp_path, sign):
    plan = plan_of({"shapes": [cell("markdown", f"Voilà{sign} — ♠", "intro", "setup"), *SHAPES]})
    document = hand_in(RIGHT | {"why": STRAY}, plan)
    submission = read(tmp_path, with_stray_byte(document), plan)
    assert [note.code for note in submission.notes] == ["encoding"] and not own(submission)
    assert answer(submission, "why", plan).source == "é"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_utf16_and_utf32_need_their_byte_order_mark(tmp_path, encoding):
    text = as_bytes(insert(hand_in(), "why", prose("♠ 😀"))).decode()
    marked = f"\ufeff{text}".encode(encoding)
    submission = read(tmp_path, marked)
    assert own(submission) == ["♠ 😀"] and not submission.notes_if_points_lost
    with pytest.raises(Unreadable, match="UTF-16 or UTF-32 without a byte-order mark"):
        read(tmp_path, text.encode(encoding))
    with pytest.raises(Unreadable, match=f"saved as {encoding[:6].upper()}, and is cut off"):
        read(tmp_path, marked[:-1])
