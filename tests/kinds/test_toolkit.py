"""nbchecks gives each style of a right answer full marks, apart from the code and under stock nbgrader alike.

The answers are model-written.
"""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from tests.checks.pictures import PICTURES, SETUP
from tests.support import (
    answer,
    automatic_scores,
    checks,
    given,
    handout,
    make_course,
    nbgrader,
    pokergrade,
    scores,
    submit,
)

pytestmark = pytest.mark.slow

MODELS = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
X, y = df[["a", "die"]], (df.a > 50).map({True: "old", False: "young"})
"""
OWN_MODEL = """
class Rule:
    def predict(self, rows):
        print(rows)
        return ["old" if a > {} else "young" for a in rows.a]
    def score(self, rows, labels): return 1.0
fitted = Rule()
"""
UNSEEN = "a,die,age\n20.7919,1,young\n40,2,young\n60,3,old\n80,4,old\n"
MODEL_TEST = """
unseen = pd.read_csv('unseen.csv')
nbchecks.model('fitted', unseen[['a', 'die']], unseen.age, at_least=0.9)
"""
ESTIMATOR = "fitted = LogisticRegression().fit(X, y)"
SEARCH = """
pipeline = make_pipeline(StandardScaler(), LogisticRegression())
fitted = GridSearchCV(pipeline, {'logisticregression__C': [1, 9]}, cv=2).fit(X.values, y)
"""


class Question(NamedTuple):
    test: str
    reference: str
    right: str  # in another style
    wrong: str


def question_about(picture):
    """tests/checks/test_plots.py tries all the other styles."""
    reference, right, *_ = picture.styles("right")
    return Question(f"nbchecks.plot('p', {picture.arguments})", reference, right, picture.styles("wrong")[0])


QUESTIONS = {
    "choice": Question(
        "nbchecks.choice('picked', ['a', 'c'], options='abcd')",
        "picked = ['a', 'c']",
        "picked = {'C', 'a'}",
        "picked = 'abcd'",
    ),
    "series": Question(
        "nbchecks.series('counts', {'u': 20, 'v': 20, 'w': 20}, any_order=True)",
        "counts = df.groupby('g').size()",
        "counts = df.g.astype('category').value_counts()[::-1]",
        "counts = df.g.value_counts(normalize=True)",
    ),
    "table": Question(
        "nbchecks.table('tidy', df, any_order=True, absolute=0.01)",
        "tidy = df.copy()",
        "tidy = df.sort_values('b').round(2).convert_dtypes().iloc[:, ::-1]",
        "tidy = df.fillna(0)",
    ),
    "search": Question(MODEL_TEST, ESTIMATOR, SEARCH, "fitted = LogisticRegression()"),
    "own_model": Question(MODEL_TEST, ESTIMATOR, OWN_MODEL.format(50), OWN_MODEL.format(0)),
    "drawing": Question(
        "nbchecks.plot(nbchecks.call('draw', years), 'line', years.index, years, title=True)",
        "def draw(s): return s.plot(title='T', ax=new())",
        "def draw(s): return sns.relplot(s, kind='line').set(title='T')",
        "def draw(s): return s.plot(ax=new())",
    ),
    **{name: question_about(PICTURES[name]) for name in ("scatter", "bar", "hist")},
}
STUDENTS = {
    student: {key: getattr(question, student) for key, question in QUESTIONS.items()}
    for student in ("right", "wrong")
}
WRONG_UNDER_STOCK = ("choice", "own_model", "hist")


def with_submissions(course, students):
    for student, answers in students.items():
        submit(course, "quiz", student, handout(course, "quiz", answers))
    return course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("toolkit")
    cells = [given("setup", (SETUP + MODELS).strip())]
    for key, question in QUESTIONS.items():
        cells += [answer(key, question.reference), checks(f"test_{key}", 1, question.test)]
    ours = make_course(
        root / "ours", cells, "carry_forward = false\n[assignments.quiz]\nstaff_files = ['unseen.csv']\n"
    )
    (ours / "source/quiz/unseen.csv").write_text(UNSEEN)
    mixed = STUDENTS["right"] | {key: QUESTIONS[key].wrong for key in WRONG_UNDER_STOCK}
    stock = with_submissions(shutil.copytree(ours, root / "stock"), {"mixed": mixed})

    def stock_scores():
        nbgrader(stock, "generate_assignment", "quiz")
        nbgrader(stock, "autograde", "quiz")
        return automatic_scores(stock, "quiz")

    with ThreadPoolExecutor() as pool:
        by_stock = pool.submit(stock_scores)
        done = pokergrade("grade", "quiz", "--course", with_submissions(ours, STUDENTS), "--json")
    rows = {row["student"]: row for row in json.loads(done.stdout)}
    return SimpleNamespace(rows=rows, warnings=done.stderr, by_stock=by_stock.result())


@pytest.mark.parametrize("student", STUDENTS)
def test_only_right_answers_score_and_none_needs_review(graded, student):
    row = graded.rows[student]
    assert scores(row) == dict.fromkeys(QUESTIONS, int(student == "right")), row
    assert row["status"] == "graded", row["notes"]
    assert "7919" not in json.dumps(row["questions"])


def test_no_test_falls_back(graded):
    assert "same process" not in graded.warnings
    # Beside the student's code, a message would have lost its values.
    questions = graded.rows["wrong"]["questions"]
    assert "accuracy on the test's data is 0.5, expected at least 0.9." in questions["own_model"]["message"]
    assert questions["bar"]["message"] == "`p` is a bar chart. It does not show the right data."


def test_stock_nbgrader_gives_the_same_scores(graded):
    expected = {key: int(key not in WRONG_UNDER_STOCK) for key in QUESTIONS}
    assert {key: graded.by_stock["mixed", "quiz", f"test_{key}"] for key in QUESTIONS} == expected
