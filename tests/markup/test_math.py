"""LaTeX to MathML: numbers, references, macros, values and the commands that math-core lacks."""

import random
import re
import subprocess
import sys
import time

import pytest
from bs4 import BeautifulSoup

from engine.markup.math import ENVIRONMENTS, Formulas, Label, macro_problem, split_values


def lesson(**macros):
    return Formulas(
        macros,
        anchor=lambda name: f"eq-{name}\ufdd0",
        reference=lambda name, bracketed: f"\ufdd1{name}:{bracketed}\ufdd2",
    )


def html(latex, formulas=None, *, display=True, values=()):
    return (formulas or lesson()).typeset(latex, display=display, values=values).html


def soup(markup):
    return BeautifulSoup(markup, "html.parser")


def text(element):
    return element.get_text().replace("\xa0", " ")


def rows(markup):
    return [text(row) for row in soup(markup).mtable.find_all("mtr", recursive=False)]


def environment(name, content):
    return rf"\begin{{{name}}}{content}\end{{{name}}}"


def test_numbers_run_through_one_lesson():
    formulas = lesson()
    expected = [
        (environment("equation", "a"), ["a(1)"]),
        (
            environment("align", r"a&=b\\c&=d\nonumber\\e\tag{A}\\f\\"),
            ["a=b(2)", "c=d", "e(A)", "f(3)"],
        ),
        (environment("gather*", r"a\\b\tag*{B}"), ["a", "bB"]),
        (environment("eqnarray", r"a&=&b\notag\\[2pt]&<&c"), ["a=b", "<c(4)"]),
        (environment("multline", r"a\label{m}\\b"), ["a", "b(5)"]),
        (environment("alignat", r"{2}a&=b&c&=d"), ["a=bc=d(6)"]),
        (environment("equation", environment("split", r"a&=b\\&=c")), ["a=b=c(7)"]),
        (environment("aligned", r"a&=b\tag{C}\\&=c"), ["a=b=c(C)"]),
        (environment("aligned", r"a&=b\\&=c"), ["a=b", "=c"]),
        (environment("align", r"a\\b") + r"\label{whole}", ["ab(8)"]),
        (environment("align*", r"a\\b\label{asked}"), ["a", "b(9)"]),
        (r"a \label{plain}", ["a(10)"]),
    ]
    assert [(latex, rows(html(latex, formulas))) for latex, _ in expected] == expected
    assert rows(html(environment("equation", "a"))) == ["a(1)"]


def test_each_label_marks_its_own_row():
    matrix = environment("pmatrix", r"1\\2")
    latex = environment(
        "align", rf"a\\ {matrix}\label{{e:x_1}}\\ c\label{{b}}\tag{{i<j}}\label{{c}}"
    )
    typeset = lesson().typeset(latex, display=True)
    assert typeset.labels == (
        Label("e:x_1", "2", "eq-e:x_1\ufdd0"),
        Label("b", "i<j", "eq-b\ufdd0"),
        Label("c", "i<j", "eq-c\ufdd0"),
    )
    page = soup(typeset.html)
    assert text(page.find(id="eq-e:x_1\ufdd0")) == "(12)(2)"
    assert page.find(id="eq-c\ufdd0").find_parent("mtr")["id"] == "eq-b\ufdd0"
    assert "(i&lt;j)" in typeset.html


def test_references_stand_in_text_elements():
    page = soup(html(r"a \overset{\eqref{one}}{=} b \text{ by \ref{two}}"))
    texts = [text(element) for element in page.find_all("mtext")]
    assert texts == ["\ufdd1one:True\ufdd2", " by ", "\ufdd1two:False\ufdd2"]


@pytest.mark.parametrize(
    ("latex", "lines"),
    [
        (r"x = 1 \\ 2y = 3", ["x=1", "2y=3"]),
        (r"x &= 1 \cr &= y \\", ["x=1", "=y"]),
        (r"x \\[1.5em] y \\[a,b]", ["x", "y", "[a,b]"]),
        (r"\boxed{x \newline y}", ["x", "y"]),
        (r"\left( x \\ y \right)", ["x", "y"]),
    ],
)
def test_lines_stay_apart(latex, lines):
    assert rows(html(latex)) == lines


@pytest.mark.parametrize(
    ("latex", "same"),
    [
        (r"\mbox{a b}", r"\text{a b}"),
        (r"\pmb{x}\mathbbm{1}", r"\boldsymbol{x}\mathbb{1}"),
        (r"\boldsymbol{0}", r"\mathbf{0}"),
        (r"\bm\hat x", r"\boldsymbol{\hat{x}}"),
        (r"\color{#FF0000}x", r"\color{red}x"),
        (r"\textcolor{darkgreen}{x}y", r"{\color[HTML]{006400}x}y"),
        (r"\sum_{\substack{a\\b}}", r"\sum_{\begin{subarray}{c}a\\b\end{subarray}}"),
        (r"\text{if $x>0$ or \(y\)}", r"{\text{if }{x>0}\text{ or }y}"),
        (r"\text{\bf a}", r"\textbf{a}"),
        (r"\left< x \right> \big{(}", r"\left\langle x \right\rangle \big("),
        (environment("array", r"{@{}*{2}{c}|l}a&b&c"), environment("array", "{cc|l}a&b&c")),
        (environment("aligned", "[t]a&b"), environment("aligned", "a&b")),
        ("a % b\n+ \\text{c}", r"a + \text{c}"),
    ],
)
def test_other_spellings(latex, same):
    assert html(latex) == html(same)


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"\text{learning_rate ^ R&D #1}", "learning_rate ^ R&D #1"),
        (r"\text{95% sure}", "95% sure"),
        (r"\text{95\% of \$ 5}", "95% of $ 5"),
        (r"\text{<b>caf\'{e}}", "<b>cafe\N{COMBINING ACUTE ACCENT}"),
    ],
)
def test_text_is_shown_as_typed(latex, shown):
    assert text(soup(html(latex))) == shown


@pytest.mark.parametrize("operator", [r"\operatorname{f}", r"\operatorname*{f}", r"\mathop{f}"])
def test_limits_go_underneath_on_request_even_inline(operator):
    assert "<munder>" in html(operator + r"\limits_x", display=False)
    assert "<munder>" not in html(operator + r"\nolimits_x")


def test_sizes_and_small_matrices():
    assert re.findall(r"font-size:(\d+)%", html(r"{\large a \normalsize b} \small c")) == [
        "120",
        "83",
        "90",
    ]
    table = soup(html(environment("smallmatrix", r"a&b\\c&d"))).mtable
    assert (table["scriptlevel"], len(table.find_all("mtd"))) == ("1", 4)


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_every_bare_environment_typesets(name):
    argument = {"array": "{c}", "alignat": "{1}", "alignedat": "{1}"}.get(name.rstrip("*"), "")
    assert [text(mi) for mi in soup(html(environment(name, argument + "x")))("mi")] == ["x"]


@pytest.mark.parametrize(
    ("definition", "use", "same"),
    [
        (r"\newcommand{\R}{\mathcal{R}}", r"\R^n", r"\mathcal{R}^n"),
        (r"\newcommand*\n[2][2]{|#2|_#1}", r"\n x + \n[1]{yz}", "|x|_2 + |yz|_1"),
        (r"\newcommand\a{x}\renewcommand\a{y}\providecommand\a{z}", r"\a", "y"),
        (r"\providecommand\sin{z}\providecommand\N{n}", r"\sin\N", r"\sin n"),
        (r"\def\p(#1,#2){#2-#1}", r"\p(a,{b,c})", "{b,c}-a"),
        (r"\def\outer#1{\def\inner##1{#1##1}}\outer a", r"\inner b", "ab"),
        (r"\let\old=\sin \renewcommand\sin{\old^2}", r"\sin x", r"\sin^2 x"),
        (r"\DeclareMathOperator{\tr}{tr}", r"\tr A", r"\operatorname{tr} A"),
        (r"\DeclareMathOperator*{\E}{\mathbb{E}}", r"\E_x", r"\mathop{\underset{x}{\mathbb{E}}}"),
        (r"\def\a{xy}", r"\frac\a\a \sqrt[3]\a \a", r"\frac{xy}{xy} \sqrt[3]{xy} xy"),
        (r"\def\a{\alpha}", r"\a b", r"\alpha b"),
        (r"\def\c#1{\color{#1f77b4}#1}", r"\c x", r"\color{#1f77b4}x"),
        (r"\newenvironment{m}{\left(}{\right)}", environment("m", "x"), r"\left(x\right)"),
    ],
)
def test_macros_last_for_the_lesson(definition, use, same):
    formulas = lesson()
    assert html(definition, formulas, display=False) == ""
    assert html(use, formulas) == html(same)


def test_lessons_share_the_courses_macros_and_nothing_else():
    macros = {"pair": "(#1,#2)", "\\one": "1"}
    first, second = lesson(**macros), lesson(**macros)
    html(r"\renewcommand\one{2}\def\mine{3}", first)
    assert html(r"\pair\one x", first) == html("(2,x)")
    assert html(r"\pair\one x", second) == html("(1,x)")
    with pytest.raises(ValueError, match="Unknown command"):
        html(r"\mine", second)


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("R", r"\mathbb{R}", ""),
        (r"\norm", r"\{#1\} \color{#f00} \#", ""),
        ("R2", "x", "letters"),
        ("", "x", "letters"),
        ("a", "{x", "braces"),
        ("a", "x}", "closes nothing"),
        ("a", "#x", "#1 to #9"),
        ("a", r"\val{x}", r"\val"),
    ],
)
def test_macro_problems(name, body, problem):
    found = macro_problem(name, body)
    assert problem in found
    assert bool(found) == bool(problem)


def test_values_are_split_out():
    latex = "\\val{n % 2} + \\val {f({1: {2}})} % \\val{gone}\n\\value \\\\val{x} \\% \\val{z}"
    assert split_values(latex) == (
        "",
        "n % 2",
        " + ",
        "f({1: {2}})",
        " % \\val{gone}\n\\value \\\\val{x} \\% ",
        "z",
        "",
    )


def test_values_go_in_as_numbers_even_through_macros():
    formulas = lesson()
    html(r"\def\twice#1{#1+#1}\def\kept{\val{a}}", formulas, values=["<data>1,5%</data>"])
    page = soup(html(r"\twice{\val{b}} \text{ of \kept}", formulas, values=["<data>7</data>"]))
    assert [text(data) for data in page.select("mn > data")] == ["7", "7", "1,5%"]


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\nosuch{x} \text{a}", r'Unknown command "\nosuch"'),
        (environment("nosuch", "x"), "Unknown environment"),
        (r"\begin{align} x \end{gather}", r'expected "\end{align}"'),
        (r"\text{a $x}", "missing"),
        (r"x \tag{1} \tag{2}", "two"),
        (r"x \label{}", "needs a name"),
        (r'\color{red" onclick="x}y', "Unknown color"),
        (r"\bbox[position:fixed]{x}", "takes a color"),
        (r"\newcommand\a[1]{#2}", "no parameter #2"),
        (r"\def\a#1{#1}\a", "lacks an argument"),
        (r"\def\a{\a}\a", "without end"),
        (r"\def\a#1{\a{#1#1}}\a x", "without end"),
        (r"\def\a{" + r"\large" * 90 + "}" + r"\a" * 100 + " x", "too far"),
        ("x" * 10_001, "too long"),
        ("{}" * 501, "too long"),
        ("{" * 490 + r"\text{a}" + "}" * 490, "too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_formulas_are_refused_quickly(latex, message):
    started = time.process_time()
    with pytest.raises(ValueError, match=re.escape(message)):
        html(latex)
    assert time.process_time() - started < 2


def test_any_jumble_typesets_whole_or_is_refused():
    pieces = re.split(
        " ",
        r"{ } {x} {x} & \\ ^ _ $ % # [ ] * 1 \text \tag \label \eqref \val{v} \def \newcommand \let"
        r" \a \frac \left( \right) \color{red} \large \mathop \limits \pmb \begin \end"
        r" \begin{align} \end{align} \begin{array} \end{array}",
    )
    chance = random.Random(7)
    typeset = 0
    for _ in range(5000):
        latex = " ".join(chance.choices([*pieces, "\n"], k=chance.randint(1, 7)))
        parts = split_values(latex)
        assert r"\val{v}".join(parts[::2]) == latex
        try:
            result = lesson().typeset(latex, display=True, values=["V"] * (len(parts) // 2))
        except ValueError:
            continue
        typeset += 1
        assert "lpslot" not in result.html, latex
        assert all(f'id="{label.anchor}"' in result.html for label in result.labels), latex
    assert typeset > 300


def test_importing_loads_no_converter():
    code = "import sys, engine.markup.math; sys.exit('math_core' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_vector_arrow_has_a_width_to_be_centred_by():
    letter, arrow = soup(html(r"\vec{w}")).mover.children
    assert (letter.text, arrow.text) == ("w", "→")
