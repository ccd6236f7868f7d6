"""A block that its own tool's parser takes for text, as it is mistyped."""

import re

from engine.exchange.importers.document import Node
from engine.exchange.importers.source import Source
from engine.faults import CourseError, Fault

_HIDES = re.compile(r"(?i)solution|answer|success|hidden|content-visible|#sol-")


def report_unread_marks(inline: list[Node], marks: str, advice: str, source: Source) -> None:
    """`marks` is a pattern for what opens a block. One that might hide an answer is a fault."""
    words = "".join(node.text if node.kind == "text" else " " for node in inline)
    for found in re.finditer(rf"(?m)^ *({marks}).*", words):
        place = inline[0].place.down(words.count("\n", 0, found.start()))
        problem = f"this {found[1]} opens no block"
        if _HIDES.search(found[0]):
            message = f"{problem}, so students would see what it holds. {advice}"
            raise CourseError(Fault(place.file, place.line, message))
        source.note(place, f"{problem}, so it is shown as text")
