"""Stand-ins that pass through Jinja, Markdown and templates untouched.

They are made of Unicode noncharacters, which are reserved for this use and removed from all input.
"""

import re

INLINE, BLOCK, END = "\ufdd0", "\ufdd1", "\ufdd2"
"""Around the number of something that is kept out of the text, such as code or a value."""
LINE = "\ufdd3"
"""Before the number of the source line that a line of Jinja's output came from."""
CLAIM_START, CLAIM_END = "\ufdd4", "\ufdd5"
FORMULA = "\ufdd6"
"""On both sides of LaTeX in a page's plain text."""
VALUE, FIELD, VALUE_END = "\ufdd8", "\ufdd9", "\ufdda"
"""Around and between the parts of a formatted value that Jinja has joined into a string."""
REFERENCE, ADDRESS, ID = "\ufddb", "\ufddc", "\ufddd"
"""In HTML, before what depends on the rest of the page, or on where the HTML is shown."""

PLACEHOLDER = re.compile(f"[{INLINE}{BLOCK}]([0-9]{{1,9}}){END}")
_RESERVED = re.compile("[\ufdd0-\ufdef]")


def placeholder(number: int, *, block: bool = False) -> str:
    return f"{BLOCK if block else INLINE}{number}{END}"


def without_reserved(text: str) -> str:
    return text if text.isascii() else _RESERVED.sub("", text)
