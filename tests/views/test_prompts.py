"""The headings and the texts of questions, in the ways that hand-outs are written."""

import pytest

from autograder.course.prompts import read_prompts
from autograder.model import PlanCell, Role


def prompts(*lead_ins):
    cells = []
    for number, text in enumerate(lead_ins):
        cells += [
            PlanCell(Role.GIVEN, "markdown", f"{text} SECRET", text),
            PlanCell(Role.ANSWER, "code", "", "", question=f"q{number}"),
        ]
    return list(read_prompts(cells).values())


@pytest.mark.parametrize(
    ("lead_ins", "headings"),
    [
        (["**Question 1 (1 point).** Do."], ["Question 1"]),
        (["**Question 1: Spread (2 pts).** Do."], ["Question 1: Spread"]),
        (["## Exercise 2.1 - Means [3 marks]\nDo."], ["Exercise 2.1: Means"]),
        (["<h3>Problem 3</h3>\n\nDo.\n\n#### Your answer"], ["Problem 3"]),
        (["Q4. Do."], ["Q4"]),
        (["Question 1\n---\nDo."], ["Question 1"]),
        (["## Question 1\n\n**Step 1.** This.\n\n**Step 2.** That."], ["Question 1"]),
        (["## Question 1: dice\n\n(a) Do.", "(b) Do."], ["Question 1 (a): dice", "Question 1 (b): dice"]),
        (["## Question 1\n\n(a) Do.\n\n(b) Do."], ["Question 1"]),
        (["## Part A (2 points)\nDo.", "## Part B: OR\nDo."], ["Part A", "Part B: OR"]),
        (["**1.** Do.", "**2.** Do."], ["Question 1", "Question 2"]),
        (["## Question 1\nDo.", "Explain."], ["Question 1, answer 1", "Question 1, answer 2"]),
        (["# Lab 2\n\n## Parabolas (Demo)\nDo."], ["Parabolas (Demo)"]),
        (["# Lab 2\n\nQuestion 2 showed that.\n\n```\n## Question 9\n```"], [""]),
    ],
)
def test_headings(lead_ins, headings):
    assert [prompt.heading for prompt in prompts(*lead_ins)] == headings


@pytest.mark.parametrize(
    ("lead_in", "text"),
    [
        ("Last week.\n\n**Question 1.** Do.\n\n```\nx\n\ny\n```", "Do.\n\n```\nx\n\ny\n```"),
        ("## Question 1: dice\nRoll.", "Roll."),
        ("Q4. Do.", "Q4. Do."),
        (long := "## Question 1. Why does the mean of many rolls of one fair die settle down at all?", long),
    ],
)
def test_the_text_starts_at_the_question_and_loses_none_of_it(lead_in, text):
    assert [prompt.text for prompt in prompts(lead_in)] == [text]
