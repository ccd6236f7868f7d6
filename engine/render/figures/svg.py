"""Fit a chart's SVG into a page, or into a file of its own."""

import re

from markupsafe import Markup, escape

from engine.run.plain import THEME_COLOURS, Drawing

_TAG = re.compile(r"<[a-zA-Z/][^<>]*+>")
_COLOUR = re.compile(r"(fill|stroke): #([0-9a-f]{6})")
_HATCH_GROUND = re.compile(r'fill="(#[0-9a-f]{6})"(?= ?/>)')
_FONT_SIZE = re.compile(r"font-size: ([\d.]+)px")
_UNPRINTABLE = re.compile("[\x00-\x1f]")
_ID = re.compile(r'(?<= id=")[^"]+|(?<= href="#)[^"]+|(?<=url\(#)[^)]+')


def inline(drawing: Drawing, prefix: str) -> Markup:
    """With ids that no other chart has, and colours that the theme's CSS can set."""
    ids: dict[str, str] = {}

    def own_id(found: re.Match[str]) -> str:
        return ids.setdefault(found[0], f"{prefix}-{len(ids)}")

    def themed(found: re.Match[str]) -> str:
        name = drawing.themed and THEME_COLOURS.get(found[2])
        return f"{found[1]}:var(--chart-{name})" if name else found[0]

    def fitted(found: re.Match[str]) -> str:
        tag = _HATCH_GROUND.sub(r'style="fill: \1"', found[0])
        tag = _COLOUR.sub(themed, _ID.sub(own_id, tag))
        # In ems, so that the style sheet can enlarge all text on a narrow screen.
        return _FONT_SIZE.sub(lambda size: f"font-size:{float(size[1]) / 10:.3g}em", tag)

    root, _, content = drawing.svg.partition(">")
    box = _view_box(root)
    ground = "" if drawing.themed else ";color-scheme:light;background:#fff;border-radius:4px"
    return Markup(
        f'<svg class="chart" role="img" aria-label="{escape(drawing.alt)}" '
        f'viewBox="{" ".join(box)}" style="--width:{box[2]}{ground}">{_TAG.sub(fitted, content)}'
    )


def standalone(drawing: Drawing) -> bytes:
    """For slides: on white, and in the SVG 1.1 that office programs read."""
    root, _, content = drawing.svg.partition(">")
    content = _TAG.sub(lambda tag: tag[0].replace(' href="', ' xlink:href="'), content)
    _, _, width, height = _view_box(root)
    return (
        f'{root} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<title>{escape(' '.join(_UNPRINTABLE.sub(' ', drawing.alt).split()))}</title>"
        f'<rect width="{width}" height="{height}" fill="#ffffff"/>{content}\n'
    ).encode("utf-8", "replace")


def _view_box(root: str) -> list[str]:
    return root.partition('viewBox="')[2].partition('"')[0].split()
