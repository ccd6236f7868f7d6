"""Find a module's statements by the names that they touch, so that no look-up reads them all."""

import ast
from bisect import bisect_left, bisect_right
from collections import defaultdict

from engine.run.statements import Statement


class NameIndex:
    def __init__(self, statements: tuple[Statement, ...]) -> None:
        self.statements = statements
        self.everywhere = range(len(statements))
        self.imports = [imported for each in statements for imported in each.imports]
        self.stars = [
            (position, imported.module)
            for position, each in enumerate(statements)
            for imported in each.imports
            if imported.name == "*"
        ]
        self.bound = {name for each in statements for name in each.binds}
        self.read = {chain.partition(".")[0] for each in statements for chain in each.reads}
        self.variables = {
            name
            for each in statements
            if not (each.imports or isinstance(each.node, ast.FunctionDef))
            for name in each.binds
        }
        self._positions = {id(each): position for position, each in enumerate(statements)}
        self._makers: dict[str, list[int]] = defaultdict(list)
        self._replacers: dict[str, list[int]] = defaultdict(list)
        for position, each in enumerate(statements):
            for name in each.binds | (each.changes & self.variables):
                self._makers[name].append(position)
            for name in each.replaces:
                self._replacers[name].append(position)

    def makers(self, name: str, within: range) -> list[Statement]:
        """Those that bind the name or, if it is a variable, fill it in."""
        found = self._makers[name]
        first, stop = bisect_left(found, within.start), bisect_left(found, within.stop)
        return [self.statements[position] for position in found[first:stop]]

    def lifetime(self, name: str, reader: Statement) -> range:
        """The statements that may make the value which `reader` finds, if a name is used twice."""
        here, starts = self._positions[id(reader)], self._replacers[name]
        before, after = bisect_left(starts, here), bisect_right(starts, here)
        stop = starts[after] if after < len(starts) else len(self.statements)
        return range(starts[before - 1] if before else 0, stop)
