"""Parse the Jinja of lessons, which has `claim` and our own calls."""

import functools
import re
from collections.abc import Iterator

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from engine.markup.placeholders import CLAIM_END

CALLS = ("table", "chart", "explorer", "listing", "ref", "video", "given")
_OURS = {f"_{name}" for name in (*CALLS, "formula", "ran", "claim", "claim_start")}
_ORDERINGS = ("lt", "lteq", "gt", "gteq")


class InvalidJinja(Exception):
    """Its arguments are the source line, and the next step."""


def parse(text: str, above: int, lines: list[int]) -> nodes.Template:
    """Its line numbers start after `above`. `lines` has the source line of each."""
    try:
        tree = _environment().parse(text)
    except jinja2.TemplateSyntaxError as error:
        problem = syntax_problem(error.message or "")
        raise InvalidJinja(lines[above + error.lineno - 1], problem) from None
    except RecursionError:
        raise InvalidJinja(
            lines[above], "this lesson's Jinja nests too deep. Flatten it."
        ) from None
    for node in within(tree):
        node.lineno = (node.lineno or 1) + above
        # Called names are ours, so that a result may still be named `table` or `chart`.
        called = node.node if isinstance(node, nodes.Call) else None
        if isinstance(called, nodes.Name) and called.name in CALLS:
            called.name = f"_{called.name}"
    return tree


def syntax_problem(message: str) -> str:
    if re.fullmatch(r"expected token '(\)|end of print statement)', got ':'", message):
        return "format codes such as :.2f don't work here. Write {{ x | number(2) }}."
    message = re.sub(r"expected token '(\)|end of print statement)', got", "unexpected", message)
    return f"this Jinja is not valid: {message.rstrip('.')}. Mend it, or put it in backticks."


def file_named(tag: str) -> str:
    """By an `include` or an `import`. Raises ValueError with the next step."""
    try:
        statement = _environment().parse(tag).body[0]
    except (jinja2.TemplateSyntaxError, RecursionError):
        statement = None
    name = getattr(statement, "template", None)
    if isinstance(statement, nodes.Extends):
        raise ValueError('a lesson extends no template. Write {% include "shared/text.md" %}.')
    if not (isinstance(name, nodes.Const) and isinstance(name.value, str)):
        example = '{% include "shared/text.md" %} or {% import "shared/macros.md" as macros %}'
        raise ValueError(f"this must name one file, in quotes. Write {example}.")
    return name.value


def tokens(expression: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a variable, as opposed to a field, a filter or a keyword."""
    found = [token[1:] for token in _environment().lex(f"{{{{ {expression} }}}}")]
    solid = [n for n, (kind, _) in enumerate(found) if kind != "whitespace"]
    variables = {
        n
        for before, n, after in zip(solid, solid[1:], solid[2:], strict=False)
        if found[n][0] == "name" and found[before][1] not in (".", "|") and found[after][1] != "="
    }
    return ((found[n][1], n in variables) for n in range(solid[1], solid[-2] + 1))


def within(node: nodes.Node) -> Iterator[nodes.Node]:
    """The node and all below it, in the order that they are typed."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(list(node.iter_child_nodes()))


def names_read(node: nodes.Node) -> list[str]:
    read = (each.name for each in within(node) if type(each) is nodes.Name and each.ctx == "load")
    return [name for name in dict.fromkeys(read) if name not in _OURS]


def call(name: str, *arguments: nodes.Expr, line: int | None = None) -> nodes.Call:
    return nodes.Call(nodes.Name(name, "load"), list(arguments), [], None, None, lineno=line)


def calls(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Call) and getattr(node.node, "name", "") == name


class _Claim(Extension):
    tags = {"claim"}  # noqa: RUF012 - Jinja declares it as an instance attribute

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        condition = parser.parse_expression()
        body = parser.parse_statements(("name:else", "name:endclaim"))
        has_else = next(parser.stream).value == "else"
        other = parser.parse_statements(("name:endclaim",), drop_needle=True) if has_else else []
        for comparison in list(within(condition)):
            if isinstance(comparison, nodes.Compare) and comparison.ops[0].op in _ORDERINGS:
                sides: list[nodes.Compare | nodes.Operand] = [comparison, *comparison.ops]
                for side in sides:
                    side.expr = nodes.Filter(side.expr, "_ordered", [], [], None, None)

        def marked(branch: list[nodes.Node]) -> list[nodes.Node]:
            start, end = call("_claim_start"), nodes.TemplateData(CLAIM_END)
            return [nodes.Output([start]), *branch, nodes.Output([end])]

        test = call("_claim", condition, nodes.Const(has_else))
        return nodes.If(test, marked(body), [], marked(other)).set_lineno(line)


@functools.cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(extensions=[_Claim], keep_trailing_newline=True)
