"""Text with a terminal's colour codes, in the colours of the site's theme."""

import colorsys
import re

from markupsafe import escape

from engine.render.page import Fragment

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_HUES = ("red", "yellow", "green", "cyan", "blue", "magenta")


def terminal_text(text: str) -> Fragment:
    if "\x1b" not in text:
        text = _CONTROL.sub("", text)
        return Fragment(str(escape(text)), text)
    from rich.console import Console
    from rich.text import Text

    html, plain = [], []
    for words, style, _ in Text.from_ansi(text, end="").render(Console(color_system=None)):
        plain.append(words := _CONTROL.sub("", words))
        names = [name for name in ("bold", "italic", "underline") if getattr(style, name, None)]
        if colour := style and (style.color or style.bgcolor):
            hue, saturation, _value = colorsys.rgb_to_hsv(*colour.get_truecolor().normalized)
            names += [_HUES[round(hue * 6) % 6]] if saturation > 0.2 else []
        classes = " ".join(f"ansi-{name}" for name in names)
        html.append(f'<span class="{classes}">{escape(words)}</span>' if names else escape(words))
    return Fragment("".join(html), "".join(plain))
