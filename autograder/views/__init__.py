"""Pages and notebooks for people, made from what the store holds.

Start with `feedback`, a student's page. `as_notebook`, `mail` and `exchange` deliver that page in other
forms. `report` is the staff's page on the whole class, with its `mistakes`. Both pages go by the
`causes` of failed tests. `autograded` writes the notebooks that formgrader shows. `preview` shows staff a
hand-out, and the feedback on made-up answers to it.

A student's text and outputs are untrusted. `pages` renders the templates, which escape everything unless it
has passed through `markup` (Markdown and maths), `displays` (rich outputs) or `pictures`.

This package reads back only a feedback page's stamp, the whole page to make a notebook of it, and the
exchange's secret beside it. `store.migration` reads autograded/, for cells that the gradebook lacks.
"""
