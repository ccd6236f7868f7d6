"""Resolve links, references and citations between the imported pages."""

import os
import posixpath
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from engine.exchange.importers import document
from engine.exchange.importers.answer_names import holds_answers
from engine.exchange.importers.copies import Copies, refusal, shared_path
from engine.exchange.importers.document import Cited, Node, walk
from engine.exchange.importers.escaping import escape
from engine.exchange.importers.layout import Page
from engine.exchange.importers.pictures import REMOTE, Pictures, find_file
from engine.exchange.importers.summary import Place
from engine.exchange.importers.targets import Target, Targets

_PAGE_SUFFIX = re.compile(r"\.(?:md|ipynb|qmd|rst|html?|myst|markdown)$", re.IGNORECASE)
_IN_FORMULA = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")
_CITABLE = re.compile(r"\w+(?:[:./+-]\w+)*")
_NOUNS = {"table": "the table", "cell": "this code", "code": "this code", "math": "the equation"}


class Index:
    """Of all the pages."""

    def __init__(self, pages: list[Page], works: Collection[str]) -> None:
        self.pages = pages
        self.targets = {page: Targets(page) for page in pages}
        self.works = {key.lower(): key for key in works}
        # A chapter that is only a title has no page, so its first section stands in.
        real_first = sorted(pages, key=lambda page: not page.document.nodes)
        self.by_path = {
            page.source.path.with_suffix(""): _opening(page) for page in reversed(real_first)
        }
        self.labelled: dict[str, Target] = {}
        for targets in reversed(self.targets.values()):
            self.labelled |= targets.labelled


def _opening(page: Page) -> Page:
    return _opening(page.sections[0]) if page.sections and not page.document.nodes else page


class Links:
    def __init__(self, page: Page, index: Index, copies: Copies) -> None:
        self._page, self._index, self._copies = page, index, copies
        self._own = index.targets[page]
        self._in_solution = False

    def resolve(self, nodes: list[Node], *, in_link: bool = False) -> None:
        for node in nodes:
            self._in_solution = node in self._own.hidden
            inner, is_link = [*node.title, *node.children], node.kind in ("link", "reference")
            if node.kind == "math" and (found := _IN_FORMULA.fullmatch(node.text)):
                node.become(document.reference(node.place, found[2]))
            if is_link and in_link:  # As a badge from another host would be.
                node.become(document.group(node.place, node.children))
            elif node.kind == "link":
                self._link(node)
            elif node.kind == "reference":
                self._reference(node)
            elif node.kind == "citation":
                self._citation(node)
            elif node.kind == "math":
                self._references_in(node)
            elif node.kind == "contents":
                self._contents(node)
            self.resolve(inner, in_link=in_link or is_link)

    def address(self, typed: str, place: Place) -> str | None:
        """For a link in HTML."""
        self._in_solution = False
        node = document.link(place, typed, [document.text(place, "")])
        self._link(node)
        return node.text if node.kind == "link" else None

    def _link(self, node: Node) -> None:
        typed = node.text.strip()
        path, _, anchor = typed.partition("#")
        path, anchor = unquote(path.partition("?")[0]), unquote(anchor)
        page = self._find_page(path, node.place) if path else self._page
        if REMOTE.match(typed) or typed.startswith("www."):
            node.text = f"http://{typed}" if typed.startswith("www.") else typed
            node.children = node.children or [document.text(node.place, typed)]
        elif page and not anchor:
            self._point(node, Target(page, page.heading or Node("page", node.place), False))
        elif (page and (target := self._index.targets[page].at(anchor))) or (
            target := self._labelled(anchor or path)
        ):
            self._point(node, target)
        elif page and path:
            self._page.source.note(
                node.place, f"{typed} now leads to the top, as that page has no such anchor"
            )
            self._point(node, Target(page, Node("page", node.place), False))
        elif path and (address := self._file(typed, node.place)):
            node.text = address
            node.children = node.children or [document.text(node.place, posixpath.basename(path))]
        else:
            self._drop(node, "which the course would not have")

    def _find_page(self, path: str, place: Place) -> Page | None:
        source, stem = self._page.source, _PAGE_SUFFIX.sub("", path)
        folders = [place.file.parent, source.path.parent] * (path[0] != "/") + [
            source.contents.root
        ]
        if stem == path and not path.endswith("/"):  # A built page may be a folder of its own.
            folders.append(source.path.with_suffix(""))
        for folder in [*folders, *[source.path.with_suffix("")] * path.endswith("/")]:
            base = Path(os.path.normpath(folder / stem.lstrip("/")))
            for each in (base, base / "index", base / "README"):
                if each in self._index.by_path:
                    return self._index.by_path[each]
        file = source.find(path, place)
        page = self._index.by_path.get(file.with_suffix("")) if file else None
        return page if page and page.source.path == file else None

    def _file(self, typed: str, place: Place) -> str | None:
        page = self._page
        file = find_file(page, typed, place)
        is_open = file and not holds_answers(file.name)
        if address := file and is_open and Pictures(page, self._copies).copy(file):
            return address
        if not file or refusal(page, file):
            return None
        path = shared_path(page, file)
        if not self._copies.shares_data and file.is_relative_to(page.source.path.parent):
            path = posixpath.join(page.folder, file.relative_to(page.source.path.parent).as_posix())
        if not self._copies.add(path, file):
            return None
        self._copies.private.add(path)
        page.source.note(
            place,
            f'copied {typed}. Its link is plain text until course.toml has public = ["{path}"]',
        )
        return page.address(path)

    def _labelled(self, label: str) -> Target | None:
        label = label.strip().lower()
        return self._own.labelled.get(label) or self._index.labelled.get(label)

    def _reference(self, node: Node) -> None:
        if target := self._labelled(node.text) or self._own.at(node.text):
            self._point(node, target)
        elif page := node.text.strip() and self._find_page(node.text.strip(), node.place):
            self._point(node, Target(page, Node("page", node.place), False))
        else:
            self._drop(node, "which nothing is labelled as")

    def _point(self, node: Node, target: Target) -> None:
        page, aim, is_here = target.page, target.node, target.page is self._page
        if target.hidden and not self._in_solution:
            self._drop(node, "which students won't see", "the solution")
            return
        if page.document.draft and not is_here:
            self._drop(node, "which is a draft", page.title)
            return
        is_top = aim.kind == "page" or aim is page.heading
        name = "" if is_top else self._index.targets[page].name_of(aim)
        if not node.children and aim.kind in ("figure", "block", "math") and (is_here or page.slug):
            whole_name = name if is_here else f"{page.slug}:{name}"
            call = f'{{{{ ref("{whole_name}") }}}}'
            spelt = f"\\eqref{{{name}}}" if is_here and aim.kind == "math" else call
            node.become(Node("syntax", node.place, spelt))
            return
        name = f"equation-{name}" if aim.kind == "math" else name
        address = (
            f"#{name or 'top'}"
            if is_here
            else self._page.address(page.file) + f"#{name}" * bool(name)
        )
        label = node.children or self._label(target, node.place)
        node.become(document.link(node.place, address, label, node.options.get("tooltip", "")))

    def _label(self, target: Target, place: Place) -> list[Node]:
        """For a link that has no text of its own."""
        page, aim = target.page, target.node
        titled = page.heading if aim.kind == "page" and not page.document.title else aim
        inline = titled.children if titled and titled.kind == "heading" else aim.title
        if number := self._index.targets[page].numbers.get(aim):
            return [document.text(place, number)]
        leaves = [replace(n) for n in walk(inline) if n.kind in ("text", "code_span", "math")]
        words = page.title if aim.kind == "page" else _NOUNS.get(aim.kind, "this passage")
        return leaves or [document.text(place, words)]

    def _drop(self, node: Node, reason: str, words: str = "") -> None:
        self._page.source.note(node.place, f"dropped the link to {node.text[:80]}, {reason}")
        label = node.children or [document.text(node.place, words or node.text)]
        node.become(document.group(node.place, label))

    def _references_in(self, node: Node) -> None:
        def renamed(found: re.Match[str]) -> str:
            target = self._own.labelled.get(found[2].strip().lower())
            if target and (self._in_solution or not target.hidden):
                return f"\\{found[1] or ''}ref{{{target.node.name}}}"
            self._page.source.note(
                node.place, f"dropped {found[0]}, as this page has no such label"
            )
            return "(?)"

        node.text = _IN_FORMULA.sub(renamed, node.text)

    def _citation(self, node: Node) -> None:
        """A citation's own text, if it has any, is as it was typed."""
        keys = [work.key for work in node.options["works"]]
        if node.text and not any(key.lower() in self._index.works for key in keys):
            target = self._labelled(keys[0]) if len(keys) == 1 else None
            node.become(document.text(node.place, node.text))
            if target:
                self._point(node, target)
            return
        works: list[Cited] = []
        unknown = []
        for work in node.options["works"]:
            key = self._index.works.get(work.key.lower(), "")
            if _CITABLE.fullmatch(key):
                works.append(work._replace(key=key))
            else:
                unknown.append(work.key)
                self._page.source.note(
                    node.place, f"{work.key} is now text, as no bibliography gives it"
                )
        form, parts = node.options["form"], []
        for key, before, after in works:
            before, after = (escape(words.strip(" ,"), also="[];") for words in (before, after))
            cited = f"{before} {'-' * (form == 'year')}@{key}".strip()
            parts.append(f"{cited}, {after}" if after else cited)
        spelt = ", ".join(parts) if form == "sentence" else f"[{'; '.join(parts)}]" * bool(parts)
        rest = f"{' ' * bool(parts)}({', '.join(unknown)})" * bool(unknown)
        node.become(
            document.group(
                node.place, [Node("syntax", node.place, spelt), document.text(node.place, rest)]
            )
        )

    def _contents(self, node: Node) -> None:
        """A chapter's sections. The home page lists the course by itself."""
        place = node.place
        links = (
            document.link(place, self._page.address(page.file), [document.text(place, page.title)])
            for page in self._page.sections
            if not page.document.draft
        )
        node.become(
            document.item_list(place, ([document.paragraph(place, [link])] for link in links))
        )
