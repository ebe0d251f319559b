"""course.toml for the next term."""

import tomllib
import typing
from datetime import datetime

import pytest
from pydantic import BaseModel

from autograder.course.settings import Settings
from autograder.upkeep.next_settings import Fate, fate_of, next_settings_text

NEW_YORK = 'timezone = "America/New_York"\n'


def rewritten(text, days=182):
    new_text = next_settings_text(text, Settings.model_validate(tomllib.loads(text)), days, {})
    Settings.model_validate(tomllib.loads(new_text))
    return new_text


def types_in(annotation):
    return [annotation, *(inner for part in typing.get_args(annotation) for inner in types_in(part))]


def all_settings(model=Settings, table=()):
    """The keys of each setting, with the types that its annotation mentions."""
    for name, field in model.model_fields.items():
        types = types_in(field.annotation)
        tables = [kind for kind in types if isinstance(kind, type) and issubclass(kind, BaseModel)]
        if tables:
            any_name = ("name",) if typing.get_origin(field.annotation) is dict else ()
            yield from all_settings(tables[0], (*table, name, *any_name))
        else:
            yield (*table, name), types


def test_every_setting_is_kept_moved_or_dropped_and_no_date_is_kept():
    settings = dict(all_settings())
    assert ("assignments", "name", "questions", "name", "solution_is_public") in settings
    assert [keys for keys in settings if fate_of(keys) is None] == []
    dates = [keys for keys, types in settings.items() if datetime in types]
    assert dates and [keys for keys in dates if fate_of(keys) is Fate.KEPT] == []
    # Only an assignment's own dates can be moved so far.
    moved = [keys for keys in settings if fate_of(keys) is Fate.MOVED]
    assert all(keys in dates and keys[:-1] == ("assignments", "name") for keys in moved)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2027-02-01", "2027-08-02"),
        ("2027-02-01 23:59:00", "2027-08-02 23:59:00"),
        ("2027-02-01T23:59:00.5", "2027-08-02T23:59:00.5"),
        ("2027-02-01 23:59:00-05:00", "2027-08-02 23:59:00-04:00"),
        ("2027-02-02T04:59:00Z", "2027-08-03T03:59:00Z"),
        ("2027-02-02T00:30:00+01:00", "2027-08-02T23:30:00+01:00"),
        ("2027-04-02T04:59:00Z", "2027-10-01T04:59:00Z"),
        ("' 2027-02-01 '", "' 2027-08-02 '"),
        ('"2027-02-01 23:59"', '"2027-08-02 23:59"'),
        ('"2027-02-01T23:59-0500"', '"2027-08-02T23:59:00-04:00"'),
        ('"2027-W05-1"', '"2027-08-02 23:59:59"'),
    ],
)
def test_a_date_keeps_its_form_and_its_time_on_the_courses_clock(old, new):
    text = NEW_YORK + "[assignments.hw]\n  due = {0}  # soon\ncloses={0}"
    assert rewritten(text.format(old)) == text.format(new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "assignments.hw.due = 2027-02-01 # a\nassignments.hw.extensions.ada = 2027-02-02 # Quill\n"
            "canvas.url = 'https://x.edu'\ncanvas.course_id = 7\nassignments.\"h.w\".closes = 2027-02-03\n",
            'assignments.hw.due = 2027-08-02 # a\nassignments."h.w".closes = 2027-08-04\n',
        ),
        (
            "[assignments]\nhw = {canvas_id = 5, due = 2027-02-01, extensions = {ada = 2027-02-02}} # Quill\n"
            "ps = { due = '2027-02-01', carry_forward = true, questions.q.solution_is_public = true } # b\n",
            "[assignments]\nhw = {due = 2027-08-02}\nps = {due = '2027-08-02', carry_forward = true, "
            "questions = {q = {solution_is_public = true}}} # b\n",
        ),
        (
            "canvas = {url = 'https://x.edu', course_id = 7}\n"
            "assignments = {hw.due = 2027-02-01, ps.canvas_id = 3, hw.extensions.ada = 2027-02-02}\n",
            "assignments = {hw = {due = 2027-08-02}, ps = {}}\n",
        ),
    ],
)
def test_dotted_and_inline_tables(old, new):
    assert rewritten(old) == new


def test_comments_and_layout_stay_but_for_those_of_what_is_dropped():
    old = """\
# Statistics 101
review_if_uses = [
    "operator",  # [canvas]
]

[canvas]  # spring
url = "https://canvas.example.edu"
course_id = 4711

# The first week
[assignments.hw]
due = 2027-02-01     # a Monday
# From the address bar.
canvas_id = 5521
# Counts double.
weight = 2

# 48213 has written again.

# Ada Quill is in hospital.
[assignments.hw.extensions]  # Ben too
48213 = 2027-02-04  # Ada

# Ben Okoro
"ben@example.edu" = 2027-02-03
# cy = 2027-02-05

# The second week
[assignments.ps]
closes = 2027-02-08

# [assignments.ps.extensions]
# dee = 2027-02-09

[assignments.hw.questions.why]
solution_is_public = true

[assignments.last.extensions]
eve = 2027-03-01

# Fay asked too.
"""
    new = """\
# Statistics 101
review_if_uses = [
    "operator",  # [canvas]
]

# The first week
[assignments.hw]
due = 2027-08-02     # a Monday
# Counts double.
weight = 2

# The second week
[assignments.ps]
closes = 2027-08-09

[assignments.hw.questions.why]
solution_is_public = true
"""
    assert rewritten(old) == new
