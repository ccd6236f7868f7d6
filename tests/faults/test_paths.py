"""Symbolic links and `..` never publish, change or delete what lies outside."""

import json
import shutil

import pytest

from engine.options import MANIFEST
from tests.support import snapshot

PRIVATE = {"index.html": b"private words", "picture.png": b"private words"}


@pytest.fixture
def outside(project):
    """A folder beside the course, which no test may change or publish."""
    folder = project.folder / "outside"
    project.write({f"../outside/{name}": content for name, content in PRIVATE.items()})
    yield folder
    assert snapshot(folder) == PRIVATE
    own = [path for path in project.site.rglob("*") if path.is_file() and not path.is_symlink()]
    assert not any(b"private words" in path.read_bytes() for path in own)


@pytest.mark.parametrize(
    "link",
    [
        "../../outside/picture.png",
        "%2e%2e/%2e%2e/outside/picture.png",
        "{outside}/picture.png",
        "linked.png",
        "folder/picture.png",
    ],
)
def test_a_link_that_leaves_the_course_is_a_fault(project, outside, link):
    project.lesson(f"![A picture]({link.format(outside=outside)})")
    project.write({"course.toml": 'public = ["*"]'})
    (project.course / "01-one/linked.png").symlink_to(outside / "picture.png")
    (project.course / "01-one/folder").symlink_to(outside)
    assert "leaves the course" in project.fail()


@pytest.mark.parametrize(
    "settings", ['public = ["../outside/*", "*", "linked/"]', 'css = ["../outside/index.html"]']
)
def test_settings_reach_nothing_outside(project, outside, settings):
    project.lesson("Text.").write({"course.toml": settings})
    (project.course / "linked").symlink_to(outside)
    assert project.run().status in (0, 1)


@pytest.mark.parametrize("name", ["assets/linked.png", "assets/folder", "assets"])
def test_a_link_among_the_templates_is_not_followed_outside(project, outside, name):
    link = project.lesson("Text.").course / "templates" / name
    link.parent.mkdir(parents=True)
    link.symlink_to(outside / "picture.png" if link.suffix else outside)
    assert "symbolic link" in project.fail()


@pytest.mark.parametrize("name", ["two", "extra0", "extra1", ".lessonproof-staging"])
def test_a_folder_of_the_site_that_became_a_link(edited, outside, name):
    """A page that is rewritten, one that is removed, a new one, and the staging folder."""
    shutil.rmtree(edited.site / name, ignore_errors=True)
    (edited.site / name).symlink_to(outside)
    run = edited.run()
    assert run.status == (0 if name == "extra0" else 1)
    assert run.status == 0 or run.err.startswith(f"site/{name}")


@pytest.mark.parametrize("name", ["two/index.html", "extra0/index.html"])
def test_a_page_that_became_a_link_is_replaced_not_followed(edited, outside, sites, name):
    (edited.site / name).unlink()
    (edited.site / name).symlink_to(outside / "index.html")
    assert edited.fail().startswith(f"site/{name}: ")
    edited.build("--replace")
    assert snapshot(edited.site) == sites[1]


def test_a_manifest_that_names_outside_files_removes_none(edited, outside, sites):
    manifest = json.loads((edited.site / MANIFEST).read_text())
    manifest["files"] += [
        "../outside/index.html",
        str(outside / "picture.png"),
        "one/../../outside",
    ]
    (edited.site / MANIFEST).write_text(json.dumps(manifest))
    edited.build()
    assert snapshot(edited.site) == sites[1]


@pytest.mark.parametrize("name", ["scratch", "results/old", "memo"])
def test_a_link_inside_the_cache_is_not_followed(edited, outside, sites, name):
    edited.write({"course.toml": "cache_limit_mb = 0.000001"})
    link = edited.course / ".lessonproof" / name
    link.unlink(missing_ok=True)
    link.symlink_to(outside / "index.html" if name == "memo" else outside)
    edited.build()
    assert edited.values() == {"total": "8"}


def test_a_loop_of_links_ends(project):
    project.lesson("Text.")
    (project.course / "01-one/again").symlink_to(project.course)
    (project.course / "01-one/itself").symlink_to("itself")
    project.build()
    assert "Text." in project.page().text
