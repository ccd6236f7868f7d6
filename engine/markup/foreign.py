"""Other tools' syntax, and ours out of place: each gets the spelling that works here."""

import itertools
import re
from collections.abc import Iterator

from engine.faults import closest
from engine.markup.lesson_text import BLOCKS

_IMPORT = "`lessonproof import` converts a whole file."
_MOST_IN_A_PARAGRAPH = 100
_ROLES = {
    **dict.fromkeys(("ref", "numref", "prf:ref"), '{{ ref("name") }}'),
    **dict.fromkeys(("cite", "cite:p", "cite:t"), "[@key]"),
    "eq": "\\eqref{name}",
    "math": "$…$",
    "doc": "[text](../other/lesson.md)",
    "download": "[text](file)",
}
_DIRECTIVES = {
    **dict.fromkeys(("python", "code-cell", "code-block", "code"), "```python, or ```python run"),
    **dict.fromkeys(("figure", "image"), "![Caption](picture.png){#name}"),
    **dict.fromkeys(("dropdown", "toggle", "collapse"), "::: details Title"),
    **dict.fromkeys(("tab-set", "tab-item", "panel-tabset"), "::: tabs, holding ::: tab Name"),
    **dict.fromkeys(("answer", "content-hidden"), "::: solution"),
    "math": "$$ … \\label{name} $$",
    "mermaid": "```mermaid",
    "include": '{% include "file.md" %}',
    "video": '{{ video("https://…", title="…") }}',
    "bibliography": 'bibliography = "refs.bib" in course.toml',
}
_LINE = r"^[ \t>]*+"
_TEXT = re.compile(
    rf"""{_LINE}(?:
        (?:!!!|\?\?\?\+?|///)[ ]*+(?P<admonition>[a-zA-Z][\w-]*+)
      | \.\.[ ](?P<directive>[a-z][\w-]*+)::
      | (?P<tab>===[+!]*+[ ]++")
      | (?P<snippet>-++8<-++)
      | (?P<target>\([\w:.-]++\)=[ \t]*+$)
      | (?P<draft>["']?(?i:draft)["']?[ \t]*+[:=][ \t]*+["']?(?i:true|yes|on)["']?[ \t]*+(?:\#.*)?$)
      | (?P<spaced_note>\[\^[^\]\n]*[ ][^\]\n]*+\]:)
      | (?P<fence>(?:```|~~~)\s*+py\w*+\s++run\b)
      | (?P<two_colons>::[ \t]*+(?i:solution|quiz)\b)
      | (?P<display>\$\$(?!\$))
      )
    | \{{(?P<role>[a-z][\w:-]*+)\}}`
    | (?<![\w@])@(?P<cross>(?:fig|tbl|eq|sec|thm|lem|cor|prp|exm|exr|def)-\w)
    | (?P<colons>:::)
    | \\(?P<latex>val|label|cite[pt]?|[cC]ref|autoref|emph|text(?:bf|it)|(?:sub)*section|footnote
        |(?:re)?newcommand|DeclareMathOperator|begin)\*?\{{""",
    re.VERBOSE | re.MULTILINE,
)
_SIGNS = ("!!!", "???", "///", "::", "=", "8<", "raft", "RAFT", "[^", "`", "~~~", "$$", "@", "\\")
_ADVICE = {
    "tab": f'this is a tab of MkDocs. Write "::: tabs", holding "::: tab Name". {_IMPORT}',
    "snippet": 'this is a snippet of MkDocs. Write {% include "file.md" %}.',
    "target": f"this is a label of MyST. Write {{#name}} at the end of the heading. {_IMPORT}",
    "draft": (
        "this is not front matter, so the draft would be published. Put `draft: true` between two "
        "lines of --- at the very top of lesson.md."
    ),
    "spaced_note": "a footnote's name can't hold a space. Join its words with hyphens.",
    "fence": "this fence is read as part of the text or HTML above. Leave a blank line before it.",
    "display": "this $$ is never closed. End the formula with $$, or write \\$\\$.",
    "two_colons": "a block opens and closes with three colons. Write :::.",
    "cross": 'this is a cross-reference of Quarto. Write {{ ref("name") }}.',
    # Shown as text, a solution's `:::` would publish the solution.
    "colons": "::: does not start its line, so it marks no block. Move it, or use backticks.",
}
_LATEX = {
    "val": "\\val works only in a formula. In prose, write {{ result }}.",
    "begin": "this never ends, or is no formula. Check its \\end, or use a ::: block.",
    "label": "\\label works only in a formula. Name a heading or a block with {#name} after it.",
    **dict.fromkeys(("cref", "Cref", "autoref"), 'this is LaTeX. Write {{ ref("name") }}.'),
    **dict.fromkeys(("emph", "textit", "textbf"), "this is LaTeX. Write *words* or **words**."),
    **dict.fromkeys(("section", "subsection", "subsubsection"), "this is LaTeX. Write ## Heading."),
    "footnote": "this is LaTeX. Write ^[the note].",
    **dict.fromkeys(("cite", "citep", "citet"), "this is a citation of LaTeX. Write [@key]."),
}


def foreign_text(prose: str, kind: str) -> Iterator[tuple[int, str]]:
    """Each problem, with its row in the prose."""
    suspect = any(sign in prose for sign in _SIGNS)
    for found in itertools.islice(_TEXT.finditer(prose), _MOST_IN_A_PARAGRAPH) if suspect else ():
        group, word = str(found.lastgroup), found[str(found.lastgroup)]
        if group in ("admonition", "directive"):
            spelling = "::: details Title" if "?" in found[0] and "solution" not in word else ""
            problem = _advice(found[0].strip(" \t>"), spelling or _spelling(word))
        elif group == "role":
            problem = _advice(f"{{{word}}}`…`", _ROLES.get(word, "plain Markdown"))
        elif group == "latex":
            problem = _LATEX.get(word, f"\\{word} works only in a formula. Put it in $$ … $$.")
        else:
            problem = _ADVICE[group]
        yield prose.count("\n", 0, found.end()), problem


def foreign_block(word: str) -> str:
    """For `:::{note}` and `::: {.callout-note}`."""
    return _advice(f"::: {word}", _spelling(word)) if word[0] == "{" else ""


def foreign_fence(info: str) -> str:
    first = info.partition(" ")[0]
    return _advice(f"```{first}", _spelling(first, "```LANGUAGE")) if first[:1] == "{" else ""


def _advice(typed: str, spelling: str) -> str:
    return f"{typed} is another tool's syntax. Write {spelling} instead. {_IMPORT}"


def _spelling(word: str, otherwise: str = "::: note") -> str:
    name = word.lower().strip("{}.#,").removeprefix("callout-").removeprefix("prf:")
    name = name.removesuffix("-start").removesuffix("-end")
    block = closest(name, BLOCKS, 0.8)
    return _DIRECTIVES.get(name) or (f"::: {block}" if block else otherwise)
