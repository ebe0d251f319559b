from dataclasses import replace

from autograder.api.marking import new_item, whole_rubric_version


def change_item(session, question, old, text, points, by):
    """Add an item, change the item `old`, or remove it if there are no `points`."""
    rubric = session.questions[question].rubric()
    items = [*rubric] if old else [*rubric, new_item(text, points)]
    if old and points is None:
        items.remove(old)
    elif old:
        items[items.index(old)] = replace(old, text=text, points=points)
    return session.edit_rubric(question, whole_rubric_version(rubric), items, by)
