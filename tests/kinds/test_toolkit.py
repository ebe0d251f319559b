"""nbchecks gives each style of a right answer full marks, apart from the code and under stock nbgrader alike.

The answers are model-written.
"""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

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
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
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
# For each question: its test, its right answers with the reference first, and its wrong ones.
QUESTIONS = {
    "choice": (
        "nbchecks.choice('picked', ['a', 'c'], options='abcd')",
        ["picked = ['a', 'c']", "picked = {'C', 'a'}", "picked = 'a and c'", "picked = np.array(['c', 'a'])"],
        ["picked = 'abcd'", "picked = object()"],
    ),
    "series": (
        "nbchecks.series('counts', {'u': 20, 'v': 20, 'w': 20}, any_order=True)",
        ["counts = df.groupby('g').size()", "counts = df.g.astype('category').value_counts()[::-1]"],
        ["counts = df.g.value_counts(normalize=True)"],
    ),
    "table": (
        "nbchecks.table('tidy', df, any_order=True, absolute=0.01)",
        ["tidy = df.copy()", "tidy = df.sort_values('b').round(2).convert_dtypes().iloc[:, ::-1]"],
        ["tidy = df.fillna(0)"],
    ),
    "model": (
        "unseen = pd.DataFrame({'a': [20.7919, 40, 60, 80], 'die': [1, 2, 3, 4]})\n"
        "nbchecks.model('fitted', unseen, ['young', 'young', 'old', 'old'], at_least=0.9)",
        [
            "fitted = LogisticRegression().fit(X, y)",
            "fitted = make_pipeline(StandardScaler(), LogisticRegression()).fit(X[['die', 'a']], y)",
            "fitted = GridSearchCV(DecisionTreeClassifier(), {'max_depth': [1, 2]}, cv=2).fit(X.values, y)",
            OWN_MODEL.format(50),
        ],
        [OWN_MODEL.format(0), "fitted = LogisticRegression()"],
    ),
    "drawing": (
        "nbchecks.plot(nbchecks.call('draw', years), 'line', years.index, years, title=True)",
        [
            "def draw(s):\n    ax = new(); ax.plot(s); ax.set_title('T')\n    return ax",
            "def draw(s): return s.plot(title='T', ax=new()).figure",
            "def draw(s): return sns.relplot(s, kind='line').set(title='T')",
        ],
        ["def draw(s): s.plot(title='T')", "def draw(s): return s.plot(ax=new())"],
    ),
    **{
        name: (f"nbchecks.plot('p', {picture.arguments})", picture.styles("right"), picture.styles("wrong"))
        for name, picture in PICTURES.items()
        if name in ("scatter", "bar", "hist", "dated_line", "box")
    },
}
RIGHT = {
    f"right{n}": {key: right[n % len(right)] for key, (_, right, _) in QUESTIONS.items()} for n in (1, 2, 3)
}
WRONG = {
    f"wrong{n}": {key: wrong[n % len(wrong)] for key, (_, _, wrong) in QUESTIONS.items()} for n in (0, 1)
}
MIXED = {
    key: (RIGHT["right2"] if n % 3 else WRONG["wrong0"])[key] for n, key in enumerate(QUESTIONS, start=1)
}


def with_submissions(course, students):
    for student, answers in students.items():
        submit(course, "quiz", student, handout(course, "quiz", answers))
    return course


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("toolkit")
    cells = [given("setup", (SETUP + MODELS).strip())]
    for key, (test, right, _) in QUESTIONS.items():
        cells += [answer(key, right[0]), checks(f"test_{key}", 1, test)]
    ours = make_course(root / "ours", cells, "carry_forward = false\n")
    stock = with_submissions(shutil.copytree(ours, root / "stock"), {"mixed": MIXED})

    def stock_scores():
        nbgrader(stock, "generate_assignment", "quiz")
        nbgrader(stock, "autograde", "quiz")
        return automatic_scores(stock, "quiz")

    with ThreadPoolExecutor() as pool:
        by_stock = pool.submit(stock_scores)
        done = pokergrade("grade", "quiz", "--course", with_submissions(ours, RIGHT | WRONG), "--json")
    rows = {row["student"]: row for row in json.loads(done.stdout)}
    return SimpleNamespace(rows=rows, warnings=done.stderr, by_stock=by_stock.result())


@pytest.mark.parametrize("student", RIGHT | WRONG)
def test_only_right_answers_score_and_none_needs_review(graded, student):
    row = graded.rows[student]
    assert scores(row) == dict.fromkeys(QUESTIONS, int(student in RIGHT)), row
    assert row["status"] == "graded", row["notes"]
    assert "7919" not in json.dumps(row["questions"])


def test_no_test_falls_back(graded):
    assert "same process" not in graded.warnings


def test_stock_nbgrader_gives_the_same_scores(graded):
    expected = {key: int(source == RIGHT["right2"][key]) for key, source in MIXED.items()}
    assert {key: graded.by_stock["mixed", "quiz", f"test_{key}"] for key in QUESTIONS} == expected
