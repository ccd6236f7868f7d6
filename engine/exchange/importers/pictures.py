"""Give each picture, sound or film a copy beside its page. Failing that, it becomes a link."""

import base64
import glob
import mimetypes
import posixpath
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from engine.course.folder_contents import MEDIA
from engine.exchange.importers import document
from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.copies import LARGEST_COPY, Copies
from engine.exchange.importers.document import Node, walk
from engine.exchange.importers.layout import Page
from engine.exchange.importers.summary import Place
from engine.render.figures.video import video_of

REMOTE = re.compile(r"(?:https?|ftp|mailto|tel):|//", re.IGNORECASE)

_INLINE_DATA = re.compile(r"data:([\w/+.-]+)[^,]*?(;base64)?,(.*)", re.DOTALL)
_SUFFIXES = {"image/webp": ".webp", "image/avif": ".avif", "image/jpg": ".jpg"}
_FILMS = (".mp4", ".webm")


class Pictures:
    def __init__(self, page: Page, copies: Copies) -> None:
        self._page, self._copies = page, copies

    def place_all(self) -> None:
        for node in list(walk(self._page.document.nodes)):
            if node.kind == "video":
                self._video(node)
            elif node.kind == "image":
                self._image(node)
        for node in list(walk(self._page.document.nodes)):
            is_numbered = node.name or node.title
            if node.kind == "figure" and not (is_numbered and node.children[0].kind == "image"):
                gap = [document.text(node.place, " ")] * bool(node.title)
                node.become(document.paragraph(node.place, [*node.children, *gap, *node.title]))

    def address(self, typed: str, place: Place) -> str | None:
        """Of the copy. It is remote or None if there is no copy, and the summary says so."""
        if REMOTE.match(typed):
            return self._remote(typed, place)
        if inline := _INLINE_DATA.fullmatch(typed):
            address = self._embedded(inline[1], inline[3], encoded=bool(inline[2]))
        else:
            file = find_file(self._page, typed, place) or self._with_any_suffix(typed, place)
            file = file or self._moved(typed, place)
            address = self.copy(file) if file else None
        if not address:
            self._page.source.note(
                place, f"dropped the picture {typed[:80]}, which can't be found or shown"
            )
        return address

    def copy(self, file: Path) -> str | None:
        real = file.resolve()
        if real.suffix.lower() not in MEDIA or real.stat().st_size > LARGEST_COPY:
            return None
        return self._add(file.name, real.suffix.lower(), real)

    def _remote(self, typed: str, place: Place) -> str:
        reason = "a page loads nothing from other hosts. --download-pictures would save a picture"
        found = self._copies.download(typed) if self._copies.download else reason
        if not isinstance(found, str):
            if suffix := _suffix(found.content_type):
                self._page.source.note(place, f"downloaded {typed}. Check that you may publish it")
                return self._add(unquote(urlsplit(typed).path), suffix, found.content)
            found = f"a page can't show {found.content_type}"
        self._page.source.note(place, f"{typed} is now a link, as {found}")
        return typed

    def _with_any_suffix(self, typed: str, place: Place) -> Path | None:
        """Sphinx's `plot.*`, and Pandoc's `plot`."""
        names = (typed.removesuffix(".*") + suffix for suffix in MEDIA)
        return next(filter(None, (self._page.source.find(name, place) for name in names)), None)

    def _moved(self, typed: str, place: Place) -> Path | None:
        """The only file of that name in a folder beside the page, as after renaming `images/`."""
        source, path = self._page.source, PurePosixPath(unquote(typed))
        found = [*source.path.parent.glob(f"[!._]*/{glob.escape(path.name)}")] if path.name else []
        if len(found) != 1 or not found[0].is_file() or holds_answers(found[0].parent.name):
            return None
        source.note(place, f"took {typed} from {found[0].parent.name}/, as it is not at that path")
        return found[0]

    def _embedded(self, kind: str, data: str, *, encoded: bool) -> str | None:
        try:
            content = base64.b64decode(data) if encoded else unquote_to_bytes(data)
        except ValueError:
            return None
        return self._add("picture", _suffix(kind), content) if _suffix(kind) else None

    def _add(self, name: str, suffix: str, content: bytes | Path) -> str:
        folder = posixpath.join(self._page.folder, "media")
        return self._page.address(self._copies.add_renamed(folder, name, suffix, content))

    def _image(self, node: Node) -> None:
        address, alt = self.address(node.text.strip(), node.place), node.options["alt"]
        if not address:
            node.become(document.text(node.place, alt))
        elif REMOTE.match(address):
            node.become(
                document.link(node.place, address, [document.text(node.place, alt or "Picture")])
            )
        elif address.endswith(_FILMS):
            node.become(Node("syntax", node.place, f'<video controls src="{address}"></video>'))
        elif address.endswith(".pdf"):
            node.become(Node("syntax", node.place, f"[{posixpath.basename(address)}]({address})"))
        else:
            node.text = address

    def _video(self, node: Node) -> None:
        try:
            video_of(node.text)
        except ValueError:
            image = document.image(node.place, node.text, node.options["title"] or "Video")
            self._image(image)
            node.become(document.paragraph(node.place, [image]))


def _suffix(content_type: str) -> str:
    """Empty for what a page can't show."""
    suffix = _SUFFIXES.get(content_type) or mimetypes.guess_extension(content_type) or ""
    return suffix if suffix in MEDIA else ""


def find_file(page: Page, address: str, place: Place) -> Path | None:
    name = unquote(address).replace("\\", "/")
    return page.source.find(name, place) or page.source.find(re.split("[?#]", name)[0], place)
