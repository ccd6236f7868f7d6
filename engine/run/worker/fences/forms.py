"""Turn what a fence printed and displayed into plain values."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any

from engine.run.plain import PICTURES, VEGA, Displayed, Drawing, Output, Printed
from engine.run.worker.fences.libraries import DRAWING
from engine.run.worker.fences.recorder import MOST_PRINTED, Bundle, Stream

_PICTURE_OPTIONS: tuple[str, ...] = ("width", "height", "alt")
_WORDS = re.compile(r"(?<=>)[^<]+")
_VEGA = re.compile(r"application/vnd\.vega(?:lite)?\.v\d+[+.]json")


def finished(output: Stream | Bundle, anonymous: Callable[[str], str]) -> Output:
    if isinstance(output, Stream):
        return Printed(output.name, anonymous(output.text()))
    if isinstance(drawing := output.data.get(DRAWING), Drawing):
        svg = _WORDS.sub(lambda words: anonymous(words[0]), drawing.svg)
        return drawing._replace(svg=svg, alt=anonymous(drawing.alt))
    forms, options = {}, dict(output.metadata)
    for kind, content in output.data.items():
        text = _as_text(kind, content)
        forms[VEGA if _VEGA.fullmatch(kind) else kind] = (
            text if kind in PICTURES else anonymous(text)
        )
        options |= output.metadata.get(kind) or {}
    if len(text := forms.get("text/plain", "")) > MOST_PRINTED:
        forms["text/plain"] = f"{text[:MOST_PRINTED]}… ({len(text):,} characters in all)"
    chosen = {name: str(options[name]) for name in _PICTURE_OPTIONS if name in options}
    return Displayed(forms, chosen)


def _as_text(kind: str, content: Any) -> str:
    if isinstance(content, bytes):
        is_text = kind.startswith("text/") or kind.endswith("+xml")
        return (content if is_text else base64.b64encode(content)).decode("utf-8", "replace")
    if isinstance(content, str):
        return content
    return json.dumps(content, ensure_ascii=False, default=str)
