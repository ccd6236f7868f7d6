"""Markdown as authors type it."""

import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support import snapshot


def body(project, text):
    project.write({"01-one/lesson.md": f"Start.\n\n{text}\n\nEnd.".encode()}).build()
    return between(project.page())


def between(page):
    parts = []
    for element in page.find("p", string="Start.").find_next_siblings():
        if element.text == "End.":
            return BeautifulSoup("".join(parts), "html.parser")
        parts.append(str(element))
    raise AssertionError("the last paragraph was swallowed")


def structure(html):
    """Tags and words, without the page's own dressing of code blocks."""
    for code in html.select("pre"):
        outermost = code.find_parent("div") or code
        outermost.replace_with(BeautifulSoup(f"<pre>{code.text.strip()}</pre>", "html.parser"))
    return re.sub(r"\s*(<[^>]+>)\s*", r"\1", re.sub(r"\s+", " ", str(html)))


def as_github_shows(text):
    html = MarkdownIt("commonmark").render(f"Start.\n\n{text}\n\nEnd.")
    return structure(between(BeautifulSoup(html, "html.parser")))


@pytest.mark.parametrize(
    "text",
    [
        "- fruit\n  - pear\n- nuts",
        "1. load\n   - check\n2. fit",
        "You need:\n- data",
        "- run\n  ```\n  fit()\n\n  - no item\n  ```\n- read",
        "1. run\n\n   ```\n   fit()\n   ```\n\n   Then look.\n2. read",
        "3) three\n4) four\n- other",
        "- a\n\t- tabbed",
        "In\n2017. it rained",
        "> - quoted\n>   - deeper\nlazy",
        "> ```\n> code\n> ```",
        "- one\n\n* * *\n\n#hashtag",
    ],
)
def test_lists_nest_as_on_github(project, text):
    assert structure(body(project, text)) == as_github_shows(text)


LINE = st.builds(
    lambda indent, markers, word: (" " * indent + "".join(markers) + word) if word else "",
    st.integers(0, 3),
    st.lists(st.sampled_from(["- ", "* ", "1. ", "2. ", "10) ", "-   ", "> "]), max_size=2),
    st.sampled_from(["", "pear", "*ripe* plum"]),
)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINE, min_size=1, max_size=8))
def test_any_nesting_agrees_with_markdown_it(project, lines):
    text = "\n".join(lines)
    assert structure(body(project, text)) == as_github_shows(text)


def test_jinja_never_looks_inside_code_or_math(project):
    text = "## Setup {#prep}\n\n$\\frac{{n}}{2}$ `{{ n }}` ``a`b``\n\n```jinja\n{{ n }} $x$\n```"
    html = body(project, text)
    assert html.h2["id"] == "prep"
    assert html.h2.text == "Setup"
    assert html.mfrac.text == "n2"
    assert [code.text.strip() for code in html.select("code")] == ["{{ n }}", "a`b", "{{ n }} $x$"]


def test_prices_are_no_formulas(project):
    html = body(project, r"A call costs $3 and a sale earns $45, so $p > 1/15$. \(a\) \[b\] \$c\$")
    assert [math.text for math in html.select("math")] == ["p>1/15", "a", "b"]
    assert html.text.startswith("A call costs $3 and a sale earns $45, so ")
    assert html.text.strip().endswith("$c$")


def test_bars_and_line_breaks_in_math(project):
    table = "Look:\n| a | b |\n|---|---|\n| $P(y|x)$ | `x|y` |"
    html = body(
        project, table + "\n\n$$\n\\begin{aligned}\na &= 1 \\\\\nb &= 2\n\\end{aligned}\n$$"
    )
    assert [cell.text for cell in html.select("td")] == ["P(y|x)", "x|y"]
    assert [row.text for row in html.select("mtr")] == ["a=1", "b=2"]


def test_a_loop_makes_table_rows(project):
    text = "| n |\n|---|\n{% for n in ['a', 'b'] %}\n| {{ n }} |\n{% endfor %}"
    assert [cell.text for cell in body(project, text).select("td")] == ["a", "b"]


def test_html_footnotes_and_comments(project):
    text = "<details>\n\n- *in*side[^1]\n\n</details>\n\n<!-- private {{ x }} -->\n\n[^1]: A note."
    html = body(project, text)
    assert html.select_one("details li em").text == "in"
    assert "A note." in project.page().main.text
    assert not any(b"private" in content for content in snapshot(project.site).values())


@pytest.mark.parametrize("save", [lambda t: t.replace("\n", "\r\n"), lambda t: "\ufeff" + t])
def test_windows_files_give_the_same_site(project, save):
    files = {
        "01-one/lesson.md": "---\ntitle: A\n---\n::: note\n- {{ n }}\n:::\n\n{{ listing('n') }}\n",
        "01-one/experiments.py": "import engine\n@engine.experiment\ndef n():\n    return 1\n",
        "01-one/expected.toml": "n = 1\n",
        "course.toml": 'title = "T"\n',
    }
    project.write(files).build()
    clean = project.page()
    project.write({name: save(text).encode() for name, text in files.items()}).build()
    assert project.page() == clean


def test_names_in_any_script_give_readable_anchors_and_working_links(project):
    project.lesson("## Выборка\n\n## 模型\n\n## Größe\n\n## Größe", name="02-leçon un")
    project.lesson("[a](<../02-leçon un/lesson.md#größe>) [b](../le%C3%A7on-un/#模型)").build()
    headings = project.page("leçon-un").select("main h2[id]:not([id^=lp-])")
    assert [heading["id"] for heading in headings] == ["выборка", "模型", "größe", "größe-2"]
    links = [project.page().find("a", string=text)["href"] for text in "ab"]
    assert links == ["../le%C3%A7on-un/index.html#größe", "../le%C3%A7on-un/index.html#模型"]


def test_a_missing_anchor_is_a_fault(project):
    said = project.lesson("## Setup\n\nSee [above](#setpu).").fail()
    assert "lesson.md:3: broken link" in said
    assert 'Did you mean "setup"?' in said
