"""Find the nodes that hold answers, and cut them out of the student edition."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from engine.markup.document import Source
from engine.markup.spans import Span
from engine.markup.tree import NOTHING, Node


class Answer(NamedTuple):
    kind: str
    """`solution`, `key`, `why`, `reply` or `footnote`."""
    start: int
    stop: int
    line: int


Answers = dict[Source, list[Answer]]
Spans = dict[Source, list[Span]]
_MACRO_NAMES = re.compile(r"\b(?:caller|varargs|kwargs)\b")
_LEFT_IN_ITS_PLACE = {"solution": NOTHING, "footnote": NOTHING, "key": " "}


def find_answers(lesson: Source) -> Answers:
    """In each file, the outermost in order: solutions, graded keys, and notes only they cite."""
    found = {source: list(_answers_in(source, source.tree)) for source in lesson.walk()}
    notes = {
        node.info.casefold(): (source, node)
        for source in (found if any(found.values()) else ())
        for node in source.tree.walk()
        if node.kind == "footnote"
    }
    if not notes:
        return found
    extents = {source: list(answers) for source, answers in found.items()}
    for source, note in notes.values():
        extents[source].append(_answer("footnote", source, note))
    extents = {source: _outermost(answers) for source, answers in extents.items()}
    waiting = [span for span in in_page_order(lesson, whole(lesson, extents)) if not span.answer]
    while waiting:
        span = waiting.pop()
        if span.kind == "footnote" and (cited := notes.pop(span.text.casefold(), None)):
            waiting += spans_between(cited[0], cited[1].start, cited[0].stop(cited[1]))
    for source, note in notes.values():
        if "{" not in note.info:  # A loop may make its marks.
            found[source].append(_answer("footnote", source, note))
    return {source: _outermost(answers) for source, answers in found.items()}


def whole(source: Source, answers: Answers, around: int = 0) -> Spans:
    """For an edition that shows its answers. Each span says which answer it is in."""
    spans, position = [], 0
    for answer in answers[source]:
        spans += spans_between(source, position, answer.start)
        inside = spans_between(source, answer.start, answer.stop)
        if answer.kind == "solution":
            # What a solution sets stays inside it, so the rest reads the same in every edition.
            opening = _text("{% with %}", answer.start, answer.start, answer.line)
            inside = [
                opening,
                *inside,
                _text("{% endwith %}", answer.stop, answer.stop, answer.line),
            ]
        spans += [span._replace(answer=answer.line) for span in inside]
        position = answer.stop
    spans += spans_between(source, position, len(source.file.text))
    found = {source: [span._replace(answer=around) for span in spans] if around else spans}
    for span in found[source]:
        if included := source.included_by(span):
            found |= whole(included, answers, span.answer)
    return found


def cut(answers: Answers) -> Spans:
    """For students, with a span over each stretch that they must not get."""
    return {source: list(_cut(source, in_file)) for source, in_file in answers.items()}


def in_page_order(source: Source, spans: Spans) -> Iterator[Span]:
    for span in spans[source]:
        yield span
        if included := source.included_by(span):
            yield from in_page_order(included, spans)


def _cut(source: Source, answers: list[Answer]) -> Iterator[Span]:
    position = 0
    for answer in answers:
        yield from spans_between(source, position, answer.start)
        left, position = _LEFT_IN_ITS_PLACE.get(answer.kind, ""), answer.start
        # Jinja lets a macro take one of these only if its body names it.
        if names := sorted(set(_MACRO_NAMES.findall(source.file.text, answer.start, answer.stop))):
            left += f"{{% set _ = [{', '.join(names)}] %}}"
        for kept in _outside_statements(source, answer):
            yield from (_text(left + "\n", position, kept.start, answer.line), kept)
            left, position = "", kept.stop
        yield _text(left, position, answer.stop, answer.line)
        position = answer.stop
    yield from spans_between(source, position, len(source.file.text))


def graded_choices(source: Source) -> Iterator[Span]:
    """Their spans. Students read the choices, yet nothing behind one may be published."""
    for quiz in source.tree.walk():
        for choice in quiz.parts("choice") if quiz.is_graded else ():
            yield from spans_between(source, choice.start, source.stop(choice))


def spans_between(source: Source, start: int, stop: int) -> list[Span]:
    first, last = (bisect_left(source.spans, at, key=lambda s: s.start) for at in (start, stop))
    return source.spans[first:last]


def key_start(source: Source, choice: Node) -> int:
    return source.file.text.index("[", choice.start) + 1


def _answers_in(source: Source, node: Node, *, graded: bool = False) -> Iterator[Answer]:
    if node.is_block("solution"):
        yield _answer("solution", source, node)
    elif graded and node.kind == "why":
        yield _answer("why", source, node)
    elif graded and node.kind == "reply":
        after_colon = source.file.text.index(":", node.start) + 1
        yield _answer("reply", source, node)._replace(start=after_colon)
    else:
        if graded and node.kind == "choice":
            start = key_start(source, node)
            yield Answer("key", start, start + len(node.text), source.line(node))
        for child in node.children:
            inside = node.is_graded or (graded and node.kind == "choice")
            yield from _answers_in(source, child, graded=inside)


def _answer(kind: str, source: Source, node: Node) -> Answer:
    return Answer(kind, node.start, source.stop(node), source.line(node))


def _outermost(answers: list[Answer]) -> list[Answer]:
    kept: list[Answer] = []
    for answer in sorted(answers, key=lambda answer: answer.start):
        if not kept or answer.start >= kept[-1].stop:
            kept.append(answer)
    return kept


def _outside_statements(source: Source, answer: Answer) -> list[Span]:
    """Those that only border on an answer, as the end of a loop over choices does."""
    spans = spans_between(source, answer.start, answer.stop)
    text_end = answer.stop
    for span in reversed(spans):
        silent = span.kind in ("statement", "jinja_comment") and not source.included_by(span)
        if not silent or source.file.text[span.stop : text_end].strip():
            break
        text_end = span.start
    kept: list[Span] = []
    opened: list[list[Span]] = []
    for span in (span for span in spans if span.kind == "statement"):
        if span.nesting > 0:
            opened.append([span])
        elif opened:
            opened[-1].append(span)
            if span.nesting < 0 and (block := opened.pop())[0].start >= text_end:
                kept += block
        elif span.nesting or span.info in ("else", "elif") or span.start >= text_end:
            kept.append(span)
    kept += [span for block in opened for span in block]
    return sorted(kept, key=lambda span: span.start)


def _text(text: str, start: int, stop: int, line: int) -> Span:
    return Span("replaced", start, stop, line, text)
