"""What Jinja's syntax tree says of a lesson's tags: their names, and the results behind those."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.parser import Parser

from engine.markup.placeholders import CLAIM_END, END, LINE

if TYPE_CHECKING:
    from engine.markup.template import Template

CALLS = ("table", "chart", "explorer", "listing", "ref", "video", "given")
_ORDERINGS = ("lt", "lteq", "gt", "gteq")
_LONGEST_SPELLING = 300

Scope = dict[str, list[str]]
"""The outside names, such as those of results, behind each name that the lesson has made."""


class Expression(NamedTuple):
    text: str
    """With what `set` gave each name written out, so that it leads to results."""
    line: int
    roots: tuple[str, ...]
    """The outside names that its value can come from."""
    aliases: dict[str, tuple[str, ...]]
    """Those behind each of the lesson's own names in `text`. A macro's parameter has none."""


class InvalidJinja(Exception):
    """Its arguments are the source line, and Jinja's own message."""


class Expressions:
    """Parses a template, and adds the calls through which a page learns what each tag shows."""

    def __init__(
        self, template: "Template", *, has_fences: bool, for_answers: Collection[str] = ()
    ) -> None:
        """A `set` or a macro that is named in `for_answers` is dropped if nothing else uses it."""
        self.shown: list[Expression] = []
        self.names: set[str] = set()
        self.strings: set[str] = set()
        self.trees = [_parse(text, above, template.lines) for above, text in template.texts]
        if for_answers:
            _drop_unused(self.trees, set(for_answers))
        self._template = template
        self._has_fences = has_fences
        self._in_answers: set[str] = set()
        self._ever: defaultdict[str, set[str]] = defaultdict(set)
        """All that a name is made from, anywhere in the lesson."""
        self._spellings: dict[str, str] = {}
        self._assigned: set[str] = set()
        self._marks_lines = True
        stored = (node for tree in self.trees for node in tree.find_all(nodes.Name))
        self._bindings = Counter(node.name for node in stored if node.ctx != "load")
        self.trees[0].body = self._visit(self.trees[0].body, {})

    def behind(self, names: Iterable[str] = ()) -> set[str]:
        """All that these names and the answers' own could be made from."""
        found: set[str] = set()
        waiting = [*names, *self._in_answers]
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += self._ever.get(name, ())
        return found

    def _visit(
        self, body: list[nodes.Node], scope: Scope, *, maybe: bool = False
    ) -> list[nodes.Node]:
        return [each for node in body for each in self._statement(node, scope, maybe)]

    def _statement(self, node: nodes.Node, scope: Scope, maybe: bool) -> list[nodes.Node]:
        """`maybe` is true in a branch, which may leave a name as it was."""
        tag = self._template.tags.get(node.lineno)
        if isinstance(node, nodes.Output):
            node.nodes = [self._output(child, scope) for child in node.nodes]
            return [node]
        if isinstance(node, nodes.If):
            self._condition(node, scope)
            for field in ("body", "elif_", "else_"):
                setattr(node, field, self._visit(getattr(node, field), scope, maybe=True))
            return [node]
        if isinstance(node, nodes.Include | nodes.Import | nodes.FromImport) and tag:
            tree = self.trees[tag.file]
            tree.body = self._visit(tree.body, dict(scope))
            node.template = _call("_file", nodes.Const(tag.file))
            return [node]
        inner = dict(scope)
        if isinstance(node, nodes.Assign):
            self._spell(node, scope)
            self._bind(node.target, node.node, scope, scope, maybe)
        elif isinstance(node, nodes.For):
            self._bind(node.target, node.iter, scope, inner)
            inner["loop"] = self._roots(node.iter, scope)
            node.else_ = self._visit(node.else_, dict(scope))
        elif isinstance(node, nodes.With):
            for target, value in zip(node.targets, node.values, strict=True):
                self._bind(target, value, scope, inner)
        elif isinstance(node, nodes.AssignBlock):
            self._bind(node.target, nodes.List(node.body), scope, scope, maybe)
        elif isinstance(node, nodes.Macro | nodes.CallBlock):
            name = getattr(node, "name", "caller")
            self._ever[name].update(_names(node))
            for parameter in node.args:
                inner[parameter.name] = []
                self._ever[parameter.name].add(f"{name}()")
        for field, value in node.iter_fields(
            exclude=("body", "else_", "target", "targets", "args")
        ):
            if isinstance(value, list):
                value[:] = [self._read(item) for item in value if isinstance(item, nodes.Expr)]
            elif isinstance(value, nodes.Expr):
                setattr(node, field, self._read(value))
        if hasattr(node, "body"):
            # Text that is kept as a value must hold nothing that the author did not type.
            marks, self._marks_lines = self._marks_lines, not isinstance(node, nodes.AssignBlock)
            node.body = self._visit(node.body, inner)
            self._marks_lines = marks
        return [node, *self._after_fence(node, scope)]

    def _output(self, node: nodes.Expr, scope: Scope) -> nodes.Expr:
        if isinstance(node, nodes.TemplateData):
            node.data = self._with_lines(node) if self._marks_lines else node.data
        elif not _calls(node, "_claim_start"):
            text = self._template.tags[node.lineno].text
            return _call("_show", *self._noted(node, text, scope), line=node.lineno)
        return node

    def _condition(self, node: nodes.If, scope: Scope) -> None:
        if isinstance(node.test, nodes.Call) and _calls(node.test, "_claim"):
            condition, has_else = node.test.args
            text = self._template.tags[node.lineno].text.removeprefix("claim").strip()
            node.test.args = [*self._noted(condition, text, scope), has_else]
            node.test.set_lineno(node.lineno)
        elif isinstance(node.test, nodes.Expr):
            node.test = self._read(node.test)

    def _noted(self, node: nodes.Expr, text: str, scope: Scope) -> list[nodes.Expr]:
        """The expression's number, its value, and the values of the lesson's own names in it."""
        own = [name for name in _names(node) if name in scope]
        text, words = self._spelt_out(text, own)
        aliases = {word: tuple(scope[word]) for word in words if word in scope}
        line = self._template.tags[node.lineno].line
        self.shown.append(Expression(text, line, tuple(self._roots(node, scope)), aliases))
        values = nodes.List([nodes.Name(name, "load") for name in aliases])
        return [nodes.Const(len(self.shown) - 1), self._read(node), values]

    def _read(self, node: nodes.Expr) -> nodes.Expr:
        """Note an expression's names. A fence's variable is looked up as the page goes."""
        tag = self._template.tags.get(node.lineno)
        names = _names(node)
        strings = {
            found.value.rpartition(".")[2]
            for found in _all(node)
            if isinstance(found, nodes.Const) and isinstance(found.value, str)
        }
        self.names.update(names)
        self.strings.update(filter(str.isidentifier, strings))
        for call in _all(node):
            if isinstance(call, nodes.Call):
                called = getattr(call.node, "name", None) or getattr(call.node, "attr", "")
                self._ever[f"{called}()"].update(names)
                strings.add(called)
        if tag and tag.answer:
            self._in_answers.update(names, filter(str.isidentifier, strings))
        return _with_current(node, tag.answer) if tag and self._has_fences else node

    def _roots(self, node: nodes.Node, scope: Scope) -> list[str]:
        return list(
            dict.fromkeys(root for name in _names(node) for root in scope.get(name, [name]))
        )

    def _bind(
        self, target: nodes.Node, value: nodes.Node, scope: Scope, into: Scope, maybe: bool = False
    ) -> None:
        roots = self._roots(value, scope)
        # `rows.append(x)` and `state.total = x` add to what an older name holds.
        filled = [target.name] if isinstance(target, nodes.NSRef) else []
        if isinstance(value, nodes.Call) and isinstance(value.node, nodes.Getattr):
            filled += [name for name in _names(value.node) if name in scope]
        for name in filled:
            scope.get(name, []).extend(root for root in roots if root not in scope[name])
            self._ever[name].update(_names(value))
        for stored in _all(target):
            if isinstance(stored, nodes.Name):
                into[stored.name] = [*(scope.get(stored.name, []) if maybe else []), *roots]
                self._ever[stored.name].update(_names(value))

    def _spell(self, node: nodes.Assign, scope: Scope) -> None:
        if isinstance(node.target, nodes.Name) and node.target.name != "_":
            self._assigned.add(node.target.name)
            if self._bindings[node.target.name] == 1:
                typed = self._template.tags[node.lineno].text.partition("=")[2].strip()
                text, _ = self._spelt_out(typed, _names(node.node))
                is_path = re.fullmatch(r"[\w.\[\]]+", text)
                self._spellings[node.target.name] = text if is_path else f"({text})"

    def _spelt_out(self, text: str, names: list[str]) -> tuple[str, list[str]]:
        """And the names that are then in it."""
        if self._spellings.keys().isdisjoint(names):
            return text, names
        longer = "".join(
            self._spellings.get(t, t) if is_name else t for t, is_name in _tokens(text)
        )
        if len(longer) > _LONGEST_SPELLING:
            return text, names
        return longer, [token for token, is_name in _tokens(longer) if is_name]

    def _after_fence(self, node: nodes.Node, scope: Scope) -> Iterator[nodes.Node]:
        """A fence's variable takes over from a `set` of the same name above it."""
        if isinstance(node, nodes.Assign) and _calls(node.node, "_ran"):
            for name in sorted(self._assigned & scope.keys()):
                arguments = (nodes.Name("_", "load"), nodes.Const(name), nodes.Name(name, "load"))
                value = _call("_changed", *arguments)
                yield nodes.Assign(nodes.Name(name, "store"), value).set_lineno(node.lineno)

    def _with_lines(self, node: nodes.TemplateData) -> str:
        lines, (*whole, last) = self._template.lines, node.data.split("\n")
        marked = (
            f"{text}{LINE}{lines[node.lineno - 1 + n]}{END}" if text.strip() or not n else text
            for n, text in enumerate(whole)
        )
        return "\n".join([*marked, last])


def file_named(tag: str) -> str:
    """By an `include` or an `import`. Raises ValueError with the next step."""
    try:
        statement = _syntax().parse(tag).body[0]
    except (jinja2.TemplateSyntaxError, RecursionError):
        statement = None
    name = getattr(statement, "template", None)
    if isinstance(statement, nodes.Extends):
        raise ValueError('a lesson extends no template. Write {% include "shared/text.md" %}.')
    if not (isinstance(name, nodes.Const) and isinstance(name.value, str)):
        example = '{% include "shared/text.md" %} or {% import "shared/macros.md" as macros %}'
        raise ValueError(f"this must name one file, in quotes. Write {example}.")
    return name.value


def syntax_problem(message: str) -> str:
    if re.fullmatch(r"expected token '(\)|end of print statement)', got ':'", message):
        return "format codes such as :.2f don't work here. Write {{ x | number(2) }}."
    message = re.sub(r"expected token '(\)|end of print statement)', got", "unexpected", message)
    return f"this Jinja is not valid: {message.rstrip('.')}. Mend it, or put it in backticks."


class _Claim(Extension):
    tags = {"claim"}  # noqa: RUF012 - Jinja declares it as an instance attribute

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        condition = parser.parse_expression()
        body = parser.parse_statements(("name:else", "name:endclaim"))
        has_else = next(parser.stream).value == "else"
        other = parser.parse_statements(("name:endclaim",), drop_needle=True) if has_else else []
        for comparison in list(_all(condition)):
            if isinstance(comparison, nodes.Compare) and comparison.ops[0].op in _ORDERINGS:
                sides: list[nodes.Compare | nodes.Operand] = [comparison, *comparison.ops]
                for side in sides:
                    side.expr = nodes.Filter(side.expr, "_ordered", [], [], None, None)

        def marked(branch: list[nodes.Node]) -> list[nodes.Node]:
            start, end = _call("_claim_start"), nodes.TemplateData(CLAIM_END)
            return [nodes.Output([start]), *branch, nodes.Output([end])]

        test = _call("_claim", condition, nodes.Const(has_else))
        return nodes.If(test, marked(body), [], marked(other)).set_lineno(line)


@functools.cache
def _syntax() -> jinja2.Environment:
    return jinja2.Environment(extensions=[_Claim], keep_trailing_newline=True)


def _parse(text: str, above: int, lines: list[int]) -> nodes.Template:
    try:
        tree = _syntax().parse(text)
        everything = list(tree.find_all(nodes.Node))
    except jinja2.TemplateSyntaxError as error:
        raise InvalidJinja(lines[above + error.lineno - 1], error.message or "") from None
    except RecursionError:
        raise InvalidJinja(lines[above], "an expression or a block nests too deep") from None
    for node in everything:
        node.lineno = (node.lineno or 1) + above
        # Called names are ours, so that a result may still be named `table` or `chart`.
        if isinstance(node, nodes.Call) and getattr(node.node, "name", "") in CALLS:
            node.node.name = f"_{node.node.name}"  # type: ignore[attr-defined]
    return tree


def _drop_unused(trees: list[nodes.Template], names: set[str]) -> None:
    def uses(node: nodes.Node) -> Iterator[str]:
        for found in _all(node):
            if isinstance(found, nodes.Name) and found.ctx == "load":
                yield found.name
            elif isinstance(found, nodes.Getattr):  # It may be an imported file's.
                yield found.attr
            elif isinstance(found, nodes.FromImport):
                yield from (name if isinstance(name, str) else name[0] for name in found.names)

    counts = Counter(name for tree in trees for name in uses(tree))
    for tree in trees:
        for node in reversed(list(tree.body)):
            targets = [node.name] if isinstance(node, nodes.Macro) else []
            if isinstance(node, nodes.Assign | nodes.AssignBlock):
                targets = [each.name for each in _all(node.target) if isinstance(each, nodes.Name)]
            if names.intersection(targets) and not any(counts[name] for name in targets):
                counts.subtract(uses(node))
                tree.body = [other for other in tree.body if other is not node]


def _all(node: nodes.Node) -> Iterator[nodes.Node]:
    yield node
    yield from node.find_all(nodes.Node)


def _names(node: nodes.Node) -> list[str]:
    """That it reads, less the calls that we put in."""
    read = (n.name for n in _all(node) if isinstance(n, nodes.Name) and n.ctx == "load")
    return [
        name
        for name in dict.fromkeys(read)
        if name.removeprefix("_") not in _OURS or name[0] != "_"
    ]


_OURS = (*CALLS, "formula", "ran", "claim", "claim_start")


def _tokens(text: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a variable, as opposed to a field, a filter or a keyword argument."""
    tokens = [(kind, value) for _, kind, value in _syntax().lex(f"{{{{ {text} }}}}")][2:-2]
    solid = [(n, value) for n, (kind, value) in enumerate(tokens) if kind != "whitespace"]
    padded = ["", *(value for _, value in solid), ""]
    variables = {
        n
        for at, (n, _) in enumerate(solid)
        if padded[at] not in (".", "|") and padded[at + 2] != "="
    }
    return ((value, kind == "name" and n in variables) for n, (kind, value) in enumerate(tokens))


def _with_current(node: nodes.Expr, answer: int) -> nodes.Expr:
    if isinstance(node, nodes.Name) and _names(node):
        return _call("_current", node, nodes.Const(answer), line=node.lineno)
    for field, value in node.iter_fields():
        if isinstance(value, list):
            value[:] = [_with_current(item, answer) for item in value]
        elif isinstance(value, nodes.Node):
            setattr(node, field, _with_current(value, answer))  # type: ignore[arg-type]
    return node


def _call(name: str, *arguments: nodes.Expr, line: int | None = None) -> nodes.Call:
    return nodes.Call(nodes.Name(name, "load"), list(arguments), [], None, None, lineno=line)


def _calls(node: nodes.Node, name: str) -> bool:
    return isinstance(node, nodes.Call) and getattr(node.node, "name", "") == name
