"""What Jinja's syntax tree says of a lesson's tags: their names, and the results behind those."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from jinja2 import nodes

from engine.markup import jinja_syntax
from engine.markup.jinja_syntax import call, calls, names_read, within
from engine.markup.placeholders import END, LINE
from engine.markup.template import Template

_LONGEST_SPELLING = 300
_COLLECTIONS = (nodes.List, nodes.Dict, nodes.Tuple)
_NOT_READ = ("body", "else_", "target", "targets", "args")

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
    direct: tuple[str, ...] = ()
    """The roots that it names itself."""
    margin: str = ""
    """The indent and quotation marks of its line."""


class Expressions:
    """Parses a template, and adds the calls through which a page learns what each tag shows."""

    def __init__(
        self, template: Template, *, has_fences: bool, for_answers: Collection[str] = ()
    ) -> None:
        """A `set` or a macro that is named in `for_answers` is dropped if nothing else uses it."""
        self.shown: list[Expression] = []
        self.names: set[str] = set()
        self.strings: set[str] = set()
        self.trees = [
            jinja_syntax.parse(text, above, template.lines) for above, text in template.texts
        ]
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
            node.template = call("_file", nodes.Const(tag.file))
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
            self._ever[name].update(names_read(node))
            for parameter in node.args:
                inner[parameter.name] = []
                self._ever[parameter.name].add(f"{name}()")
        for field, value in node.iter_fields(exclude=_NOT_READ):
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
        elif not calls(node, "_claim_start"):
            text = self._template.tags[node.lineno].text
            return call("_show", *self._noted(node, text, scope), line=node.lineno)
        return node

    def _condition(self, node: nodes.If, scope: Scope) -> None:
        if isinstance(node.test, nodes.Call) and calls(node.test, "_claim"):
            condition, has_else = node.test.args
            text = self._template.tags[node.lineno].text.removeprefix("claim").strip()
            node.test.args = [*self._noted(condition, text, scope), has_else]
        elif isinstance(node.test, nodes.Expr):
            node.test = self._read(node.test)

    def _noted(self, node: nodes.Expr, text: str, scope: Scope) -> list[nodes.Expr]:
        """The expression's number, its value, and the values of the lesson's own names in it."""
        own = [name for name in names_read(node) if name in scope]
        text, words = self._spelt_out(text, own)
        aliases = {word: tuple(scope[word]) for word in words if word in scope}
        tag, roots = self._template.tags[node.lineno], tuple(self._roots(node, scope))
        direct = tuple(name for name in names_read(node) if name not in scope)
        self.shown.append(Expression(text, tag.line, roots, aliases, direct, tag.margin))
        values = nodes.List([nodes.Name(name, "load") for name in aliases])
        return [nodes.Const(len(self.shown) - 1), self._read(node), values]

    def _read(self, node: nodes.Expr) -> nodes.Expr:
        """Note an expression's names. A fence's variable is looked up as the page goes."""
        tag = self._template.tags.get(node.lineno)
        names, strings, called = names_read(node), set[str](), set[str]()
        for found in within(node):
            if isinstance(found, nodes.Const) and isinstance(found.value, str):
                strings.update(filter(str.isidentifier, [found.value.rpartition(".")[2]]))
            elif isinstance(found, nodes.Call):
                called.add(getattr(found.node, "name", None) or getattr(found.node, "attr", ""))
        self.names.update(names)
        self.strings.update(strings)
        for macro in called:
            self._ever[f"{macro}()"].update(names)
        if tag and tag.answer:
            self._in_answers.update(names, strings, called)
        return _with_current(node, tag.answer) if tag and self._has_fences else node

    def _roots(self, node: nodes.Node, scope: Scope) -> list[str]:
        return list(
            dict.fromkeys(root for name in names_read(node) for root in scope.get(name, [name]))
        )

    def _bind(
        self, target: nodes.Node, value: nodes.Node, scope: Scope, into: Scope, maybe: bool = False
    ) -> None:
        roots = self._roots(value, scope)
        # `rows.append(x)` and `state.total = x` add to what an older name holds.
        filled = [target.name] if isinstance(target, nodes.NSRef) else []
        if isinstance(value, nodes.Call) and isinstance(value.node, nodes.Getattr):
            filled += [name for name in names_read(value.node) if name in scope]
        for name in filled:
            scope.get(name, []).extend(root for root in roots if root not in scope[name])
            self._ever[name].update(names_read(value))
        for stored in within(target):
            if isinstance(stored, nodes.Name):
                into[stored.name] = [*(scope.get(stored.name, []) if maybe else []), *roots]
                self._ever[stored.name].update(names_read(value))

    def _spell(self, node: nodes.Assign, scope: Scope) -> None:
        if isinstance(node.target, nodes.Name) and node.target.name != "_":
            self._assigned.add(node.target.name)
            # Written out, a list or a dict would show the items that the page does not.
            is_collection = any(isinstance(each, _COLLECTIONS) for each in within(node.node))
            if self._bindings[node.target.name] == 1 and not is_collection:
                typed = self._template.tags[node.lineno].text.partition("=")[2].strip()
                text, _ = self._spelt_out(typed, names_read(node.node))
                is_path = re.fullmatch(r"[\w.\[\]]+", text)
                self._spellings[node.target.name] = text if is_path else f"({text})"

    def _spelt_out(self, text: str, names: list[str]) -> tuple[str, list[str]]:
        """And the names that are then in it."""
        if self._spellings.keys().isdisjoint(names):
            return text, names
        longer = "".join(
            self._spellings.get(t, t) if is_name else t for t, is_name in jinja_syntax.tokens(text)
        )
        if len(longer) > _LONGEST_SPELLING:
            return text, names
        return longer, [token for token, is_name in jinja_syntax.tokens(longer) if is_name]

    def _after_fence(self, node: nodes.Node, scope: Scope) -> Iterator[nodes.Node]:
        """A fence's variable takes over from a `set` of the same name above it."""
        if isinstance(node, nodes.Assign) and calls(node.node, "_ran"):
            for name in sorted(self._assigned & scope.keys()):
                arguments = (nodes.Name("_", "load"), nodes.Const(name), nodes.Name(name, "load"))
                value = call("_changed", *arguments)
                yield nodes.Assign(nodes.Name(name, "store"), value).set_lineno(node.lineno)

    def _with_lines(self, node: nodes.TemplateData) -> str:
        lines, (*whole, last) = self._template.lines, node.data.split("\n")
        marked = (
            f"{text}{LINE}{lines[node.lineno - 1 + n]}{END}" if text.strip() or not n else text
            for n, text in enumerate(whole)
        )
        return "\n".join([*marked, last])


def _drop_unused(trees: list[nodes.Template], names: set[str]) -> None:
    def uses(node: nodes.Node) -> Iterator[str]:
        for found in within(node):
            if isinstance(found, nodes.Name) and found.ctx == "load":
                yield found.name
            elif isinstance(found, nodes.Getattr):  # It may be an imported file's.
                yield found.attr
            elif isinstance(found, nodes.FromImport):
                yield from (name if isinstance(name, str) else name[0] for name in found.names)

    def is_unused(node: nodes.Node) -> bool:
        made = [node.name] if isinstance(node, nodes.Macro) else []
        if isinstance(node, nodes.Assign | nodes.AssignBlock):
            made = [each.name for each in within(node.target) if isinstance(each, nodes.Name)]
        if unused := not names.isdisjoint(made) and not any(counts[name] for name in made):
            counts.subtract(uses(node))
        return unused

    counts = Counter(name for tree in trees for name in uses(tree))
    for tree in trees:  # From the end, so that what only a dropped statement uses goes too.
        tree.body = [node for node in reversed(tree.body) if not is_unused(node)][::-1]


def _with_current(node: nodes.Expr, answer: int) -> nodes.Expr:
    if isinstance(node, nodes.Name) and names_read(node):
        return call("_current", node, nodes.Const(answer), line=node.lineno)
    for field, value in node.iter_fields():
        if isinstance(value, list):
            value[:] = [_with_current(item, answer) for item in value]
        elif isinstance(value, nodes.Node):
            setattr(node, field, _with_current(value, answer))  # type: ignore[arg-type]
    return node
