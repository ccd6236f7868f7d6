"""A page as MkDocs renders it: by Python-Markdown and its extensions."""

import html
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import markdown
from bs4 import BeautifulSoup
from markdown.inlinepatterns import InlineProcessor
from pymdownx import emoji, slugs

# Their syntax is never meant as text, and some of it hides answers.
_ALWAYS = (
    *("abbr", "admonition", "attr_list", "def_list", "footnotes", "md_in_html", "tables", "toc"),
    *("pymdownx.blocks.admonition", "pymdownx.blocks.caption", "pymdownx.blocks.details"),
    *("pymdownx.blocks.definition", "pymdownx.blocks.html", "pymdownx.blocks.tab"),
    *("pymdownx.details", "pymdownx.superfences", "pymdownx.tabbed"),
)
# Each gives a meaning to ordinary characters. No name from a file is ever imported.
_IF_NAMED = (
    *("nl2br", "sane_lists", "smarty", "pymdownx.arithmatex", "pymdownx.betterem"),
    *("pymdownx.caret", "pymdownx.critic", "pymdownx.emoji", "pymdownx.escapeall"),
    *("pymdownx.keys", "pymdownx.mark", "pymdownx.saneheaders", "pymdownx.smartsymbols"),
    "pymdownx.tilde",
)
_SWITCHES = ("insert", "superscript", "delete", "subscript")
_FORMULA = re.compile(r"(?m)^ *+\$\$(?: *+$|.+\$\$ *+$)|[$(]\\(?:frac|sum|hat|math\w+)\b")
_ICON = r":((?:material|octicons|fontawesome|simple|lucide)-[\w-]++):"


class Fence(NamedTuple):
    code: str
    language: str
    options: dict[str, str]
    name: str


def render(text: str, named: Mapping[str, Mapping[str, Any]]) -> tuple[BeautifulSoup, list[Fence]]:
    """A fence is a `pre` whose `data-fence` counts into the list."""
    fences: list[Fence] = []

    def take_options(_: str, typed: dict[str, str], options: dict[str, str], *__: Any) -> bool:
        options.update(typed)
        return True

    def keep(code: str, language: str, _: str, options: Any, *__: Any, **more: Any) -> str:
        fences.append(Fence(code, language or "", options, more["id_value"]))
        return f'<pre data-fence="{len(fences) - 1}">{html.escape(code)}</pre>'

    every_fence = {"name": "*", "class": "", "format": keep, "validator": take_options}
    settings: dict[str, dict[str, Any]] = {
        name: {key: bool(value) for key, value in named.get(name, {}).items() if key in _SWITCHES}
        for name in ("pymdownx.caret", "pymdownx.tilde")
    }
    settings |= {
        "pymdownx.superfences": {"custom_fences": [every_fence], "relaxed_headers": True},
        "pymdownx.arithmatex": {"generic": True},
        "pymdownx.critic": {"mode": "view"},
        "pymdownx.emoji": {"emoji_index": emoji.twemoji, "emoji_generator": _emoji},
        "pymdownx.blocks.caption": {"auto": False},
        "toc": {"slugify": slugs.slugify(case="lower")}
        if "slugify" in named.get("toc", {})
        else {},
    }
    # MathJax finds formulas without the extension too.
    has_formulas = "mdx_math" in named or _FORMULA.search(text)
    wanted = {*named, *(["pymdownx.arithmatex"] if has_formulas else [])}
    extensions = [*_ALWAYS, *(name for name in _IF_NAMED if name in wanted)]
    # By its full name, an extension is found without a search through all installed packages.
    full = {name: name if "." in name else f"markdown.extensions.{name}" for name in extensions}
    converter = markdown.Markdown(
        extensions=list(full.values()),
        extension_configs={full[name]: settings[name] for name in full if name in settings},
    )
    converter.inlinePatterns.register(_Icon(_ICON), "icon", 76)
    return BeautifulSoup(converter.convert(text), "html.parser"), fences


def _emoji(index: str, name: str, alias: str, code: str, characters: str, *_: Any) -> Element:
    """An element, as an attribute list may follow it."""
    element = Element("span")
    element.text = characters
    return element


class _Icon(InlineProcessor):
    def handleMatch(self, m: re.Match[str], data: str) -> tuple[Element, int, int]:  # type: ignore[override]
        return Element("span", {"data-icon": m[1]}), m.start(), m.end()
