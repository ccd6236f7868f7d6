"""Rewrites one formula, its macros expanded, in the part of LaTeX that math-core reads."""

import html
import re
from collections.abc import Callable, Sequence

from engine.markup.math import environments, library
from engine.markup.math.colours import box_style, css_colour
from engine.markup.math.environments import MATRIX_FENCES, NUMBERED, ROW_ENDS, split_rows
from engine.markup.math.numbering import Equation, Label, Numbering, Tag
from engine.markup.math.slots import Slots
from engine.markup.math.tokens import TEXT_COMMANDS, VALUE, bad_latex, is_command, join
from engine.markup.math.tree import BRACES, FENCES, Cursor, Group, Node, is_blank, spelling

_SIZES = {
    r"\tiny": 0.5,
    r"\Tiny": 0.6,
    r"\scriptsize": 0.7,
    r"\footnotesize": 0.8,
    r"\small": 0.9,
    r"\normalsize": 1,
    r"\large": 1.2,
    r"\Large": 1.44,
    r"\LARGE": 1.73,
    r"\huge": 2.07,
    r"\Huge": 2.49,
}
_BEFORE_DELIMITER = [
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
]
_TEXT_SWITCHES = {f"\\{font}": f"\\text{font}" for font in ("bf", "it", "rm", "sf", "tt", "sc")}
_TEXT_SWITCHES[r"\em"] = r"\emph"
# MathJax shows the bare ones as typed in text, so `\text{learning_rate}` is common.
# Without the braces, math-core would drop a space that follows.
_TEXT_SIGNS = {sign: f"\\{sign}{{}}" for sign in "_&#"}
_TEXT_SIGNS |= {f"\\{sign}": f"\\{sign}{{}}" for sign in "_&#%${}"}
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_MARKUP = re.compile(r"<[^>]*>")


class Translation:
    def __init__(self, numbering: Numbering, reference: Callable[[str, bool], str]) -> None:
        self.labels: list[Label] = []
        self._numbering = numbering
        self._reference = reference
        self._slots = Slots()
        self._equation = Equation(numbered=False)
        self._in_equation = False
        self._display = False
        self._size = 1.0

    def mathml(self, nodes: Sequence[Node], *, display: bool) -> str:
        # A label or a tag outside the environments gives them one number between them.
        self._in_equation = r"\label" in nodes or r"\tag" in nodes
        self._display = display
        latex = self._lines(nodes)
        if number := self._number():
            latex = _environment("equation*", latex + number)
        return self._slots.fill(library.convert(latex, display=display))

    def _lines(self, nodes: Sequence[Node]) -> str:
        """What may hold `\\\\` though no environment is around it. math-core would run it on."""
        rows = split_rows(nodes)
        lines = [self._sequence(row) for row in rows]
        while len(lines) > 1 and not lines[-1].strip():
            lines.pop()
        aligned = any("&" in row for row in rows)
        if len(lines) == 1 and not (aligned and len(rows) > 1):
            return lines[0]
        return _environment("aligned" if aligned else "gathered", _stacked(lines))

    def _sequence(self, nodes: Sequence[Node]) -> str:
        pieces, cursor = [], Cursor(nodes)
        size = self._size
        while cursor:
            node = cursor.popleft()
            if isinstance(node, Group):
                pieces.append(self._group(node, cursor))
            elif node in _HANDLERS:
                pieces.append(_HANDLERS[node](self, node, cursor))
            elif node.startswith(VALUE):
                pieces.append(self._slots.value(node.removeprefix(VALUE)))
            else:
                pieces.append(node)
                if node == "&":
                    self._size = size
        self._size = size
        return join(pieces)

    def _group(self, group: Group, after: Cursor) -> str:
        if group.kind == BRACES:
            return f"{{{self._lines(group.nodes)}}}"
        cursor = Cursor(group.nodes)
        if group.kind == FENCES:
            left = self._delimiter(r"\left", cursor)
            return join([left, self._lines(cursor.rest()), self._delimiter(r"\right", after)])
        name, starred = group.kind.removesuffix("*"), group.kind.endswith("*")
        if name in ("aligned", "alignedat", "gathered", "array") and (
            spelling(group.nodes)[:3] in ("[t]", "[b]", "[c]")
        ):
            cursor.option()
        if name in ("alignat", "alignedat"):
            cursor.argument(name)
        if name in NUMBERED:
            return self._numbered(name, cursor.rest(), numbered=not starred)
        if name in ("displaymath", "math"):
            return self._lines(group.nodes)
        if name in ("array", "darray", "subarray"):
            letters = environments.column_letters(cursor.argument(name)) or "c"
            return _environment(name, f"{{{letters}}}{self._rows(cursor.rest())}")
        if name in MATRIX_FENCES and starred:
            letter = cursor.option() if spelling(group.nodes)[:3] in ("[l]", "[r]", "[c]") else "c"
            letters = letter * max(row.count("&") + 1 for row in split_rows(group.nodes))
            return _fenced(name, _environment("array", f"{{{letters}}}{self._rows(cursor.rest())}"))
        if (matrix := name.replace("small", "")) != name and matrix in MATRIX_FENCES:
            return _fenced(matrix, _environment("subarray", "{c}" + self._rows(group.nodes)))
        kind = "aligned" if name in ("split", "alignedat") else group.kind
        return _environment(kind, self._rows(cursor.rest()))

    def _rows(self, nodes: Sequence[Node]) -> str:
        return _stacked([self._sequence(row) for row in split_rows(nodes)])

    def _numbered(self, name: str, nodes: Sequence[Node], *, numbered: bool) -> str:
        layout = NUMBERED[name]
        rows = [list(nodes)] if layout == "equation" else split_rows(nodes)
        if name == "eqnarray":
            rows = [environments.join_last_columns(row) for row in rows]
        if len(rows) > 1 and is_blank(rows[-1]):
            rows.pop()
        rewrite = self._lines if layout == "equation" else self._sequence
        if self._in_equation:  # It shares the number of the equation around it.
            inner = "aligned" if layout == "align" else "gathered"
            return _environment(inner, _stacked([rewrite(row) for row in rows]))
        outer, self._in_equation = self._equation, True
        lines: list[str] = []
        for position, row in enumerate(rows):
            if position == 0 or layout != "multline":
                self._equation = Equation(numbered)
            lines.append(rewrite(row))
            if position == len(rows) - 1 or layout != "multline":
                lines[-1] += self._number()
        self._equation, self._in_equation = outer, False
        return _environment(layout + "*", _stacked(lines))

    def _number(self) -> str:
        tag, labels = self._numbering.number(self._equation)
        self.labels += labels
        return self._slots.number(tag.mathml, [label.anchor for label in labels]) if tag else ""

    def _label(self, command: str, cursor: Cursor) -> str:
        self._equation.label_names.append(_label_name(command, cursor))
        return ""

    def _no_number(self, command: str, cursor: Cursor) -> str:
        self._equation.numbered = False
        return ""

    def _tag(self, command: str, cursor: Cursor) -> str:
        if self._equation.tag:
            raise ValueError(
                "this equation has two \\tag commands. To tag each row, use \\begin{align}."
            )
        bracketed = not cursor.take("*")
        nodes = cursor.argument(command)
        if spelling(nodes).startswith("\\") and library.complaint(rf"\text{{{spelling(nodes)}}}"):
            # `\tag{\star}` is common, though a tag is text.
            nodes = nodes if "$" in nodes else ["$", *nodes, "$"]
        shown = Group(BRACES, ["(", *nodes, ")"] if bracketed else nodes)
        apart = Translation(self._numbering, self._reference)
        markup = apart.mathml([r"\text", shown], display=False)
        markup = markup.removeprefix("<math>").removesuffix("</math>")
        text = html.unescape(_MARKUP.sub("", markup)).replace("\N{NO-BREAK SPACE}", " ")
        self._equation.tag = Tag(text[1:-1] if bracketed else text, markup)
        return ""

    def _refer(self, command: str, cursor: Cursor) -> str:
        name = _label_name(command, cursor)
        return self._slots.text(self._reference(name, command == r"\eqref"))

    def _text(self, command: str, cursor: Cursor) -> str:
        if command == r"\fbox":
            return r"\boxed{" + self._text(r"\text", cursor) + "}"
        runs = self._text_runs(cursor.argument(command), [command])
        return runs[0] if len(runs) == 1 else f"{{{''.join(runs)}}}"

    def _text_runs(self, nodes: Sequence[Node], fonts: Sequence[str]) -> list[str]:
        """math-core has no mathematics inside text, so the text stops for it and starts again."""
        runs: list[str] = []
        words: list[str] = []

        def interrupt(*others: str) -> None:
            if words:
                runs.append(_in_fonts(fonts, join(words)))
                words.clear()
            runs.extend(others)

        cursor = Cursor(nodes)
        while cursor:
            node = cursor.popleft()
            if isinstance(node, Group):
                if node.kind != BRACES:
                    raise bad_latex("mathematics inside text needs $ around it")
                if all(isinstance(inner, str) and inner.isalnum() for inner in node.nodes):
                    words.append(f"{{{spelling(node.nodes)}}}")  # Perhaps an accent's letter.
                else:
                    interrupt(*self._text_runs(node.nodes, fonts))
            elif node in ("$", r"\("):
                interrupt(f"{{{self._lines(cursor.until('$' if node == '$' else _CLOSE_MATH))}}}")
            elif node == r"\ensuremath":
                interrupt(f"{{{self._lines(cursor.argument(node))}}}")
            elif node in TEXT_COMMANDS:
                interrupt(*self._text_runs(cursor.argument(node), [*fonts, node]))
            elif node in _TEXT_SWITCHES:
                interrupt(*self._text_runs(cursor.rest(), [*fonts, _TEXT_SWITCHES[node]]))
            elif node in (r"\color", r"\textcolor", r"\underline"):
                start = node if node == r"\underline" else self._colour(r"\color", cursor)
                inner = cursor.rest() if node == r"\color" else cursor.argument(node)
                interrupt(f"{{{start}{{{''.join(self._text_runs(inner, fonts))}}}}}")
            elif node in (r"\ref", r"\eqref"):
                interrupt(self._refer(node, cursor))
            elif node.startswith(VALUE):
                interrupt(_in_fonts(fonts, self._slots.value(node.removeprefix(VALUE))))
            elif node == "^":  # math-core has only the accent.
                interrupt(_in_fonts(fonts, self._slots.text(node)))
            else:
                words.append(_TEXT_SIGNS.get(node, node))
        interrupt()
        return runs or [fonts[0] + "{}"]

    def _resize(self, command: str, cursor: Cursor) -> str:
        ratio, self._size = _SIZES[command] / self._size, _SIZES[command]
        return self._slots.style(f"font-size:{ratio:.0%};")

    def _colour(self, command: str, cursor: Cursor) -> str:
        model, name = cursor.option(), spelling(cursor.argument(command))
        colour = css_colour(name, model)
        if command == r"\color":
            return self._slots.style(f"color:{colour};")
        if command == r"\textcolor":
            content = self._lines(_whole_argument(command, cursor))
            return f"{{{self._slots.style(f'color:{colour};')}{content}}}"
        style = self._slots.style(f"background:{colour};padding:0.2em;")
        return f"{{{style}{self._text(_TEXT, cursor)}}}"

    def _box(self, command: str, cursor: Cursor) -> str:
        style = self._slots.style(box_style(cursor.option()))
        return f"{{{style}{self._lines(_whole_argument(command, cursor))}}}"

    def _bold(self, command: str, cursor: Cursor) -> str:
        """math-core leaves digits thin, and a bold 0 or 1 is a vector."""
        nodes: list[Node] = []
        for node in _whole_argument(command, cursor):
            is_digit = isinstance(node, str) and node.isdigit()
            nodes.append(Group(BRACES, [r"\mathbf", node]) if is_digit else node)
        return f"{command}{{{self._lines(nodes)}}}"

    def _operator(self, command: str, cursor: Cursor) -> str:
        """math-core names operators only in plain letters, and sets no limits on others."""
        star = "*" if command == r"\operatorname" and cursor.take("*") else ""
        name = self._lines(_whole_argument(command, cursor))
        stacked = self._display and (command == r"\mathop" or bool(star))
        limits = r"\limits " if cursor.take(r"\limits") else ""
        if limits:
            stacked = True
        elif cursor.take(r"\nolimits"):
            star, stacked = "", False
        if command == r"\operatorname":
            if not library.complaint(latex := f"{command}{star}{{{name}}}{limits}"):
                return latex
            name = rf"\mathrm{{{name}}}"
        while stacked and (script := next((mark for mark in "_^" if cursor.take(mark)), "")):
            limit = _whole_argument(script, cursor)
            place = r"\underset" if script == "_" else r"\overset"
            name = f"{place}{{{self._lines(limit)}}}{{{name}}}"
        return rf"\mathop{{{name}}}"

    def _delimiter(self, command: str, cursor: Cursor) -> str:
        delimiter = spelling(cursor.argument(command))
        return command + _ANGLES.get(delimiter, delimiter)

    def _content(self, command: str, cursor: Cursor) -> str:
        cursor.option()
        return f"{{{self._lines(_whole_argument(command, cursor))}}}"

    def _space(self, command: str, cursor: Cursor) -> str:
        cursor.take("*")
        return f"{command}{{{spelling(cursor.argument(command))}}}"


_TEXT, _CLOSE_MATH = r"\text", r"\)"
_HANDLERS: dict[str, Callable[[Translation, str, Cursor], str]] = {
    r"\label": Translation._label,
    r"\tag": Translation._tag,
    r"\bbox": Translation._box,
    r"\hspace": Translation._space,
    r"\boldsymbol": Translation._bold,
    **dict.fromkeys((r"\nonumber", r"\notag"), Translation._no_number),
    **dict.fromkeys((r"\ref", r"\eqref"), Translation._refer),
    **dict.fromkeys((r"\color", r"\textcolor", r"\colorbox"), Translation._colour),
    **dict.fromkeys((r"\operatorname", r"\mathop"), Translation._operator),
    **dict.fromkeys((r"\smash", r"\ensuremath"), Translation._content),
    **dict.fromkeys(TEXT_COMMANDS, Translation._text),
    **dict.fromkeys(_SIZES, Translation._resize),
    **dict.fromkeys(_BEFORE_DELIMITER, Translation._delimiter),
}
# A formula with none of these, and no value, can go to math-core as it is.
TRANSLATED = frozenset((*_HANDLERS, *ROW_ENDS, r"\begin", r"\left"))


def _whole_argument(command: str, cursor: Cursor) -> list[Node]:
    """As math-core reads `\\boldsymbol\\hat{x}`: a bare command brings its own arguments."""
    nodes = cursor.argument(command)
    if len(nodes) != 1 or not isinstance(inner := nodes[0], str) or not is_command(inner):
        return nodes
    count = library.argument_count(inner)
    return [inner, *(Group(BRACES, _whole_argument(inner, cursor)) for _ in range(count))]


def _label_name(command: str, cursor: Cursor) -> str:
    name = spelling(cursor.argument(command))
    if not name or VALUE in name:
        raise bad_latex(f"{command} needs a name in braces")
    return name


def _in_fonts(fonts: Sequence[str], text: str) -> str:
    return "{".join([*fonts, text]) + "}" * len(fonts)


def _stacked(lines: Sequence[str]) -> str:
    return "\\\\ ".join(lines)


def _environment(name: str, content: str) -> str:
    return rf"\begin{{{name}}}{content}\end{{{name}}}"


def _fenced(matrix: str, table: str) -> str:
    left, right = MATRIX_FENCES[matrix]
    return f"{{{table}}}" if matrix == "matrix" else rf"\left{left}{table}\right{right}"
