"""The style sheets inside an HTML output, rewritten so that they reach nothing outside it."""

from collections.abc import Callable, Iterator
from typing import Any

import tinycss2

_GROUPS = ("media", "supports", "container", "layer")
_WHOLE_PAGE = ("html", "body", ":root")


def scoped(css: str, scope: str, new_id: Callable[[str], str]) -> str:
    """`scope` is the selector of the element around the output."""
    rules = tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
    return "".join(_rule(rule, scope, new_id) for rule in rules if rule.type != "error")


def addresses(css: str) -> Iterator[str]:
    """All that it would load."""
    waiting = [*tinycss2.parse_component_value_list(css)]
    loads = False
    for token in waiting:
        if token.type == "url" or (token.type == "string" and loads):
            yield token.value
        elif token.type == "function" and token.lower_name in ("url", "image-set"):
            yield from (each.value for each in token.arguments if each.type in ("string", "url"))
        else:
            waiting += getattr(token, "content", None) or getattr(token, "arguments", ())
        if token.type != "whitespace":
            loads = token.type == "at-keyword" and token.lower_value == "import"


def _rule(rule: Any, scope: str, new_id: Callable[[str], str]) -> str:
    if rule.type == "at-rule":
        if rule.lower_at_keyword in _GROUPS and rule.content:
            inner = scoped(tinycss2.serialize(rule.content), scope, new_id)
            return f"@{rule.at_keyword}{tinycss2.serialize(rule.prelude)}{{{inner}}}"
        return str(rule.serialize()) if rule.lower_at_keyword in ("keyframes", "font-face") else ""
    selectors = [""]
    for token in rule.prelude:
        if token == ",":
            selectors.append("")
        else:
            selectors[-1] += (
                f"#{new_id(token.value)}" if token.type == "hash" else token.serialize()
            )
    inside = [
        " ".join([scope, *(part for part in selector.split() if part not in _WHOLE_PAGE)])
        for selector in selectors
        if not selector.lstrip().startswith(("+", "~")) and selector.strip() not in ("html", "body")
    ]
    declarations = " ".join(tinycss2.serialize(rule.content).split())
    return f"{','.join(inside)}{{{declarations}}}" if inside else ""
