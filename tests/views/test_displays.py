"""What an answer displays reaches the marker and the student, and can run nothing."""

import json

import nbformat
import pytest
from bs4 import BeautifulSoup

from autograder import Course
from autograder.views.as_notebook import as_notebook
from autograder.views.displays import display_html, figure_address
from tests.support import feedback_page, given, handout, make_course, marked, submit

SHOWS = r"""
import io, pandas, PIL.Image
from IPython.display import HTML, SVG, Image, Latex, Markdown, Math
active = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
active += '<a href="javascript:window.ran=1">a</a>'
display(Markdown(f"The mean is **{n}**. {active}"), Math(rf"\frac{{{n}}}{{2}}"), Latex(rf"So \[x^{{{n}}}\]"))
display(HTML(f"<style>* {{ display: none }}</style><h4 id=planted>Page {n}&#1;</h4>{active}"))
display(HTML(r"$\href{javascript:window.ran=1}{b}$"))
PIL.Image.new("RGB", (7, 5)).save(photo := io.BytesIO(), "JPEG")
display(Image(photo.getvalue(), format="jpeg"))
display(SVG('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="5" onload="window.ran=1"/>'))
pandas.DataFrame({"count": [n]})
"""
DISPLAYS = {
    "markdown": "{'text/markdown': f'**{n}**'}",
    "latex": "{'text/latex': f'${n}$'}",
    "html": "{'text/html': f'<b>{n}</b>', 'text/plain': '<IPython.core.display.HTML object>'}",
    "large_html": "{'text/html': '<p>x</p>' * 9000 + str(n), 'text/plain': 'A page'}",
    "svg": "{'image/svg+xml': f'<svg width=\"{n}\"/>'}",
    "large_svg": "{'image/svg+xml': '<g/>' * 500_000 + str(n)}",
    "plotly": "{'application/vnd.plotly.v1+json': {'data': [{'y': [n]}]}}",
    "bokeh": "{'application/javascript': f'plot({n})', 'application/vnd.bokehjs_exec.v0+json': ''}",
    "script": "{'text/html': f'<script>plot({n})</script>'}",
    "widget": "{'application/vnd.jupyter.widget-view+json': {}, 'text/plain': f'Slider({n})'}",
    "pdf": "{'application/pdf': str(n)}",
}
CHART = "display({'application/vnd.vegalite.v5+json': {'mark': %r}}, raw=True)"
PAINTER = """
import io, os, PIL.Image
def vegalite_to_png(specification):
    if specification["mark"] != "bar":
        os._exit(1)
    PIL.Image.new("RGB", (11, 5)).save(picture := io.BytesIO(), "PNG")
    return picture.getvalue()
"""


def graded(root, answers):
    """Ada's `answers`, which are marked by hand."""
    by_hand = [marked(name, "", grade=True, solution=True, points=1) for name in answers]
    make_course(root, [given("n", "n = 42"), *by_hand])
    submit(root, "quiz", "ada", handout(root, "quiz", answers))
    Course(root).assignment("quiz").grade()
    return root


def outputs_of(course, student, name):
    notebook = nbformat.read(course / "autograded" / student / "quiz/quiz.ipynb", 4)
    nbformat.validate(notebook)
    return next(cell.outputs for cell in notebook.cells if cell.metadata.nbgrader.grade_id == name)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    answers = {name: f"display({bundle}, raw=True)" for name, bundle in DISPLAYS.items()}
    return graded(tmp_path_factory.mktemp("displays"), answers | {"all": SHOWS})


def assert_shows_all(page):
    shown = BeautifulSoup(page, "html.parser")
    assert shown.find("strong", string="42") and shown.find("h4", string="Page 42")
    assert shown.find("td", string="42") and shown.select("math mfrac") and shown.select("math msup")
    assert shown.select("img[src^='data:image/svg+xml;base64,']")
    assert not shown.select("body script, body style, svg, #planted, [onerror], a[href^=javascript]")


def test_the_feedback_page_shows_it_sanitised_and_can_become_a_notebook(course):
    page = feedback_page(course, "quiz", "ada")
    assert_shows_all(page)
    assert "data:image/jpeg;base64,/9j/" in page
    assert "Page 42" in json.dumps(json.loads(as_notebook(page)))


def test_formgrader_gets_only_sanitised_html_and_plain_pictures(course):
    outputs = outputs_of(course, "ada", "all")
    assert {kind for output in outputs for kind in output.data} == {"text/plain", "text/html", "image/jpeg"}
    assert_shows_all("<body>" + "".join(output.data.get("text/html", "") for output in outputs))
    assert '<table class="table"' in outputs[-1].data["text/html"]


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("plotly", "A Plotly chart was left out"),
        ("bokeh", "A Bokeh chart was left out"),
        ("widget", "A widget was left out"),
        ("script", "such as a script, was left out"),
        ("pdf", "application/pdf was left out"),
        ("large_html", "HTML was left out: too large"),
        ("large_svg", "figure was left out: too large"),
    ],
)
def test_what_cannot_be_shown_is_named(course, name, notice):
    outputs = json.dumps(outputs_of(course, "ada", name))
    assert notice in outputs and len(outputs) < 500
    assert notice in feedback_page(course, "quiz", "ada")


def test_answers_that_differ_only_in_what_they_display_are_marked_apart(tmp_path):
    """Each student hands in the same code, and a file with what it is to display."""
    bundles = {f"{name}-{n}": f"n = {n}\nbundle = {DISPLAYS[name]}" for name in DISPLAYS for n in (4, 7)}
    bundles["twin"] = bundles["html-4"]
    make_course(tmp_path, [marked("shown", "", grade=True, solution=True, points=1)])
    for student, bundle in bundles.items():
        shows = {"shown": "exec(open('bundle.txt').read())\ndisplay(bundle, raw=True)"}
        sent = submit(tmp_path, "quiz", student, handout(tmp_path, "quiz", shows))
        sent.with_name("bundle.txt").write_text(bundle)
    (quiz := Course(tmp_path).assignment("quiz")).grade()
    with quiz.marking().session() as session:
        groups = [sorted(group) for group in session.questions["shown"].grouped()]
    assert [group for group in groups if group[1:]] == [["html-4", "twin"]]


def test_a_chart_is_drawn_where_its_library_can_and_a_crash_in_that_loses_nothing(tmp_path, monkeypatch):
    (tmp_path / "libraries/vl_convert-1.dist-info").mkdir(parents=True)
    (tmp_path / "libraries/vl_convert.py").write_text(PAINTER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"))
    charts = {"drawn": CHART % "bar", "crashes": CHART % "pie" + "\nprint('after')"}
    course = graded(tmp_path / "course", charts)
    assert ["image/png" in output.data for output in outputs_of(course, "ada", "drawn")] == [True]
    notice, printed = outputs_of(course, "ada", "crashes")
    assert "Vega-Lite chart was left out" in notice.data["text/plain"] and printed.text == "after\n"


def test_outputs_that_stock_nbgrader_saved_as_lists_of_lines_show_too():
    assert display_html({"text/html": ["<b onclick='x'>a", "b</b>"]}) == "<b>ab</b>"
    assert figure_address({"image/svg+xml": ["<svg", "/>"]}) == "data:image/svg+xml;base64,PHN2Zy8+"
