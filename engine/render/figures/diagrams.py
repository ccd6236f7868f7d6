"""Mermaid diagrams, drawn at build time as SVG that is shapes and text and nothing else."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup, escape

from engine.faults import install_extra

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MOST_CHARACTERS = 5_000
MOST_LINES = 150
MOST_SECONDS = 120
MOST_EDGES = 80
"""Of a flowchart. The time to lay one out grows with the square of its size."""
_LONGEST_LABEL = 600

_PREFIX = "\0"
"""Stands for the prefix of each id. XML can't hold this character, so no label does."""

_SHAPES = {"circle", "ellipse", "line", "path", "polygon", "polyline", "rect", "text", "tspan"}
_DEFINITIONS = {"clipPath", "filter", "linearGradient", "marker", "radialGradient", "symbol"}
_DRAWN = {*_SHAPES, *_DEFINITIONS, "defs", "feDropShadow", "g", "stop", "svg", "switch"}
_UNSEEN = {"desc", "style", "title"}
_PROPERTIES = (
    *("alignment-baseline", "color", "display", "dominant-baseline", "fill", "font-size"),
    *("font-style", "font-weight", "marker", "mix-blend-mode", "opacity", "rx", "ry"),
    *("shape-rendering", "stop-", "stroke", "text-anchor", "text-decoration", "transform"),
    *("visibility", "white-space"),
)
_COLOUR_AND_SHAPE_FUNCTIONS = {"calc", "hsl", "hsla", "rgb", "rgba", "rotate", "scale", "translate"}
_UNUSED_ATTRIBUTES = ("aria-", "class", "data-", "font-family", "name", "on", "role", "{")
_REFERENCE = re.compile(r"url\(#([^)]+)\)")
_FORMULA = re.compile(r"\$\$.+\$\$")
_LONG_DECIMAL = re.compile(r"(?<=\.\d{3})\d+")

# The site's light colours. The style sheet inverts a whole diagram for the dark theme, which
# keeps the contrast of an author's own colours too.
_INK, _LINE, _TINT, _WASH = "#22252a", "#5c616a", "#e6f0f7", "#f5f3ed"
_SLICES = ("#9ccbe8", "#f3b98c", "#93d6c1", "#c9b8ec", "#f3d78f", "#e8bcd5", "#cdbba2", "#d6d4cd")
_CONFIG: dict[str, Any] = {
    "secure": [
        *("secure", "securityLevel", "startOnLoad", "maxTextSize", "maxEdges", "theme"),
        *("darkMode", "htmlLabels", "textPlacement", "handDrawnSeed", "deterministicIds"),
    ],
    "securityLevel": "strict",
    "maxEdges": MOST_EDGES,
    "htmlLabels": False,
    "deterministicIds": True,
    "handDrawnSeed": 1,
    "flowchart": {"htmlLabels": False, "nodeSpacing": 30, "padding": 10},
    "sequence": {"mirrorActors": False, "width": 110, "height": 46, "diagramMarginX": 8},
    "gantt": {"useWidth": 760, "fontSize": 15, "sectionFontSize": 15, "barHeight": 26},
    "journey": {"textPlacement": "tspan"},
    "timeline": {"textPlacement": "tspan"},
    "pie": {"legendPosition": "bottom"},
    # Mermaid's own rules colour and centre these labels only when they are HTML.
    "themeCSS": (
        f"text.task,text.journey-section{{fill:{_INK}!important}}.tick text{{font-size:13px}}"
        ".mindmap-node>circle~.label text{text-anchor:middle}"
    ),
    "themeVariables": {
        "primaryColor": _TINT,
        "primaryBorderColor": "#0b5c8f",
        "primaryTextColor": _INK,
        "secondaryColor": _WASH,
        "tertiaryColor": _WASH,
        "lineColor": _LINE,
        "textColor": _INK,
        "edgeLabelBackground": "#fdfcf9",
        "noteBkgColor": "#fbf1d5",
        "noteBorderColor": "#b08a2e",
        "sequenceNumberColor": "#ffffff",
        "activeTaskBkgColor": _SLICES[0],
        "activeTaskBorderColor": "#0b5c8f",
        "critBkgColor": _SLICES[1],
        "critBorderColor": "#a63c10",
        "pieOpacity": "1",
        "pieStrokeWidth": "1px",
        "pieOuterStrokeWidth": "0",
        **{f"pie{n + 1}": _SLICES[n % len(_SLICES)] for n in range(12)},
        **{f"git{n}": colour for n, colour in enumerate(_SLICES)},
        **{f"cScale{n}": _SLICES[n % len(_SLICES)] for n in range(12)},
        "xyChart": {"backgroundColor": "none", "plotColorPalette": "#56b4e9,#d55e00,#009e73"},
    },
}


class Diagram(NamedTuple):
    content: str
    """What is inside the `svg` element."""
    view_box: tuple[float, ...]
    label: str


class DiagramError(Exception):
    def __init__(self, line_in_source: int, message: str) -> None:
        """The source's first line is 1."""
        super().__init__(line_in_source, message)
        self.line_in_source, self.message = line_in_source, message

    def __str__(self) -> str:
        return self.message


class _MermaidError(Exception):
    pass


def diagram_svg(source: str) -> Diagram:
    """Raises DiagramError."""
    from xml.etree import ElementTree

    if len(source) > MOST_CHARACTERS:
        raise DiagramError(1, f"this diagram has over {MOST_CHARACTERS:,} characters. Split it.")
    if len(list(_statements(source))) > MOST_LINES:
        raise DiagramError(1, f"this diagram has over {MOST_LINES} lines. Split it.")
    try:
        root = ElementTree.fromstring(_drawn(source))
    except _MermaidError as error:
        raise _located(error, source) from None
    except (ElementTree.ParseError, UnicodeError):
        raise DiagramError(
            1, "this diagram has a character that SVG can't hold. Remove it."
        ) from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if any(_FORMULA.search("".join(text.itertext())) for text in root.iter("text")):
        raise DiagramError(1, "a diagram can't hold a formula. Write it in plain signs, as x².")
    label = _label(root)
    _apply_style_sheets(root)
    _keep_only_drawing(root)
    _renumber_ids(root)
    view_box = tuple(round(float(n), 2) for n in root.get("viewBox", "").split())
    if len(view_box) != 4 or not label:
        raise DiagramError(1, "this diagram shows nothing. Add to it, or remove it.")
    root.tag, root.attrib = "g", {"color": _INK, "style": root.get("style", "")}
    return Diagram(ElementTree.tostring(root, encoding="unicode"), view_box, label)


def inline_diagram(diagram: Diagram, prefix: str) -> Markup:
    """With ids that start with `prefix`, which no other diagram or chart on the page has."""
    box = " ".join(f"{number:g}" for number in diagram.view_box)
    return Markup(
        f'<svg class="diagram" role="img" aria-label="{escape(diagram.label)}" viewBox="{box}" '
        f'style="--width:{diagram.view_box[2]:g}">'
        f"{diagram.content.replace(_PREFIX, escape(prefix))}</svg>"
    )


def _drawn(source: str) -> str:
    import subprocess
    from importlib.util import find_spec

    if not (find_spec("mermaidx") and find_spec("cssselect2")):
        raise DiagramError(1, f"a diagram needs mermaidx. {install_extra('diagrams')}")
    try:
        run = subprocess.run(
            [sys.executable, "-P", Path(__file__).with_name("mermaid_process.py")],
            input=json.dumps([source, _CONFIG]).encode(),
            env=os.environ | {"TZ": "UTC"},
            capture_output=True,
            timeout=MOST_SECONDS,
        )
    except subprocess.TimeoutExpired:
        message = f"this diagram was not drawn in {MOST_SECONDS} seconds. Split it."
        raise DiagramError(1, message) from None
    if run.returncode:
        reason = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise DiagramError(1, f"mermaidx stopped ({reason}). Simplify this diagram.")
    reply: dict[str, str] = json.loads(run.stdout)
    if "error" in reply:
        raise _MermaidError(reply["error"])
    return reply["svg"]


def _located(error: _MermaidError, source: str) -> DiagramError:
    """Mermaid counts lines after it drops some, so ask it again with none that it would drop."""
    lines = list(_statements(source))
    try:
        _drawn("\n".join(text for _, text in lines))
    except _MermaidError as again:
        error = again
    else:
        lines = []
    said = str(error).removeprefix("Error: ")
    if said.startswith("UnknownDiagramError"):
        return DiagramError(
            lines[0][0] if lines else 1,
            "this is no kind of Mermaid diagram. Start with one such as flowchart LR, "
            "sequenceDiagram, classDiagram, stateDiagram-v2, erDiagram, gantt or pie.",
        )
    if said.startswith("Edge limit"):
        return DiagramError(1, f"this diagram has over {MOST_EDGES} arrows. Split it.")
    if lines and (place := re.search(r"on line (\d+)", said)):
        number, text = lines[min(max(int(place[1]), 1), len(lines)) - 1]
        return DiagramError(
            number,
            f"Mermaid can't read `{text.strip()[:80]}`. Check the arrows and brackets up to "
            "there, and put a label with punctuation in double quotes.",
        )
    problem = said.partition("\n")[0].rstrip(".")
    return DiagramError(1, f"Mermaid can't draw this diagram: {problem}. Mend its source.")


def _statements(source: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that are not settings, comments or blank."""
    settings = re.compile(r"\A\s*---\s*\n.*?\n\s*---|%%\{.*?\}%%", re.DOTALL)
    blanked = settings.sub(lambda found: "\n" * found[0].count("\n"), source)
    for number, line in enumerate(blanked.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("%%"):
            yield number, line


def _label(root: "Element") -> str:
    def words(elements: "Iterator[Element]") -> list[str]:
        texts = (" ".join(" ".join(element.itertext()).split()) for element in elements)
        return list(dict.fromkeys(filter(None, texts)))

    if given := words(child for child in root if child.tag in ("title", "desc")):
        return ": ".join(given)
    own = ", ".join(words(root.iter("text")))
    return own and f"Diagram: {own[:_LONGEST_LABEL]}{'…' if len(own) > _LONGEST_LABEL else ''}"


def _apply_style_sheets(root: "Element") -> None:
    """Each rule moves into the elements that it matches, so that none can reach the page."""
    import cssselect2
    import tinycss2

    matcher = cssselect2.Matcher()
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type == "qualified-rule":
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # As a browser does.
                for selector in selectors:
                    matcher.add_selector(selector, _declarations(rule.content))
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        matched = [each for *_, pseudo, rule in matcher.match(node) if not pseudo for each in rule]
        cascade = matched + _declarations(node.etree_element.attrib.pop("style", ""))
        style = {name: value for _, name, value in sorted(cascade, key=lambda each: each[0])}
        if style:
            node.etree_element.set("style", ";".join(map(":".join, style.items())))


def _declarations(css: Any) -> list[tuple[bool, str, str]]:
    """Whether it is important, the name and the value of each that only paints."""
    import tinycss2

    def is_local(token: Any) -> bool:
        if token.type == "function":
            known = token.lower_name in _COLOUR_AND_SHAPE_FUNCTIONS
            return known and all(map(is_local, token.arguments))
        return token.type != "url" or bool(token.value.startswith("#"))

    return [
        (each.important, each.lower_name, value)
        for each in tinycss2.parse_blocks_contents(css)
        if each.type == "declaration"
        and each.lower_name.startswith(_PROPERTIES)
        and all(map(is_local, each.value))
        and (value := tinycss2.serialize(each.value).strip()) not in ("", "undefined")
    ]


def _keep_only_drawing(element: "Element") -> None:
    if element.tag not in _DRAWN:
        what = {"a": "a link", "image": "a picture"}.get(element.tag, "HTML")
        raise DiagramError(1, f"a diagram can't hold {what}. Move it to the text beside it.")
    element.attrib = {
        name: _LONG_DECIMAL.sub("", value) if name in ("d", "points", "transform") else value
        for name, value in element.items()
        if not name.startswith(_UNUSED_ATTRIBUTES)
        and not name.endswith("href")
        and "url(" not in _REFERENCE.sub("", value).lower()
    }
    for child in list(element):
        # A Gantt chart's line for today means nothing on a page that was drawn once.
        is_today = child.get("class") == "today"
        has_fallback = element.tag == "switch" and child.tag == "foreignObject"
        if child.tag in _UNSEEN or is_today or has_fallback:
            element.remove(child)
        else:
            _keep_only_drawing(child)


def _renumber_ids(root: "Element") -> None:
    """Only ids that something refers to stay, and only the definitions that have one."""
    ids: dict[str, str] = {}

    def renamed(found: re.Match[str]) -> str:
        return f"url(#{ids.setdefault(found[1], f'{_PREFIX}-{len(ids)}')})"

    for element in root.iter():
        element.attrib = {name: _REFERENCE.sub(renamed, value) for name, value in element.items()}
    for element in root.iter():
        if new := ids.pop(element.attrib.pop("id", ""), None):
            element.set("id", new)
    for element in root.iter():
        element[:] = [c for c in element if c.tag not in _DEFINITIONS or "id" in c.attrib]
