"""How results reach a page."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.render.values import formats
from tests.support import Project

TEXT = "<b>*x*</b> {{ y }} $a$"
CODE = f"""
    from dataclasses import dataclass
    import numpy as np
    import pandas as pd

    @dataclass(frozen=True)
    class Row:
        name: str
        hits: int

        @property
        def share(self):
            return self.hits / 8

    @experiment
    def r():
        return {{
            "values": 3, "items": 4, "text": {TEXT!r}, "nan": float("nan"), "big": 142193,
            "halves": [-0.003, 0.125, 1.005], "floats": [np.float64(0.5), np.float32(0.25)],
            "rows": [Row("a", 1), Row({TEXT!r}, 6)], "by_year": {{2017: 0.821428571}},
            "frame": pd.DataFrame({{"price": [1.5, np.nan]}}, index=["tea", "jam"]),
            "years": pd.DataFrame({{"v": [3, 1]}}, index=[2020, 2021]),
            "sorted": pd.DataFrame({{"v": [3, 1]}}).sort_values("v"),
            "matrix": np.array([[53, 70], [38, 139]]), "day": pd.Timestamp("2017-06-25"),
        }}

    @experiment
    def table():
        return [{{"x": 1}}]

    @chart(alt={TEXT!r})
    def labelled(ax, r):
        ax.set_xlabel(r["text"], parse_math=False)
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("values")).lesson("Text.", CODE)


def shown(course, text):
    course.lesson("Start.\n\n" + text).build()
    return course.page().find("p", string="Start.").find_next_sibling()


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("{{ r.values }} {{ r.items }}", "3 4"),
        ("{{ r.halves | map('number', 2) | join(' ') }}", "0.00 0.13 1.01"),
        ("{{ (r.halves[1] * 100) | number(0) }} {{ r.halves[0] | signed(2) }}", "13 +0.00"),
        ("{{ r.floats }}", "0.5, 0.25"),
        ("{{ r.big }} {{ r.big | plain }} {{ r.by_year[2017] }}", "142,193 142193 0.8214"),
        ("{{ r.rows[1].share | percent }} {{ r.rows[0].share | percent(1) }}", "75% 12.5%"),
        ("{{ r.matrix[1][1] | words }}", "one hundred and thirty-nine"),
        ("{{ r.frame.price.tea }} {{ r.frame[0].price }} {{ r.frame.tea.price }}", "1.5 1.5 1.5"),
        ("{{ r.day }} {{ r.rows | length }} {{ r.big > 1 }}", "2017-06-25 2 yes"),
        ("{% for k, v in r.by_year.items() %}{{ k + 1 }}{% endfor %}", "2018"),
        ("{{ (r.rows | max(attribute='hits')).hits }}", "6"),
        ("{{ r.text }}", TEXT),
        ("{{ r.by_year | sum }} {{ r.by_year.keys() | max }}", "0.8214 2017"),
        ("{{ r.values | words | capitalize }} {{ r.halves[1] | round(2) }}", "Three 0.13"),
        ("{{ r.frame.loc['tea', 'price'] }}", "1.5"),
        ("{{ given(0.12345) }}", "0.12345"),
        ("${{ r.values }} to ${{ r.items }}", "$3 to $4"),
        ("{{ given(0.3) | percent }} {{ table[0].x }}", "30% 1"),
    ],
)
def test_what_the_reader_sees(course, source, text):
    assert shown(course, source).text == text


def test_a_number_carries_its_full_value_and_its_origin(course):
    source = (
        "{{ r.by_year[2017] | number(2) }} {% for row in r.rows[1:] %}{{ row.hits }}{% endfor %}"
        " {{ (r.items - r.values) | signed }} {{ given(7) }} {{ given(7) * 2 }}"
        " {% set top = r.rows[0] %}{% set gap = top.hits - r.items %}{{ gap }} {{ gap * 2 }}"
        " {{ '%.1f' | format(r.items) }}"
    )
    assert [tuple(data.attrs.values()) for data in shown(course, source).select("data")] == [
        ("0.821428571", "r.by_year[2017]"),
        ("6", "r.rows[1].hits"),
        ("1", "r.items - r.values"),
        ("-3", "r.rows[0].hits - r.items"),
        ("-6", "(r.rows[0].hits - r.items) * 2"),
        ("4.0", "'%.1f' | format(r.items)"),
    ]


def test_text_stays_text_in_tables_charts_and_attributes(course):
    source = '{{ table(r.rows) }}\n\n{{ chart("labelled") }}\n\n[a](#top "{{ r.text }}")'
    main = shown(course, source).parent
    assert TEXT in [cell.text for cell in main.select("td")]
    assert TEXT in [label.text for label in main.select("svg text")]
    assert main.select_one("svg[role=img]")["aria-label"] == TEXT
    assert main.select_one("a[href='#top']")["title"] == TEXT
    assert not main.select("td b, td em, math")


@pytest.mark.parametrize(
    ("call", "cells"),
    [
        ("table(r.frame)", ["tea", "1.5", "jam", "–"]),
        ("table(r.years)", ["2020", "3", "2021", "1"]),
        ("table(r.sorted)", ["1", "3"]),
        ("table(r.matrix)", ["53", "70", "38", "139"]),
        ("table(r.rows, ['hits', 'share'], 'number(2)')", ["1", "0.13", "6", "0.75"]),
        ("table(r.rows[:1], {'share': 'Share'}, {'share': 'percent(1)'})", ["12.5%"]),
        ("table({'a': r.floats, 'b': r.matrix[0]})", ["0.5", "53", "0.25", "70"]),
        ("table(table)", ["1"]),
    ],
)
def test_tables(course, call, cells):
    table = shown(course, f"{{{{ {call} }}}}").parent.table
    assert [cell.text for cell in table.select("tbody td, tbody th")] == cells


def test_a_value_enters_a_formula_whole(course):
    formula = shown(course, r"$F = \val{r.rows[1].share | percent} \cdot \val{r.big}$").math
    assert [data.text for data in formula.select("mn data")] == ["75%", "142,193"]


def test_nan_is_a_dash_in_a_markdown_table(course):
    assert shown(course, "| a |\n|---|\n| {{ r.nan }} |").parent.td.text == "–"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ r.nan | number(2) }}", "r.nan is NaN"),
        ("{{ r.vaules }}", 'Did you mean "values"?'),
        ("{{ r.rows[5].hits }}", "a list of 2 items"),
        ("{{ r.big | numbr(2) }}", 'Did you mean "number"?'),
        ("{{ r.text | percent }}", "r.text is no number"),
        ("{{ r }}", "whole record"),
        ("{{ r.halves[1] | words }}", "whole number"),
        ("{{ table(r.rows, ['hist']) }}", 'Did you mean "hits"?'),
        ("{% if r.nope %}x{% endif %}", 'no field "nope"'),
        ("{{ r.big / (r.items - 4) }}", "ZeroDivisionError"),
        ("{{ 2 * r.big | number }}", "in brackets"),
        ("{% if r.halves[1] | number(2) == 0.13 %}x{% endif %}", "in brackets"),
        ("$x = {{ r.big }}$", "\\val{r.big}"),
        ("\\val{r.big}", "only in a formula"),
        ("{{ round(r.big, 2) }}", "x | number(2)"),
        ("{{ r.big:.2f }}", "x | number(2)"),
        ("{{ r.big | percent | float }}", "in brackets"),
        ("{{ table(r.rows, digits=2) }}", "data, columns, formats"),
        ("{{ Row }}", "marked @experiment"),
        ("{{ r.by_year | max }}", "r.by_year.values()"),
        ("{% claim r.nan - 1 > 0 %}Up.{% else %}Down.{% endclaim %}", "can't be decided"),
        ("{{ r.frame.price.values() | max }}", "NaN"),
        ("{{ r.big", "never closed"),
        ('{{ ref("nowhere") }}', "no figure or table"),
    ],
)
def test_a_wrong_quote_is_a_fault_at_its_line(course, source, message):
    said = course.lesson("$$\na\n$$\n\n" + source).fail()
    assert said.startswith("course/01-one/lesson.md:5: ")
    assert message in said


@given(st.decimals(-(10**6), 10**6, places=5), st.integers(0, 4))
def test_rounding_agrees_with_exact_fractions(value, decimals):
    scaled = abs(Fraction(value)) * 10**decimals
    expected = Fraction(int(scaled + Fraction(1, 2)), 10**decimals) * (-1 if value < 0 else 1)
    text = formats.number(float(value), decimals)
    assert Fraction(text.replace(",", "")) == expected
    assert text.startswith("-") == (expected < 0)
