import json
from importlib import metadata

import pytest
import yaml
from packaging.requirements import Requirement

from engine.workflow import requirements
from tests.support import ROOT, read_page, snapshot
from tests.workflow.notebooks import lessonproof


def done(folder, *arguments):
    run = lessonproof(folder, *arguments)
    assert run.status == 0, run.err
    return run


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "Mon cours d'été 模型"
    done(folder.parent, "new", folder.name)
    done(folder, "new-lesson", "What's", "next: p/q?")
    done(folder, "build")
    return folder


def test_the_starter_passes_its_own_checks(course):
    assert "3 lessons (1 computed" in done(course, "check").out
    assert read_page(course / "site/whats-next-p-q/index.html").h1.text == "What's next: p/q?"


def test_spawned_workers_give_the_same_site(course, monkeypatch):
    monkeypatch.setenv("LESSONPROOF_START_METHOD", "spawn")
    assert "rolls" in done(course, "build", "--fresh", "--out", "spawned").ran
    assert snapshot(course / "spawned") == snapshot(course / "site")


def test_a_cohort_gets_its_own_numbers_site_and_answer_key(course):
    def page(site):
        return read_page(course / site / "dice/index.html").main

    def sevens(site):
        return page(site).select_one('[data-result="tally.sevens"]').text

    students = snapshot(course / "site")
    assert "rolls" in done(course, "build", "--variant", "evening").ran
    assert done(course, "build", "--variant", "evening", "--edition", "instructor").ran == [
        "doubles"
    ]
    assert sevens("site") != sevens("site-evening") == sevens("site-evening-instructor")
    for answer in ("Once in six throws", "Take the share of sevens away"):
        assert answer in page("site-evening-instructor").text
        assert not any(answer.encode() in f for f in snapshot(course / "site-evening").values())
    assert done(course, "build").ran == done(course, "build", "--variant", "evening").ran == []
    assert snapshot(course / "site") == students


def test_a_second_new_course_does_not_replace_the_first_ones_site(tmp_path):
    for name in ("first", "second"):
        done(tmp_path, "new", name)
    done(tmp_path, "build", "--course", "first")
    assert "another course" in lessonproof(tmp_path, "build", "--course", "second").err


def test_the_workflow_fetches_before_it_builds(course):
    workflow = yaml.safe_load((course / ".github/workflows/pages.yml").read_text())
    steps = workflow["jobs"]["build"]["steps"]
    assert [step["run"] for step in steps if "run" in step] == [
        "python -m pip install -r requirements.txt",
        "lessonproof fetch",
        "lessonproof build --out site",
    ]
    assert steps[1]["with"]["python-version"].startswith("3.")
    assert {"/site/", "/site-*/"} <= {*(course / ".gitignore").read_text().splitlines()}


def required(folder):
    lines = (folder / "requirements.txt").read_text().splitlines()
    return {r.name: r for r in (Requirement(line) for line in lines if line[0] != "#")}


def test_requirements_pin_what_is_installed(course):
    pins = required(course)
    assert pins.pop("lessonproof").url == ROOT.as_uri()
    assert {"pandas", "matplotlib", "pillow"} <= pins.keys()
    assert "scikit-learn" not in pins
    assert all(str(pin.specifier) == f"=={metadata.version(name)}" for name, pin in pins.items())


def test_the_ml_example_is_the_built_in_course(tmp_path):
    done(tmp_path, "new", ".", "--example", "ml")
    for source in [ROOT / "lessons/course.toml", *ROOT.glob("lessons/[0-9]*/*.*")]:
        copy = (tmp_path / source.relative_to(ROOT / "lessons")).read_bytes()
        has_id = source.name == "course.toml"
        assert (copy.partition(b"\n")[2] if has_id else copy) == source.read_bytes()
    assert not (tmp_path / ".lessonproof").exists()
    pins = required(tmp_path)
    assert pins["lessonproof"].extras == {"ml"}
    assert "scikit-learn" in pins
    assert "darwin" in str(pins.get("xgboost-cpu") or pins["xgboost"])


GIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


@pytest.mark.parametrize(
    ("origin", "line"),
    [
        (
            {"url": "https://me:TOKEN@example.org/l.git", **GIT},
            "git+https://example.org/l.git@abc123",
        ),
        ({"url": "ssh://git@example.org/l.git", **GIT}, "git+ssh://git@example.org/l.git@abc123"),
        ({"url": "https://example.org/l.whl?key=TOKEN"}, "https://example.org/l.whl"),
        ({"url": "file:///gone/l.whl"}, None),
        ({}, None),
    ],
)
def test_lessonproof_is_required_from_where_it_came(tmp_path, monkeypatch, origin, line):
    site = tmp_path / "site-packages"
    (site / "engine/_bundled").mkdir(parents=True)
    (record := site / "lessonproof-1.dist-info").mkdir()
    (record / "METADATA").write_text("Name: lessonproof\nVersion: 1\nRequires-Dist: jinja2\n")
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr(requirements, "PACKAGE", site / "engine")
    out = done(tmp_path, "new", "c").out
    pins = required(tmp_path / "c")
    assert (pins["lessonproof"].url if "lessonproof" in pins else None) == line
    assert "markupsafe" in pins
    assert "TOKEN" not in (tmp_path / "c/requirements.txt").read_text()
    assert ("requirements.txt" in out) == (line is None)


def test_new_never_overwrites(tmp_path):
    (tmp_path / "index.md").write_text("Mine")
    (tmp_path / ".gitignore").write_text("mine")
    before = snapshot(tmp_path)
    assert "index.md: the course needs this name" in lessonproof(tmp_path, "new", ".").err
    assert "this is a file" in lessonproof(tmp_path, "new", "index.md").err
    assert lessonproof(tmp_path, "new", "index.md/inside").status == 1
    assert snapshot(tmp_path) == before
    (tmp_path / "index.md").unlink()
    assert "Kept your .gitignore" in done(tmp_path, "new", ".").out
    assert (tmp_path / ".gitignore").read_text() == "mine"
    assert "a course here already" in lessonproof(tmp_path, "new", ".").err


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("trees", "10-trees"),
        ("05-Big trees", "05-big-trees"),
        ("../up", "10-up"),
        ("模型", "10-模型"),
    ],
)
def test_a_new_lesson_comes_after_the_others(project, name, folder):
    project.lesson("Text.", name="09-one").build("new-lesson", name)
    assert {path.name for path in project.course.iterdir()} == {"09-one", folder}


@pytest.mark.parametrize("name", ["One", "07-one", "checks", "con", "..", "x" * 300])
def test_a_name_that_cannot_work_is_refused(project, name):
    before = snapshot(project.lesson("Mine.").course)
    assert "name" in project.fail("new-lesson", name)
    assert snapshot(project.course) == before


def test_a_lesson_is_not_added_inside_an_unnumbered_one(project):
    inside = project.lesson("Mine.", name="one").course / "one"
    assert "Run this in the course's folder" in lessonproof(inside, "new-lesson", "two").err
    assert [path.name for path in inside.iterdir()] == ["lesson.md"]
