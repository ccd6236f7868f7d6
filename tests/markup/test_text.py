"""Footnotes, lists, code, HTML and comments, as GitHub and Pandoc read them."""

import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support import snapshot


def article(project, text, *options):
    project.write({"01-one/lesson.md": text.encode()}).build("--out", "site", *options)
    return project.page().article


def words(element):
    return " ".join(element.text.split())


def test_footnotes_are_numbered_as_cited_and_hold_their_paragraphs(project):
    text = "A[^b] B[^A] C^[*Inline*.] D[^b]\n\n[^a]: One.\n\n    Two.\n\n[^b]: Bee.\n[^c]: Unused."
    page = article(project, text)
    assert [mark.text for mark in page.select("sup a")] == ["1", "2", "3", "1"]
    notes = [words(note).replace("↩", "").strip() for note in page.select(".footnote li")]
    assert notes == ["Bee.", "One. Two.", "Inline."]
    ids = {element["id"] for element in page.select("[id]")}
    assert {link["href"][1:] for link in page.select("a")} == ids


def test_lists_of_tasks_and_of_definitions(project):
    page = article(project, "- [ ] read\n- [x] *fit*\n- [y] no\n\nLift\n: A ratio.\n: Or a gain.")
    assert [box.has_attr("checked") for box in page.select("li input[disabled]")] == [False, True]
    assert [words(item) for item in page.select("li")] == ["read", "fit", "[y] no"]
    assert [(part.name, part.text) for part in page.select("dl > *")] == [
        ("dt", "Lift"),
        ("dd", "A ratio."),
        ("dd", "Or a gain."),
    ]


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("See https://example.org/a_b_c?x=1&copy=2.", ["https://example.org/a_b_c?x=1&copy=2"]),
        ("(At www.example.org/F_(x)).", ["http://www.example.org/F_(x)"]),
        ("Ask *help@example.org*, not @help.", ["mailto:help@example.org"]),
        ("[https://example.org](https://example.com)", ["https://example.com"]),
        ('<a href="https://example.com">https://example.org</a>', ["https://example.com"]),
        ("`https://example.org`", []),
    ],
)
def test_a_bare_address_is_a_link(project, text, addresses):
    assert [link["href"] for link in article(project, text).select("a")] == addresses


@pytest.mark.parametrize(
    "text",
    ["x<y and y>z, List<int>", "a<b and b>c", "Optional<Object> or Box<A>", "i<p or q>1", "A & B"],
)
def test_what_is_no_element_stays_as_typed(project, text):
    assert article(project, text).p.text == text


def test_elements_stay_elements(project):
    page = article(project, "Press <kbd>q</kbd><br>or <my-tip open>*wait*</my-tip>.")
    assert [element.name for element in page.p.find_all(True)] == ["kbd", "br", "my-tip", "em"]


def test_indented_text_is_code_but_inside_our_blocks(project):
    text = (
        "Para.\n\n    # add\n    t = a*b*c {{ x }}\n\n"
        "::: note\n    You need:\n    - *data*\n\n    ```\n    fit()\n        ```\n    ```\n:::\n\n"
        "{% if true %}\n    *Prose* too.\n{% endif %}"
    )
    page = article(project, text)
    code = [listing.text for listing in page.select("pre")]
    assert code == ["# add\nt = a*b*c {{ x }}", "fit()\n    ```"]
    assert [element.text for element in page.select(".note li em, p > em")] == ["data", "Prose"]


@pytest.mark.parametrize(
    ("text", "selector"),
    [
        ("> ::: note\n> Inside.\n> :::\n\nOutside.", "blockquote > .note"),
        ("1. ::: note\n   Inside.\n   :::\n2. Outside.", "ol > li > .note"),
        ("::: note\n- Inside.\n  :::\n\nOutside.", ".note > ul"),
        ("::: note\n<div>Inside.</div>\n:::\nOutside.", ".note > div"),
        ("<!--\n::: tip\n-->\n::: note\nInside.\n:::\nOutside.", ".note"),
        ("> [!WARNING]\n> Inside.\n\nOutside.", ".warning"),
    ],
)
def test_where_a_block_ends(project, text, selector):
    page = article(project, text)
    assert "Inside." in page.select_one(selector).text
    assert "Outside." not in page.select_one(selector).text
    assert "Outside." in page.text


def test_a_list_may_be_indented_with_its_block(project):
    page = article(project, "::: note\n    Do:\n\n    1. a\n       - b\n    2. c\n:::")
    assert [words(item) for item in page.select("ol > li")] == ["a b", "c"]


def test_a_formula_may_be_wrapped_before_a_sign(project):
    page = article(project, "Text $a\n+ b$ and $x\n> 0$, 2^[n/2].\n\n- set $HOME\n- or PATH$")
    assert [math.text for math in page.select("math")] == ["a+b", "x>0"]
    assert [item.text for item in page.select("li")] == ["set $HOME", "or PATH$"]


def test_a_block_from_a_macro_stays_in_its_list(project):
    macro = "{% macro hint() %}\n::: tip\nLook.\n:::\n{% endmacro %}\n"
    page = article(project, macro + "1. a\n   {{ hint() }}\n2. b")
    assert [len(each.select("li")) for each in page.select("ol")] == [2]
    assert page.select_one("li .tip")


def test_raw_shows_braces_and_colons(project):
    page = article(project, "{% raw %}\n::: note\n*a* {{ b }} {% if %}\n{% endraw %}")
    assert words(page) == "::: note a {{ b }} {% if %}"


def test_tags_and_formulas_keep_lines_that_look_like_blocks(project):
    text = "$$\na\n=\n- b\n+ c\n$$\n\n> {{ ['x',\n>\n> 'y'] | join }}\n\n$\\text{if $n>0$}$ holds"
    page = article(project, text)
    assert [math.text.replace("\xa0", " ") for math in page.select("math")] == ["a=−b+c", "if n>0"]
    assert page.blockquote.text.strip() == "xy"


def test_a_line_of_statements_or_comments_ends_no_table(project):
    loop = "{% for n in 'ab' %}{% if n %}\n| {{ n }} |\n{% endif %}{% endfor %}"
    text = "| n |\n|---|\n{# rows #}\n" + loop
    assert [cell.text for cell in article(project, text).select("td")] == ["a", "b"]


def test_a_script_beside_the_lesson_is_published_only_if_public(project):
    project.lesson('Text.\n\n<script src="mine.js"></script>').write({"01-one/mine.js": "go()"})
    assert "lesson.md:3: mine.js is not public" in project.fail()
    project.write({"course.toml": 'public = ["01-one/mine.js"]'}).build()
    assert snapshot(project.site)["one/mine.js"] == b"go()"


def test_a_faulty_lesson_is_no_draft(project):
    project.lesson("[Next](../02-two/lesson.md) {{ ref('two:x') }}")
    said = project.lesson("::: mistak\nText.\n:::", name="02-two").fail()
    assert said.count("\n") == 1
    assert 'Did you mean "mistake"?' in said


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("!!! note\n    Text.", "::: note"),
        ('??? success "Result"\n    Text.', "::: details"),
        ('=== "Tab"\n    Text.', "::: tab Name"),
        ("```{note}\nText.\n```", "::: note"),
        ("```{python}\nx = 1\n```", "```python run"),
        (":::{solution}\nText.\n:::", "::: solution"),
        ("::: {.callout-tip}\nText.\n:::", "::: tip"),
        ("See {eq}`a`.", "\\eqref"),
        ("See @fig-roc.", 'ref("name")'),
        ("(setup)=\n## Setup", "{#name}"),
        ("$$x$$ {#eq-x}", "\\label"),
        ("As in \\cite{ho}.", "[@key]"),
        ("As in [@ho].", "bibliography"),
        ("> [!solution]\n> Text.", "::: solution"),
        ("\\newcommand{\\R}{x}", "only in a formula"),
        ("---\ndraft: true\n---", "very top"),
        ("[^a]: One.\n[^a]: Two.", "too"),
        ("Text <!-- unclosed", "-->"),
        ("$$\na\n\nSome text.\n\n$$b$$", "never closed"),
        ("$$a = 1$", "never closed"),
        ("A[^nte].\n\n[^note]: One.", 'Did you mean "note"?'),
        ("See \\cref{a}.", 'ref("name")'),
        ("::: theorem {#t{{ 1 }}}\nText.\n:::", "computed"),
        ("::: note\n::: end", "bare :::"),
        ("    ::: solution\n    Text.\n    :::", "students would see"),
        ("{% raw %}\n::: solution\nText.\n:::\n{% endraw %}", "students would see"),
    ],
)
def test_what_would_be_published_raw_is_a_fault(project, text, advice):
    said = project.lesson(f"# Title\n\n{text}").fail()
    assert re.match(r"course/01-one/lesson.md:[34]: ", said), said
    assert advice in said


MARGIN = st.lists(st.sampled_from(["- ", "1. ", "> ", " ", "  ", "    ", "\t", "* "]), max_size=3)
CONTENT = ["", "", "pear", "*ripe* plum", "## head", "---", "===", "***", "<div>", "[pear]: #top"]
LINE = st.builds(lambda margin, text: "".join(margin) + text, MARGIN, st.sampled_from(CONTENT))


def outline(html):
    for frame in html.select(".listing"):
        frame.replace_with(
            BeautifulSoup(f"<pre><code>{frame.code.decode_contents()}", "html.parser")
        )
    for element in html.find_all(True):
        element.attrs = {}
    return re.sub(r"\s*(<[^>]+>)\s*", r"\1", re.sub(r"\s+", " ", html.decode_contents()))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINE, min_size=1, max_size=7))
def test_any_blocks_agree_with_plain_markdown_it(project, lines):
    text = "## Start\n\n" + "\n".join(lines).replace("<div>", "<div></div>") + "\n"
    expected = BeautifulSoup(MarkdownIt("commonmark").render(text), "html.parser")
    assert outline(article(project, text)) == outline(expected)
