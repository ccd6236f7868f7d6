"""Sections, unnumbered pages, and the banner on what is not for students."""

import contextlib
import re
import sys
import zipfile

import pytest

import engine
from engine.cli.main import main
from tests.site.test_takeaway import agreed, execute
from tests.support import read_page, snapshot
from tests.workflow.test_serve import serving

BOOK = {
    "course.toml": 'pages = ["syllabus.md", "info/rules.md"]\nbase_url = "https://example.org/"',
    "syllabus.md": "# Syllabus",
    "info/rules.md": "# Rules",
    "01-basics/lesson.md": "# The basics",
    "01-basics/02-means/lesson.md": "# Means",
    "01-basics/10-intro/lesson.md": "# Spread",
    "02-tree-models/01-intro/lesson.md": "# Stumps",
    "02-tree-models/02-forests/01-bagging/lesson.md": "# Bagging",
    "03-end/lesson.md": "# End",
}
OUTLINE = [
    *("Syllabus", "Rules", "1 The basics", "1.1 Means", "1.2 Spread", "2 Tree models"),
    *("2.1 Stumps", "2.2 Forests", "2.2.1 Bagging", "3 End"),
]
DRAFT = "---\ndraft: true\n---\n"
SUM = """
from engine import experiment
import chapter_tools, course_tools, own_tools

@experiment
def total(extra: int = 0):
    return {"n": chapter_tools.read() + course_tools.N + own_tools.N + extra}
"""
CODE = {
    "course_tools.py": "N = 100",
    "01-basics/chapter_tools.py": """
        from pathlib import Path
        def read():
            return int(Path(__file__).with_name("n.txt").read_text())
        """,
    "01-basics/n.txt": "20",
    "01-basics/experiments.py": SUM.replace(", own_tools", "").replace(" + own_tools.N", ""),
    "01-basics/lesson.md": "{{ total.n }}",
    "01-basics/02-means/own_tools.py": "N = 3",
    "01-basics/02-means/experiments.py": SUM,
    "01-basics/02-means/lesson.md": "{{ total.n }}",
}


@pytest.fixture
def book(project):
    return project.write(BOOK)


def rows(page, selector=".lessons ol li"):
    return [" ".join(row.text.split()) for row in page.select(selector)]


def published(project):
    """Every name and byte of the site."""
    return b"".join(name.encode() + content for name, content in snapshot(project.site).items())


def test_every_list_shows_the_same_outline(book):
    assert "6 lessons" in book.build().out
    whole = read_page(book.site / "print.html")
    assert rows(book.page("basics/means")) == rows(book.page(""), ".contents li") == OUTLINE
    assert rows(whole, ".contents li") == OUTLINE
    assert all(whole.find(id=link["href"][1:]) for link in whole.select(".contents a"))
    assert rows(whole, "article .opening .label")[:2] == ["Lesson 1", "Section 1.1 · The basics"]
    assert not book.page("syllabus").select(".opening .label")
    for name in ("sitemap.xml", "lp-assets/search-index.js"):
        text = (book.site / name).read_text()
        assert "info/rules/index.html" in text
        assert "tree-models/forests/bagging/index.html" in text
        assert "tree-models/index.html" not in text


def test_next_walks_the_lessons_and_no_link_is_broken(book):
    book.build()
    path, titles = book.site / "basics/index.html", []
    while link := read_page(path).select_one("[rel=next]"):
        path = (path.parent / link["href"]).resolve()
        titles.append(read_page(path).h1.text)
    assert titles == ["Means", "Spread", "Stumps", "Bagging", "End"]
    for path in book.site.rglob("index.html"):
        for link in read_page(path).select("a[href]:not([href^='#']), link[rel=stylesheet]"):
            assert (path.parent / link["href"]).is_file(), (path, link)


def test_a_long_chapter_stays_named_in_the_sidebar(project):
    project.write({f"01-long/{n}-s{n}/lesson.md": "" for n in range(1, 41)})
    project.lesson("# Long", name="01-long").build()
    shown = rows(project.page("long/s40"))
    assert (shown[0], shown[1], shown[-1]) == ("1 Long", "1.20 S20", "1.40 S40")


def test_a_part_holds_a_chapters_sections(book):
    book.write({"course.toml": '[[parts]]\ntitle = "Models"\nlessons = ["02-tree-models", "end"]'})
    book.build()
    assert rows(book.page("end"), ".lessons .label") == ["Models"]
    assert book.page("end").select_one(".lessons .label + *").text == "2 Tree models"


@pytest.mark.parametrize(
    ("file", "typed", "url"),
    [
        ("01-basics/02-means/lesson.md", "../10-intro/lesson.md", "../intro/index.html"),
        ("01-basics/02-means/lesson.md", "../intro/", "../intro/index.html"),
        ("01-basics/02-means/lesson.md", "..", "../index.html"),
        ("01-basics/02-means/lesson.md", "../../syllabus.md", "../../syllabus/index.html"),
        ("01-basics/02-means/lesson.md", "../../info/rules/", "../../info/rules/index.html"),
        ("01-basics/02-means/lesson.md", "pic.png", "pic.png"),
        ("01-basics/lesson.md", "means/pic.png", "means/pic.png"),
        ("03-end/lesson.md", "../01-basics/02-means", "../basics/means/index.html"),
        ("syllabus.md", "01-basics/02-means/lesson.md", "../basics/means/index.html"),
        ("syllabus.md", "../basics/means/index.html", "../basics/means/index.html"),
        ("syllabus.md", "../basics/means/pic.png", "../basics/means/pic.png"),
        ("syllabus.md", "info/pic.png", "../info/pic.png"),
        ("syllabus.md", "../index.html", "../index.html"),
        ("syllabus.md", "../checks/", "../checks/index.html"),
        ("info/rules.md", "../syllabus.md", "../../syllabus/index.html"),
        ("info/rules.md", "../../syllabus/index.html", "../../syllabus/index.html"),
        ("info/rules.md", "pic.png", "../pic.png"),
        ("index.md", "info/rules.md", "info/rules/index.html"),
    ],
)
def test_links_by_source_or_by_site_path(book, file, typed, url):
    book.write({"01-basics/02-means/pic.png": "a", "info/pic.png": "b", file: f"[x]({typed})"})
    book.build()
    page = book.site / re.sub(r"\d+-|(lesson|index)?\.md", "", file)
    assert read_page(page / "index.html").select_one("article a")["href"] == url
    assert (page / url).is_file()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("../../x.png", "leaves the course"),
        ("02-tree-models/", "such as tree-models/intro"),
        ("notes.md", 'pages = ["notes.md"]'),
        ("../basics/mean/", '"basics/means"'),
    ],
)
def test_a_link_to_no_page_is_a_fault(book, typed, said):
    assert said in book.write({"syllabus.md": f"[x]({typed})", "notes.md": "Mine."}).fail()


def test_only_numbered_folders_nest(book):
    hidden = [
        "archive/01-a",
        "01-basics/solutions",
        "01-basics/old/01-a",
        "plain/01-a",
        "2020-x/01-a",
    ]
    book.write({f"{folder}/lesson.md": "zebra" for folder in hidden})
    book.write({"plain/lesson.md": "", "notes.md": "zebra", "2020-x/course.toml": ""})
    said = book.build().out
    assert b"zebra" not in published(book)
    noted = {line.split()[0] for line in said.splitlines() if "is not built" in line}
    assert noted == {f"course/{folder}" for folder in hidden}


def test_a_fourth_level_is_refused(book):
    said = book.write({"01-basics/02-means/01-a/01-b/lesson.md": ""}).fail()
    assert "01-a/01-b/lesson.md:1: lessons nest at most 3" in said


@pytest.mark.skipif(sys.platform == "win32", reason="makes symbolic links")
def test_symbolic_links_neither_loop_nor_leave(book):
    (book.course / "01-basics/02-means/01-up").symlink_to("..")
    book.build()
    (book.folder / "secret.md").write_text("zebra")
    (book.course / "syllabus.md").unlink()
    (book.course / "syllabus.md").symlink_to(book.folder / "secret.md")
    assert "leaves the course" in book.fail()


def test_nothing_of_a_draft_is_published(book):
    book.write(
        {
            "course.toml": 'pages = ["zebra.md"]\nbase_url = "https://example.org/"',
            "zebra.md": DRAFT,
            "00-zebra-a/lesson.md": DRAFT,
            "00-zebra-a/01-inner/01-deep/lesson.md": "zebra",
            "00-zebra-b/01-inner/lesson.md": DRAFT,
            "01-basics/01-zebra/lesson.md": DRAFT,
        }
    ).build()
    assert b"zebra" not in published(book).lower()
    assert rows(book.page("end")) == OUTLINE[2:]
    assert "00-zebra-a/lesson.md:1: this lesson is a draft" in book.fail("--only", "deep")
    assert "a draft" in book.lesson("[x](../zebra-a/inner/deep/)", name="03-end").fail()


@pytest.mark.parametrize(
    ("name", "built"),
    [
        ("means", ["basics/means"]),
        ("basics/intro", ["basics/intro"]),
        ("01-intro", ["tree-models/intro"]),
        ("course/01-basics/02-means/", ["basics/means"]),
        ("tree-models", ["tree-models/forests/bagging", "tree-models/intro"]),
        ("syllabus.md", ["syllabus"]),
    ],
)
def test_only_takes_any_name(book, name, built):
    book.build("--only", name)
    pages = [path for path in snapshot(book.folder / "site-only") if path.endswith("/index.html")]
    assert sorted(pages) == sorted(f"{slug}/index.html" for slug in [*built, "checks"])


def test_a_name_that_fits_several_or_none_is_a_fault(book):
    for arguments in (["--only", "intro"], ["--set", "intro.n=1"]):
        assert "basics/intro or tree-models/intro" in book.fail(*arguments)
    assert "names no lesson" in book.fail("--only", "tree-models/means")


def test_code_and_data_reach_down_and_never_up(book):
    book.write(CODE).build()
    assert (book.values("basics"), book.values("basics/means")) == (
        {"total.n": "120"},
        {"total.n": "123"},
    )
    assert book.write({"01-basics/02-means/a.csv": "1"}).build().ran == []
    assert book.write({"02-tree-models/a.csv": "1", "refs.bib": "%"}).build().ran == []
    assert len(book.write({"01-basics/n.txt": "40"}).build().ran) == 2
    book.edit("01-basics/chapter_tools.py", "return", "return 1 +")
    book.build("--set", "means.extra=500")
    assert book.values("basics/means", "site-trial") == {"total.n": "644"}
    assert book.values("basics", "site-trial") == {"total.n": "141"}


def test_a_rebuild_after_moving_things_equals_a_fresh_build(book):
    book.write({"syllabus.md": "![x](../basics/means/a.png)", "01-basics/02-means/a.png": "a"})
    book.build()
    (book.course / "01-basics/02-means").rename(book.course / "01-basics/20-means")
    (book.course / "02-tree-models/02-forests").rename(book.course / "03-end/01-woods")
    book.write({"02-tree-models/lesson.md": "# Trees"}).build()
    book.build("--fresh", "--out", "fresh")
    assert snapshot(book.site) == snapshot(book.folder / "fresh")


def test_a_sections_notebook_runs(book):
    book.write(CODE | {"course.toml": 'public = ["01-basics/n.txt"]'}).build()
    link = book.page("basics/means").select_one(".facts [download]")["href"]
    assert link == "lp-files/basics-means.zip"
    assert "basics-means.ipynb" in zipfile.ZipFile(book.site / "basics/means" / link).namelist()
    assert agreed(execute(book.site, "basics/means", book.folder / "unzipped")) == 1


def test_diff_accept_and_result_know_sections(book):
    book.write(CODE).build()
    book.write({"01-basics/02-means/own_tools.py": "N = 4"})
    assert re.search(r"basics/means/index.html\n.*\n.*123 -> 124", book.run("diff").out)
    assert "basics:total.n or basics/means:total.n" in book.fail("accept", "total.n")
    book.build("accept", "means:total.n")
    assert "124" in (book.course / "01-basics/02-means/expected.toml").read_text()
    assert engine.result("total", course=book.course, lesson="basics") == {"n": 120}
    for _ in range(2):
        with contextlib.chdir(book.course / "01-basics/02-means"):
            assert engine.result("total") == {"n": 124}
        (book.course / "course.toml").unlink(missing_ok=True)


def test_new_lesson_adds_a_section(book):
    (book.course / "04-empty").mkdir()
    for folder in ("01-basics", "02-tree-models/02-forests", "04-empty"):
        with contextlib.chdir(book.course / folder):
            assert main(["new-lesson", "More"]) == 0
    book.build("new-lesson", "tree-models/Last one")
    with contextlib.chdir(book.course / "02-tree-models/02-forests/01-bagging"):
        assert main(["new-lesson", "Too deep"]) == 1
    assert "is taken" in book.fail("new-lesson", "Tree models")
    book.build()
    added = [row for row in rows(book.page("end")) if row not in OUTLINE]
    assert added == ["1.3 More", "2.2.2 More", "2.3 Last one", "4 Empty", "4.1 More"]


def test_a_chapter_is_neither_a_course_nor_an_output_folder(book, capsys):
    assert "in a lesson" in book.fail("--out", book.course / "02-tree-models/01-intro")
    with contextlib.chdir(book.course / "02-tree-models"):
        assert main(["build"]) == 1
    assert "only a part of the course" in capsys.readouterr().err


def test_a_course_of_bare_chapters_is_found_without_course_toml(project):
    project.lesson("Text.", name="01-a/01-b")
    with contextlib.chdir(project.course):
        assert main(["check"]) == 0


def test_a_page_quotes_fixtures_and_has_its_own_expected_values(book):
    code = "from engine import experiment\n@experiment\ndef size():\n    return {'n': 7}"
    book.write({"fixtures.py": code, "syllabus.md": "{{ size.n }}", "index.md": "{{ size.n }}"})
    book.build("accept", "syllabus:size.n")
    assert book.build().ran == []
    assert book.values("syllabus") == {"size.n": "7"}
    book.edit("syllabus.expected.toml", "7", "8")
    assert "syllabus.expected.toml:1" in book.fail()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('pages = ["sylabus.md"]', 'Did you mean "syllabus.md"'),
        ('pages = ["Syllabus.md"]', "same capitals"),
        ('pages = ["../x.md"]', "outside the course"),
        ('pages = ["/x.md"]', "outside the course"),
        ('pages = ["info"]', "not a Markdown file"),
        ('pages = [".x.md"]', "hidden"),
        ('pages = ["index.md"]', "home page"),
        ('pages = ["syllabus.md", "./syllabus.md"]', "twice"),
        ('pages = ["03-end/lesson.md"]', "in a lesson's folder"),
        ('pages = ["END.md"]', "taken by 03-end"),
        ('pages = ["end/more.md"]', "taken by 03-end"),
        ('pages = ["checks.md"]', "the site's own pages"),
        ('pages = "syllabus.md"', "a list of text"),
        ("[math]\nmacro = {}", 'toml:2: unknown key "macro"'),
        ("[math]\nmacros = 1", "toml:2: macros has the wrong type"),
        ("[math.macros]\nA = 'a'\nB = 1", "toml:3: the macro B is not text"),
        ('[math.macros]\nB = "\\beta"', "toml:2: the macro B lost a backslash"),
    ],
)
def test_bad_settings_are_faults(book, settings, said):
    book.write({"END.md": "", "checks.md": "", "end/more.md": "", "course.toml": settings})
    assert said in book.fail()


@pytest.mark.parametrize("folder", ["01-basics/03-Means", "01-basics/03-lp-files", "04-Basics/1-a"])
def test_sections_may_not_share_an_address(book, folder):
    assert "is taken by" in book.lesson("", name=folder).fail()


def test_templates_that_know_no_sections_still_list_every_page(book):
    sidebar = "{% for n, title, path, url, part in stops %}<i>{{ n }} {{ url }}</i>{% endfor %}"
    home = "{% for stop in lessons %}<i>{{ stop.url }}{{ summaries[loop.index0] }}</i>{% endfor %}"
    book.write({"templates/sidebar.html": sidebar, "templates/home.html": home}).build()
    listed = rows(book.page("end"), "i")
    assert len(listed) == 8
    assert "2.1 tree-models/intro/index.html" in listed
    assert len(rows(book.page(""), "i")) == 6


@pytest.mark.parametrize(
    "base",
    [
        None,
        '{% extends "default/base.html" %}{% block header %}{% endblock %}'
        "{% block footer %}{% endblock %}",
        "<html><head><script>'<body>'</script></head>\n<!-- <body> --><BODY\nid='>'>Mine</BODY>",
        "<!doctype html><title>Mine</title><main>No body tag</main>",
    ],
)
def test_every_page_of_the_instructors_edition_says_so(book, base):
    book.write({"templates/base.html": base} if base else {})
    book.build("--edition", "instructor")
    pages = [*map(read_page, (book.folder / "site-instructor").rglob("*.html"))]
    assert len(pages) == 12
    for page in pages:
        assert "Instructor's edition" in page.select_one(".banner").text
        assert len(page.select("meta[name=robots][content=noindex]")) == 1
    book.build()
    assert not book.page("end").select(".banner, meta[name=robots]")


@pytest.mark.skipif(sys.platform == "win32", reason="stops the server with SIGINT")
def test_serve_marks_a_draft_and_its_sections(book):
    book.write({"01-basics/lesson.md": DRAFT})
    with serving(book, "--only", "means", "--only", "end") as preview:
        assert preview.address.endswith("/basics/means/")
        assert "Draft." in preview.get("/basics/means/")[1]
        assert "noindex" in preview.get("/basics/means/")[1]
        assert "Draft." not in preview.get("/end/")[1]
        assert preview.get("/print.html")[1].count("Draft.") == 1
