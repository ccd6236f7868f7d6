"""Each lesson's text for an edition. It is parsed only if it changed, or must be rendered."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from engine.course.files import read_text
from engine.course.letter_case import Spelling
from engine.faults import suggest
from engine.markup.lesson_text import File, LessonText
from engine.markup.placeholders import without_reserved
from engine.store.disk import ABSENT, Disk
from engine.store.memo import Memo
from engine.store.records import digest

if TYPE_CHECKING:
    from engine.markup.document import Reader
    from engine.markup.edition_text import EditionText


_MAY_NEED_PLANNING = re.compile(r"\{[{%]|\\val|:::|(?:```|~~~)[^\n`~]*(?i:run)")


class Texts:
    def __init__(self, disk: Disk, memo: Memo, root: Path, edition: str) -> None:
        self._disk, self._memo, self._root = disk, memo, root
        self._spelling = Spelling(disk, root)
        self.edition = edition
        self._for_students = edition == "student"
        self._parsed: dict[Path, EditionText] = {}
        names = (name for name, _ in disk.entries(root / "templates" / "blocks"))
        self._own_blocks = [name[:-5].lower() for name in names if name.endswith(".html")]

    def summary(self, text: str, path: Path) -> LessonText:
        """Raises CourseError."""
        text = without_reserved(text)
        if not _MAY_NEED_PLANNING.search(text):  # Then it is parsed later, on all cores.
            return LessonText((File(path, text, 1),), (), (), (), (), has_answers=False)
        name, key = f"text of {path} {self._for_students}", digest(text, self._own_blocks)
        if saved := self._memo.get(name, key):
            summary: LessonText = saved[0]
            if all(self._reads_as(name, beside, file) for (name, beside), file in saved[1]):
                return summary._replace(files=(File(path, text, 1), *summary.files))
        asked: list[tuple[str, Path]] = []

        def read(name: str, beside: Path) -> tuple[Path, str]:
            asked.append((name, beside))
            return self._included(name, beside)

        summary = self._parsed.setdefault(path, self._parse(text, path, read)).summary
        included = summary.files[1:]
        saved = summary._replace(files=included), [*zip(asked, included, strict=True)]
        self._memo.put(name, key, saved)
        return summary

    def parsed(self, summary: LessonText) -> "EditionText":
        """Of the very text that the summary was made from."""
        lesson, *included = summary.files
        return self._parsed.pop(lesson.path, None) or self._parse(
            lesson.text, lesson.path, lambda *_: included.pop(0)[:2]
        )

    def _parse(self, text: str, path: Path, read: "Reader") -> "EditionText":
        from engine.markup.edition_text import read_edition

        return read_edition(text, path, read, self._own_blocks, for_students=self._for_students)

    def _reads_as(self, name: str, beside: Path, file: File) -> bool:
        try:
            return self._included(name, beside) == file[:2]
        except ValueError:
            return False

    def _included(self, name: str, beside: Path) -> tuple[Path, str]:
        """Beside the file that names it, or else from the course folder."""
        name = name.replace("\\", "/").replace("\0", "")
        paths = [Path(os.path.normpath(folder / name)) for folder in (beside.parent, self._root)]
        inside = [path for path in paths if path.is_relative_to(self._root)]
        misspelt = {path: self._spelling.problem(path) for path in inside}
        path = next((p for p in inside if not misspelt[p] and self._disk.digest(p) != ABSENT), None)
        if not path and (problem := next(filter(None, misspelt.values()), "")):
            raise ValueError(f"{problem}.")
        if inside and not path:
            near = (entry for path in inside for entry, _ in self._disk.entries(path.parent))
            advice = suggest(paths[0].name, set(near), "There are")
            raise ValueError(f'no file "{name}" beside this one or in the course folder. {advice}')
        if not path or not self._disk.target(path).is_relative_to(self._root):
            raise ValueError(f"{name} is outside the course. Copy it in.")
        if "lesson.md" in (path.name, self._disk.target(path).name):
            raise ValueError(f"{name} is a lesson. Put the shared text in a file of its own.")
        return path, without_reserved(read_text(self._disk, path))
