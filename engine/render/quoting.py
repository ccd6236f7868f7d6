"""Run a lesson's Jinja: every value becomes a piece that knows where it came from."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
from jinja2 import nodes
from markupsafe import Markup, escape

from engine.course.markers import BLOCK_PIECE, CLOSE, END, NEW_LINE
from engine.faults import CourseError, Fault, did_you_mean
from engine.render.jinja import CLAIM_END, CLAIM_START, Missing, environment
from engine.render.masking import Expression, Masked
from engine.render.math import mathml
from engine.render.model import Claim
from engine.render.page import WORD, Page
from engine.render.pieces import TOKEN
from engine.render.values import formats
from engine.render.values.traced import (
    GIVEN,
    SHOWN,
    FormattedTooEarly,
    Record,
    Shown,
    Text,
    show,
    traced,
)
from engine.run.plain import Unquotable

_FORMAT_AT_END = re.compile(rf"\s*+\|\s*+(?:{'|'.join(formats.FILTERS)})\s*+(?:\([^()]*\))?$")
_CONSTANT = re.compile(r"""(?:[-+\d\s.,()*/e%"']|given)+""")
_NUMERAL = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?%?")
_CLAIM_MARK = re.compile(f"([{CLAIM_START}{CLAIM_END}])")
_MARKDOWN_SIGNS = re.compile(rf"\]\([^()]*\)|[*\[]|\ufdd4[^{END}]*{END}|[\ufdd5-\ufdd7]")


class Quoting:
    def __init__(self, page: Page, masked: Masked, calls: dict[str, Callable[..., Any]]) -> None:
        self.claims: list[Claim] = []
        self._page = page
        self._masked = masked
        self._calls = calls | {"given": _given}

    def run(self) -> str:
        page = self._page
        context = {name: traced(page.result(name), name) for name in page.quotable_names()}
        context |= {f"_{name}": call for name, call in self._calls.items()}
        context |= {
            "_show": self._show,
            "_formula": self._formula,
            "_claim": self._claim,
            "_variable": lambda cell, name: traced(page.cells[cell].variables[name], name),
        }
        try:
            tree = environment().parse(self._masked.template)
            # Called names are ours, so that a result may still be named `table` or `chart`.
            for call in tree.find_all(nodes.Call):
                if isinstance(call.node, nodes.Name) and call.node.name in self._calls:
                    call.node.name = f"_{call.node.name}"
            text = environment().from_string(tree).render(context)
        except jinja2.TemplateSyntaxError as error:
            raise self._abort(error.lineno, _syntax_problem(error.message or "")) from None
        except (
            jinja2.TemplateError,
            ArithmeticError,
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            RecursionError,
            SyntaxError,
        ) as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
            raise self._abort(lines[-1] if lines else 1, self._runtime_problem(error)) from None
        return self._finish_claims(text)

    def _abort(self, line: int, problem: str) -> CourseError:
        return CourseError(*self._page.faults, Fault(self._page.lesson.file, line, problem))

    def _runtime_problem(self, error: Exception) -> str:
        if isinstance(error, jinja2.UndefinedError):
            return self._explain(str(error))
        if isinstance(error, FormattedTooEarly):
            return str(error)
        if unknown := re.match(r"No (?:filter|test) named", str(error)):
            return _syntax_problem(unknown.string)
        if call := re.match(r"\w+\.(\w+)\(\) (got an unexpected|missing|takes)", str(error)):
            parameters = ", ".join(inspect.signature(self._calls.get(call[1], _given)).parameters)
            return f"{str(error).partition('.')[2]}. Its arguments are: {parameters}."
        if "no loader" in str(error):
            return "a lesson can't include or import other files. Paste the text in."
        reason = re.sub(r"^(?:\w+\.|_)(\w+)\(\)", r"\1()", str(error)).rstrip(".")
        return f"this expression failed ({type(error).__name__}: {reason}). Check what it is given."

    def _explain(self, problem: str) -> str:
        undefined = re.fullmatch(r"'(\w+)' is undefined", problem)
        if undefined:
            return self._page.unknown_name(undefined[1], self._calls)
        return problem if problem.endswith((".", "…")) else f"{problem}. Check the spelling."

    def _show(self, number: int, value: Any) -> Markup:
        expression = self._masked.expressions[number]
        if isinstance(value, Missing):
            problem = self._explain(value.problem)
        elif isinstance(value, Unquotable):
            problem = value.reason
        elif isinstance(value, Markup):
            return Markup(SHOWN.sub(lambda m: self._piece(Shown(*m.groups()), expression), value))
        elif isinstance(value, Text | bool | int | float | None):
            return Markup(self._piece(show(value), expression))
        elif isinstance(value, Shown):
            return Markup(self._piece(value, expression))
        elif isinstance(value, str) and _NUMERAL.fullmatch(value):  # as from "%.2f" | format(x)
            return Markup(self._piece(Shown(value, value, ""), expression))
        elif isinstance(value, str):
            return Markup(self._text(value, expression))
        elif isinstance(value, Mapping):
            name = value.path if isinstance(value, Record) else "this"
            fields = ", ".join(map(str, [*value][:20]))
            problem = f"{name} is a whole record. Use table(), or pick from: {fields}."
        elif isinstance(value, Iterable) and expression.text:
            return Markup(", ").join(self._show(number, item) for item in value)
        else:
            problem = (
                f"{{{{ {expression.text} }}}} gives nothing to show. Name a result, or call it."
            )
        self._page.fault(expression.line, problem)
        return Markup("")

    def _text(self, text: str, expression: Expression) -> str:
        """Text that may have formatted values and pieces joined into it."""
        text = SHOWN.sub(lambda found: self._piece(Shown(*found.groups()), expression), text)
        pieces = self._page.pieces
        return pieces.add(str(escape(text)), pieces.as_text(text), value=True)

    def _piece(self, shown: Shown, expression: Expression) -> str:
        source = _FORMAT_AT_END.sub("", expression.text)
        if not shown.path and _CONSTANT.fullmatch(source):
            if GIVEN not in source:
                self._page.constants.append((expression.line, shown.text))
            shown = shown._replace(path=GIVEN)
        elif not shown.path:
            shown = shown._replace(path=_without_outer_brackets(source))
        if not shown.finite and not expression.in_table:
            value = "NaN" if shown.value == "nan" else shown.value
            self._page.fault(
                expression.line,
                f"{shown.path} is {value}, which prose can't quote. Mend the experiment, or show "
                "it in a table, where it is a dash.",
            )
        return self._page.quote(shown)

    def _formula(self, number: int, *values: Markup) -> Markup:
        latex, line, display = self._masked.formulas[number]
        try:
            markup = mathml(latex, [str(value) for value in values], display=display)
        except ValueError as error:
            self._page.fault(line, str(error))
            return Markup("")
        texts = (self._page.pieces.as_text(value) for value in values)
        text = re.sub(r"\\val\s*\{[^}]*\}", lambda _: next(texts, ""), latex)
        return Markup(self._page.pieces.add(markup, text, value=True))

    def _claim(self, number: int, condition: Any, has_else: bool) -> bool:
        text, line, _ = self._masked.expressions[number]
        if isinstance(condition, Shown | Unquotable) or not text:
            self._page.fault(line, "this claim has no condition. Compare the unformatted values.")
        holds = bool(condition)
        on_practice_data = self._page.on_practice_data(WORD.findall(text))
        self.claims.append(Claim(text, line, holds, has_else, on_practice_data, ""))
        if not (holds or has_else or on_practice_data):
            self._page.fault(
                line,
                f"the claim {text} is false. Rewrite the conclusion, or add an {{% else %}} that "
                "says what holds instead.",
            )
        return holds or not has_else

    def _finish_claims(self, text: str) -> str:
        """Record each claim's sentence, and mark those that practice data does not bear out."""
        parts = _CLAIM_MARK.split(text)
        # Text that `set` captured can be shown twice or never, and then the marks don't line up.
        if parts.count(CLAIM_START) != len(self.claims):
            return _CLAIM_MARK.sub("", text)
        started: list[tuple[int, int]] = []
        numbers = iter(range(len(self.claims)))
        for position, part in enumerate(parts):
            if part == CLAIM_START:
                started.append((next(numbers), position))
                parts[position] = ""
            elif part == CLAIM_END and started:
                number, start = started.pop()
                parts[position] = ""
                claim = self.claims[number]
                sentence = _MARKDOWN_SIGNS.sub("", "".join(parts[start:position]))
                sentence = " ".join(self._page.pieces.as_text(sentence).split())
                self.claims[number] = claim._replace(sentence=sentence)
                if not (claim.holds or claim.has_else):
                    parts[position - 1] = self._marked(parts[position - 1])
        return "".join(parts)

    def _marked(self, text: str) -> str:
        sentence = text.rstrip(f" \n{NEW_LINE}")
        last_piece = [*TOKEN.finditer(sentence)][-1:]
        after_block = sentence.endswith(CLOSE) or any(
            found[0][0] == BLOCK_PIECE and found.end() == len(sentence) for found in last_piece
        )
        mark = self._page.pieces.add(self._page.part("unmet_claim").strip())
        return sentence + (NEW_LINE if after_block else " ") + mark + text[len(sentence) :]


def _given(value: Any) -> Any:
    return traced(list(value) if isinstance(value, tuple) else value, GIVEN)


def _without_outer_brackets(expression: str) -> str:
    depth = 0
    for character in expression[:-1]:
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return expression
    return expression[1:-1].strip() or expression


def _syntax_problem(message: str) -> str:
    if unknown := re.match(r"No (filter|test) named '(\w+)'", message):
        known = environment().filters if unknown[1] == "filter" else environment().tests
        guess = did_you_mean(unknown[2], known)
        ours = ", ".join(formats.FILTERS)
        return f'no {unknown[1]} named "{unknown[2]}". {guess}The number filters are: {ours}.'
    if message == "expected token ')', got ':'":
        return "format codes such as :.2f don't work here. Write {{ x | number(2) }}."
    message = message.replace("expected token ')', got", "unexpected")
    return f"this Jinja is not valid: {message.rstrip('.')}. Mend it, or put it in backticks."
