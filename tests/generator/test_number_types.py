"""A page compares and shows numbers as Python and NumPy have them."""

import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.render.values.traced import show, traced
from engine.run.worker.encoding import plain_result
from tests.site.test_takeaway import agreed, execute

COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt)
OPERATORS = st.sampled_from(
    [*COMPARISONS, operator.add, operator.sub, operator.mul, operator.truediv]
)
TYPED = st.integers(1, 9999).map(lambda n: n / 1000)
NARROW = st.sampled_from([np.float16, np.float32])


def on_page(value):
    return traced(pickle.loads(pickle.dumps(plain_result("r", value))), "r")


def claims(*conditions):
    return "\n\n".join(f"{{% claim {each} %}}Yes.{{% endclaim %}}" for each in conditions)


@given(NARROW, NARROW, TYPED, TYPED, OPERATORS)
def test_narrow_floats_agree_with_numpy(kind, other_kind, a, b, function):
    for left, right in [(kind(a), b), (a, kind(b)), (kind(a), a), (kind(a), other_kind(b))]:
        assert float(function(on_page(left), on_page(right))) == float(function(left, right))
    assert show(on_page(kind(a))).value == str(kind(a))


@given(st.integers(1, 10**24), st.integers(1, 10**24), OPERATORS)
def test_exact_numbers_agree_with_python(a, b, function):
    pairs = [(Decimal(a).scaleb(-3), Decimal(b)), (a, Decimal(b)), (Fraction(a, 7), b)]
    for left, right in [*pairs, (Decimal(a), a + 1)]:
        result = function(on_page(left), on_page(right))
        assert getattr(result, "original", result) == function(left, right)


@pytest.mark.parametrize("kind", ["float32", "float16"])
def test_a_narrow_float_meets_the_number_that_it_was_made_from(project, kind):
    code = f"""
    import numpy as np, pandas as pd

    @experiment
    def r():
        a = np.array([0.7, 0.1], "{kind}")
        frame = pd.DataFrame({{"x": a, "n": [1, 2], "maybe": pd.array([0.7, None], "Float32")}})
        return {{"one": a[0], "grid": a[None], "named": pd.Series(a, ["p", "q"]),
                "listed": pd.Series(a), "frame": frame, "by": {{a[0]: 0.7}}}}
    """
    names = ("one", "grid[0][0]", "named.p", "listed[0]", "frame.x[0]", "frame.maybe[0]", "by[0.7]")
    text = claims(*(f"r.{name} >= 0.7 and 0.7 >= r.{name}" for name in names), "r.listed[1] <= 0.1")
    project.lesson(text + "\n\n{{ r.one }}", code, expected="r.one = 0.7000000").build()
    assert project.page().select_one("[data-result='r.one']")["value"] == "0.7"


def test_long_numbers_keep_their_digits(project):
    code = """
    from decimal import Decimal
    from fractions import Fraction

    @experiment
    def r():
        return {"debt": Decimal("12345678901234567.89"), "third": Fraction(1, 3),
                "part": Fraction(1234567890123456789, 100), "big": 10**30 + 1,
                "price": Decimal("0.10")}
    """
    text = "{{ r.debt }} {{ r.third | number(22) }} {{ r.big }} {{ (r.debt + 1) | round(1) }}\n\n"
    text += "{{ table(r) }}\n\n" + claims(
        "r.debt > 12345678901234567 and r.debt < 12345678901234568",
        "r.debt == r.part and r.third * 3 == 1 and r.big > 10**30",
        "r.price == 0.1 and r.price * 3 == 0.3",
    )
    project.lesson(text, code, expected="r.debt = 12345678901234567.89").build()
    page = project.page().main
    prose = page.select_one("p:has(data)").text.split()
    assert prose[:2] == ["12,345,678,901,234,567.89", "0." + "3" * 22]
    assert prose[2:] == [f"{10**30 + 1:,}", "12,345,678,901,234,568.9"]
    assert page.table.text.count("12,345,678,901,234,567.89") == 2
    [csv] = project.site.glob("one/lp-files/*.csv")
    assert csv.read_text().count(",12345678901234567.89\n") == 2
    assert agreed(execute(project.site, "one", project.folder / "home")) == 5
    project.edit("01-one/expected.toml", ".89", ".88")
    assert "is 12345678901234567.89" in project.fail()
    project.build("accept", "--all", "--pin")
    assert (project.course / "01-one/expected.toml").read_text().count("67.89") == 2


def test_infinity_shows_in_tables_and_is_refused_in_prose(project):
    code = "@experiment\ndef r():\n    return [float(n) for n in ('inf', '-inf', 'nan')]"
    text = (
        "{{ table(r) }}\n\n| a |\n|---|\n| {{ r[0] }} |\n| {{ r[1] | percent }} |\n| {{ r[2] }} |"
    )
    project.lesson(text, code).build()
    assert [cell.text for cell in project.page().select("td")] == ["∞", "−∞", "–"] * 2
    assert "r[1] is -inf, which prose" in project.lesson("It is {{ r[1] }}.").fail()
