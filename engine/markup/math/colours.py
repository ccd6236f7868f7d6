"""Colours in the spellings that MathJax takes and math-core doesn't."""

import re

from engine.markup.math import library
from engine.markup.math.tokens import bad_latex

_HEX = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")
_LENGTH = re.compile(r"[0-9.]+(?:px|pt|em|ex|mm)")
_WRITTEN = re.compile(r'style="color:(#[0-9A-F]{6});"')


def css_colour(name: str, model: str = "") -> str:
    """As `#rrggbb` or `#rgb`, and so safe in a style."""
    if _HEX.fullmatch(name):
        return name
    if model == "gray":
        name, model = ",".join([name] * 3), "rgb"
    latex = rf"\color[{model}]{{{name}}}x" if model else rf"\color{{{name}}}x"
    if not library.complaint(latex) and (written := _WRITTEN.search(library.convert(latex))):
        return written[1]
    from matplotlib.colors import CSS4_COLORS

    if model or name.lower() not in CSS4_COLORS:
        raise bad_latex(f'Unknown color "{name}"')
    return str(CSS4_COLORS[name.lower()])


def box_style(options: str) -> str:
    """From a `\\bbox`'s options, such as `yellow, 5px, border: 2px solid red`."""
    style = ""
    for option in filter(None, map(str.strip, options.split(","))):
        match option.replace(":", " ").split():
            case [padding] if _LENGTH.fullmatch(padding):
                style += f"padding:{padding};"
            case [colour]:
                style += f"background:{css_colour(colour)};"
            case ["border", width, "solid" | "dashed" | "dotted" as line, colour] if (
                _LENGTH.fullmatch(width)
            ):
                style += f"border:{width} {line} {css_colour(colour)};"
            case _:
                raise bad_latex(f'\\bbox takes a color, a padding and a border, not "{option}"')
    return style
