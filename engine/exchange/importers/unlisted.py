"""Pages that a tool publishes though its navigation leaves them out."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote

from engine.exchange.importers.contents import Contents, Entry, all_entries
from engine.exchange.importers.summary import Place, Summary

_FILE_NAME = re.compile(r"""(?<=[(<"'\s])[^()<>"'\s#]+\.(?:q?md|ipynb|html)\b""")
_ANSWERS = re.compile(r"(?i)solution|answer|instructor|(?<![a-z])(?:sol|soln|key)s?(?![a-z])")


def add_linked_pages(contents: Contents, published: Iterable[Path], summary: Summary) -> None:
    """Those that a listed page names come along. Any other may be unlisted to keep it from view."""
    listed = [entry.file for entry in all_entries(contents.entries + contents.pages)]
    waiting = [path for path in (contents.home, *listed) if path]
    unlisted = {path.with_suffix(""): path for path in published if path not in waiting}
    for path in waiting:
        text = path.read_text("utf-8", "replace") if unlisted and path.is_file() else ""
        for name in _FILE_NAME.findall(text):
            start = contents.root if name[0] == "/" else path.parent
            stem = Path(os.path.normpath(start / unquote(name).lstrip("/"))).with_suffix("")
            if stem in unlisted and not _ANSWERS.search(os.path.relpath(stem, contents.root)):
                waiting.append(unlisted.pop(stem))
                contents.pages.append(Entry(waiting[-1]))
    for path in unlisted.values():
        summary.note(Place(path), "not imported, as the navigation leaves it out")
