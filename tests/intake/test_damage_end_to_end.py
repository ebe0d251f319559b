"""Damaged files on the real assignments, graded by the real command, with clean ones beside them."""

import copy
import functools
import json
import random
import re

import pytest

from tests import support
from tests.course.trials import bank, questions
from tests.intake import damage
from tests.intake.sample import as_bytes, hand_in

pytestmark = pytest.mark.slow

ASSIGNMENTS = ("euler54", "combinatorics", "whowin")
MIXES = 4  # for each of the right and the wrong notebook of each assignment
UNNOTED = (damage.add_scratch, damage.add_heading, damage.tamper_with_metadata, damage.reformat)
UNNOTED += (damage.non_breaking_spaces, damage.windows_line_ends, damage.minified)
ROWS = (*damage.TO_CELLS, *damage.TO_NOTEBOOK, *damage.TO_BYTES)
UNREADABLE = {
    "truncated": "truncated",
    "empty": "empty",
    "pdf": "PDF",
    "other": "another assignment",
    "huge": "50 MB",
    "nested": "400 levels",
}


@functools.cache
def notebooks(assignment):
    """A right notebook, and one with wrong answers from the bank for its first and fifth questions."""
    marker = re.compile(r"(?m)^ *### (BEGIN|END) SOLUTION.*\n?")
    plan = support.plan_of(support.REPO, assignment)
    right = {c.grade_id: marker.sub("", c.source) for c in plan.notebooks[0].cells if c.role == "answer"}
    wrong = {
        key: next(entry.source for entry in bank(assignment, key) if entry.kind == "wrong")
        for key in questions(assignment)[::4]
    }
    # The simulations take most of the grading time, and are matched like any other function.
    right = {key: text for key, text in right.items() if key not in ("estimateOdds", "monteCarloSimulation")}
    return {"right": hand_in(right, plan), "wrong": hand_in(right | wrong, plan)}


def submit(course, assignment, student, files):
    for name, data in files.items():
        support.submit(course, assignment, student, data, name)


def submit_rows(course, right, wrong):
    for kind in ROWS:
        notebook = copy.deepcopy(right)
        if kind not in damage.TO_BYTES:
            assert any(damage.apply(kind, notebook, random.Random(seed)) for seed in range(20))
        data = kind(as_bytes(notebook)) if kind in damage.TO_BYTES else as_bytes(notebook)
        support.submit(course, "combinatorics", kind.__name__, data)

    clean, blank = as_bytes(right), hand_in({}, support.plan_of(support.REPO, "combinatorics"))
    texts = (clean.splitlines(keepends=True), as_bytes(wrong).splitlines(keepends=True))
    sides = b"<<<<<<< HEAD\n%s=======\n%s>>>>>>> main\n"
    conflicted = b"".join(a if a == b else sides % (a, b) for a, b in zip(*texts, strict=True))
    name = "combinatorics.ipynb"
    students = {
        "renamed": {"Combinatorics-2.ipynb": clean},
        "beside": {"combinatorics (1).ipynb": clean, name: blank},
        "two": {"combinatorics (1).ipynb": wrong, name: clean},
        "conflict": {name: conflicted},
        "timestamp": {name: clean, "timestamp.txt": b"last Tuesday"},
        "truncated": {name: clean[: len(clean) // 2]},
        "empty": {name: b""},
        "pdf": {name: b"%PDF-1.7\n"},
        "other": {name: notebooks("whowin")["right"]},
        "huge": {name: clean},
        "nested": {name: b'{"cells": ' + b"[" * 100_000},
    }
    for student, files in students.items():
        submit(course, "combinatorics", student, files)
    with open(course / "submitted/huge/combinatorics" / name, "ab") as file:
        file.truncate(51 * 2**20)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = support.copy_course(tmp_path_factory.mktemp("course"), carry_forward=False)
    mixes = {}
    for assignment in ASSIGNMENTS:
        clean = notebooks(assignment)
        for student, notebook in clean.items():
            support.submit(course, assignment, student, notebook)
            for seed in range(MIXES):
                rng = random.Random(f"{assignment} {student} {seed}")
                files, mixes[assignment, f"{student}{seed}"] = damage.damaged(notebook, assignment, rng)
                submit(course, assignment, f"{student}{seed}", files)
        if assignment == "combinatorics":
            submit_rows(course, **clean)
    return {assignment: support.grade(course, assignment) for assignment in ASSIGNMENTS} | {"mixes": mixes}


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_clean_notebooks_keep_their_marks(graded, assignment):
    right, wrong = graded[assignment]["right"], graded[assignment]["wrong"]
    assert (right["status"], right["notes"]) == ("graded", [])
    assert {question["verdict"] for question in right["questions"].values()} <= {"passed", "manual", "blank"}
    assert 0 < wrong["score"] < right["score"]


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_random_mixes_change_no_score(graded, assignment):
    rows = graded[assignment]
    for student in ("right", "wrong"):
        for name in (f"{student}{seed}" for seed in range(MIXES)):
            found = (rows[name]["status"], support.scores(rows[name]))
            why = json.dumps([name, graded["mixes"][assignment, name], rows[name]["notes"]])
            was_not_unicode = any("read as Windows-1252" in note for note in rows[name]["notes"])
            status = "review" if was_not_unicode and student == "wrong" else "graded"
            assert found == (status, support.scores(rows[student])), why


@pytest.mark.parametrize("student", [*(kind.__name__ for kind in ROWS), "renamed", "beside"])
def test_damage_gets_the_clean_score_and_a_note(graded, student):
    rows = graded["combinatorics"]
    assert (rows[student]["status"], support.scores(rows[student])) == (
        "graded",
        support.scores(rows["right"]),
    )
    assert rows[student]["notes"] or student in [kind.__name__ for kind in UNNOTED]


@pytest.mark.parametrize("student", ["two", "conflict", "timestamp"])
def test_two_readings_are_scored_and_reviewed(graded, student):
    rows = graded["combinatorics"]
    assert (rows[student]["status"], rows[student]["score"]) == ("review", rows["right"]["score"])


@pytest.mark.parametrize("student", UNREADABLE)
def test_unreadable_is_not_a_zero(graded, student):
    row = graded["combinatorics"][student]
    assert (row["status"], row["score"]) == ("unreadable", None)
    assert UNREADABLE[student] in " ".join(row["notes"])
