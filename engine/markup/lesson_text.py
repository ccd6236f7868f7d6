"""What planning needs to know of a lesson's text. It is cached, so it imports no parser."""

from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

CALLOUTS = ("note", "tip", "important", "warning", "caution", "mistake", "predict", "summary")
NUMBERED_THEOREMS = ("theorem", "lemma", "proposition", "corollary", "example")
THEOREMS = (*NUMBERED_THEOREMS, "remark", "proof")
BLOCKS = (
    *(*CALLOUTS, *THEOREMS),
    *("definition", "exercise", "solution", "quiz", "details", "tabs", "tab"),
)


class File(NamedTuple):
    path: Path
    text: str
    first_line: int
    """A lesson's line numbers run on through each file that it includes, so one number does."""


class Fence(NamedTuple):
    """One that runs."""

    code: str
    line: int
    """Of the opening mark."""
    flags: tuple[str, ...]
    in_answer: bool
    """In a solution or a graded key, which the student edition cuts."""
    opens_answer: bool = False
    """The first fence of its solution."""
    answers_read: tuple[str, ...] = ()
    """The names that solutions may read between this fence and the page's next, in any edition."""


class LessonText(NamedTuple):
    files: tuple[File, ...]
    """The lesson, and then each file that it includes or imports."""
    fences: tuple[Fence, ...]
    """In the order of the page."""
    names: tuple[str, ...]
    """Every name that this edition's expressions read."""
    strings: tuple[str, ...]
    """Their one-word strings, which might name charts."""
    answer_names: tuple[str, ...]
    """In the student edition, the names and strings that solutions and graded answers reach."""
    has_answers: bool
    """Or a comment that quotes a result, as an exercise that is put aside does."""
    answer_variables: tuple[str, ...] = ()
    """In the student edition, the names that the fences of solutions give a value."""

    def place(self, line: int) -> tuple[Path, int]:
        """The file that a line is in, and its number there."""
        position = bisect_right(self.files, line, key=lambda file: file.first_line)
        file = self.files[max(0, position - 1)]
        return file.path, line - file.first_line + 1
