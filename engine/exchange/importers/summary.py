"""What an import dropped, changed or could not read, and where."""

from pathlib import Path
from typing import NamedTuple

from engine.faults import Fault, short_path


class Place(NamedTuple):
    file: Path
    line: int = 0
    cell: int = 0
    """In a notebook, lines are counted from the start of this cell."""

    def down(self, lines: int) -> "Place":
        return self._replace(line=self.line + lines)

    def __str__(self) -> str:
        name = short_path(self.file)
        if self.cell:
            return f"{name}: cell {self.cell}" + (f", line {self.line}" if self.line > 1 else "")
        return f"{name}:{self.line}" if self.line else name


class Summary:
    def __init__(self) -> None:
        self.faults: list[Fault] = []
        """Of the files that were not imported."""
        self.written: list[Path] = []
        self._notes: dict[Path, dict[tuple[Place, str], None]] = {}

    def note(self, place: Place, message: str) -> None:
        self._notes.setdefault(place.file, {})[place, message] = None

    def notes(self) -> list[str]:
        return [
            f"{place}: {message}"
            for _, notes in sorted(self._notes.items())
            for place, message in sorted(notes, key=lambda note: (note[0].cell, note[0].line))
        ]
