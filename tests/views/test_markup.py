import pytest

from autograder.views.markup import markdown_html


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("half \ud800 a character", "half ? a character"),
        ("It costs $5 or $10.", "It costs $5 or $10."),
        ("$\\frac{1$", "<code>\\frac{1</code>"),
        ("$\\text{&#xD800;}$", "<math"),
        ("$$\\begin{aligned}a &= 1 \\\\ b &< 2\\end{aligned}$$", "<mtable"),
        ("$50% + q$", "<mi>q</mi>"),
        ("[note]: easily lost", "[note]: easily lost"),
        ('<img src="attachment:a.png">', 'src="data:image/png;base64,AAAA"'),
        ("*" * 60_000, "<pre>***"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_odd_text_is_never_lost(text, shown):
    assert shown in markdown_html(text, {"a.png": {"image/png": "AAAA"}})


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        *((text, 0) for text in ("$5 and $10", "$5 and $ 10", "$.50 or $.75", "$5k vs $ten", "$5 and $-10")),
        ("You bet $5, so $p = 0.2$ costs $10", 1),
        ("$2x$ and $3$, $ y $, $5 \\text{ and } 6$", 4),
    ],
)
def test_an_amount_of_money_starts_no_formula(text, formulas):
    html = markdown_html(text, {})
    assert html.count("<math") == formulas and html.count("$") == text.count("$") - 2 * formulas
