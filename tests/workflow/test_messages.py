"""Mistakes that a new author makes. Each gets its file, its line and a next step."""

import re
from pathlib import Path

import pytest

LESSON, CODE, PINS = "01-one/lesson.md", "01-one/experiments.py", "01-one/expected.toml"
GOOD_CODE = """\
from engine import chart, experiment, fixture

@fixture
def rows():
    return [1, 2, 3]

@experiment
def scores(rows):
    return {"mean": 0.8214, "rows": rows}
"""


def prose(text, advice, line=3):
    return {LESSON: f"Opening.\n\n{text}\n"}, f"{LESSON}:{line}", advice


def whole(file, text, line, advice):
    return {file: text}, f"{file}:{line}", advice


def code(text, line, advice):
    """Lines count from the first one of `text`."""
    return {CODE: GOOD_CODE + text + "\n"}, f"{CODE}:{line + 9}", advice


MISTAKES = {
    "misspelt result": prose("{{ scroes.mean }}", 'Did you mean "scores"'),
    "misspelt field": prose("{{ scores.maen }}", 'Did you mean "mean"'),
    "misspelt filter": prose("{{ scores.mean | precent }}", 'Did you mean "percent"'),
    "misspelt call": prose("{{ tabel(scores) }}", 'Did you mean "table"'),
    "quoted fixture": prose("{{ rows }}", "Return it from an @experiment"),
    "whole record": prose("{{ scores }}", "Use table()"),
    "position past the end": prose("{{ scores.rows[3] }}", "Pick an item"),
    "python format": prose("{{ scores.mean:.2f }}", "number"),
    "python function": prose("{{ round(scores.mean, 2) }}", "| number"),
    "python len": prose("{{ len(scores.rows) }}", "length"),
    "unclosed braces": prose("{{ scores.mean }", "End it with }}"),
    "unclosed claim": prose("{% claim scores.mean > 0 %}Good.\n\nMore.\n\nEnd.", "endclaim"),
    "false claim": prose("{% claim scores.mean > 1 %}Good.{% endclaim %}", "Rewrite"),
    "chart without quotes": prose("{{ chart(scores) }}", 'Write chart("name")'),
    "unknown listing": prose('{{ listing("score") }}', 'Did you mean "scores"'),
    "typed number": prose("We score 82%.", "It matches {{ scores.mean | percent(0) }}"),
    "unclosed block": prose("::: solution\nSecret.", "End it with a line of :::"),
    "misspelt block": prose("::: excercise\nText.\n:::", 'Did you mean "exercise"'),
    "quiz with no key": prose("::: quiz\nWhy?\n\n- [ ] a\n- [ ] b\n:::", "Mark one with [x]"),
    "unclosed fence": prose("```python\nx = 1", "End it with a line of ```"),
    "misspelt fence option": prose("```python run hide_code\n1\n```", 'Did you mean "hide-code"'),
    "error in a fence": prose("```python run\nx = 1\nx / 0\n```", "Mend", line=5),
    "unknown magic": prose("```python run\n%matplotlip inline\n```", "Mend the magic", line=4),
    "bad latex": prose(r"So $\fraq{1}{2}$.", "Mend it"),
    "braces in math": prose("So $x = {{ scores.mean }}$.", r"\val"),
    "missing picture": prose("![A plot](plot.png)", "Its folder holds"),
    "remote picture": prose("![A plot](https://example.org/a.png)", "Save it here"),
    "link to no lesson": prose("[Back](../onee/index.html)", 'Did you mean "one"'),
    "misspelt front matter": whole(LESSON, "---\ntitel: One\n---\n", 2, 'Did you mean "title"'),
    "colon in a title": whole(LESSON, "---\ntitle: One: two\n---\n", 2, "quotes"),
    "unclosed front matter": whole(LESSON, "---\ntitle: One\n\nText.", 1, "Close it with ---"),
    "not utf-8": whole(LESSON, "One\nGröße".encode("cp1252"), 2, "Save it as UTF-8"),
    "two lessons with one name": whole("02-one/lesson.md", "Text.", 1, "Rename the folder"),
    "capital in the file name": whole("02-two/Lesson.md", "Text.", 1, "Rename it to lesson.md"),
    "misspelt course key": whole("course.toml", '# c\ntitel = "x"', 2, 'Did you mean "title"'),
    "unquoted text": whole("course.toml", "# c\ntitle = My course", 2, "quotes"),
    "unknown edition": whole("course.toml", 'edition = "students"', 1, 'Did you mean "student"'),
    "setting outside settings": whole("course.toml", "[variants.b]\nseed = 2", 2, "settings"),
    "misspelt pin": whole(PINS, '# c\n"scores.maen" = 0.82', 2, 'Did you mean "mean"'),
    "misspelt tolerance": whole(PINS, '"scores.mean" = {value = 1, witin = 1}', 1, '"within"'),
    "decimal comma": whole(PINS, '"scores.mean" = 0,82', 1, "decimal points"),
    "number in quotes": whole(PINS, '"scores.mean" = "0.82"', 1, "quotes"),
    "stale pin": whole(PINS, '"scores.mean" = 0.80', 1, "run `accept`"),
    "misspelt parameter": code("@experiment\ndef b(row):\n    return 1", 2, 'Did you mean "rows"'),
    "cycle": code("@experiment\ndef a(b): ...\n@experiment\ndef b(a): ...", 2, "Drop one"),
    "syntax error": code("def b()\n    return 1", 1, "Mend"),
    "missing package": code("import seaborne", 1, "install it with pip"),
    "missing file": code("@experiment\ndef b():\n    return open('x.csv')", 3, "check the name"),
    "result is not plain": code("@experiment\ndef b():\n    return object()", 2, "@fixture"),
    "no return": code("@experiment\ndef b():\n    print(1)", 2, "eturn"),
    "chart without alt": code("@chart\ndef b(ax):\n    ax.plot([1])", 1, "alt="),
    "name used twice": code("@experiment\ndef scores():\n    return 1", 2, "Rename"),
    "no decorator": (
        {CODE: GOOD_CODE + "def extra():\n    return 1\n", LESSON: "{{ extra }}"},
        f"{LESSON}:1",
        "@experiment",
    ),
}


@pytest.mark.parametrize(("files", "place", "advice"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_gets_its_place_and_a_next_step(project, files, place, advice):
    project.write({LESSON: "Opening.", CODE: GOOD_CODE} | files)
    said = project.fail("check")
    where, _, message = said.partition(": ")
    assert Path(where) == Path("course", place), said
    assert advice in message, said
    assert not re.search(r'engine[/\\]|File "|jinja2', said)
