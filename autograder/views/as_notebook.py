"""A feedback page as a notebook. It is made from the page itself, so the two cannot differ."""

import html
import json
import re

from bs4 import BeautifulSoup, Tag

from autograder.views.autograded import fenced, is_inert

_METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


def as_notebook(page: str) -> bytes:
    """Markdown cells alone, so that running it loses nothing."""
    soup, cells = BeautifulSoup(page, "html.parser"), list[list[str]]()
    for link in soup.select("a"):
        link.unwrap()
    for cell in soup.select("td.number"):
        cell.string = cell.get_text().replace(" ", "\N{NO-BREAK SPACE}")
    for element in soup.select("body > *"):
        if element.name in ("h1", "h2"):
            cells.append([])
            element.string = ": ".join(element.stripped_strings)
        language = "" if element.get("class") else "python"
        cells[-1].append(fenced(element.get_text(), language) if element.name == "pre" else _inert(element))
    entries = [
        {"id": f"feedback-{number}", "cell_type": "markdown", "metadata": {}, "source": "\n\n".join(blocks)}
        for number, blocks in enumerate(cells)
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": _METADATA, "cells": entries}
    return json.dumps(notebook, ensure_ascii=False, indent=1).encode("utf-8", "replace")


def _inert(element: Tag) -> str:
    """HTML on one line is not read as Markdown, and a sign in an element of its own starts no formula."""
    formulas = []
    for formula in element.select("math"):  # Jupyter shows no MathML, but sets the TeX itself
        tex = " ".join(str(formula.get("alttext", "")).split())
        formulas.append(f"${tex}$" if is_inert(tex) else html.escape(tex).replace("\\", "&#92;"))
        formula.replace_with("\1")
    for tag in (element, *element.select("*")):
        classes = set(tag.get_attribute_list("class"))
        tag.name = "blockquote" if classes & {"hint", "note"} else tag.name
        if tag.name == "pre" or (classes & {"hint", "note"} and "prose" not in classes):
            for text in tag.find_all(string=True):
                text.replace_with(text.replace("\n", "\0"))
        tag.attrs = {name: value for name, value in tag.attrs.items() if name in ("src", "alt")}
    line = re.sub(r"[ \t\r\n]+", " ", str(element)).replace("\0", "<br>")
    line = re.sub(r"[$\\]", lambda sign: f"<span>&#{ord(sign[0])};</span>", line)
    return re.sub("\1", lambda _: formulas.pop(0), line)
