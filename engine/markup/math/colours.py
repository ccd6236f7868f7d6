"""Colours in the spellings that MathJax takes and math-core doesn't."""

import re

from engine.markup.math import library
from engine.markup.math.tokens import bad_latex

_HEX = re.compile(r"#(?:[0-9a-fA-F]{3}){1,2}")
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
