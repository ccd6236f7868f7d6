"""When two spellings are the same column name or label."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

_LISTED = 12
# Colour codes, control characters and zero-width spaces. RE2 reads this pattern too.
INVISIBLE = "\x1b\\[[0-9;]*m|[\\x00-\\x08\\x0e-\\x1f\\x7f\u200b\ufeff]"


def tidy(text: str) -> str:
    """Return the text with single spaces, composed accents and nothing invisible."""
    return " ".join(unicodedata.normalize("NFC", re.sub(INVISIBLE, "", text)).split())


def spelling_key(text: str) -> str:
    """Return what is left once case, spacing, letter width and a final period are set aside."""
    key = tidy(unicodedata.normalize("NFKC", text)).casefold()
    return key.removesuffix(".") or key


def find_name(wanted: str, names: Iterable[str], *, what: str = "column") -> str:
    """Return the name that `wanted` means, whatever its letter case and spacing."""
    known = list(names)
    if wanted in known:
        return wanted
    matches = [name for name in known if spelling_key(name) == spelling_key(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ValueError(f"{wanted!r} could be the {what} {listed(matches)}. Type it exactly.")
    by_key = {spelling_key(name): name for name in known}
    close = difflib.get_close_matches(spelling_key(wanted), by_key, n=1)
    hint = f" Did you mean {by_key[close[0]]!r}?" if close else ""
    raise ValueError(f"There is no {what} {wanted!r}.{hint} Choose from {listed(known)}.")


def listed(names: Iterable[str]) -> str:
    """Quote the first few names for a message."""
    every = list(names)
    more = f" and {len(every) - _LISTED:,} more" if len(every) > _LISTED else ""
    return ", ".join(repr(name[:60]) for name in every[:_LISTED]) + more
