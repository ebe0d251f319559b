"""A graded class with written answers, made once in each process."""

import base64
import functools
import shutil

from autograder import Course
from tests.support import QUIZ_ANSWERS, code, given, handout, make_course, quiz_cells, submit, task, written

SCHEME = """\
### BEGIN SOLUTION
The error falls as $1/\\sqrt{N}$.
=== BEGIN MARK SCHEME ===
- 1 point: Names the law. It is the law of large numbers.
- **Rate, 1.5 points.** One over the root of N.
- Gives an example (0.5 points)
Be kind about spelling.
=== END MARK SCHEME ===
### END SOLUTION"""
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><b id="planted">bold</b>'
HOSTILE = f"""\
=1+1 {MARKUP}
</textarea> [a](javascript:window.ran=1) ![b](http://127.0.0.1:9/b.png) ![c](evil.svg)
$\\href{{javascript:window.ran=1}}{{x}}$ $\\text{{{MARKUP}}}$ $\\style{{position:fixed}}{{y}}$ $\\frac{{$"""
PRINTS_MARKUP = f"""\
from IPython.display import HTML, SVG, Javascript
print({MARKUP!r})
display(HTML({MARKUP!r}), Javascript('window.ran=1'), SVG('<svg onload="window.ran=1"/>'))
raise ValueError({MARKUP!r})"""
CLASS = {
    "ada": {},
    "ben": {},  # identical to ada's
    "cy": {"halve": "def halve(x):\n    return x // 2"},  # the same words about other code
    "dee": {"why": "It is $\\frac{1}{N}$, **roughly**. ![mine](sketch.png)"},
    "eve": {"why": HOSTILE},
    "fay": {"why": "YOUR ANSWER HERE", "double": "import operator\ndouble = lambda x: operator.mul(x, 2)"},
}


def hand_in(course, student, **changes):
    notebook = handout(course, "quiz", QUIZ_ANSWERS | CLASS.get(student, {}) | changes)
    notebook["cells"] += [code(PRINTS_MARKUP if student == "eve" else f"print('drawn by', {len(student)})")]
    folder = submit(course, "quiz", student, notebook).parent
    (folder / "sketch.png").write_bytes(base64.b64decode(DOT))
    (folder / "evil.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" onload="top.ran=1"/>')


@functools.cache
def _graded(folder):
    asked = given("asked", "Why does it <em>settle</em>, like $x^2$? ![A dot](dot.svg)", "markdown")
    drawing = task(
        "draw", 2, "Draw it.\n=== BEGIN MARK SCHEME ===\n2 marks: Has axes\n=== END MARK SCHEME ==="
    )
    cells = [*quiz_cells()[:-1], asked, written("why", 3, SCHEME), drawing]
    course = make_course(folder / "marking-course", cells, 'format = 1\nreview_if_uses = ["operator.mul"]\n')
    (course / "source/quiz/dot.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>'
    )
    for student in CLASS:
        hand_in(course, student)
    Course(course).assignment("quiz").grade(jobs=1)
    return course


def graded_course(tmp_path):
    return shutil.copytree(_graded(tmp_path.parent), tmp_path / "course")


def marks(course, key="why"):
    standings = Course(course).assignment("quiz").standings()
    return {
        s.student: q.score for s in standings for q in s.questions if q.key == key and q.score is not None
    }
