"""No edition replaces another by accident."""

import json

import pytest

from tests.support import snapshot

VARIANTS = '[variants.evening]\n[variants.home]\nedition = "self-study"\n'


@pytest.fixture
def course(project, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    return project.lesson("Try it.\n\n::: solution\nMarzipan.\n:::")


def has_answers(folder):
    return any(b"Marzipan" in content for content in snapshot(folder).values())


@pytest.mark.parametrize(
    ("usual", "arguments", "folder", "answers"),
    [
        ("student", "--edition student", "site", False),
        ("student", "--edition self-study", "site-self-study", True),
        ("self-study", "", "site", True),
        ("self-study", "--edition self-study", "site", True),
        ("self-study", "--edition student", "site-student", False),
        ("instructor", "--edition student", "site", False),
        ("instructor", "--edition self-study", "site-self-study", True),
        ("student", "--variant home", "site-home", True),
        ("student", "--variant home --edition student", "site-home-student", False),
        ("student", "--variant evening --edition self-study", "site-evening-self-study", True),
    ],
)
def test_each_edition_has_a_folder_of_its_own(course, usual, arguments, folder, answers):
    course.write({"course.toml": f'edition = "{usual}"\n{VARIANTS}'}).build(*arguments.split())
    assert [path.name for path in course.folder.glob("site*")] == [folder]
    assert has_answers(course.folder / folder) == answers
    assert course.build("diff", *arguments.split())


@pytest.mark.parametrize(
    ("config", "arguments", "line"),
    [
        ('title = "A"\nedition = "instructor"', "--out site", 2),
        ('edition = "instructor"\n[variants.b]', "--variant b --out site/b", 1),
        ('title = "A"\n[variants.b]\nedition = "instructor"', "--variant b --out site/b", 3),
    ],
)
def test_the_pages_workflow_never_publishes_the_answer_key(course, config, arguments, line):
    said = course.write({"course.toml": config}).fail("build", *arguments.split())
    assert f"course.toml:{line}: " in said
    assert not course.site.exists()


def test_a_workflow_is_refused_whatever_its_folder_is_called(course, monkeypatch):
    course.write({"course.toml": 'edition = "instructor"'}).build("--out", "keys")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "every answer" in course.fail("--out", "keys")


def test_more_answers_replace_a_site_only_when_asked_for(course):
    course.build()
    course.write({"course.toml": 'edition = "self-study"'})
    for arguments in ((), ("--out", "site"), ("--edition", "self-study")):
        assert "--edition self-study --out site." in course.fail(*arguments)
    assert not has_answers(course.site)
    course.build("--edition", "self-study", "--out", "site")
    course.build()
    assert has_answers(course.site)
    course.write({"course.toml": ""}).build()
    assert not has_answers(course.site)


def test_a_manifest_with_no_edition_still_opens(course):
    course.write({"course.toml": 'edition = "self-study"'}).build()
    path = course.site / ".lessonproof-site.json"
    manifest = json.loads(path.read_bytes())
    del manifest["edition"]
    path.write_text(json.dumps(manifest))
    course.build()
    assert json.loads(path.read_bytes())["edition"] == "self-study"
