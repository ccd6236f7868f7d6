"""Tell a data set's address that anyone may see from one that may hold a password or a token."""

import re
from urllib.parse import parse_qsl, unquote, urlsplit

_HARMLESS_PARAMETERS = {
    *("raw", "download", "dl", "inline", "format", "downloadformat", "output", "export"),
    *("accesstype", "type", "version", "ref", "ref_type", "file", "filename", "lang", "id"),
}
_BEFORE_A_TOKEN = re.compile(r"(?i)(?:\w+[-_])?(?:token|key|apikey|secret|auth|password|share|s)")
_PUBLIC_IDENTIFIER = (
    r"(?:raw\.githubusercontent\.com|media\.githubusercontent\.com/media)/[^/]+/[^/]+/[0-9a-f]{7,40}/"
    r"|(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|huggingface\.co)/.+?"
    r"/(?:raw|blob|resolve|archive|commit)/[0-9a-f]{7,40}\b"
    r"|cdn\.jsdelivr\.net/.+?@[\w.-]+/"
    r"|[^/]+/(?:.+/)?dataset/[^/]+/resource/[0-9a-f-]{36}/"
)
"""The start of an address, up to a commit or an open-data portal's number for a file."""
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD_OR_YEAR = re.compile(r"(?=.*[aeiouyAEIOU])[A-Z]?[a-z]+|(?:19|20)\d\d")
_NO_WORD = re.compile(r"(?i)[b-df-hj-np-tv-xz]{6}|\d{15}|[a-z]{25}")


def is_open_address(url: str) -> bool:
    """Only if every part is known to be harmless, as a token can have any name."""
    parts = urlsplit(url)
    host, has_port, port = parts.netloc.rpartition(":")
    if "@" in parts.netloc or (has_port and not (host and port.isdigit())):
        return False
    known = re.match(_PUBLIC_IDENTIFIER, parts.netloc + parts.path)
    path = parts.path[known.end() - len(parts.netloc) if known else 0 :]
    *folders, name = unquote(path).split("/")
    parameters = parse_qsl(parts.query, keep_blank_values=True)
    return (
        all(key.lower() in _HARMLESS_PARAMETERS for key, _ in parameters)
        and all(map(is_plain, [*folders, name, parts.fragment, *(text for _, text in parameters)]))
        and not any(map(_BEFORE_A_TOKEN.fullmatch, folders))
    )


def is_plain(text: str) -> bool:
    """Whether it is made of words, dates and the like, as the name of a file is."""
    return not re.search(r"[@:;=]", text) and not looks_random(text)


def looks_random(text: str) -> bool:
    if re.search(r"(?i)(?=[-\d]*[a-f])(?=[-a-f]*\d)(?:[0-9a-f]-?){20}", text):
        return True
    for chunk in re.findall(r"[A-Za-z0-9]{8,}", text):
        runs = _RUN.findall(chunk)
        numbers = sum(map(str.isdigit, runs))
        scraps = sum(len(run) < 3 and run.isalpha() for run in runs)
        wordless = len(chunk) >= 12 and any(map(_NO_WORD.search, runs))
        jumbled = len(chunk) >= 20 and len(runs) > 3 and not all(map(_WORD_OR_YEAR.fullmatch, runs))
        if wordless or jumbled or numbers + scraps > 3 or (numbers > 1 and len(chunk) >= 12):
            return True
    return False
