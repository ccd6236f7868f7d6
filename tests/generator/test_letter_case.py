"""A course builds, or fails, in the same way whether or not its disk ignores case."""

import pytest

from tests.support import snapshot


@pytest.mark.parametrize(
    ("old", "new"),
    [("Plot.svg", "plot.svg"), ("Art/a.svg", "art/a.svg"), ("Art/a.svg", "art/b.svg")],
)
def test_a_rename_that_changes_only_the_case_is_published(project, old, new):
    project.write({f"01-one/{old}": "<svg/>"}).lesson(f"![A]({old})").build()
    lesson = project.course / "01-one"
    (lesson / old).rename(project.folder / "aside")
    if "/" in old:
        (lesson / old).parent.rmdir()
    project.write({f"01-one/{new}": "<svg/>"}).lesson(f"![A]({new})").build()
    project.build("--out", "fresh")
    assert f"one/{new}" in snapshot(project.site)
    assert snapshot(project.site) == snapshot(project.folder / "fresh")


@pytest.mark.parametrize(
    ("file", "text", "settings", "said"),
    [
        ("01-one/Plot.SVG", "![A](plot.svg)", "", '"plot.svg" is "Plot.SVG"'),
        ("Art/a.svg", "![A](../art/a.svg)", "", '"art" is "Art"'),
        ("01-one/a.svg", "[Source](Lesson.md)", 'public = ["*"]', '"Lesson.md" is "lesson.md"'),
        ("Shared/a.md", '{% include "shared/a.md" %}', "", '"shared" is "Shared"'),
        ("Look.css", "Text.", 'css = ["look.css"]', '"look.css" is "Look.css"'),
        ("Info/a.md", "Text.", 'pages = ["info/a.md"]', '"info" is "Info"'),
        ("Refs.bib", "Text.", 'bibliography = "refs.bib"', 'no "refs.bib"'),
        ("Answers.py", "Text.", 'private = ["answers.py"]', "answers.py is not there"),
    ],
)
def test_a_name_in_the_wrong_case_is_a_fault(project, file, text, settings, said):
    assert said in project.write({file: "", "course.toml": settings}).lesson(text).fail()


def test_two_names_that_differ_only_in_case_are_a_fault(project):
    project.write({"01-one/a.svg": "<svg/>", "01-one/A.svg": "<svg></svg>"})
    assert "lesson.md:" in project.lesson("![A](a.svg) ![B](A.svg)").fail("check")
