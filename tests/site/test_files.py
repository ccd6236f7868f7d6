"""The files of a site: navigation, downloads, overrides, and what an edit rewrites."""

import csv
import hashlib
import io
import json
from xml.etree import ElementTree

import pytest

from tests.site.sample import AWKWARD, unpacked, write_sample
from tests.support import Project, read_page, snapshot


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8-sig"))))


def test_a_table_downloads_in_full_and_its_text_is_no_formula(sample):
    links = sample.page("marks").select(".table .download")
    called, typed = (rows_of(sample.site / "marks" / link["href"]) for link in links)
    assert called == [
        ["name", "mark"],
        ["'=SUM(A1)", repr(-1 / 3)],
        ['Zoë, "Z"', "1234.5"],
        ["'  @cmd", ""],
    ]
    assert typed == [["Formula", "Count"], ["x^2", "12"], ["'-2+3", "1260"]]


def test_columns_of_figures_go_to_the_right(sample):
    table = sample.page("marks").select("table")[1]
    assert [cell.text for cell in table.select(".number")] == ["Count", "12", "1,260"]


def test_a_chart_downloads_as_a_file_that_stands_alone(sample):
    link = sample.page("marks").select_one("figure .download")
    content = (sample.site / "marks" / link["href"]).read_text("utf-8")
    title, ground, *_ = ElementTree.fromstring(content)
    assert (title.text, ground.get("fill")) == ("Marks <rise>", "#ffffff")
    assert "var(" not in content
    assert "#0072b2" in content


def test_the_search_index_holds_a_result_exactly(sample):
    script = (sample.site / "lp-assets/search-index.js").read_text("utf-8")
    index = json.loads(script.partition("=")[2].rstrip(";\n"))
    assert any(AWKWARD in text for _, _, sections in index for _, _, text in sections)


def test_the_glossary_is_in_order_and_links_back(sample):
    page = read_page(sample.site / "glossary.html")
    assert [term.text for term in page.select("dt")] == ["Area", "Median"]
    assert page.select_one("dd img")["src"] == "marks/dot.svg"
    assert page.select("dd a")[-1]["href"] == "marks/index.html#term-median"


def test_links_between_lessons_stay_on_the_page_for_printing(sample):
    page = read_page(sample.site / "print.html")
    assert page.find("a", string="the next lesson")["href"] == "#zwei--größe"
    assert page.find(id="zwei--größe").text == "Größe"


def test_a_long_course_shows_nearby_lessons_only(project):
    for number in range(1, 41):
        project.lesson("word " * 1000, name=f"{number}-part{number}")
    project.build()
    page = project.page("part20")
    assert [int(n.text) for n in page.select(".lessons ol span")] == [*range(10, 31)]
    assert page.select_one("[aria-current=page]")["href"] == "../part20/index.html"
    assert [link["href"] for link in page.select(".turn a")] == [
        "../part19/index.html",
        "../part21/index.html",
    ]
    assert "5 min read" in page.text
    assert len(project.page("").select(".contents a")) == 40
    assert not [*project.site.rglob("*.zip"), *project.site.glob("glossary.html")]


def test_a_base_url_gives_a_sitemap(project):
    project.lesson("Text", name="01-leçon").build()
    assert not (project.site / "sitemap.xml").exists()
    project.write({"course.toml": 'base_url = "https://example.org/a&b"'}).build()
    sitemap = ElementTree.parse(project.site / "sitemap.xml")
    assert [entry[0].text for entry in sitemap.getroot()] == [
        f"https://example.org/a&b/{folder}index.html" for folder in ("", "le%C3%A7on/", "checks/")
    ]
    missing = read_page(project.site / "404.html")
    assert missing.a["href"] == "https://example.org/a&b/index.html"
    assert not missing.select("[src], link[rel=stylesheet]")


def test_a_course_overrides_templates_and_adds_css(project):
    footer = '{% extends "default/base.html" %}{% block footer %}Our school{% endblock %}'
    project.lesson("::: note\nText\n:::").write(
        {
            "course.toml": 'css = ["style/my look.css"]',
            "style/my look.css": "body { background: url('../paper.png') }",
            "paper.png": b"picture",
            "templates/base.html": footer,
            "templates/parts/callout.html": "<aside>{{ body }}</aside>",
        }
    ).build()
    page = project.page()
    assert (page.footer.text.strip(), page.aside.text) == ("Our school", "Text")
    assert page.select("link")[-1]["href"] == "../lp-assets/course/style/my%20look.css"
    assert (project.site / "lp-assets/course/paper.png").read_bytes() == b"picture"
    project.write({"style/my look.css": "body { color: red }"}).build()
    assert "red" in (project.site / "lp-assets/course/style/my look.css").read_text()


@pytest.mark.parametrize(
    ("name", "problem"),
    [("none.css", "does not exist"), ("../out.css", "outside the course"), ("a.csv", "kind of")],
)
def test_css_that_cannot_be_published_is_a_fault(project, name, problem):
    (project.folder / "out.css").write_text("")
    project.lesson("Text").write({"course.toml": f'css = ["{name}"]', "a.csv": "1"})
    assert problem in project.fail()


def test_a_report_has_no_course_furniture(project):
    code = "@experiment\ndef size():\n    return len(open('rows.csv').read())"
    project.lesson("::: definition Size\n{{ size }}\n:::", code)
    project.write({"course.toml": 'kind = "report"\npublic = ["*"]', "01-one/rows.csv": "a"})
    project.build()
    pages = [name for name in snapshot(project.site) if not name.startswith(("lp-assets", "."))]
    assert pages == ["checks/index.html", "index.html"]
    assert not project.page("").select(".lessons, .turn, #lp-find, script[src*=search]")


def test_practice_data_is_announced_and_real_data_is_credited(project, monkeypatch):
    sha256 = hashlib.sha256(b"12345").hexdigest()
    project.lesson("{{ size }}", "@experiment\ndef size(rain):\n    return len(rain.read_text())")
    project.lesson("No data", name="02-two").write(
        {
            "course.toml": f'[data.rain]\nurl = "http://127.0.0.1:9/r.txt"\nsha256 = "{sha256}"\n'
            'practice = "fake:rain"\ncredit = "By <the> bureau"',
            "fake.py": "def rain():\n    return '123'",
        }
    )
    monkeypatch.setenv("LESSONPROOF_DATA", str(project.folder))
    project.build("--offline")
    assert "practice data" in project.page().main.find().text
    assert "practice data" in read_page(project.site / "print.html").main.find().text
    assert "practice data" not in project.page("two").text
    (project.folder / "rain.txt").write_text("12345")
    project.build("--offline")
    assert "practice data" not in str(project.page())
    assert project.page().select_one(".credit").text == "By <the> bureau"


def test_equal_courses_give_equal_bytes_and_an_edit_rewrites_only_its_files(sample, tmp_path):
    project = write_sample(Project(tmp_path))
    project.build()
    before = unpacked(project.site)
    assert before == unpacked(sample.site)
    project.edit("01-marks/lesson.md", "## Results\n", "## Results\n\nOne more sentence.\n")
    assert "Changed 3 files" in project.build().out
    after = unpacked(project.site)
    assert {name for name in after if after[name] != before[name]} == {
        "marks/index.html",
        "print.html",
        "lp-assets/search-index.js",
        ".lessonproof-site.json",  # It lists their hashes.
    }
    project.edit("01-marks/experiments.py", "@fixture", "# A remark.\n@fixture")
    project.build()
    code = "marks/lp-files/marks.zip/course/01-marks/experiments.py"
    assert b"A remark" in unpacked(project.site)[code]
