"""Fitting a message for the terminal to the site, where a button does what a command would.

>>> on_site("Not graded yet: 48213. Run `pokergrade grade hw`.", is_instructor=True)
"Not graded yet: 48213. Press Grade on the assignment's page."
"""

import re

from flask import g

# A pattern, and what stands in its place. Advice that has no entry is shown as it is.
_FOR_INSTRUCTOR = [
    (r"Run `pokergrade collect`, then `grade`\.", "Collect the work, and then grade it."),
    (r"Run `pokergrade grade [^`]+`", "Press Grade on the assignment's page"),
    (r"Run `pokergrade collect [^`]+ --roster [^`]+`", "Collect with that roster"),
    (r"Bring work in with `pokergrade collect`", "Collect the work first"),
    (r"Run `pokergrade accept [^`]+`", "Accept it"),
    (r"`pokergrade accept [^`]+` takes it", "You can accept it on the student's page"),
    (r"Run `pokergrade links ROSTER`", "Give the roster under Students' links"),
    (r"Run `pokergrade links` with", "Under Students' links, give"),
    (r"Run `publish` again", "Compare with the LMS again"),
    (r"[Rr]un `collect` again", "collect again"),
    (r"Run `collect` with a --roster", "Collect with a roster"),
    (r" ?--overwrite \S+ replaces it\.", ""),
    (r" ?`pokergrade excuse` records that here too\.", " To record that here, excuse them under Students."),
    (r"Pass (.+?),? as --roster(?: FILE)?\.", r"Add \1, as the roster."),
    (r"give `export` a fresh one as --roster", "add a fresh one as the roster"),
    (r"(?:with|[Pp]ass) --column(?: TITLE)?", "in the field Column"),
    (r"(?:pass|give `collect` a table as) --times", "collect a table of times"),
    (r" as --roster", " as the roster"),
    (r" ?--force overrides this\.", ""),
    (r"Give the reason, with --reason\.", "Give the reason."),
    (r"The plain CSV's notes say why\.", "Each one's page under Students says why."),
    (r"Mark them and export again\.", "Mark them first."),
    (r"State that in course\.toml: .*", "Confirm or change that under Settings."),
    (
        r"(?:writing|[Ww]rite) the time that the LMS shows.*?(?=\.$|\.\s)",
        "giving the time on the student's page",
    ),
    (r"setting `due` in course\.toml", "setting a due date"),
    (r"under `extensions` in course\.toml", "on the student's page"),
    (r"[Pp]ut (a good copy|that) in submitted/", r"add \1 on the student's page"),
    (r"they have work that is unreadable, or not graded yet\.", r"\g<0> See their page in that assignment."),
    (r"passed, with (\d+) answers from the bank", r"the tests score all \1 sample answers as they should"),
    (r"change (?:`due`|its dates) in course\.toml", "change that under Dates and extensions"),
    (r"trying the bank", "trying the sample answers"),
    (r"trying the reference", "trying your solutions"),
    (r"on (?:a second seed|further seeds)$", "with other random numbers"),
    (r"Put an access token, .*? CANVAS_TOKEN\.", "Give a Canvas access token under Settings."),
    (r"the token in CANVAS_TOKEN", "the access token"),
]
_FOR_MARKER = [
    (r"Run `pokergrade grade [^`]+`", "Ask the instructor to grade it again"),
    (r"Run `pokergrade accept [^`]+`", "Ask the instructor"),
]
# The folder in which an uploaded file waits. Its sender knows the file by its name alone.
_UPLOAD_FOLDER = re.compile(r"(?:[A-Z]:\\|(?<!\S)/)(?:(?! /)[^\n])*?[/\\]incoming-\w+[/\\]\w+[/\\]")


def for_reader(text: object) -> str:
    """Fit a message to whoever made this request. Under `mark`, which has no buttons, commands stay."""
    if not g.get("has_instructors"):
        return str(text)
    return on_site(str(text), g.get("is_instructor", False))


def on_site(text: str, is_instructor: bool) -> str:
    for pattern, replacement in _FOR_INSTRUCTOR if is_instructor else _FOR_MARKER:
        text = re.sub(pattern, replacement, text)
    return _UPLOAD_FOLDER.sub("", text)
