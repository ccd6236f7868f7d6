"""Plotly and Altair charts: their data goes into the page, and the library's script draws it."""

import importlib.util
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.render.outputs.library_scripts import PLOTLY_SCRIPT, VEGA_SCRIPT
from engine.run.plain import PLOTLY

_MAP = re.compile(r"geo$|^choropleth|map(?:box)?$(?<!heatmap)(?<!treemap)")
_ELSEWHERE = re.compile(r"(?:https?:)?//")


class Interactive(NamedTuple):
    library: str
    script: str
    json: str
    """Safe inside a script element."""
    title: str


def interactive(kind: str, text: str) -> Interactive:
    """Raises ValueError with the next step."""
    chart = json.loads(text, parse_constant=lambda _: None)
    if kind == PLOTLY:
        library, script, title = "plotly", PLOTLY_SCRIPT, chart.get("layout", {}).get("title")
        _check_plotly(chart)
    else:
        library, script, title = "vega", VEGA_SCRIPT, chart.get("title")
        _check_vega(chart)
    title = title.get("text") if isinstance(title, dict) else title
    compact = json.dumps(chart, separators=(",", ":")).replace("<", "\\u003c")
    return Interactive(library, script, compact, title if isinstance(title, str) else "")


def _check_plotly(chart: dict[str, Any]) -> None:
    if not importlib.util.find_spec("plotly"):
        raise ValueError("this chart needs Plotly's script. Run: pip install plotly")
    if any(_MAP.search(trace.get("type", "")) for trace in chart.get("data", ())):
        raise ValueError(
            "a Plotly map loads its outlines or tiles from another host. Save it as a picture, "
            "and show that."
        )
    for source in _values(chart, "source"):
        if isinstance(source, str) and _ELSEWHERE.match(source):
            raise ValueError(f"{source} would load from another host. Give Plotly a Pillow image.")


def _check_vega(chart: dict[str, Any]) -> None:
    if not importlib.util.find_spec("vl_convert"):
        raise ValueError("an Altair chart needs its scripts. Run: pip install vl-convert-python")
    for url in _values(chart, "url"):
        if isinstance(url, dict):  # The pictures of an image mark.
            named = [url.get("value"), *_values(chart, url.get("field", ""), in_rows=True)]
            url = next((each for each in named if _ELSEWHERE.match(str(each))), "data:")
        if not str(url).startswith("data:"):
            raise ValueError(
                f"this chart would load {url} in the reader's browser. Read it in the fence, and "
                "give Altair the data itself."
            )


def _values(tree: Any, key: str, *, in_rows: bool = False) -> Iterator[Any]:
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = [v for name, v in tree.items() if in_rows or name not in ("datasets", "values")]
    for branch in tree if isinstance(tree, list) else ():
        if isinstance(branch, dict | list):
            yield from _values(branch, key, in_rows=in_rows)
