"""What a marker finds beside the graded notebook."""

from autograder import Course
from autograder.files import list_files
from tests.support import QUIZ_ANSWERS, hand_in, make_course

WRITES = """
import os
os.makedirs('out')
for name in ('out/result.txt', 'quiz.ipynb', 'Other.IPYNB', 'quiz.html', 'timestamp.txt'):
    open(name, 'w').write('42')
open('large', 'wb').write(bytes(11_000_000))
os.symlink('/etc/passwd', 'link')
"""


def test_files_that_were_handed_in_or_written_are_there_until_a_regrade_drops_them(tmp_path):
    course = make_course(tmp_path)
    folder, quiz = course / "autograded/ada/quiz", Course(course).assignment("quiz")
    handed_in = hand_in(course, "ada", halve=QUIZ_ANSWERS["halve"] + WRITES)
    handed_in.with_name("sketch.png").write_bytes(b"picture")
    quiz.grade()
    assert list(list_files(folder)) == ["out/result.txt", "quiz.ipynb", "sketch.png"]
    assert (folder / "out/result.txt").read_text() == "42" != (folder / "quiz.ipynb").read_text()

    hand_in(course, "ada", halve="open('out', 'w').write('now a file')")
    quiz.grade()
    assert list(list_files(folder)) == ["out", "quiz.ipynb", "sketch.png"]
