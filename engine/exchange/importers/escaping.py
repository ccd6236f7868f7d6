"""Spell text so that a lesson shows it as it is, and takes none of it for syntax."""

import re

_ANYWHERE = re.compile(
    r"""[*`$\\] | (?<![^\W_])_ | _(?![^\W_]) | ~(?=~|\Z) | \A~ | :(?=::) | !\Z | \^(?=\[|\Z)
    | \{(?=[{%\#.: ]|[\w-]+=|[\w:-]*+\}?\Z) | \A\{ | (?<!\w)@
    | \[(?=[\^!]|\Z) | \](?=[(\[:]|\Z) | \A\( | <(?=[a-zA-Z/!?]|\Z) | &(?=\#?\w+;)
    | (?<=-8)<""",
    re.VERBOSE,
)
_LINE_START = re.compile(
    r"""(?:[\#>+=:|~-] | \d{1,9}[.)](?=\s|\Z) | [!?/](?=[!?/]{2}) | \.(?=\.[ ]) | \((?=\S+\)=)
    | ["']?(?i:d(?=raft["']?\s*[:=])))""",
    re.VERBOSE,
)
_NAMED = {"<": "&lt;", "&": "&amp;"}


def escape(text: str, *, starts_line: bool = False, also: str = "", in_html: bool = False) -> str:
    """`also` holds characters that are special where the text goes, as `|` is in a table."""

    def spelt(character: str) -> str:
        if character in "*_`$" and not in_html:
            return f"\\{character}"
        return _NAMED.get(character) or f"&#{ord(character)};"

    lines = _ANYWHERE.sub(lambda found: spelt(found[0]), text).split("\n")
    for row, line in enumerate(lines):
        if row or starts_line:
            line = line.lstrip(" \t")
            if found := _LINE_START.match(line):
                line = found[0][:-1] + spelt(found[0][-1]) + line[found.end() :]
        lines[row] = line.translate({ord(character): spelt(character) for character in also})
    return "\n".join(lines)


def attribute(value: str) -> str:
    """For the inside of double quotes, in HTML or in a link."""
    return re.sub(r"""["<>&{}`$\\|\[\]\n]|:(?=::)|@(?=\w+-)""", lambda c: f"&#{ord(c[0])};", value)


def backticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])
