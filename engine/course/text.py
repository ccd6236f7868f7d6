"""Read a lesson's fences and blocks, and drop what its edition must not show.

Dropping happens here, before planning, so that no later stage can leak it.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.course import quiz
from engine.course.markers import (
    CLOSE,
    END,
    FENCE,
    LOST_LINE,
    NEW_LINE,
    opening,
    own_lines,
    without_markers,
)
from engine.course.mentions import drop_unused_footnotes, drop_unused_sets, mentions
from engine.faults import CourseError, Fault, raise_faults, suggest

CALLOUTS = ("note", "tip", "warning", "mistake", "predict", "summary")
BLOCKS = (*CALLOUTS, "definition", "exercise", "solution", "quiz")
RUN_FLAGS = ("hide-code", "hide-output")
DEEPEST = 32

_FENCE = re.compile(
    r"((?>(?:[ \t]*+(?:>|[-*+][ \t]|\d{1,9}[.)][ \t]))*)[ \t]*+)(`{3,}+|~{3,}+)(.*)"
)
_BLOCK = re.compile(r"(\s*+):{3,}+\s*+(\S*+)\s*+(.*)")


class Fence(NamedTuple):
    language: str
    code: str
    line: int
    """Of the opening mark."""
    runs: bool
    flags: tuple[str, ...]
    in_answer: bool
    """In a solution or a graded key, which the student edition drops."""


class LessonText(NamedTuple):
    body: str
    """The lesson, line for line, with markers in the place of fences and `:::` lines."""
    fences: tuple[Fence, ...]
    names: tuple[str, ...]
    """Every name that the expressions might read."""
    strings: tuple[str, ...]
    """Their one-word strings, which might name charts."""
    answer_names: tuple[str, ...]
    """The names and strings of what the edition dropped."""


class _OpenBlock(NamedTuple):
    kind: str
    line: int
    dropped: bool
    quiz_lines: quiz.QuizLines | None


def parse_text(text: str, path: Path, edition: str) -> LessonText:
    return _Parser(path, hide_answers=edition == "student").parse(without_markers(text))


class _Parser:
    def __init__(self, path: Path, *, hide_answers: bool) -> None:
        self.path = path
        self.hide_answers = hide_answers
        self.faults: list[Fault] = []
        self.blocks: list[_OpenBlock] = []
        self.fences: list[Fence] = []
        self.dropped: list[str] = []

    def parse(self, text: str) -> LessonText:
        kept = []
        lines = enumerate(text.split("\n"), 1)
        for number, line in lines:
            fence = _FENCE.fullmatch(line) if "```" in line or "~~~" in line else None
            if fence and not (fence[2][0] == "`" and "`" in fence[3]):
                kept.append(self._fence(fence, number, lines))
            elif ":::" in line and (block := _BLOCK.fullmatch(line)):
                kept.append(self._open(block, number) if block[2] else self._close(number))
            else:
                kept.append(self._prose(line, number))
        for kind, number, _, _ in self.blocks:
            self._fault(number, f'"::: {kind}" is never closed. End it with a line of :::.')
        body, dropped = "\n".join(kept), "\n".join(self.dropped)
        if dropped:
            body, dropped = drop_unused_sets(*drop_unused_footnotes(body, dropped))
        names, strings = mentions(body)
        dropped_names, dropped_strings = mentions(dropped)
        self._refuse_hidden_answers(set(dropped_names) - set(names))
        raise_faults(self.faults)
        return LessonText(body, tuple(self.fences), names, strings, dropped_names + dropped_strings)

    def _refuse_hidden_answers(self, answer_names: set[str]) -> None:
        """`hide-code` hides a fence from the page, but not from the students' notebook."""
        running = [fence for fence in self.fences if fence.runs and answer_names]
        uses = Counter(word for fence in running for word in re.findall(r"\w+", fence.code))
        for fence in running:
            for name in re.findall(r"(?m)^(\w+) *=[^=]", fence.code):
                if "hide-code" in fence.flags and name in answer_names and uses[name] == 1:
                    message = (
                        f"only an answer uses {name}, and the students' notebook would show it."
                    )
                    self._fault(fence.line, f"{message} Compute it in an @experiment.")

    @property
    def _dropping(self) -> bool:
        if not self.blocks:
            return False
        _, _, dropped, quiz_lines = self.blocks[-1]
        return dropped or bool(quiz_lines and quiz_lines.hiding)

    def _prose(self, line: str, number: int) -> str:
        if not self.blocks:
            return line
        _, _, dropped, quiz_lines = self.blocks[-1]
        if dropped:
            self.dropped.append(line)
            return ""
        if quiz_lines and (problem := quiz_lines.problem(line)):
            self._fault(number, problem)
        return quiz_lines.rewrite(line, number) if quiz_lines else line

    def _fence(self, start: re.Match[str], number: int, lines: Iterator[tuple[int, str]]) -> str:
        prefix, mark, info = start.groups()
        margin = " \t>" if ">" in prefix else " \t"
        code = []
        for _, line in lines:
            line = line[: len(prefix)].lstrip(margin) + line[len(prefix) :]
            bare = line.strip()
            if bare.startswith(mark) and not bare.strip(mark[0]) and line.find(mark) < 4:
                break
            code.append(line)
        else:
            message = f"this code fence is never closed. End it with a line of {mark}."
            raise CourseError(*self.faults, Fault(self.path, number, message))
        fence = self._with_options(info, "\n".join(code), number)
        # Through `_prose`, so that a fence in a quiz's explanation goes where that goes.
        marked = self._prose(f"{prefix}{FENCE}{len(self.fences)}{END}", number)
        if FENCE in marked:
            self.fences.append(fence)
        elif fence.runs:
            self.dropped += [f"{{{{ {line} }}}}" for line in code]
        return marked + LOST_LINE * (len(code) + 1)

    def _with_options(self, info: str, code: str, number: int) -> Fence:
        language, *words = info.lower().split() or [""]
        runs = "run" in words
        flags = tuple(word for word in words if word != "run")
        if runs and language not in ("python", "py", "python3"):
            self._fault(number, "only Python fences can run. Open it as ```python run.")
        for flag in flags if runs else ():
            if flag not in RUN_FLAGS:
                self._fault(number, f'unknown fence option "{flag}". {suggest(flag, RUN_FLAGS)}')
        in_answer = any(
            kind == "solution" or (quiz_lines and quiz_lines.in_graded_key)
            for kind, _, _, quiz_lines in self.blocks
        )
        return Fence(language, code, number, runs, flags, in_answer)

    def _open(self, start: re.Match[str], number: int) -> str:
        indent, word, title = start.groups()
        kind = word.lower()
        if kind not in BLOCKS:
            self._fault(number, f'unknown block "{word}". {suggest(kind, BLOCKS)}')
        if len(self.blocks) >= DEEPEST:
            message = f"blocks nest more than {DEEPEST} deep. Close each with a line of :::."
            raise CourseError(*self.faults, Fault(self.path, number, message))
        dropped = self._dropping or (kind == "solution" and self.hide_answers)
        flags: list[str] = []
        quiz_lines = None
        if kind == "quiz":
            # A quiz takes no title, so a misspelt `graded` can't pass for one and leak the key.
            flags, title = title.lower().replace(",", " ").split(), ""
            for flag in flags:
                if flag not in quiz.FLAGS:
                    self._fault(number, f'unknown option "{flag}". {suggest(flag, quiz.FLAGS)}')
            quiz_lines = quiz.QuizLines(indent, flags, hide_answers=self.hide_answers)
        elif kind == "definition" and not title:
            self._fault(number, "this definition has no term. Write ::: definition Term.")
        self.blocks.append(_OpenBlock(kind, number, dropped, None if dropped else quiz_lines))
        if dropped:
            self.dropped.append(title)
            return ""
        heading = [opening("title", number), title, CLOSE] if title else []
        # What a solution sets stays inside it, so that the rest reads the same in every edition.
        scope = "{% with %}" if kind == "solution" else ""
        return own_lines(indent, opening(kind, number, " ".join(flags)) + scope, *heading)

    def _close(self, number: int) -> str:
        if not self.blocks:
            self._fault(number, "this ::: closes no block. Remove it, or name a kind after it.")
            return ""
        kind, line, dropped, quiz_lines = self.blocks.pop()
        if quiz_lines is None:
            return "" if dropped else "{% endwith %}" + CLOSE if kind == "solution" else CLOSE
        if not quiz_lines.asked:
            self._fault(line, 'this quiz has no answers. Add choices as "- [x] …", or "answer: …".')
        self.dropped += quiz_lines.hidden
        return quiz_lines.finish() + NEW_LINE + CLOSE

    def _fault(self, line: int, message: str) -> None:
        self.faults.append(Fault(self.path, line, message))
