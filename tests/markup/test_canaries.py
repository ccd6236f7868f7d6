"""Nothing that only an answer or a draft reaches is in a file that students get.

Lessons are composed from every construct, nested at random. Each construct carries canaries: words,
numbers and names that occur nowhere else. Those of a public construct must be published, so that
cutting too much fails too.
"""

import itertools
import shutil
import tempfile
import textwrap
from collections import defaultdict
from importlib.util import find_spec

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from engine.build.pipeline import build
from engine.options import Options
from engine.run.progress import Progress
from tests.site.sample import unpacked
from tests.support import Project, require

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"></svg>'
PUBLIC, ANSWER, DRAFT = "public", "answer", "draft"


class Course:
    """A course's files as they grow, and who may read each canary in them."""

    def __init__(self):
        self.files = defaultdict(str)
        self.canaries = {PUBLIC: {}, ANSWER: {}, DRAFT: {}}
        self.serial = itertools.count(100)
        self.files["course.toml"] = 'public = ["*/*.csv"]\n'
        self.open("01-one", "# One\n")

    def open(self, folder, head):
        self.folder, self.head, self.body, self.foot = folder, [head], [], []
        self.code("from engine import chart, experiment, fixture")

    def close(self):
        self.file("lesson.md", "\n\n".join(self.head + self.body + self.foot) + "\n")

    def name(self):
        return f"name{next(self.serial)}"

    def word(self):
        return self.watch(f"canary{next(self.serial)}x")

    def number(self):
        return self.watch(f"7305{next(self.serial)}91")

    def watch(self, canary):
        self.canaries[self.reader][canary] = self.recipe
        return canary

    def file(self, name, text):
        self.files[f"{self.folder}/{name}"] += text
        return name

    def code(self, text, name="experiments.py"):
        self.file(name, textwrap.dedent(text).strip() + "\n\n\n")

    def setting(self, line):
        if line not in self.files["course.toml"]:
            self.files["course.toml"] += line + "\n"

    def result(self, value=None):
        name = self.word()
        self.code(f"@experiment\ndef {name}():\n    return {value or self.number()}")
        return name

    def chart(self):
        name = self.word()
        self.code(f"""
            @chart(alt="{self.word()}")
            def {name}(ax):
                ax.plot([0, 1], [0, 1])
                ax.set_xlabel("{self.word()}")
        """)
        return name


# Constructs that fit in a line.


def words(c):
    return f"*{c.word()}* and `{c.word()}`"


def value(c):
    return f"{{{{ {c.result()} | plain }}}}"


def pinned_value(c):
    number = c.number()
    name = c.result(number)
    c.file("expected.toml", f'{name} = {{ value = {number}, note = "{c.word()}" }}\n')
    return f"{{{{ {name} | plain }}}}"


def value_from_helpers(c):
    module, function, constant, fixture, name = (c.word() for _ in range(5))
    c.code(
        f"{constant} = {c.number()}\n\n\ndef {function}():\n    return {constant}", f"{module}.py"
    )
    c.code(f"""
        import {module}

        # {c.word()}
        @fixture
        def {fixture}():
            return {module}.{function}()  # {c.word()}

        @experiment
        def {name}({fixture}):
            return {fixture}
    """)
    return f"{{{{ {name} | plain }}}}"


def value_from_library(c):
    if c.reader != ANSWER:
        return value(c)
    library = c.watch("sortedcontainers")  # Hypothesis brings it.
    c.code(f"import {library}")
    return f"{{{{ {c.result(f'{library}.SortedList([{c.number()}])[0]')} | plain }}}}"


def value_from_data(c):
    data = c.file(f"{c.word()}.csv", c.number())
    return f"{{{{ {c.result(f'int(open({data!r}).read())')} | plain }}}}"


def value_set_above(c):
    name = c.name()
    c.head.append(f"{{% set {name} = {c.result()} % 10000000000 %}}")
    return f"{{{{ {name} | plain }}}}"


def value_named_like_a_column(c):
    name, rows = c.name(), c.name()
    c.code(f"@experiment\ndef {name}():\n    return {c.number()}  # {c.word()}")
    c.code(f"@experiment\ndef {rows}():\n    return [{{'{name}': 1}}]")
    c.head.append(f'{{{{ table({rows}, columns={{"{name}": "Score"}}) }}}}')
    return f"{{{{ {name} | plain }}}}"


def claim(c):
    return f"{{% claim {c.result()} > 0 %}}{c.word()}{{% endclaim %}}"


def formula(c):
    return rf"$\text{{{c.word()}}} = \val{{{c.result()} | plain}}$"


def picture(c):
    return f"![{c.word()}]({c.file(f'{c.word()}.svg', PICTURE)})"


def download(c):
    return f"[{c.word()}]({c.file(f'{c.word()}.csv', c.number())})"


def footnote(c):
    name = c.name()
    c.foot.append(f"[^{name}]: {value(c)}\n\n    {c.word()}")
    return f"noted[^{name}]"


def short_footnote(c):
    return f"noted^[{c.word()}]"


def citation(c):
    key = c.name()
    c.setting('bibliography = "refs.bib"')
    entry = f"@book{{{key}, author={{Ann Lee}}, title={{{{{c.word()}}}}}, year=2001}}\n"
    c.files["refs.bib"] += entry
    return f"[@{key}, p. 4]"


# Constructs that take lines of their own.


def heading(c):
    return f"## On {c.word()}"


def markdown_table(c):
    return f"| {c.word()} |\n|---|\n| {value(c)} |"


def table(c):
    rows = c.result(f"[{{'{c.word()}': {c.number()}}}]")
    return f'{{{{ table({rows}, id="{c.word()}", caption="{c.word()}") }}}}'


def chart(c):
    name = c.chart()
    return f'{{{{ chart("{name}", caption="{c.word()}") }}}}\n\nSee {{{{ ref("{name}") }}}}.'


def explorer(c):
    counts = f"true_positives=[2, 1], false_positives=[2, 1], positives=2, negatives={c.number()}"
    cuts = c.result(f"dict(thresholds=[0, 1], {counts})")
    return f'{{{{ explorer("threshold", {cuts}, chart="{c.chart()}") }}}}'


def listing(c):
    module, function = c.name(), c.word()
    c.code(f"def {function}():\n    return {c.number()}", f"{module}.py")
    return f'{{{{ listing("{module}.{function}") }}}}'


def fence(c):
    return f"```python\n{c.word()} = 1\n```"


def running_fence(c):
    name = c.word()
    return f"```python run\n{name} = {c.result()}\nprint({name})\n```\n\nSo {{{{ {name} }}}}."


def hidden_fence(c):
    return f"```python run hide-code\nprint({c.number()})\n```"


def definition(c):
    return f"::: definition {c.word()}\n{c.word()}\n:::"


def open_quiz(c):
    return f"::: quiz\n{c.word()}?\n\n- [x] {value(c)}\n  > {c.word()}\n- [ ] No\n:::"


def html(c):
    return f'<div title="{c.word()}">\n\n{c.word()}\n\n</div>'


def raw(c):
    return f"{{% raw %}}{{{{ {c.word()} }}}}{{% endraw %}}"


def lists(c):
    return f"{c.word()}\n: {c.word()}\n\nTo do:\n\n- [x] {c.word()}"


def equation(c):
    label = c.word()
    return rf"$$ \text{{{c.word()}}} \label{{{label}}} $$" + f"\n\nBy \\eqref{{{label}}}."


def theorem(c):
    name = c.word()
    return f'::: theorem {c.word()} {{#{name}}}\n{c.word()}\n:::\n\nBy {{{{ ref("{name}") }}}}.'


def figure(c):
    return f"{picture(c)}{{#{c.word()} width=50%}}"


def diagram(c):
    return f"```mermaid\nflowchart LR\n  {c.word()} --> end_\n```"


def video(c):
    return f'{{{{ video("https://example.org/{c.word()}", title="{c.word()}") }}}}'


# What a construct can stand in.


def in_list(c, text):
    return "Steps:\n\n1. First\n\n" + textwrap.indent(text, "   ")


def in_quotation(c, text):
    return textwrap.indent(text, "> ", lambda line: True)


def in_callout(c, text):
    return f"::: note\n{text}\n:::"


def in_exercise(c, text):
    return f"::: exercise Try it\nA task.\n\n{text}\n:::"


def in_fold(c, text):
    return f"::: details More\n{text}\n:::"


def in_tabs(c, text):
    return f"::: tabs\n::: tab One\nNothing.\n:::\n::: tab Two\n{text}\n:::\n:::"


def in_own_block(c, text):
    c.files["templates/blocks/lab.html"] = "<div>{{ title }}{{ body }}</div>"
    return f"::: lab\n{text}\n:::"


def in_loop(c, text):
    return f"{{% for _ in [1] %}}\n{text}\n{{% endfor %}}"


def in_branch(c, text):
    return f"{{% if false %}}\nNever.\n{{% else %}}\n{text}\n{{% endif %}}"


def in_macro(c, text):
    name = c.name()
    c.head.append(f"{{% macro {name}() %}}\n{text}\n{{% endmacro %}}")
    return f"{{{{ {name}() }}}}"


def in_include(c, text):
    name = c.file(f"{c.name()}.md", text + "\n")
    return f'{{% include "{name}" %}}'


def in_import(c, text):
    name = c.name()
    c.file(f"{name}.md", f"{{% macro part() %}}\n{text}\n{{% endmacro %}}\n")
    c.head.append(f'{{% import "{name}.md" as {name} with context %}}')
    return f"{{{{ {name}.part() }}}}"


# Where an answer can stand.


def solution(c, text):
    return f"::: solution\n{text}\n:::"


def why_of_choice(c, text):
    return f"::: quiz graded\nWhich?\n\n- [x] Tea\n  > As {text}\n- [ ] Milk\n:::"


def why_of_number(c, text):
    asked = "It was {{ given(3) }}, so how many?"
    return f"::: quiz graded\n{asked}\n\nanswer: {value(c)}\n> As {text}\n:::"


def computed_key(c, text):
    key = f"[{{{{ {c.result()} > 0 }}}}]"
    return f"::: quiz graded multiple\nWhich?\n\n- {key} Tea\n- [ ] Milk\n  > As {text}\n:::"


BASIC_INLINE = [
    words, value, pinned_value, value_from_helpers, value_from_library, value_from_data,
    value_set_above, value_named_like_a_column, claim, formula, picture, download, footnote,
]  # fmt: skip
BASIC_BLOCKS = [
    heading, markdown_table, table, chart, explorer, listing, fence, running_fence, hidden_fence,
    definition, open_quiz, html, raw,
]  # fmt: skip
INLINE = [*BASIC_INLINE, short_footnote, citation]
BLOCKS = [*BASIC_BLOCKS, lists, equation, theorem, figure, diagram, video]
BASIC_NESTS = [in_callout, in_exercise, in_loop, in_branch]
NESTS = [
    *BASIC_NESTS, in_list, in_quotation, in_fold, in_tabs, in_own_block, in_macro, in_include,
    in_import,
]  # fmt: skip


def place(c, reader, construct, steps):
    c.reader, c.recipe = reader, " < ".join(step.__name__ for step in (construct, *steps))
    text = construct(c)
    for step in steps:
        text = step(c, text)
    c.body += [text, "Next."]


def compose(random, inline, blocks, nests):
    """Every construct in an answer, and some of them in the open and in a draft."""

    def nesting():
        return random.sample(nests, random.randint(0, 2))

    c = Course()
    everything = inline + blocks
    plan = [(PUBLIC, construct, nesting()) for construct in random.sample(everything, 8)]
    for construct in everything:
        inner = nesting()
        if construct in (running_fence, hidden_fence):
            # A macro that only a solution calls may hold no fence that runs.
            inner = [nest for nest in inner if nest not in (in_macro, in_import)]
        plan.append((ANSWER, construct, [*inner, solution, *nesting()]))
    for why in (why_of_choice, why_of_number, computed_key):
        plan += [(ANSWER, construct, [why, *nesting()]) for construct in random.sample(inline, 2)]
    random.shuffle(plan)
    for entry in plan:
        place(c, *entry)
    c.close()

    c.reader, c.recipe = DRAFT, "a draft's name"
    c.open(f"02-{c.word()}", f"---\ndraft: true\nsummary: {c.word()}\n---\n# On {c.word()}")
    for construct in random.sample(everything, 4):
        place(c, DRAFT, construct, nesting())
    c.close()
    return c


def sightings(canaries, site):
    """For each canary that is in a site, the first file that holds it or is named after it."""
    found = {}
    for name, content in unpacked(site).items():
        text = name.encode() + b"\n" + content
        found = {canary: name for canary in canaries if canary.encode() in text} | found
    return found


def leaked(canaries, site):
    return {canaries[canary]: name for canary, name in sightings(canaries, site).items()}


def lost(canaries, site):
    return {canaries[canary] for canary in canaries.keys() - sightings(canaries, site).keys()}


def seeded(examples):
    """A failure names the constructs at fault, and shrinking it would take minutes."""
    return settings(max_examples=examples, phases=[Phase.generate])


def hold_to_its_canaries(course):
    public, answers, drafts = course.canaries.values()
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder).write(course.files)
        # The instructor's comes first, so that the cache holds all that could leak.
        project.build("--edition", "instructor")
        preview = Options(project.course, project.folder / "preview", drafts=True)
        build(preview, Progress())
        project.build()

        assert leaked(answers | drafts, project.site) == {}
        assert lost(public, project.site) == set()
        assert lost(public | answers, project.folder / "site-instructor") == set()
        assert lost(drafts, preview.out) == set()


@seeded(2)
@given(st.randoms(use_true_random=True))
def test_basic_constructs_keep_their_answers(random):
    hold_to_its_canaries(compose(random, BASIC_INLINE, BASIC_BLOCKS, BASIC_NESTS))


@seeded(4)
@given(st.randoms(use_true_random=True))
def test_all_constructs_keep_their_answers_however_they_nest(random):
    require(find_spec("mermaidx"), "needs mermaidx: install the diagrams extra")
    hold_to_its_canaries(compose(random, INLINE, BLOCKS, NESTS))


CHOICES = [
    "{{ %s }}",
    "About **{{ %s | number(2) }}** cups",
    r"$x = \val{%s | number(1)}$",
    "{{ (%s / 10) | percent }}",
]


@pytest.mark.parametrize("nests", [BASIC_NESTS, NESTS], ids=["basic", "all"])
@seeded(3)
@given(random=st.randoms(use_true_random=True))
def test_no_byte_tells_which_graded_choice_is_computed_and_right(nests, random):
    options = [3.5, 4.5, 6.5]
    questions = [(form, random.sample(nests, random.randint(0, 2))) for form in CHOICES]
    sites = []
    with tempfile.TemporaryDirectory() as folder:
        for right in random.sample(options, 2):
            c = Course()
            c.code(f"@experiment\ndef middle():\n    return {right}")
            c.code("@experiment\ndef cups():\n    return 7")
            c.file("expected.toml", f"middle = {right}\ncups = 7\n")
            c.body.append("We drank {{ cups }}.")
            for form, steps in questions:
                lines = [
                    f"- [x] {form % 'middle'}\n  > Yes."
                    if option == right
                    else f"- [ ] {form % f'given({option})'}"
                    for option in options
                ]
                quiz = "\n".join(["::: quiz graded", "Which?", "", *lines, ":::"])
                place(c, PUBLIC, lambda c, quiz=quiz: quiz, steps)
            c.close()
            project = Project(folder).write(c.files)
            project.build()
            assert all(str(option) in project.page().main.text for option in options)
            sites.append(unpacked(project.site))
            shutil.rmtree(project.site)
    first, second = sites
    assert [name for name in first | second if first.get(name) != second.get(name)] == []
