"""What an author typed that would be published raw, or would give an answer away."""

import re
from collections.abc import Collection, Iterator

from engine.faults import Fault, suggest
from engine.markup.document import Source
from engine.markup.editions import spans_between
from engine.markup.foreign import foreign_block, foreign_fence, foreign_text
from engine.markup.lesson_text import BLOCKS
from engine.markup.spans import Span
from engine.markup.tree import Node

QUIZ_OPTIONS = ("multiple", "graded")
RUN_FLAGS = ("hide-code", "fold-code", "hide-output", "hide-warnings", "raises", "may-raise")
SPAN_MARK = "\ufdef"
SPAN_RUNS_ON = "\ufdee"
"""In a node's prose, these stand for a span, and for each of its further lines."""

_ANSWER_BLOCK = re.compile(r"^[ \t>]*+:{3,}+\s*+(?:solution|quiz\b.*graded)", re.I | re.M)
_TICK = re.compile(
    rf"(?:^|[\s{SPAN_MARK}])[-*+]\s*+\[\s*+(?:[xX✓✔]\s*+\]|{SPAN_MARK}++\s*+\](?!\())"
)
_OPTION = re.compile(
    r"\s*+(?:graded|multiple|tolerance|within|correct|key|explanation)\s*+[:=]|\W*+graded\W*+$",
    re.I,
)
_ANSWER_LINE = re.compile(rf"[\s>{SPAN_MARK}*+-]*+answer\**\s*+:", re.IGNORECASE)
_WORDS_FIRST = re.compile(rf"[ \t>]*+[^{SPAN_RUNS_ON}]")
_COMPUTED_NAME = re.compile(r"\{#[\w:.-]*+\{\{")
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*+\n\w++:")
_SHOWN_AS_TYPED = {
    "indented_code": "four spaces make it code. Drop them, or use a fence to show it as typed.",
    "verbatim": "it is inside an HTML element such as <script>. Put that tag in backticks.",
}
_PROSE = ("paragraph", "heading", "dt", "html", "block", "reply")

Problem = tuple[int, str]


def mistakes(source: Source, own_blocks: Collection[str]) -> list[Fault]:
    problems = [problem for span in source.spans for problem in _in_span(span, source.file.text)]
    problems += _in_raw(source)
    for span in source.spans:
        if span.kind == "literal" and _COMPUTED_NAME.match(source.file.text, span.start):
            problems.append((span.line, "a {#name} can't be computed. Type it out, or drop it."))
    if source.file.first_line > 1 and _FRONT_MATTER.match(source.file.text):
        problems.append((source.file.first_line, "only a lesson has front matter. Remove it."))
    problems += _in_node(source, source.tree, (*BLOCKS, *own_blocks), None)
    return [source.fault(line, message) for line, message in sorted(problems)]


def prose_of(source: Source, node: Node) -> str:
    """The text that the author typed for readers, line for line."""
    if node.kind not in _PROSE or not node.text:
        return ""
    text, parts = source.file.text, []
    one_line = node.kind in ("block", "reply", "dt")
    stop = source.line_starts[node.row + 1] - 1 if one_line else source.stop(node)
    position = node.start if node.kind != "dt" else source.line_starts[node.row]
    position = text.find(node.text, position) if node.kind == "block" else position
    for span in spans_between(source, position, stop):
        mark = "`" if span.kind == "code" else ""
        parts += [text[position : span.start], mark, SPAN_MARK]
        parts.append(f"\n{SPAN_RUNS_ON}" * text.count("\n", span.start, span.stop))
        position = span.stop
    return "".join([*parts, text[position:stop]])


def _in_node(
    source: Source, node: Node, kinds: Collection[str], quiz: Node | None
) -> Iterator[Problem]:
    line, prose = source.line(node), prose_of(source, node)
    if node.kind == "block":
        yield from ((line, problem) for problem in _in_block(node, kinds))
    if prose:
        yield from ((line + row, problem) for row, problem in foreign_text(prose, node.kind))
    if quiz and node.kind in ("paragraph", "heading", "dt", "html"):
        yield from _in_quiz_text(source, node, prose)
    if node.is_graded:
        yield from _in_graded_choices(source, node)
    for before, child in zip([None, *node.children], node.children, strict=False):
        if before and before.kind == "footnote" and _is_half_indented(source, before, child):
            yield source.line(child), "indent this by four spaces to join the footnote, or by none."
        # Students get all of a graded quiz but its keys, so all of it is searched for one.
        watched = quiz if quiz and (quiz.is_graded or child.kind not in ("why", "block")) else None
        inside = node if node.is_block("quiz") else watched
        hidden = child.kind in ("why", "reply") or child.is_block("solution")
        yield from _in_node(source, child, kinds, None if hidden else inside)


def _in_block(node: Node, kinds: Collection[str]) -> Iterator[str]:
    if node.info not in kinds:
        yield (
            foreign_block(node.info) or f'unknown block "{node.info}". {suggest(node.info, kinds)}'
        )
    elif node.info == "quiz":
        # A quiz takes no title, so a misspelt `graded` can't pass for one and leak the key.
        for option in node.options:
            if option not in QUIZ_OPTIONS:
                yield f'unknown option "{option}". {suggest(option, QUIZ_OPTIONS)}'
        if not node.parts("choice", "reply"):
            yield 'this quiz has no answers. Add choices as "- [x] …", or "answer: …".'
    elif node.info == "exercise" and node.text.lower() == "solution":
        yield "students would see this exercise. For its answer, write ::: solution."
    elif node.info in ("definition", "tab") and not node.text:
        name = "Term" if node.info == "definition" else "Name"
        yield f"this {node.info} has no {name.lower()}. Write ::: {node.info} {name}."


def _in_quiz_text(source: Source, node: Node, prose: str) -> Iterator[Problem]:
    """Shown as text, each of these would give a key away."""
    margin = source.file.text[source.line_starts[node.row] : node.start]
    is_choice = margin.rstrip().endswith("]")
    for row, text in enumerate((prose if is_choice else margin + prose).split("\n")):
        if _TICK.search(text):
            problem = 'this is not a choice. Start its line with "- [x]" or "- [{{ … }}]".'
        elif _ANSWER_LINE.match(text) and not (is_choice and not row):
            problem = 'students would see this. Start its line with "answer:", in the quiz itself.'
        elif _OPTION.match(text) and not (is_choice and not row):
            problem = (
                'this is no quiz option. Write "::: quiz graded" or "answer: … within 0.01", and '
                "start an explanation with >."
            )
        else:
            continue
        yield source.line(node) + row, problem


def _in_graded_choices(source: Source, quiz: Node) -> Iterator[Problem]:
    ticked = [choice for choice in quiz.parts("choice") if choice.text.strip().lower() == "x"]
    branches = (span.info for span in spans_between(source, quiz.start, source.stop(quiz)))
    if len(ticked) > 1 and "multiple" not in quiz.options and "else" not in branches:
        yield (
            source.line(ticked[1]),
            "a second choice is right. Open the quiz as ::: quiz multiple graded.",
        )
    for choice in quiz.parts("choice"):
        for line in _lines_after(source, choice):
            yield line, "students would see this. Start an explanation with >, or join the lines."


def _lines_after(source: Source, choice: Node) -> Iterator[int]:
    """Those of a choice that add words to its first. A fence may follow it."""
    for node in choice.children:
        if node.kind in ("paragraph", "html"):
            for row, text in enumerate(prose_of(source, node).split("\n"), node.row):
                line = source.file.first_line + row
                if row > choice.row and _WORDS_FIRST.match(text) and not _is_silent(source, row):
                    yield line
        elif node.kind not in ("why", "code", "footnote") and not node.is_block("solution"):
            yield source.line(node)


def _is_silent(source: Source, row: int) -> bool:
    """Whether a line holds only statements and comments, such as the end of a loop."""
    start, stop = source.line_starts[row : row + 2]
    for span in reversed(spans_between(source, start, stop)):
        silent = span.kind in ("statement", "comment", "jinja_comment")
        if not silent or source.file.text[span.stop : stop].strip():
            return False
        stop = span.start
    return not source.file.text[start:stop].strip(" \t>")


def _is_half_indented(source: Source, note: Node, after: Node) -> bool:
    indent, own = (node.start - source.line_starts[node.row] for node in (after, note))
    return after.kind != "footnote" and indent > own


def _in_span(span: Span, text: str) -> Iterator[Problem]:
    if span.kind in _SHOWN_AS_TYPED and (found := _ANSWER_BLOCK.search(span.text)):
        line = span.line + span.text.count("\n", 0, found.end())
        yield line, f"students would see this answer: {_SHOWN_AS_TYPED[span.kind]}"
    if span.kind != "fence":
        return
    opener = re.escape(re.findall(r"`+|~+", text[span.start : span.start + 20])[0])
    if _ANSWER_BLOCK.search(span.text) and re.search(rf"(?m)^\s*+{opener}\s?\w", span.text):
        yield span.line, "this fence takes in an answer, and another fence's first line. Close it."
    language, *words = span.info.lower().split() or [""]
    if problem := foreign_fence(span.info.strip()):
        yield span.line, problem
    elif "run" in words and language not in ("python", "py", "python3"):
        yield span.line, "only Python fences can run. Open it as ```python run."
    elif "run" in words:
        for flag in (word for word in words if word not in ("run", *RUN_FLAGS)):
            yield span.line, f'unknown fence option "{flag}". {suggest(flag, RUN_FLAGS)}'


def _in_raw(source: Source) -> Iterator[Problem]:
    """One `:::` line in `raw` is text. A whole solution there may be meant as one."""
    marks = [span for span in source.spans if span.kind == "literal" and span.text[0] == ":"]
    text, starts = source.file.text, source.line_starts
    lines = [(span.line, starts[span.line - source.file.first_line]) for span in marks]
    for (line, start), later in zip(lines, marks[1:], strict=False):
        if _ANSWER_BLOCK.match(text, start) and "endraw" not in text[start : later.start]:
            problem = "inside {% raw %}, this answer is text that students would see."
            yield line, f"{problem} Put raw inside the block, or use a fence to show it as typed."
