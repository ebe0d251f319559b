"""The settings of the course that the fixture `quiz` makes, and what Canvas should end up with."""

from tests.lms.quiz import signature

SETTINGS = """
[canvas]
url = "{}/courses/7"
course_id = 7
[assignments.quiz]
canvas_id = 55
due = 2026-09-24 23:59:00
late_percent_per_day = 10
"""


GRADES = {11: 5, 12: 3, 13: 5.6, 14: 5, 15: 5, 16: "EX", 17: None, 18: 7}


ONCE_EACH = {11: ["Sam"], 12: ["Namesake"], 13: ["Jose"], 14: ["Team"], 15: ["Team"], 18: ["Lu"]}


def authors(canvas):
    return {
        user: list(map(signature, canvas.pages(user))) for user in canvas.submissions if canvas.pages(user)
    }
