"""Finding a delimiter, such as `### BEGIN SOLUTION`, that is misspelt, misplaced or left over.

nbgrader takes out only what lies between exact delimiters. With `### BEGIN SOLUTON` the solution goes to
students, and nothing complains. So `release` refuses any line that would reach them and that looks like one.

>>> _resembles_delimiter("### BEGIN SOLUTON", " BEGIN SOLUTON", "BEGIN SOLUTION")
True
>>> _resembles_delimiter("# End of solution", " End of solution", "END SOLUTION")
False

Messages for users call a delimiter a "marker".
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from autograder.course import CourseFolder
from autograder.course.delimiters import Delimiters, Region

# A comment in any language, or a line that opens with a rule. Group 1 is its text.
_COMMENT = re.compile(r"(?:^\s*[#=%/*<!;-]+|\s(?:#+|%+|//|<!--))([^#]*)[\s#]*$")
_WORD = re.compile(r"[^\W_]+")
_MIN_SIMILARITY = 0.85
_MAX_LINE_LENGTH = 200


class DelimiterFinder:
    """Recognises a course's own delimiters, and nbgrader's defaults, which staff may type from habit."""

    def __init__(self, course: CourseFolder) -> None:
        self._active: list[Delimiters] = []  # of the regions that nbgrader takes out in this course
        self._known: list[str] = []
        for region in Region:
            configured = region.delimiters_in(course)
            if course.option("enabled", True, region.step):
                self._active.append(configured)
            self._known.extend(dict.fromkeys([*configured, *region.default_delimiters]))

    def stray_in_cell(self, source: str) -> str | None:
        """Find a stray line in a source cell, by taking out its regions as nbgrader would.

        nbgrader drops an end that has no beginning, and keeps what is above it. So such an end is stray too.
        """
        lines = source.split("\n")
        for begin, end in self._active:
            kept: list[str] = []
            is_inside = False
            previous = ""  # the last line that was not blank
            for line in lines:
                if begin in line:
                    is_inside = True
                elif end in line:
                    is_repeated = end in previous  # An end that was typed twice shows nothing.
                    if not is_inside and not is_repeated:
                        return line.strip()
                    is_inside = False
                elif not is_inside:
                    kept.append(line)
                previous = line.strip() or previous
            lines = kept
        return self.stray_in(lines)

    def stray_in(self, lines: Iterable[str]) -> str | None:
        """Find the first that looks like a delimiter, among lines that reach students as they are."""
        for line in dict.fromkeys(lines):
            if self.looks_like_delimiter(line):
                return line.strip()
        return None

    def looks_like_delimiter(self, line: str) -> bool:
        """Whether a line is a delimiter, or was probably meant to be one."""
        if len(line) > _MAX_LINE_LENGTH:
            return False
        comment = _COMMENT.search(line)
        if not (comment or line.isupper() or line.strip() in self._known):
            return False
        text = comment[1] if comment else line
        return any(_resembles_delimiter(line.strip(), text, delimiter) for delimiter in self._known)


def _resembles_delimiter(line: str, text: str, delimiter: str) -> bool:
    """Whether a line is like one delimiter. `text` is the line's comment, or else all of it."""
    words = _WORD.findall(text.upper())
    delimiter_words = _WORD.findall(delimiter.upper())
    if len(delimiter_words) < 2:
        # One word may be an ordinary heading, so here case and punctuation count.
        wanted = _without_spaces(delimiter)
        return _is_near(_without_spaces(line), wanted) or _is_near(_without_spaces(text), wanted)

    letters = "".join(words)
    delimiter_letters = "".join(delimiter_words)
    if letters == delimiter_letters:
        return True
    if not text.isupper():
        # "End of solution" and "begin evolution" are ordinary comments.
        has_same_initials = [word[0] for word in words] == [word[0] for word in delimiter_words]
        return has_same_initials and _is_near(letters, delimiter_letters)
    is_cut_short = len(words) > 1 and words == delimiter_words[: len(words)]
    return is_cut_short or _is_near(letters, delimiter_letters)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _is_near(text: str, delimiter: str) -> bool:
    """Whether two texts are nearly equal. The first letter must agree, or "NO HIDDEN TESTS" would match."""
    return text[:1] == delimiter[:1] and SequenceMatcher(None, text, delimiter).ratio() >= _MIN_SIMILARITY
