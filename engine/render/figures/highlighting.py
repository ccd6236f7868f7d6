"""Syntax highlighting. Loading a lexer is slow, so a lesson's last highlights are reused."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from markupsafe import Markup, escape

Highlights = dict[tuple[str, str], str]
"""HTML by code and language."""

_earlier_and_used: ContextVar[tuple[Highlights, Highlights]] = ContextVar("highlights")


@contextlib.contextmanager
def reusing(earlier: Highlights) -> Iterator[Highlights]:
    """Gives a dictionary that fills with what is highlighted meanwhile."""
    used: Highlights = {}
    token = _earlier_and_used.set((earlier, used))
    try:
        yield used
    finally:
        _earlier_and_used.reset(token)


def highlighted(code: str, language: str) -> Markup:
    earlier, used = _earlier_and_used.get(({}, {}))
    used[code, language] = earlier.get((code, language)) or _highlighter(language)(code)
    return Markup(used[code, language])


@functools.cache
def _highlighter(language: str) -> Callable[[str], str]:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # For an unknown name Pygments would search every installed package for plug-ins.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return escape
    lexer, formatter = get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True)
    return lambda code: highlight(code, lexer, formatter).rstrip("\n")
