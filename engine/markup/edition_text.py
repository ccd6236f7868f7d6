"""Read a lesson for one edition: parse it, refuse its mistakes, cut it, and name what it uses."""

import ast
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from engine.faults import CourseError, Fault, raise_faults
from engine.markup import editions
from engine.markup.document import Reader, Source, read_document
from engine.markup.expressions import Expressions
from engine.markup.fence_code import names_made, names_read, python_tree
from engine.markup.jinja_syntax import InvalidJinja
from engine.markup.lesson_text import Fence, LessonText
from engine.markup.mistakes import mistakes
from engine.markup.spans import Span
from engine.markup.template import Template
from engine.markup.tree import Node


class EditionText(NamedTuple):
    summary: LessonText
    cut: editions.Answers
    """What this edition leaves out."""
    template: Template
    expressions: Expressions | None
    """None if the lesson has no Jinja."""

    def nodes(self) -> Iterator[tuple[Source, Node]]:
        """Those of the source that this edition keeps."""
        for source in self.template.sources:
            answers = self.cut.get(source, [])
            for node in source.tree.walk():
                at = node.start + len("answer:") * (node.kind == "reply")
                before = bisect_right(answers, at, key=lambda answer: answer.start)
                if not (before and at < answers[before - 1].stop):
                    yield source, node


def read_edition(
    text: str, path: Path, read: Reader, own_blocks: Collection[str], *, for_students: bool
) -> EditionText:
    """Raises CourseError."""
    lesson = read_document(text, path, read)
    files = tuple(source.file for source in lesson.walk())
    raise_faults(fault for source in lesson.walk() for fault in mistakes(source, own_blocks))
    answers = editions.find_answers(lesson)
    spans = editions.whole(lesson, answers)
    fences = _fences([span for span in editions.in_page_order(lesson, spans) if span.runs])
    comments = (span for each in spans.values() for span in each if "comment" in span.kind)
    has_answers = any(answers.values()) or any("{{" in span.text for span in comments)
    summary = LessonText(files, tuple(fences), (), (), (), has_answers)
    choices = {span.line for source in lesson.walk() for span in editions.graded_choices(source)}
    try:
        template = Template(lesson, spans)
        expressions = _expressions(template, fences)
        if for_students and summary.has_answers:
            hidden = _answer_names(choices, expressions, fences)
            public = tuple(fence for fence in fences if not fence.in_answer)
            made = {name for f in fences if f.in_answer for name in names_made(f.code)}
            summary = summary._replace(
                fences=public,
                answer_names=tuple(sorted(hidden)),
                answer_variables=tuple(sorted(made)),
            )
            template = Template(lesson, editions.cut(answers))
            expressions = _expressions(template, public, hidden)
    except InvalidJinja as error:
        line, message = error.args
        raise CourseError(Fault(*summary.place(line), message)) from None
    if expressions:
        names, strings = (tuple(sorted(each)) for each in (expressions.names, expressions.strings))
        summary = summary._replace(names=names, strings=strings)
    shown = (
        each for each in (expressions.shown if expressions else ()) if each.line not in choices
    )
    raise_faults(_hidden_answers(summary, {root for each in shown for root in each.roots}))
    return EditionText(summary, answers if for_students else {}, template, expressions)


def _expressions(
    template: Template, fences: Collection[Fence], for_answers: Collection[str] = ()
) -> Expressions | None:
    if not template.needs_jinja:
        return None
    return Expressions(template, has_fences=bool(fences), for_answers=for_answers)


def _fences(spans: list[Span]) -> list[Fence]:
    fences: list[Fence] = []
    on_the_page, answer = -1, 0
    in_functions: set[str] = set()  # A later solution may call them.
    for span in spans:
        flags = tuple(word for word in span.info.lower().split()[1:] if word != "run")
        opens_answer, answer = span.answer not in (0, answer), span.answer
        fences.append(Fence(span.text, span.line, flags, bool(answer), opens_answer))
        if not answer:
            on_the_page = len(fences) - 1
            continue
        for node in ast.walk(python_tree(span.text)):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
                in_functions.update(n.id for n in ast.walk(node) if isinstance(n, ast.Name))
        if on_the_page >= 0:
            above = fences[on_the_page]
            changed = names_made(span.text)  # `total += 1` reads it too.
            read = {*above.answers_read, *names_read(span.text), *changed, *in_functions}
            fences[on_the_page] = above._replace(answers_read=tuple(sorted(read)))
    return fences


def _answer_names(
    choices: set[int], expressions: Expressions | None, fences: Iterable[Fence]
) -> set[str]:
    names = {name for fence in fences if fence.in_answer for name in names_read(fence.code)}
    if not expressions:
        return names
    in_choices = (shown.roots for shown in expressions.shown if shown.line in choices)
    return expressions.behind([*names, *(root for roots in in_choices for root in roots)])


def _hidden_answers(text: LessonText, on_the_page: set[str]) -> Iterator[Fault]:
    """`hide-code` hides a fence from the page, but not from the students' notebook."""
    hidden = [fence for fence in text.fences if "hide-code" in fence.flags and text.answer_names]
    public = {name for fence in text.fences if hidden for name in names_read(fence.code)}
    only_answers = set(text.answer_names) - public - on_the_page
    for fence in hidden:
        for name in sorted(only_answers.intersection(names_made(fence.code))):
            problem = f"only an answer uses {name}, and the students' notebook would show it."
            advice = "Compute it in an @experiment, or in a fence inside the solution."
            yield Fault(*text.place(fence.line), f"{problem} {advice}")
