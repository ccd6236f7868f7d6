"""Run a lesson's Jinja: every value becomes a placeholder that knows where it came from."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from engine.faults import CourseError, did_you_mean
from engine.markup.expressions import Expression, Expressions
from engine.markup.jinja_syntax import syntax_problem
from engine.markup.placeholders import CLAIM_START, END, without_reserved
from engine.markup.template import Template
from engine.render.formulas import PageFormulas, with_values
from engine.render.jinja import Missing, environment, in_margin
from engine.render.model import Claim
from engine.render.page import Embedded, Fragment, Page, result_named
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
    untraced,
)
from engine.render.variables import Variables
from engine.run.plain import Unquotable

_FORMAT_AT_END = re.compile(rf"\s*+\|\s*+(?:{'|'.join(formats.FILTERS)})\s*+(?:\([^()]*\))?$")
_CONSTANT = re.compile(r"""(?:[-+\d\s.,()*/e%"']|given)+""")
_NUMERAL = re.compile(r"[-+]?\d[\d,]*(?:\.\d+)?%?")
_FAILURES = (
    *(jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError),
    *(AttributeError, RecursionError, SyntaxError),
)


class Quoting:
    def __init__(
        self,
        page: Page,
        template: Template,
        expressions: Expressions,
        formulas: PageFormulas,
        calls: dict[str, Callable[..., Any]],
    ) -> None:
        self.claims: list[tuple[Claim, Expression]] = []
        self._page, self._template, self._expressions = page, template, expressions
        self._formulas = formulas
        self._answer_names = set(page.lesson.text.answer_names)
        self._calls = calls | {"given": _given}

    def run(self) -> str:
        variables = Variables(self._page)
        files: list[jinja2.Template] = []
        names = variables.by_name() | {f"_{name}": call for name, call in self._calls.items()}
        names |= {
            "_show": self._show,
            "_formula": self._formula,
            "_claim": self._claim,
            "_claim_start": lambda: f"{CLAIM_START}{len(self.claims) - 1}{END}",
            "_file": files.__getitem__,
            "_ran": variables.ran,
            "_current": variables.current,
            "_changed": variables.changed,
        }
        try:
            for tree in self._expressions.trees:
                tree.set_environment(environment())
                files.append(environment().from_string(tree, names))
            return files[0].render()
        except _FAILURES as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == "<template>"]
            line = (
                error.lineno if isinstance(error, jinja2.TemplateSyntaxError) else [1, *lines][-1]
            )
            self._page.fault(self._template.lines[line - 1], self._problem(error))
            raise CourseError(*self._page.faults) from None

    def _problem(self, error: Exception) -> str:
        text = error.message or "" if isinstance(error, jinja2.TemplateSyntaxError) else str(error)
        if isinstance(error, jinja2.UndefinedError):
            return self._explain(text)
        if isinstance(error, FormattedTooEarly):
            return text
        if unknown := re.match(r"No (filter|test) named '(\w+)'", text):
            known = environment().filters if unknown[1] == "filter" else environment().tests
            ours = f"The number filters are: {', '.join(formats.FILTERS)}."
            return f'no {unknown[1]} named "{unknown[2]}". {did_you_mean(unknown[2], known)}{ours}'
        if isinstance(error, jinja2.TemplateSyntaxError):
            return syntax_problem(text)
        if call := re.match(r"\w+\.(\w+)\(\) (got an unexpected|missing|takes)", text):
            parameters = ", ".join(inspect.signature(self._calls.get(call[1], _given)).parameters)
            return f"{text.partition('.')[2]}. Its arguments are: {parameters}."
        reason = re.sub(r"^(?:\w+\.|_)(\w+)\(\)", r"\1()", text).rstrip(".")
        return f"this expression failed ({type(error).__name__}: {reason}). Check what it is given."

    def _explain(self, problem: str) -> str:
        if undefined := re.fullmatch(r"'(\w+)' is undefined", problem):
            return self._page.results.unknown_name(undefined[1], self._calls)
        if macro := re.search(r"TemplateModule object' has no attribute '(\w+)'", problem):
            return (
                f'the imported file has no macro or `set` named "{macro[1]}". Check the spelling.'
            )
        return problem if problem.endswith((".", "…")) else f"{problem}. Check the spelling."

    def _expression(self, number: int, own_values: list[Any]) -> Expression:
        """Where one of the lesson's own names holds a result, that says more than its syntax."""
        expression = self._expressions.shown[number]
        # A name of the lesson's own may hold an answer beside what is shown of it.
        hidden = self._answer_names
        aliases = {
            n: tuple(r for r in roots if r not in hidden) for n, roots in expression.aliases.items()
        }
        for alias, value in zip(expression.aliases, own_values, strict=True):
            if not isinstance(value, Missing) and (path := getattr(value, "path", "")):
                aliases[alias] = (result_named(str(path)),)
        open_roots = (root for root in expression.roots if root not in hidden)
        behind = (root for roots in aliases.values() for root in roots)
        return expression._replace(
            roots=(*expression.direct, *open_roots, *behind), aliases=aliases
        )

    def _show(self, number: int, value: Any, own_values: list[Any]) -> Markup:
        expression = self._expression(number, own_values)
        shown = self._shown(value, expression)
        for embedded in self._page.found_in(shown):
            if not (embedded.expression or embedded.span):
                embedded.expression = expression
        # A block that a macro writes stays in the list or quotation where the macro is called.
        return (
            in_margin(shown, expression.margin) if expression.margin and ":::" in shown else shown
        )

    def _shown(self, value: Any, expression: Expression) -> Markup:
        if isinstance(value, Missing):
            problem = self._explain(value.problem)
        elif isinstance(value, Unquotable):
            problem = value.reason
        elif isinstance(value, Markup):
            return Markup(self._joined(value, expression))
        elif isinstance(value, Text | bool | int | float | None):
            return self._value(show(value), expression, show(untraced(value)).text)
        elif isinstance(value, Shown):
            return self._value(value, expression)
        elif isinstance(value, str) and _NUMERAL.fullmatch(value):  # as from "%.2f" | format(x)
            return self._value(Shown(value, value, ""), expression)
        elif isinstance(value, str):
            return self._text(self._joined(value, expression), expression)
        elif isinstance(value, Mapping):
            name = value.path if isinstance(value, Record) else "this"
            fields = ", ".join(map(str, [*value][:20]))
            problem = f"{name} is a whole record. Use table(), or pick from: {fields}."
        elif isinstance(value, Iterable):
            return Markup(", ").join(self._shown(item, expression) for item in value)
        else:
            problem = (
                f"{{{{ {expression.text} }}}} gives nothing to show. Name a result, or call it."
            )
        self._page.fault(expression.line, problem)
        return Markup("")

    def _joined(self, text: str, expression: Expression) -> str:
        """Text that may have formatted values joined into it."""
        return SHOWN.sub(lambda found: self._value(Shown(*found.groups()), expression), str(text))

    def _text(self, text: str, expression: Expression) -> Markup:
        page = self._page

        def write(_: Embedded) -> Fragment:
            if not page.found_in(text):
                page.use(expression.roots)
            return page.place(text)

        for embedded in page.found_in(text):
            embedded.expression = embedded.expression or (None if embedded.span else expression)
        return page.embed(Embedded(write, without_reserved(page.as_text(text))))

    def _value(self, shown: Shown, expression: Expression, as_a_choice: str = "") -> Markup:
        """`as_a_choice` is its text where typed and computed values must look alike."""
        page, is_traced = self._page, bool(shown.path)
        source = _FORMAT_AT_END.sub("", expression.text)
        if not is_traced and _CONSTANT.fullmatch(source):
            if GIVEN not in source:
                page.constants.append((expression.line, shown.text))
            shown = shown._replace(path=GIVEN)
        elif not is_traced:
            shown = shown._replace(path=_without_outer_brackets(source))

        def write(embedded: Embedded) -> Fragment:
            if page.anonymous and shown.given and as_a_choice:
                embedded.shown = shown._replace(text=as_a_choice)
                return page.place(as_a_choice)
            if not shown.finite and not page.in_table:
                value = "NaN" if shown.value == "nan" else shown.value
                advice = "Mend the experiment, or show it in a table."
                page.fault(
                    expression.line, f"{shown.path} is {value}, which prose can't quote. {advice}"
                )
            return Fragment(page.quote(shown, expression, traced=is_traced), shown.text)

        return page.embed(Embedded(write, shown.text, expression=expression, shown=shown))

    def _formula(self, number: int, caller: Callable[[], str]) -> Markup:
        page, span = self._page, self._template.embedded[number]
        values = str(caller()).split(";")[:-1]
        text = with_values(span.text, [page.as_text(value) for value in values])
        expression = Expression(span.text, span.line, (), {})
        return page.embed(
            Embedded(lambda _: self._formulas.write(span, values), text, None, expression)
        )

    def _claim(self, number: int, condition: Any, own_values: list[Any], has_else: bool) -> bool:
        page, expression = self._page, self._expression(number, own_values)
        text, line = expression.text, expression.line
        if isinstance(condition, Shown | Unquotable):
            page.fault(line, "this claim has no condition. Compare the unformatted values.")
        holds = bool(condition)
        # A macro's parameter might hold anything that the page has.
        known = all(expression.aliases.values())
        names = (
            (*expression.roots, *self._expressions.shown[number].roots)
            if known
            else page.results.result_names()
        )
        on_practice_data = page.results.on_practice_data(names)
        self.claims.append((Claim(text, line, holds, has_else, on_practice_data, ""), expression))
        if not (holds or has_else or on_practice_data):
            page.fault(
                line,
                f"the claim {text} is false. Rewrite the conclusion, or add an {{% else %}} that "
                "says what holds instead.",
            )
        return holds or not has_else


def _given(value: Any) -> Any:
    return traced(list(value) if isinstance(value, tuple) else value, GIVEN)


def _without_outer_brackets(expression: str) -> str:
    depth = 0
    for character in expression[:-1]:
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return expression
    return expression[1:-1].strip() or expression
