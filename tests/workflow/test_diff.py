import shutil

import pytest

from tests.support import snapshot

CODE = """
from pathlib import Path

@experiment
def stats():
    values = [float(word) for word in Path("values.txt").read_text().split()]
    return {"mean": sum(values) / len(values), "count": len(values), "values": values}

@chart(alt="The values")
def dots(ax, stats):
    ax.plot(stats["values"])

@chart(alt="A fixed line")
def fixed(ax):
    ax.plot([1, 2])
"""
TEXT = """
We begin. The *mean* of {{ stats.count }} values, e.g. ours,
is {{ stats.mean | number(1) }}. That is all.

{% claim stats.mean < 5 %}The mean is small.{% endclaim %}
{% claim stats.mean > 5 %}It is large.{% else %}It is not large.{% endclaim %}
{% claim stats.mean > 0 %}It is positive.{% endclaim %}

{{ chart("dots") }}

{{ chart("fixed") }}
"""


@pytest.fixture
def published(project):
    project.lesson(TEXT, CODE, expected='"stats.mean" = 4.0').write({"01-one/values.txt": "2 4 6"})
    project.build()
    return project


def test_shows_numbers_charts_and_claims_though_pins_fail_and_the_cache_is_gone(published):
    before = snapshot(published.site)
    published.write({"01-one/values.txt": "2 4 12"})
    shutil.rmtree(published.course / ".lessonproof")

    out = published.build("diff").out

    assert "“The mean of 3 values, e.g. ours, is 6.0.”\n      stats.mean: 4.0 -> 6.0\n" in out
    assert "stats.count" not in out
    assert "chart dots changed" in out
    assert "chart fixed" not in out
    assert "stats.mean < 5 was true, is now false\n      no longer holds: “The mean is small" in out
    assert "stats.mean > 5 was false, is now true\n      now reads: “It is large.”" in out
    assert "1 number moved, 1 chart changed, 2 claims flipped" in out
    assert "expected.toml:1: stats.mean is 6.0" in out
    assert snapshot(published.site) == before
    assert sorted(path.name for path in published.folder.iterdir()) == ["course", "site"]


def test_rewriting_and_reordering_move_nothing(published):
    assert "Nothing moved" in published.build("diff").out
    published.edit("01-one/lesson.md", '{{ chart("fixed") }}', "Again: {{ stats.mean }}.")
    published.edit("01-one/lesson.md", "We begin.", '{{ chart("fixed") }}\n\nFirst.')
    out = published.build("diff").out
    assert "only its text, code or layout changed" in out
    assert "0 numbers moved, 0 charts changed, 0 claims flipped" in out


def test_a_move_below_the_digits_shown_is_given_in_full(published):
    published.write({"01-one/values.txt": "2 4 6.09375"})
    assert "stats.mean: 4.0 -> 4.03125 (still shown as 4.0)" in published.build("diff").out


def test_a_lesson_that_cannot_run_is_a_fault_and_the_rest_is_compared(published):
    published.lesson("{{ broken }}", "@experiment\ndef broken():\n    1 / 0\n", name="02-two")
    published.write({"01-one/values.txt": "2 4 9"})
    run = published.run("diff")
    assert run.status == 1
    assert "stats.mean: 4.0 -> 5.0" in run.out
    assert "experiments.py:4: broken raised ZeroDivisionError" in run.err


SCORES = """
@experiment
def scores(boost: int = 0):
    return [{"name": "a", "score": 20 + boost}, {"name": "b", "score": 30}]
"""


def test_a_trial_is_compared_with_the_real_site(project):
    text = """
    The best scores {{ (scores | max(attribute="score")).score }}.

    {{ table(scores) }}

    ```python run
    print("first", scores[0]["score"])
    import pandas
    pandas.DataFrame(scores)
    ```
    """
    project.lesson(text, SCORES).build()
    out = project.build("diff", "--set", "boost=20").out
    assert "“a | 40”\n      scores[0].score: 20 -> 40" in out
    assert "“The best scores 40.”" in out
    assert all(line in out for line in ("- first 20", "+ first 40", "+ 0 | a | 40"))
    assert "no longer quoted" not in out


def test_new_and_removed_pages_and_quotes(project):
    project.lesson("Was {{ scores[0].score }}.", SCORES).lesson("Old.", name="02-old").build()
    shutil.rmtree(project.course / "02-old")
    project.lesson("Now it is {{ scores[1].score }}.").lesson("New.", name="03-new")
    out = project.build("diff").out
    assert "scores[1].score: 30 (newly quoted)" in out
    assert "scores[0].score: 20 (no longer quoted)" in out
    assert "new page: new/index.html\nremoved page: old/index.html" in out
    assert "removed page" not in project.build("diff", "--only", "one").out


def test_needs_a_published_site(project):
    assert "site: there is no published site" in project.lesson("Text.").fail("diff")
    assert not project.site.exists()
