"""A feedback page as a notebook. It is made from the page itself, so the two cannot differ.

Each heading of the page starts a Markdown cell. Code goes in as a fenced block, and all else as HTML in which
Jupyter finds no Markdown and no formula but ours:

>>> notebook = json.loads(as_notebook("<body><h1>Feedback</h1><p>It costs $5.</p><pre>x = 1</pre></body>"))
>>> print(notebook["cells"][0]["source"])
<h1>Feedback</h1>
<BLANKLINE>
<p>It costs <span>&#36;</span>5.</p>
<BLANKLINE>
```python
x = 1
```
"""

import html
import json
import re

from bs4 import BeautifulSoup, Tag

from autograder.views.autograded import fenced, is_inert

_METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
# Placeholders. A page has no control characters of its own.
_LINE_BREAK = "\0"
_FORMULA = "\1"


def as_notebook(page: str) -> bytes:
    """The page as an .ipynb file. It has Markdown cells alone, so that running it loses nothing."""
    soup = BeautifulSoup(page, "html.parser")
    for link in soup.select("a"):
        link.unwrap()
    for score in soup.select("td.number"):
        score.string = score.get_text().replace(" ", "\N{NO-BREAK SPACE}")

    sections: list[list[str]] = []
    for element in soup.select("body > *"):
        if element.name in ("h1", "h2"):
            sections.append([])
            element.string = ": ".join(element.stripped_strings)
        sections[-1].append(_as_markdown(element))

    cells = [
        {"id": f"feedback-{number}", "cell_type": "markdown", "metadata": {}, "source": "\n\n".join(blocks)}
        for number, blocks in enumerate(sections)
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": _METADATA, "cells": cells}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode("utf-8", "replace")


def _as_markdown(element: Tag) -> str:
    if element.name != "pre":
        return _inert_html(element)
    is_output = bool(element.get("class"))
    return fenced(element.get_text(), "" if is_output else "python")


def _inert_html(element: Tag) -> str:
    """The element as HTML on one line, which Jupyter does not read as Markdown."""
    formulas = []
    for formula in element.select("math"):
        formulas.append(_as_tex(formula))
        formula.replace_with(_FORMULA)
    for tag in (element, *element.select("*")):
        _simplify(tag)
    line = re.sub(r"[ \t\r\n]+", " ", str(element)).replace(_LINE_BREAK, "<br>")
    # A dollar or a backslash in an element of its own starts no formula.
    line = re.sub(r"[$\\]", lambda sign: f"<span>&#{ord(sign[0])};</span>", line)
    return re.sub(_FORMULA, lambda _: formulas.pop(0), line)


def _as_tex(formula: Tag) -> str:
    """Jupyter shows no MathML, but sets TeX itself. TeX that could run code goes in as text."""
    tex = " ".join(str(formula.get("alttext", "")).split())
    if is_inert(tex):
        return f"${tex}$"
    return html.escape(tex).replace("\\", "&#92;")


def _simplify(tag: Tag) -> None:
    """Make the tag look right without the page's styles."""
    classes = set(tag.get_attribute_list("class"))
    is_remark = bool(classes & {"hint", "note"})
    if is_remark:
        tag.name = "blockquote"
    if tag.name == "pre" or (is_remark and "prose" not in classes):
        for text in tag.find_all(string=True):
            text.replace_with(text.replace("\n", _LINE_BREAK))
    tag.attrs = {name: value for name, value in tag.attrs.items() if name in ("src", "alt")}
