"""Syntax highlighting."""

import functools
from collections.abc import Callable

from markupsafe import escape


def highlighted(code: str, language: str) -> str:
    return _highlighter(language)(code)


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
