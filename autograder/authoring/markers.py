"""Finding a marker of a solution, hidden test or mark scheme that is misspelt, misplaced or left over."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from autograder.course import CourseFolder
from autograder.course.regions import REGIONS, own_markers, usual_markers

_COMMENT = re.compile(r"(?:^\s*[#=%/*<!;-]+|\s(?:#+|%+|//|<!--))([^#]*)[\s#]*$")
_WORD = re.compile(r"[^\W_]+")
_LIKENESS, _LONGEST_LINE = 0.85, 200


class Markers:
    """The course's own, and nbgrader's usual ones, which staff may type from habit."""

    def __init__(self, course: CourseFolder) -> None:
        self._regions: list[list[str]] = []  # those that nbgrader takes out
        self._all: list[str] = []
        for step in REGIONS:
            own = own_markers(course, step)
            self._regions += [own] if course.option("enabled", True, step) else []
            self._all += dict.fromkeys([*own, *usual_markers(step)])

    def stray_in_cell(self, source: str) -> str | None:
        """A line of a source cell. nbgrader drops an end without a beginning, and keeps what is above it."""
        lines = source.split("\n")
        for begin, end in self._regions:
            kept: list[str] = []
            inside, last = False, ""
            for line in lines:
                if begin in line or end in line:
                    if not (inside or begin in line or end in last):  # an end typed twice shows nothing
                        return line.strip()
                    inside = begin in line
                elif not inside:
                    kept.append(line)
                last = line.strip() or last
            lines = kept
        return self.stray_in(lines)

    def stray_in(self, lines: Iterable[str]) -> str | None:
        """Of lines that reach students as they are."""
        return next((line.strip() for line in dict.fromkeys(lines) if self.resembles(line)), None)

    def resembles(self, line: str) -> bool:
        if len(line) > _LONGEST_LINE:
            return False
        comment = _COMMENT.search(line)
        if not (comment or line.isupper() or line.strip() in self._all):
            return False
        return any(_is_like(line.strip(), comment[1] if comment else line, one) for one in self._all)


def _is_like(line: str, comment: str, marker: str) -> bool:
    words, wanted = _WORD.findall(comment.upper()), _WORD.findall(marker.upper())
    if len(wanted) < 2:  # one word may be an ordinary heading, so here case and punctuation count
        return any(_is_near("".join(text.split()), "".join(marker.split())) for text in (line, comment))
    letters = "".join(words)
    if letters == "".join(wanted):
        return True
    if not comment.isupper():  # "End of solution" and "begin evolution" are ordinary comments
        return [w[0] for w in words] == [w[0] for w in wanted] and _is_near(letters, "".join(wanted))
    is_cut_short = len(words) > 1 and words == wanted[: len(words)]
    return is_cut_short or _is_near(letters, "".join(wanted))


def _is_near(text: str, marker: str) -> bool:
    """The first letter must agree, or "NO HIDDEN TESTS" would be a marker."""
    return text[:1] == marker[:1] and SequenceMatcher(None, text, marker).ratio() >= _LIKENESS
