"""A build never loses another course's pages, the rest of its own, or an edit made by hand."""

import errno
import itertools
import json
import os
import shutil
import sys

import pytest

from engine.options import MANIFEST
from tests.support import Project, snapshot

TIDES = "The moon pulls the sea into two bulges, and the earth turns under them."
WAVES = "Wind drags on the water until ripples grow tall enough to break."
BREAD = "Yeast turns sugar into gas, which the dough traps as it rises."


def write(project, title, **lessons):
    for old in project.course.glob("0*"):
        shutil.rmtree(old)
    for number, (name, text) in enumerate(lessons.items(), 1):
        project.lesson(text, name=f"0{number}-{name}")
    return project.write({"course.toml": f'title = "{title}"' if title else ""})


@pytest.fixture
def sea(project):
    write(project, "The sea", tides=TIDES, waves=WAVES).build()
    return project


@pytest.fixture
def other(project):
    return Project(project.folder / "elsewhere")


def refused(project, site, *arguments):
    before = snapshot(site)
    said = project.fail("--out", site, *arguments)
    assert snapshot(site) == before
    return said


def as_first_released(site):
    manifest = json.loads((site / MANIFEST).read_bytes())
    old = {key: manifest[key] for key in ("kind", "real_data", "files")}
    (site / MANIFEST).write_text(json.dumps(old, indent=1))


@pytest.mark.parametrize(
    ("title", "lessons"),
    [
        ("Baking", {"bread": BREAD}),
        ("The sea", {"bread": BREAD}),
        ("Baking", {"tides": BREAD, "waves": BREAD}),
        ("Baking", {"tides": TIDES, "bread": BREAD}),
    ],
)
def test_another_course_replaces_a_site_only_when_told_to(sea, other, title, lessons):
    assert 'another course ("The sea")' in refused(write(other, title, **lessons), sea.site)
    other.build("--out", sea.site, "--replace")
    other.build()
    assert snapshot(sea.site) == snapshot(other.site)
    assert "another course" in refused(sea, sea.site)


def test_a_second_course_that_began_as_a_copy_is_another_course(sea, other):
    shutil.copytree(sea.course, other.course, dirs_exist_ok=True)
    assert "another course" in refused(write(other, "Baking", bread=BREAD), sea.site)


@pytest.mark.parametrize(
    ("title", "lessons"),
    [
        ("The sea", {"tides": TIDES, "waves": WAVES}),
        ("Oceans", {"tides": TIDES + " Twice a day.", "waves": WAVES, "bread": BREAD}),
        ("The sea", {"moon": TIDES, "wind": WAVES}),
        ("The sea", {"tides": BREAD, "waves": BREAD}),
        ("The sea", {"waves": WAVES}),
    ],
    ids=["as it was", "retitled", "lessons renamed", "rewritten", "cut"],
)
@pytest.mark.parametrize("old_manifest", [False, True])
def test_a_fresh_clone_builds_into_its_old_site(sea, other, title, lessons, old_manifest):
    if old_manifest:
        as_first_released(sea.site)
    write(other, title, **lessons).build("--out", sea.site)
    other.build()
    assert snapshot(sea.site) == snapshot(other.site)


def test_a_course_may_change_everything_where_it_stands(sea):
    write(sea, "Baking", bread=BREAD).build("--fresh")
    assert "tides/index.html" not in snapshot(sea.site)


def test_a_site_with_an_old_manifest_is_guarded_too(sea, other):
    as_first_released(sea.site)
    assert "another course" in refused(write(other, "", bread=BREAD), sea.site)
    assert "--only" in refused(sea, sea.site, "--only", "tides")


def test_only_never_removes_the_other_lessons(sea):
    assert "waves/index.html" in refused(sea, sea.site, "--only", "tides")
    for lessons in (["tides"], ["tides"], ["tides", "waves"]):
        sea.build("--out", "weekly", *(f"--only={name}" for name in lessons))
    assert "tides/index.html" in refused(sea, sea.folder / "weekly", "--only", "waves")
    for name in ("tides", "waves"):
        shutil.rmtree(sea.course / ".lessonproof")
        sea.build("--only", name)


@pytest.mark.parametrize("change", ["none", "rewritten", "removed"])
def test_a_page_edited_by_hand_stays(sea, change):
    page = sea.site / "waves" / "index.html"
    page.write_bytes(page.read_bytes().replace(b"Wind", b"Gale"))
    waves = {"none": {"waves": WAVES}, "rewritten": {"waves": BREAD}, "removed": {}}[change]
    said = refused(write(sea, "The sea", tides=TIDES, **waves), sea.site)
    assert said.startswith("site/waves/index.html: ")
    page.unlink()
    sea.build()
    assert page.exists() == bool(waves)


def test_line_endings_that_git_changed_are_no_edit(sea):
    before = snapshot(sea.site)
    for name, content in before.items():
        (sea.site / name).write_bytes(content.replace(b"\n", b"\r\n"))
    sea.build()
    assert snapshot(sea.site).keys() == before.keys()


def test_a_rename_that_fails_at_any_point_leaves_the_old_site(sea, monkeypatch):
    before, replace = snapshot(sea.site), os.replace
    folders = sorted(sea.site.rglob("*"))
    write(sea, "The sea", tides=BREAD, wind=WAVES)
    for failing in itertools.count():
        calls = itertools.count()

        def fail_once(source, target, failing=failing, calls=calls):
            is_published = str(target).startswith(str(sea.site)) and os.path.isfile(source)
            if is_published and next(calls) == failing:
                raise OSError(errno.EBUSY, "Busy", source)
            replace(source, target)

        monkeypatch.setattr(os, "replace", fail_once)
        run = sea.run()
        if run.status == 0:
            break
        assert "staging" not in run.err
        assert (snapshot(sea.site), sorted(sea.site.rglob("*"))) == (before, folders)
    assert failing > 5
    assert "waves/index.html" not in snapshot(sea.site)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows can't replace an open file")
@pytest.mark.parametrize("name", ["tides/index.html", "waves/index.html", MANIFEST])
def test_a_file_that_is_open_is_named_and_the_old_site_stays(sea, name):
    write(sea, "The sea", tides=BREAD, wind=WAVES)
    with (sea.site / name).open():
        said = refused(sea, sea.site)
    assert said.startswith(f"site/{name}: ")
    assert "Close any program" in said
    sea.build()
