"""Explorers that a course defines, starting from the example in the manual."""

import json
import re

import pytest

from tests.support import ROOT

SCRIPT = "templates/assets/explorers/echo-back.js"
DECLARATION = SCRIPT.replace(".js", ".toml")
CODE = """
@experiment
def found():
    rows = [dict(name="<a>", key=1), dict(name="b", key=2)]
    return dict(x=[0.25, 0.5, 0.75, 1], y=[1, 2, 4, 8], rows=rows, gap=float("nan"))

@experiment
def long():
    return list(range(100_000))

@chart(alt="A line")
def still(ax):
    ax.plot([0, 1])
"""
CURVE = '[fields]\nx = "shares"\ny = { shape = "numbers", length = "x" }\n'


def course(project, arguments, declaration=None):
    project.lesson(f'Text.\n\n{{{{ explorer("echo-back", {arguments}, chart="still") }}}}', CODE)
    project.write({SCRIPT: "explorer.define('echo-back', () => []);"})
    return project if declaration is None else project.write({DECLARATION: declaration})


def sent(project):
    project.build()
    return json.loads(project.page().select_one("[data-explorer]")["data-input"])


def test_the_example_in_the_manual(project, tab):
    manual = (ROOT / "docs" / "extending.md").read_text("utf-8")
    files = dict(re.findall(r"```\w+\n(?:#|//|\{#) (\S+)[^\n]*\n(.*?)```", manual, re.DOTALL))
    assert len(files) == 4
    project.write(files).build()
    assert not list(project.site.rglob("*.toml"))
    tab.goto((project.site / "saving" / "index.html").as_uri())
    assert tab.locator(".chart").is_hidden()
    assert tab.locator("[data-reading=Balance]").inner_text() == "€100.00"
    tab.get_by_role("slider").press("End")
    assert tab.locator("[data-reading=Balance]").inner_text() == "€432.19"


def test_what_is_sent_follows_the_declaration(project):
    whole = sent(course(project, "found, unit='m', ends=(found.y[0], 3)"))
    assert whole.keys() == {"x", "y", "rows", "gap", "unit", "ends"}
    assert (whole["gap"], whole["ends"]) == (None, [1, 3])
    assert "explorers/echo-back.js" in str(project.page().head)
    assert sent(course(project, "found.y")) == {"result": [1, 2, 4, 8]}

    records = '[fields]\nrows = { shape = "records", fields = { name = "text" } }'
    assert sent(course(project, "found", records)) == {"rows": [{"name": "<a>"}, {"name": "b"}]}
    thin = CURVE + '[options]\nat = "number"\n[thin]\nalong = "x"\nsteps = 1\nkeep = "at"'
    thinned = {"x": [0.25, 0.75, 1], "y": [1, 4, 8], "at": 1}
    assert sent(course(project, "found, at=0.6", thin)) == thinned
    resample = CURVE + '[resample]\nalong = "x"\nsteps = 8'
    assert sent(course(project, "found", resample)) == {"y": [0, 0.5, 1, 1.5, 2, 3, 4, 6, 8]}


@pytest.mark.parametrize(
    ("arguments", "declaration", "place", "said"),
    [
        ("long", None, "lesson.md:3", "limit is 500 kB"),
        ("found, x=1", None, "lesson.md:3", "both an option and a field"),
        ("found, unit=found.nothing", None, "lesson.md:3", "nothing"),
        ("found, unit=1", CURVE, "lesson.md:3", 'no option "unit"'),
        ("found", '[fields]\ny = "shares"', "lesson.md:3", "from 0 to 1"),
        ("found", '[fields]\ngap = "number"', "lesson.md:3", "finite numbers"),
        ("found", "[fields]\nx = ", "echo-back.toml:2", "not valid TOML"),
        ("found", '[fields]\nx = "numbrs"', "echo-back.toml:2", 'Did you mean "numbers"'),
        ("found", CURVE.replace('= "x"', '= "z"'), "echo-back.toml:3", 'cannot be "z"'),
        ("found", CURVE + '[thin]\nalong = "x"\nsteps = 0', "echo-back.toml:6", "1 to 10,000"),
        ("found", "[feilds]", "echo-back.toml:1", 'Did you mean "fields"'),
    ],
    ids=range(11),
)
def test_faults(project, arguments, declaration, place, said):
    faults = course(project, arguments, declaration).fail()
    assert f"{place}: " in faults
    assert said in faults
