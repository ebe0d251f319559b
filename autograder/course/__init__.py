"""A course on disk: its folders, its two settings files, and the plans of its assignments.

Start with `folder`, whose `CourseFolder` is what the other packages pass around. It gets course.toml from
`settings` and nbgrader_config.py from `config`, and `options` says which of nbgrader's options we honour.

An assignment is read in two steps. `source` reads its files cheaply, which is enough to tell whether anything
changed. `plan` then makes the plan through nbgrader's own `release_steps`, and `cache` keeps it for later.
A source that is written as text becomes a notebook first, in `texts`.

The other modules each read one thing in a cell: the `delimiters` round a solution, `stray_delimiters`, a
mark `scheme`, nbgrader's `checksum`, and the `additions` that `release` makes. `prompts` reads what the prose
calls each question, and `point_phrases` where it states points.
"""

from autograder.course.folder import CourseFolder, bundled_course

__all__ = ["CourseFolder", "bundled_course"]
