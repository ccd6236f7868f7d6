"""Make an HTML output fit into a page: whole, with ids of its own and styles that stay inside.

One that has scripts could do anything to the page, so it becomes a document for a frame.
"""

import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString

from engine.markup.placeholders import without_reserved
from engine.render.outputs import styles

OWN_ID, SLOT = "\ufde0", "\ufde1"
"""For the id of the element around the output, and on both sides of an address's number."""
MOST_TAGS = 200_000
_ADDRESSES = ("href", "xlink:href", "src", "poster", "data", "background", "srcset")
_IDS = ("id", "for", "headers", "list", "aria-labelledby", "aria-describedby", "aria-controls")
_NEEDS_A_FRAME = ("script", "plaintext", "xmp", "frameset")
_ELSEWHERE = re.compile(r"\s*(?:[a-z][a-z0-9+.-]+:)?//", re.I)
_SCRIPT_ELSEWHERE = re.compile(r"""["'`]((?:https?:)?//[^\s"'`]+\.m?js)[?"'`]""")
_LONGEST_LOADER = 100_000
_SETS_COLOUR = re.compile(r"(?:color|background|fill)\s*[:=]")
_OWN_URL = re.compile(r"(?<=url\(#)[^)]+")
_MADE_UP = re.compile(r"[0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ICON_FONT = "font-awesome"
_WITHIN_A_WORD = ("a", "b", "code", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "u")


class Fitted(NamedTuple):
    html: str
    text: str
    addresses: tuple[tuple[str, bool], ...] = ()
    """Each as typed, and whether the browser loads it unasked."""
    is_document: bool = False
    has_own_colours: bool = False
    rows: tuple[tuple[str, ...], ...] = ()
    """If it is a data frame that is shown whole, in plain rows and columns."""


def fitted(html: str) -> Fitted:
    """Raises ValueError with the next step."""
    if html.count("<") > MOST_TAGS:
        raise ValueError(f"this output has over {MOST_TAGS:,} HTML tags. Show a part of it.")
    soup = _parsed(html)
    is_frame = bool(soup.select_one("table.dataframe"))
    for element in soup.find_all(["style", "script", "link"]):
        if _is_replaced(element, soup, is_frame=is_frame):
            element.decompose()
    _refuse_other_hosts(soup)
    diagrams = soup.select(".sk-top-container")
    handlers = any(name.startswith("on") for tag in soup.find_all(True) for name in tag.attrs)
    if soup.find(_NEEDS_A_FRAME) or (handlers and not diagrams):
        return _document(soup)
    for node in soup.find_all(string=lambda text: isinstance(text, PreformattedString)):
        node.extract()
    for element in soup.select("base, link, meta, head > title"):
        element.decompose()
    for element in soup.find_all(["html", "head", "body", "main"]):
        element.unwrap()
    for diagram in diagrams:
        diagram["class"] = f"{diagram['class']} light"
    ids: dict[str, str] = {}
    addresses: list[tuple[str, bool]] = []
    colours = False

    def new_id(name: str) -> str:
        return ids.setdefault(name, f"{OWN_ID}-{len(ids)}")

    for element in soup.find_all(True):
        attributes: dict[str, Any] = element.attrs
        if element.name == "style":
            css = styles.scoped(element.get_text(), f"#{OWN_ID}", new_id)
            element.string = type(element.string or soup.new_string(""))(css.replace("</", "<\\/"))
            colours |= bool(_SETS_COLOUR.search(css))
        for name, value in list(attributes.items()):
            colours |= bool(_SETS_COLOUR.search(value if name == "style" else f"{name}="))
            if name in _IDS or (name == "name" and element.name in ("input", "a", "details")):
                attributes[name] = " ".join(map(new_id, value.split()))
            elif name in _ADDRESSES and value.startswith("#") and len(value) > 1:
                attributes[name] = f"#{new_id(value[1:])}"
            elif name in _ADDRESSES and value.strip("#") and name != "srcset":
                attributes[name] = f"{SLOT}{len(addresses)}{SLOT}"
                addresses.append((value, element.name not in ("a", "area")))
            elif name.startswith("on"):
                del attributes[name]
            else:
                attributes[name] = _OWN_URL.sub(lambda found: new_id(found[0]), value)
    tables = soup.find_all("table")
    for table in tables:
        table.attrs.pop("border", None)
    rows = _rows(tables[0]) if is_frame and len(tables) == 1 else ()
    return Fitted(str(soup).strip(), _text(soup), tuple(addresses), False, colours, rows)


def _parsed(html: str) -> BeautifulSoup:
    with warnings.catch_warnings(action="ignore"):  # Of text that looks like a file's name.
        soup = BeautifulSoup(without_reserved(html), "html.parser", multi_valued_attributes=None)
        if "&#" in html:  # It may have spelt a reserved character.
            again = without_reserved(str(soup))
            soup = BeautifulSoup(again, "html.parser", multi_valued_attributes=None)
    return soup


def _is_replaced(element: Tag, soup: BeautifulSoup, *, is_frame: bool) -> bool:
    """The site has its own table style, theme and icons for a matplotlib animation's buttons."""
    if element.name == "link":
        return _ICON_FONT in str(element.get("href")) and bool(soup.select(".anim-buttons"))
    if element.name == "script":
        return "sk-container-id" in element.get_text() and bool(soup.select(".sk-top-container"))
    from_library = element.has_attr("scoped") or ".dataframe > thead > tr," in element.get_text()
    return is_frame and from_library


def _refuse_other_hosts(soup: BeautifulSoup) -> None:
    for element, address in _loaded(soup):
        if _ELSEWHERE.match(address):
            advice = "Save it in the course and show that file, or link to it."
            if element.name in ("iframe", "video", "source"):
                advice = 'Write {{ video("' + address + '", title="…") }} in the text instead.'
            elif element.name in ("script", "link"):
                advice = "Save the output as a picture and show that, or add `hide-output`."
            raise ValueError(f"this output would load {address} from another host. {advice}")


def _loaded(soup: BeautifulSoup) -> Iterator[tuple[Tag, str]]:
    for element in soup.find_all(True):
        found = [] if element.name in ("a", "area") else [element.get(n) for n in _ADDRESSES]
        found += str(element.get("srcset", "")).split(",")
        css = element.get_text() if element.name == "style" else str(element.get("style", ""))
        found += styles.addresses(css) if "(" in css or "@" in css else ()
        if element.name == "script" and len(script := element.get_text()) < _LONGEST_LOADER:
            found += _SCRIPT_ELSEWHERE.findall(script)
        yield from ((element, str(address)) for address in found if address)
        if element.has_attr("srcdoc"):
            yield from _loaded(_parsed(str(element["srcdoc"])))


def _document(soup: BeautifulSoup) -> Fitted:
    for _, address in _loaded(soup):
        if not address.startswith(("data:", "#")):
            raise ValueError(
                f"an output with scripts can't load {address}. Put its content into the output."
            )
    html = str(soup)
    ids = " ".join(str(element["id"]) for element in soup.find_all(id=True))
    for number, made_up in enumerate(dict.fromkeys(_MADE_UP.findall(ids))):
        html = html.replace(made_up, f"id{number}")
    return Fitted(html, _text(soup), is_document=True)


def _text(soup: BeautifulSoup) -> str:
    """For search. It takes the tree apart."""
    for element in soup.select("script, style, .sk-text-repr-fallback, .estimator-table"):
        element.extract()
    for element in soup.find_all(True):
        if element.name not in _WITHIN_A_WORD:
            element.insert(0, " ")
            element.append(" ")
    return " ".join(soup.get_text().split())


def _rows(table: Tag) -> tuple[tuple[str, ...], ...]:
    cells = [row.find_all(["th", "td"]) for row in table.find_all("tr")]
    rows = tuple(tuple(cell.get_text().strip() for cell in row) for row in cells)
    is_cut = any(text.endswith(("...", "…")) for row in rows for text in row)
    return () if is_cut or table.select_one("[colspan], [rowspan], thead tr + tr") else rows
