"""Find a place in the lesson for what a Markdown cell shows or links to."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

from engine.course.folder_contents import MEDIA
from engine.exchange.importers.jupyter.copied_files import LARGEST_COPY, CopiedFiles

REMOTE = re.compile(r"(?:https?|ftp|mailto):|//", re.IGNORECASE)

Attachments = Mapping[str, Mapping[str, str]]

_INLINE_DATA = re.compile(r"data:([\w/+.-]+)[^,]*?(;base64)?,(.*)", re.DOTALL)
_SUFFIXES = {"image/webp": ".webp", "image/avif": ".avif", "image/jpg": ".jpg"}


def local_address(address: str, attachments: Attachments, copied: CopiedFiles) -> str | None:
    """The address of a copy beside the lesson, or None if there can be none."""
    name = unquote(address.removeprefix("attachment:"))
    if address.startswith("attachment:"):
        bundle = attachments.get(name) or attachments.get(address.removeprefix("attachment:"), {})
        places = (_embedded(name, kind, data, True, copied) for kind, data in bundle.items())
        return next(filter(None, places), None)
    if inline := _INLINE_DATA.fullmatch(address):
        return _embedded("picture", inline[1], inline[3], bool(inline[2]), copied)
    source = copied.find(name.replace("\\", "/")) or copied.find(re.split("[?#]", name)[0])
    if source is None or source.stat().st_size > LARGEST_COPY:
        return None
    real = source.resolve()
    suffix = real.suffix.lower()
    return copied.add_media(source.name, suffix, real) if suffix in MEDIA else None


def _embedded(name: str, kind: str, data: str, encoded: bool, copied: CopiedFiles) -> str | None:
    suffix = _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or Path(name).suffix
    if suffix not in MEDIA:
        return None
    try:
        plain = not encoded or data.lstrip().startswith("<")  # Jupyter stores SVG either way.
        content = (
            (data.encode() if encoded else unquote_to_bytes(data))
            if plain
            else base64.b64decode(data)
        )
    except ValueError:
        return None
    return copied.add_media(name, suffix, content)
