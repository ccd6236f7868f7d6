"""Rewrite a Markdown cell so that a lesson shows what Jupyter showed."""

import html
import re
from urllib.parse import quote, unquote

from markdown_it.common.utils import normalizeReference

from engine.exchange.importers.jupyter.addresses import REMOTE, Attachments, local_address
from engine.exchange.importers.jupyter.blocks import split_blocks
from engine.exchange.importers.jupyter.copied_files import CopiedFiles
from engine.markup.math import Formulas
from engine.markup.spans import SPAN

_KEPT = "\ufde0"
"""Stands for a piece that later steps must leave alone, with its number between two of these."""
_LABEL = r"(?>(?:[^\[\]]++|\[[^\[\]]*+\])*)"
_LINK = re.compile(
    rf"(?<!\\)(?P<bang>!?)\[(?P<label>{_LABEL})\]"
    r"(?:\(\s*+(?:<(?P<bracketed>[^<>\n]*+)>|(?P<bare>(?:[^()\s]| ++|\([^()\n]*+\))*?))"
    r"""(?P<title>\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)|\[(?P<reference>[^\[\]]*+)\])?"""
)
_TAG = re.compile(r"<(?P<name>[a-z]\w*+)\s[^<>]*+>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(href|src|poster)\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"'>]++)""", re.I)
_ACTIVE = re.compile(
    r"<(iframe|object)\b[^<>]*+>(?:(?>(?:(?!</?\1).)*)</\1>)?|<(link|embed|meta|base)\b[^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)
_LOOSE_MATH = re.compile(
    r"(?<![\\$])\$(?!\$)(?P<spaced>[^$`\n]++)\$(?![\d$])"
    r"|\\\\(?P<opener>[\[(])(?P<doubled>.+?)\\\\[\])]"
    r"|(?P<bare>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.*?\\end\{(?P=name)\})",
    re.DOTALL,
)
_LOOKS_LIKE_MATH = re.compile(r"[\\^_=]|^\s*[a-zA-Z]\s*$")
_LESSON_SYNTAX = re.compile(r"\{(?=[{%#])|:(?=::)|(?<=~)~(?=~)|<(?=!--)|(?<=\\val)\{")
_HEADING = re.compile(r"^#{1,6} ++(.+)", re.MULTILINE)
_OWN_ANCHOR = re.compile(r"""<\w[^<>]*?\s(?:id|name)=["']([^"'<>]+)""")


class Prose:
    def __init__(self, cells: list[str], copied: CopiedFiles) -> None:
        """`cells` holds all the notebook's Markdown, as a link may lead to any of them."""
        self._copied = copied
        prose = (s.text for cell in cells for s in split_blocks(cell).stretches if not s.is_code)
        everything = "\n".join(prose)
        self._anchors = {*_OWN_ANCHOR.findall(everything)}
        self._headings = {*map(_anchor, _HEADING.findall(everything))}
        linked = re.findall(r"""(?:\]\(\s*<?|href=["']?|\]:\s*)#([^\s"'>]+)""", "\n".join(cells))
        self._linked = {_anchor(unquote(anchor)) for anchor in linked} - self._anchors
        self._formulas = Formulas({}, anchor=str, reference=lambda name, _: name)
        self._kept: list[str] = []
        self._attachments: Attachments = {}
        self._references: dict[str, str] = {}

    def convert(self, source: str, attachments: Attachments) -> str:
        stretches, self._references = split_blocks(source.replace(_KEPT, ""))
        self._attachments = attachments
        return "\n".join(text if is_code else self._prose(text) for text, is_code in stretches)

    def _prose(self, text: str) -> str:
        text = self._keep_code_and_math(_HEADING.sub(self._heading, text))
        text = _ACTIVE.sub(self._active_element, text)
        text = _LINK.sub(self._link, _TAG.sub(self._tag, text))
        text = _LESSON_SYNTAX.sub(lambda found: f"&#{ord(found[0])};", text)
        return self._restore(text.replace("$", "\\$"))

    def _keep(self, text: str) -> str:
        self._kept.append(self._restore(text))
        return f"{_KEPT}{len(self._kept) - 1}{_KEPT}"

    def _restore(self, text: str) -> str:
        return re.sub(f"{_KEPT}(\\d+){_KEPT}", lambda found: self._kept[int(found[1])], text)

    def _heading(self, heading: re.Match[str]) -> str:
        """Jupyter spells anchors differently, so a heading that is linked to is given its own."""
        anchor = _anchor(heading[1])
        if anchor not in self._linked:
            return heading[0]
        self._linked.remove(anchor)
        return f"{heading[0].rstrip(' #')} {self._keep(f'{{#{anchor}}}')}"

    def _keep_code_and_math(self, text: str) -> str:
        parts, position = [], 0
        special, loose = SPAN.search(text), _LOOSE_MATH.search(text)
        while special or loose:
            # To a lesson, the `\\` that opens MathJax's `\\(` is an escape.
            if loose and (not special or loose.start() - bool(loose["opener"]) < special.start()):
                found, piece = loose, self._loose_math(loose)
            else:
                assert special
                found, piece = special, self._special(special)
            start = found.start()
            parts += [text[position:start], self._keep(piece) if piece is not None else text[start]]
            position = found.end() if piece is not None else start + 1
            if special and special.start() < position:
                special = SPAN.search(text, position)
            if loose and loose.start() < position:
                loose = _LOOSE_MATH.search(text, position)
        return "".join([*parts, text[position:]])

    def _special(self, found: re.Match[str]) -> str | None:
        """What to keep in the place of something that a lesson would not read as prose."""
        if found["code"] or found["comment"] or found[0].startswith(("\\$", "\\\\", "\\`")):
            return found[0]
        if found[0][0] == "`":  # It closes no span here, and must not in the next cell.
            return "&#96;" * len(found[0])
        if found["verbatim"]:
            if found["element"] in ("pre", "textarea"):
                return found[0]
            self._copied.note(f"dropped a <{found['element']}> element")
            return ""
        bracketed = found["brackets"] or found["parentheses"]
        if bracketed and not _LOOKS_LIKE_MATH.search(bracketed):  # As in the citation \[1\].
            return f"&#{ord(found[0][1])};{self._prose(bracketed)}&#{ord(found[0][-1])};"
        latex = bracketed or found["dollar"] or found["dollars"] or found["environment"]
        inline = found["dollar"] or found["parentheses"]
        return self._formula(latex, found[0], display=not inline) if latex else None

    def _loose_math(self, found: re.Match[str]) -> str | None:
        """MathJax takes spellings that a lesson does not."""
        if found["spaced"]:
            latex = found["spaced"].strip()
            padded = found["spaced"][0] == found["spaced"][-1] == " " and not latex[:1].isdigit()
            is_math = latex and (padded or _LOOKS_LIKE_MATH.search(latex))
            return self._formula(latex, f"${latex}$", display=False) if is_math else None
        latex = re.sub(r"\n\s*\n", "\n", found["doubled"] or found["bare"]).strip()
        mark = "$" if found["opener"] == "(" else "$$"
        return self._formula(latex, f"{mark}{latex}{mark}", display=mark == "$$")

    def _formula(self, latex: str, written: str, *, display: bool) -> str:
        try:
            latex = re.sub(r"\n[ \t]*>", "\n", latex)
            self._formulas.typeset(latex.replace("\\val{", "\\val "), display=display)
        except ValueError as error:
            reason = str(error).partition(". Mend")[0]
            self._copied.note(f"a formula is shown as code until you mend it ({reason})")
            return f"`` {' '.join(latex.replace('`', ' ').split())} ``"
        return written

    def _active_element(self, found: re.Match[str]) -> str:
        self._copied.note(f"dropped a <{(found[1] or found[2]).lower()}> element")
        source = _ATTRIBUTE.search(found[0]) if found[1] else None
        address = source[2].strip("\"'") if source else ""
        return f'<a href="{address}">{address}</a>' if REMOTE.match(address) else ""

    def _tag(self, tag: re.Match[str]) -> str:
        text = tag[0]
        for attribute in _ATTRIBUTE.finditer(tag[0]):
            typed = html.unescape(self._restore(attribute[2]).strip("\"'")).strip()
            shows = attribute[1].lower() != "href"
            address = self._address(typed, shows=shows)
            if shows and not (address and not REMOTE.match(address)):
                alt = re.search(r"""\salt\s*=\s*(["'])(.+?)\1""", tag[0])
                label = alt[2] if alt else "Picture"
                return f'<a href="{html.escape(address)}">{label}</a>' if address else label
            replacement = f' {attribute[1]}="{html.escape(address)}"' if address else ""
            text = text.replace(attribute[0], replacement)
        return text

    def _link(self, link: re.Match[str]) -> str:
        label = _LINK.sub(self._link, link["label"])
        typed = link["bracketed"] if link["bracketed"] is not None else link["bare"]
        if typed is None:
            typed = self._references.get(normalizeReference(link["reference"] or link["label"]))
        if typed is None:
            return link[0].replace(link["label"], label, 1)
        shows = bool(link["bang"])
        address = self._address(self._restore(typed).strip(), shows=shows)
        if not address:
            return label
        if shows and REMOTE.match(address):
            shows, label = False, label or "Picture"
        if not shows and label != link["label"]:  # A link can't hold a link, as a badge would.
            label = _LINK.sub(lambda inner: inner[0] if inner["bang"] else inner["label"], label)
        address = quote(address, safe="%/:?#@!&*+,;=~")
        return f"{'!' * shows}[{label}]({address}{link['title'] or ''})"

    def _address(self, typed: str, *, shows: bool) -> str | None:
        if REMOTE.match(typed):
            if shows:
                self._copied.note(
                    f"{typed} is now a link, as a page loads nothing from other hosts"
                )
            return typed
        if typed.startswith("#"):
            anchor = unquote(typed[1:])
            if anchor in self._anchors or not anchor:
                return typed
            if _anchor(anchor) in self._headings:
                return f"#{_anchor(anchor)}"
        elif address := local_address(typed, self._attachments, self._copied):
            return address
        what = "picture" if shows else "link to"
        self._copied.note(f"dropped the {what} {typed[:80]}, which the lesson would not have")
        return None


def _anchor(heading: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", re.sub("<[^<>]*>", "", heading).lower())) or "section"
