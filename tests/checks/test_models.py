"""A fitted model's score on the test's data."""

import warnings
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from nbchecks import model, predicting
from tests.checks.support import each_awkward, failure, variable

X = pd.DataFrame({"a": [1.0, 2, 3, 4, 5], "b": [7919.0, 1, 0, 1, 0]})
PRICES = pd.Series([2.5, 4, 6.5, 8, 10.5])
LABELS = pd.Series(["cat", "cat", "dog", "dog", "dog"])


def predicts(values):
    """A model whose own `score` is always perfect."""
    return variable(SimpleNamespace(predict=lambda rows: values, score=lambda rows, labels: 1.0))


@pytest.mark.parametrize("y", [LABELS, LABELS.astype("category"), list(LABELS), LABELS.to_frame()])
def test_labels_are_scored_by_accuracy(y):
    guess = predicts(pd.Series(["cat", "dog", "dog", "dog", "dog"]))
    assert model(guess, X, y, at_least=0.8) is None
    message = "`x` is a model whose accuracy on the test's data is 0.8, expected at least 0.81. Scale."
    assert failure(model, guess, X, y, at_least=0.81, hint="Scale.") == message


def test_floats_are_scored_by_r_squared_and_whole_numbers_on_request():
    guess = [2, 4, 6, 8, 11]
    score = r2_score(PRICES, guess)
    assert model(predicts(guess), X, PRICES, at_least=score, at_most=score) is None
    assert "R² on the test's data is 0.9814," in failure(model, predicts(guess), X, PRICES, at_most=0.981)
    assert "accuracy" in failure(model, predicts(PRICES), X, guess, at_least=0.9)
    model(predicts(PRICES), X, guess, at_least=0.9, metric="r2")
    model(predicts([True, False]), X[:2], [1.0, 0.0], at_least=1, metric="accuracy")


def test_a_metric_may_be_a_function():
    assert model(predicts(PRICES + 1), X, PRICES, at_most=1, metric=mean_absolute_error) is None
    message = failure(model, predicts(PRICES + 2), X, PRICES, at_most=1, metric=mean_absolute_error)
    assert message.endswith("`mean_absolute_error` on the test's data is 2, expected at most 1.")


def test_the_columns_order_and_the_targets_form_do_not_matter():
    assert model(variable(LinearRegression().fit(X[["b", "a"]], PRICES)), X, PRICES, at_least=0.9) is None
    model(variable(LinearRegression().fit(X, PRICES.to_frame())), X, PRICES, at_least=0.9)


@pytest.mark.parametrize(
    ("subject", "words"),
    [
        (variable(LogisticRegression()), "has not been fitted"),
        (variable(LogisticRegression), "is a class"),
        (variable(LinearRegression().fit(X[["a"]], PRICES)), "the columns ['a', 'b']"),
        (variable(LinearRegression().fit(X[["a"]].values, PRICES)), "other columns"),
        (variable(make_pipeline(OneHotEncoder(), LinearRegression()).fit(X[1:], PRICES[1:])), "ValueError"),
        (predicts(np.ones((5, 2))), "one value for each row, but gave the shape (5, 2)"),
        (predicts(1), "one value for each row"),
        (predicts(None), "must return an array"),
        (predicts([[1], [1, 2]]), "must return an array"),
        (predicts([np.nan] * 5), "missing or infinite"),
        (predicts(["7919"] * 5), "have no R²"),
    ],
)
def test_a_fault_is_explained_without_the_hidden_rows(subject, words):
    message = failure(model, subject, X, PRICES, at_least=0.5)
    assert words in message and "7919" not in message


@each_awkward()
def test_an_awkward_value_is_no_model(value):
    assert "expected a fitted model" in failure(model, variable(value), X, PRICES, at_least=0)


def test_the_model_gets_only_a_copy_of_the_rows_and_shows_nothing(capsys, recwarn):
    data = np.column_stack([X, PRICES])

    def predict(rows):
        print(rows)
        warnings.warn(str(rows), stacklevel=1)
        is_view = rows.base is not None
        rows[:] = 0
        return PRICES * (not is_view)

    model(variable(SimpleNamespace(predict=predict)), data[:, :2], data[:, 2], at_least=1)
    assert data[0, 1] == 7919 and capsys.readouterr() == ("", "") and not recwarn


@pytest.mark.parametrize("reply", [True, ("predicted", 1.0), ("crash", "7919"), ("7919", None)])
def test_a_false_reply_neither_passes_nor_shows(monkeypatch, reply):
    monkeypatch.setattr(predicting, "predict", lambda value, arguments: reply)
    assert "7919" not in failure(model, variable(1), X, PRICES, at_least=0)


@pytest.mark.parametrize("keywords", [{}, {"at_least": 0, "metric": "luck"}])
def test_a_check_that_makes_no_sense_is_the_authors_error(keywords):
    with pytest.raises(ValueError):
        model(predicts(PRICES), X, PRICES, **keywords)
