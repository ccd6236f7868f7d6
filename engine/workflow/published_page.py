"""Read back from a page's HTML what it shows: values, charts and printed output."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString

_BLOCKS = frozenset(
    (
        *("p", "li", "tr", "dd", "dt", "caption", "figcaption", "summary", "label", "legend"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "div", "section", "aside", "details", "blockquote"),
        *("ul", "ol", "table", "figure", "pre", "main", "[document]"),
    )
)
_SIGNS = {"mfrac": "/", "msub": "_", "msup": "^"}
_SLOT = "\ufdd0"
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[a-z]\.[a-z]\.) (?=[^a-z])|(?<=[。！？])|\n")
_CHART_ID = re.compile(r'(?<= id=")[^"]+|(?<=href="#)[^"]+|(?<=url\(#)[^)]+')


class Quote(NamedTuple):
    path: str
    value: str
    text: str
    sentence: str
    wording: str
    """The sentence without its values, which stays the same when they move."""


class PageContents(NamedTuple):
    quotes: list[Quote]
    charts: dict[str, str]
    printed: list[str]


def read_page(html: str | bytes) -> PageContents:
    document = BeautifulSoup(html, "html.parser")
    main = document.main or document
    blocks = {id(block): block for block in map(_block_of, main.select("data[data-result]"))}
    return PageContents(
        quotes=[quote for block in blocks.values() for quote in _quotes(block)],
        charts=dict(_charts(main)),
        printed=list(_printed(main)),
    )


def _printed(main: Tag) -> Iterator[str]:
    """What running fences show, with a line for each row of a table."""
    for output in main.select("samp, .cell > .output"):
        if output.name == "samp":
            yield from output.text.splitlines()
        elif rows := output.select("tr"):
            yield from (" | ".join(cell.text.strip() for cell in row(["th", "td"])) for row in rows)
        else:
            yield " ".join(output.text.split())


def _block_of(element: Tag) -> Tag:
    return next(parent for parent in element.parents if parent.name in _BLOCKS)


def _quotes(block: Tag) -> Iterator[Quote]:
    values: list[Tag] = []
    text = re.sub(" +", " ", _wording(block, values)).strip(" |")
    remaining = iter(values)
    for wording in [text] if block.name == "tr" else _SENTENCE_END.split(text):
        own = [next(remaining) for _ in range(wording.count(_SLOT))]
        parts = zip(wording.split(_SLOT), [*(value.text for value in own), ""], strict=True)
        sentence = " ".join("".join(before + value for before, value in parts).split())
        for value in own:
            path, exact = str(value["data-result"]), str(value.get("value"))
            yield Quote(path, exact, value.text, sentence, wording.strip())


def _wording(element: Tag, values: list[Tag]) -> str:
    """The element's own text, with a slot for each value that is added to `values`."""
    parts = []
    for child in element.children:
        if isinstance(child, NavigableString) and not isinstance(child, PreformattedString):
            parts.append(re.sub(r"\s", " ", child).replace(_SLOT, ""))
        elif not isinstance(child, Tag):
            continue
        elif child.name == "data" and child.has_attr("data-result"):
            values.append(child)
            parts.append(_SLOT)
        elif child.name in _BLOCKS:
            parts.append("\n")
        elif child.name not in ("svg", "script", "style", "annotation"):
            parts.append((" | " if child.name in ("td", "th") else "") + _wording(child, values))
    return _SIGNS.get(element.name, "").join(parts)


def _charts(main: Tag) -> Iterator[tuple[str, str]]:
    seen: Counter[str] = Counter()
    for number, chart in enumerate(main.select(".interactive > script"), 1):
        yield f"interactive chart {number}", str(chart.string)
    for svg in main.select("svg[role=img]"):
        figure = svg.find_parent("figure", attrs={"data-chart": True})
        name = str(figure["data-chart"]) if figure else f'"{svg.get("aria-label")}"'
        seen[name] += 1
        if seen[name] == 1 or not figure:
            # Ids count the charts above this one, and say nothing of what it shows.
            drawing = _CHART_ID.sub("", svg.decode_contents())
            explored = str(figure.get("data-input", "")) if figure else ""
            yield name if seen[name] == 1 else f"{name} ({seen[name]})", drawing + explored
