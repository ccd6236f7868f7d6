"""A build owns only its own files."""

import shutil

import pytest

from tests.support import snapshot


def test_foreign_files_survive_and_a_removed_lesson_goes(project):
    (project.site / ".git").mkdir(parents=True)
    (project.site / ".git" / "HEAD").write_text("ref")
    (project.site / "marks.csv").write_text("marks")
    project.lesson("One.").lesson("Two.", name="02-two").lesson("Three.", name="03-three").build()
    (project.site / "two" / "notes.txt").write_text("notes")
    for name in ("02-two", "03-three"):
        shutil.rmtree(project.course / name)
    project.build()
    files = snapshot(project.site)
    assert {".git/HEAD", "marks.csv", "two/notes.txt"} <= files.keys()
    assert "two/index.html" not in files
    assert not (project.site / "three").exists()


@pytest.mark.parametrize("out", ["course", ".", "course/01-one"])
def test_an_output_folder_that_holds_sources_is_refused(project, out):
    assert "--out" in project.lesson("Text.").fail("--out", out)
    assert not list(project.folder.rglob("*.html"))


def test_a_foreign_file_is_never_overwritten(project):
    project.site.mkdir()
    (project.site / "index.html").write_text("mine")
    assert "site/index.html: " in project.lesson("Text.").fail()
    assert snapshot(project.site) == {"index.html": b"mine"}


def test_a_damaged_site_is_mended(project):
    project.lesson("Text.").build()
    before = snapshot(project.site)
    (project.site / "one" / "index.html").write_text("")
    (project.site / "index.html").unlink()
    project.build()
    assert snapshot(project.site) == before


def test_a_site_inside_the_course_is_no_data(project):
    project.lesson("{{ n }}", "@experiment\ndef n():\n    return 1").build("--out", "course/site")
    assert project.build("--out", "course/other").ran == []


def test_only_linked_pictures_and_public_data_go_out(project):
    files = {"01-one/a.png": "a", "01-one/b.png": "b", "art/c.png": "c", "01-one/d.csv": "d"}
    project.write(files).lesson("![A](a.png) ![C](../art/c.png) [D](d.csv)")
    assert 'public = ["01-one/d.csv"]' in project.fail()
    project.write({"course.toml": 'public = ["*.csv"]'}).build()
    published = snapshot(project.site)
    assert [published[name] for name in ("one/a.png", "art/c.png", "one/d.csv")] == [
        b"a",
        b"c",
        b"d",
    ]
    assert "one/b.png" not in published
    project.write({"01-one/a.png": "new"}).build()
    assert (project.site / "one" / "a.png").read_text() == "new"


def test_a_picture_from_another_host_is_a_fault(project):
    assert "another host" in project.lesson("![A](https://example.org/a.png)").fail()


def test_drafts_stay_out(project):
    project.lesson("Text.").lesson("---\ndraft: true\n---\nUnripe.", name="02-two").build()
    assert not any(b"Unripe" in content for content in snapshot(project.site).values())
    assert "draft" in project.lesson("[Two](../two/)").fail()


def test_a_partial_build_never_replaces_the_site(project):
    project.lesson("[Two](../two/)").lesson("Two.", name="02-two").build("--only", "one")
    assert not project.site.exists()
    assert [p.parent.name for p in project.folder.glob("site-only/[ot]*/index.html")] == ["one"]


def test_a_folder_that_only_looks_like_a_lesson_is_named(project):
    files = {"part/02-deep/lesson.md": "", "03-bare/experiments.py": "", "2026-data/a.csv": ""}
    said = project.lesson("Text.").write(files).build().out
    assert [line.split()[0] for line in said.splitlines() if "is not built" in line] == [
        "course/03-bare",
        "course/part/02-deep",
    ]
