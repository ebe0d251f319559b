"""Stock nbgrader's exchange, round our `grade`."""

import json

from nbgrader.auth import Authenticator
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import default as exchange
from traitlets.config import Config

from autograder import Course
from tests.lms.quiz import signature
from tests.support import QUIZ_ANSWERS, answer, checks, make_course, save_notebook, submit


def test_from_release_assignment_to_fetch_feedback(tmp_path):
    course = make_course(tmp_path / "course")
    save_notebook(course / "source/quiz/more.ipynb", [answer("n", "n = 1"), checks("test_n", 1, "assert n")])
    (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'c1'")
    (tmp_path / "exchange").mkdir()

    def run(step, student="*"):
        (home := course if student == "*" else tmp_path / student).mkdir(exist_ok=True)
        config = Config(
            CourseDirectory=Config(course_id="c1", assignment_id="quiz", student_id=student, root=str(home)),
            Exchange=Config(
                root=str(tmp_path / "exchange"), cache=str(home / ".cache"), assignment_dir=str(home)
            ),
        )
        step(CourseDirectory(config=config), Authenticator(config=config), config=config).start()

    (hw := Course(course).assignment("quiz")).release()
    run(exchange.ExchangeReleaseAssignment)
    notebooks = {"ada": "quiz", "ben": "my quiz"}
    for name, stem in notebooks.items():
        run(exchange.ExchangeFetchAssignment, name)
        notebook = json.loads((path := tmp_path / name / "quiz/quiz.ipynb").read_text())
        [cell] = [cell for cell in notebook["cells"] if cell["id"] == "double"]
        cell["source"] = f"{QUIZ_ANSWERS['double']}  # signed{name}"
        path.unlink()
        save_notebook(path.with_stem(stem), notebook)
        run(exchange.ExchangeSubmit, name)
    run(exchange.ExchangeCollect)
    submit(course, "quiz", "a-by-email", notebook)
    assert [(s.student, s.score) for s in hw.grade()] == [("a-by-email", 3), ("ada", 3), ("ben", 3)]
    run(exchange.ExchangeReleaseFeedback)
    for name, stem in notebooks.items():
        run(exchange.ExchangeFetchFeedback, name)
        pages = {page.stem: page.read_text() for page in (tmp_path / name).glob("quiz/feedback/*/*.html")}
        assert {stem: signature(page) for stem, page in pages.items()} == {stem: name, "more": name}
    assert hw.feedback(to="nbgrader").unreached == ["a-by-email"]
