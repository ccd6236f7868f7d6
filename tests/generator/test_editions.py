"""What each edition makes of solutions and quiz keys."""

import zipfile

import pytest

from tests.site.sample import unpacked
from tests.support import snapshot

LESSON = """
    The score is {{ r.shown }}.

    ::: exercise
    Try it.

    ::: Solution
    Marzipan gives {{ secret }} and {{ r.hidden }}.

    ::: note
    {{ chart("reveal") }}
    :::
    ```python run
    print("nou" + "gat")
    ```
    :::
    :::

    ::: quiz graded
    Which?

    - [{{ r.shown > 1 }}] First
      > Because of praline.
    - [ ] Second
    :::

    ::: quiz graded
    How many?

    answer: {{ r.count }} within 2
    > Count the truffles.
    :::

    ::: quiz
    Open question?

    - [x] Yes
      > Everyone sees fudge.
    - [ ] No
    :::
"""
CODE = """
    @experiment
    def r():
        return {"shown": 5, "hidden": 9000 + 731, "count": 8000 + 642}

    @experiment
    def secret():
        return 7000 + 553

    @chart(alt="Caramel")
    def reveal(ax, secret):
        ax.plot([secret])
"""
SECRETS = [
    *(b"Marzipan", b"Caramel", b"nougat", b"praline", b"truffles"),
    *(b'"9731"', b'"8642"', b'"7553"'),
]


@pytest.fixture
def course(project):
    return project.lesson(LESSON, CODE, expected="r.shown = 5\nr.hidden = 9731\nsecret = 7553")


def test_the_student_edition_leaves_no_trace_in_the_instructors_folder(course):
    course.build("--edition", "instructor", "--out", "site")
    page = (course.site / "one" / "index.html").read_bytes()
    assert [secret for secret in SECRETS if secret not in page] == []
    course.build("--out", "site")
    everything = b"".join(
        [*snapshot(course.site).values(), *map(str.encode, snapshot(course.site))]
    )
    assert [secret for secret in [*SECRETS, b"reveal"] if secret in everything] == []
    assert b"fudge" in everything
    assert [row["data-pin"] for row in course.page("checks").select("[data-pin]")] == ["r.shown"]


def test_the_student_edition_runs_nothing_that_only_solutions_use(course):
    assert course.build().ran == ["r"]


def test_a_footnote_of_a_solution_goes_with_it(course):
    text = "Text.\n\n::: solution\nSee[^1].\n:::\n\n[^1]: It is {{ secret }}."
    assert "secret" not in course.lesson(text).build().ran


def test_an_answer_key_gets_a_folder_of_its_own(course):
    course.write({"course.toml": 'edition = "instructor"'}).build()
    assert not course.site.exists()
    assert "Marzipan" in course.page("one", "site-instructor").text


@pytest.mark.parametrize(
    "text",
    [
        "::: solution\nSecret.",
        "::: soluton\nSecret.\n:::",
        "- ::: solution\n  Secret.",
        "Text ::: solution Secret. :::",
        "::: quiz graded\n{% if true %}- [x] Secret{% endif %}\n:::",
        ":: solution\nSecret.\n::",
        "::: exercise Solution\nSecret.\n:::",
        "```python\nx\n\n::: solution\nSecret.\n:::\n\n```python\ny\n```",
        "::: quiz gradded\n- [x] Secret\n:::",
    ],
)
def test_a_block_that_might_leak_is_a_fault(project, text):
    assert "lesson.md:1: " in project.lesson(text).fail()


def test_a_solution_cannot_move_the_numbers_of_the_page(project):
    text = """
        ```python run
        data = [1, 2, 3]
        ```
        ::: solution
        ```python run
        data.append(94)
        extra = 5
        ```
        Inside {{ data | sum }}.
        :::
        ```python run
        total = sum(data)
        ```
        Outside {{ total }} and {{ data | length }}.

        ::: solution
        Again {{ extra }}.
        :::
    """
    project.lesson(text, expected="total = 6").build()
    assert project.build("--edition", "instructor").ran == ["fences"]
    assert "Outside 6 and 3." in project.page().main.text
    key = project.page("one", "site-instructor").main.text
    assert all(words in key for words in ("Inside 100.", "Outside 6 and 3.", "Again 5."))


@pytest.mark.parametrize("public_use", ["", "{{ alias.shown }}"])
def test_an_alias_does_not_publish_a_key(course, public_use):
    text = (
        f"{{% set alias = r %}}{public_use}\n\n::: quiz graded\nanswer: {{{{ alias.hidden }}}}\n:::"
    )
    run = course.lesson(text, expected="r.hidden = 9731").build()
    assert b"9731" not in b"".join(snapshot(course.site).values())
    assert ("1 left for --edition instructor" in run.out) == (not public_use)


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("::: quiz graded\n- [x] Two\n  Right, because.\n:::", "explanation with >"),
        ("::: quiz\ngraded: true\n- [x] Two\n:::", "::: quiz graded"),
        ("::: quiz graded\n- [x] One\n- [x] Two\n:::", "multiple graded"),
        ("```python run hide-code\nk = 42\n```\n::: solution\n{{ k }}\n:::", "@experiment"),
        ("::: quiz\nanswer: 1/3\n:::", "not one number"),
        ("::: quiz\nanswer: {{ given(0.8) }} within 5%\n:::", "no percentage"),
    ],
)
def test_a_quiz_that_would_leak_or_mismark_is_a_fault(project, text, advice):
    assert advice in project.lesson(text).fail()


@pytest.mark.parametrize(
    ("answer", "marked"),
    [
        (".5", ("0.5", "0.05")),
        ("{{ given(1260) }} days +/- 10", ("1260", "10")),
        ("{{ given(0.48) | percent }} within 2%", ("48", "2")),
        ("{{ (1 / 12174336) | abs }} within {{ given(0.001) }}", ("0.00000008214", "0.001")),
    ],
)
def test_numeric_answers(project, answer, marked):
    project.lesson(f"::: quiz\nHow much?\n\nanswer: {answer}\n:::").build()
    field = project.page().select_one("input[data-answer]")
    assert (field["data-answer"], field["data-within"]) == marked


@pytest.mark.parametrize(
    ("edition", "answer", "said"),
    [
        ("student", "{{ secrte }}", 'Did you mean "secret"?'),
        ("student", "{% claim secret < 0 %}Low.{% endclaim %}", "is false"),
        ("self-study", "## Inner", "(In the student edition.)"),
    ],
)
def test_check_finds_the_faults_of_every_edition(project, edition, answer, said):
    link = "[See](#inner)" if "#" in answer else ""
    project.lesson(f"Task. {link}\n\n::: solution\n{answer}\n:::", CODE)
    project.write({"course.toml": f'edition = "{edition}"'}).build()
    assert said in project.fail("check")


def test_a_set_or_a_macro_that_only_a_solution_uses_is_cut_with_it(course):
    text = (
        "{% set last = secret % 100 %}{% macro tell() %}{{ last }}{% endmacro %}{{ r.shown }}\n\n"
        "::: solution\n{{ tell() }}\n:::"
    )
    assert course.lesson(text).build().ran == ["r"]
    course.build("--edition", "instructor")
    assert course.values("one", "site-instructor")["secret % 100"] == "53"


@pytest.mark.parametrize(
    "text",
    [
        "{% for q, a in [('Twice?', secret)] %}{{ q }}\n::: solution\n{{ a }}\n:::\n{% endfor %}",
        "{% set k = {'n': r.shown * 2, 'a': 7553} %}{{ k.n }}\n::: solution\n{{ k.a }}\n:::",
        "{% claim secret == 7553 %}\n::: solution\nSo.\n:::\n{% endclaim %}",
        "{% macro key() %}\n::: solution\n{{ caller() }}\n:::\n{% endmacro %}\n"
        "{% call key() %}{{ secret }}{% endcall %}",
        "{{ r.shown }}\n<!--\n::: solution\n{{ secret }}\n:::\n-->",
        "{{ r.shown }}\n::: solution <!-- week 3 -->\n{{ secret }}\n::: {# done #}",
    ],
)
def test_jinja_around_an_answer_publishes_nothing_of_it(course, text):
    course.lesson(text).build()
    everything = b"".join(unpacked(course.site).values())
    assert [word for word in (b"7553", b"def secret") if word in everything] == []


def test_a_shared_result_is_not_listed_for_the_sake_of_another_lesson(project):
    shared = (
        "from engine import experiment\n@experiment\ndef r():\n    return dict(a=1, b=9000 + 7)"
    )
    project.write({"fixtures.py": shared}).lesson("{{ r.a }}", expected="r.a = 1\nr.b = 9007")
    run = project.lesson("::: quiz graded\nanswer: {{ r.b }}\n:::", name="02-two").build()
    assert "2 passed" in run.out
    assert not any(b"9007" in content for content in unpacked(project.site).values())


def test_typed_and_computed_choices_look_alike(course):
    choices = "- [ ] {{ given(4.0) }}\n- [x] {{ r.shown * 1.0 }}\n- [ ] {{ given(6.0) }}"
    course.lesson(f"::: quiz graded\n{choices}\n:::").build()
    assert [str(each) for each in course.page().select(".choices span")] == [
        f"<span>{number}</span>" for number in (4, 5, 6)
    ]


@pytest.mark.parametrize(
    ("code", "takes_it"),
    [
        ("secret = 3\nsecret + 1", False),
        ("def f(secret):\n    return secret", False),
        ("[secret for secret in range(2)]", False),
        ("for secret in [1]:\n    print(secret)", False),
        ("secret = secret + 1", True),
        ("secret += 1", True),
        ("def f(secret=secret):\n    return secret", True),
        ("if False:\n    secret = 1\nsecret", True),
    ],
)
def test_a_fence_takes_an_experiment_only_if_it_may_read_it(course, code, takes_it):
    course.lesson(f"```python run\n{code}\n```\n\n::: solution\n{{{{ secret }}}}\n:::").build()
    assert any(b"def secret" in content for content in unpacked(course.site).values()) == takes_it


@pytest.mark.parametrize(
    "constants", ["SHOWN, KEY = 5, 90731", "[KEY, SHOWN] = (int('90731'), 5)  # KEY is 90731"]
)
def test_a_constant_is_published_without_the_one_that_shares_its_line(project, constants):
    code = f"""
        {constants}
        LOW, HIGH = 1, 2
        LOW, HIGH = HIGH, LOW

        @experiment
        def shown():
            return SHOWN * LOW + HIGH

        @experiment
        def key():
            return KEY
    """
    project.lesson("It is {{ shown }}.\n\n::: solution\nIt is {{ key }}.\n:::\n", code)
    project.build()
    (zipped,) = project.site.rglob("*.zip")
    with zipfile.ZipFile(zipped) as archive:
        source = archive.read("course/01-one/experiments.py").decode()
    assert "90731" not in source
    names = {}
    exec(source, names)
    assert names["shown"]() == 11
