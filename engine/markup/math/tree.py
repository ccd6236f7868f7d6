"""Tokens, nested by their braces, environments and `\\left … \\right`."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from engine.markup.math.tokens import bad_latex

BRACES, FENCES = "{", r"\left"


class Group(NamedTuple):
    kind: str  # BRACES, FENCES or an environment's name.
    nodes: list["Node"]


Node: TypeAlias = str | Group


def parse(tokens: Iterable[str]) -> list[Node]:
    top = Group("", [])
    opened = [top]
    remaining = iter(tokens)
    for token in remaining:
        if token in ("{", r"\left", r"\begin"):
            group = Group(_name(remaining) if token == r"\begin" else token, [])
            opened[-1].nodes.append(group)
            opened.append(group)
        elif token in ("}", r"\right", r"\end"):
            found = rf"\end{{{_name(remaining)}}}" if token == r"\end" else token
            if opened[-1] is top:
                raise bad_latex(f'"{found}" closes nothing')
            if found != (expected := _closing(opened.pop())):
                raise bad_latex(f'expected "{expected}" before "{found}"')
        else:
            opened[-1].nodes.append(token)
    if opened[-1] is not top:
        raise bad_latex(f'"{_closing(opened[-1])}" is missing')
    return top.nodes


def is_blank(nodes: Iterable[Node]) -> bool:
    return all(isinstance(node, str) and node.isspace() for node in nodes)


def spelling(nodes: Iterable[Node]) -> str:
    """As typed, for what is a name or a length and not mathematics."""
    return "".join(n if isinstance(n, str) else f"{{{spelling(n.nodes)}}}" for n in nodes).strip()


class Cursor(deque[Node]):
    """The nodes still to read in one group."""

    def take(self, wanted: str) -> bool:
        """Reads `wanted` if it comes next, perhaps after spaces."""
        if next((node for node in self if not is_blank([node])), None) != wanted:
            return False
        self.until(wanted)
        return True

    def argument(self, command: str) -> list[Node]:
        while self:
            node = self.popleft()
            if not is_blank([node]):
                return node.nodes if isinstance(node, Group) and node.kind == BRACES else [node]
        raise bad_latex(f"{command} lacks an argument")

    def option(self) -> str:
        return spelling(self.until("]")) if self.take("[") else ""

    def until(self, end: str) -> list[Node]:
        """Reads up to `end`, and `end` too."""
        if end not in self:
            raise bad_latex(f'a closing "{end}" is missing')
        return list(iter(self.popleft, end))

    def rest(self) -> list[Node]:
        return [self.popleft() for _ in range(len(self))]


def _name(tokens: Iterator[str]) -> str:
    name = "".join(iter(lambda: next(tokens, "}"), "}")).strip()
    if not name.startswith("{") or not name[1:].strip().removesuffix("*").isalnum():
        raise bad_latex(r"\begin and \end need a name in braces")
    return name[1:].strip()


def _closing(group: Group) -> str:
    return {BRACES: "}", FENCES: r"\right"}.get(group.kind, rf"\end{{{group.kind}}}")
