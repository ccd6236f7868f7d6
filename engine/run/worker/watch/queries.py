"""The files that an SQL query names, as in DuckDB's `from 'marks.csv'`."""

import os
import re
from collections.abc import Iterator

_MAY_NAME_FILES = re.compile(
    r"""read_|_scan|glob|attach|copy|port\s+database|_path|parquet_|\.\w+['"]\s*(;|$)"""
    r"""|(from|join|describe|summarize|pivot)\s*(['"?$]|[\w./-]*\w\.[a-z])""",
    re.IGNORECASE,
)
"""Spares most queries the lexer, which is slow on a long list of values."""
_READER = re.compile(r"read_\w+|\w+_scan|parquet_\w+|glob|sniff_csv|st_read")
_BEFORE_A_TABLE = {"from", "join", "describe", "summarize", "pivot", "unpivot"}


def named_files(query: str) -> Iterator[tuple[str, str]]:
    """Each with its use: `read`, `write`, `database`, `maybe`, or `unknown` for a computed one."""
    if not _MAY_NAME_FILES.search(query):
        return
    tokens = list(_tokens(query))
    words = ["", *("'" if is_text else token.lower() for is_text, token in tokens), "", ""]
    if "file_search_path" in words or "home_directory" in words:
        yield "unknown", ""
    in_readers_list = False
    for position, (is_text, token) in enumerate(tokens, 1):
        earlier, before, after = words[position - 2], words[position - 1], words[position + 1]
        is_first_argument = before == "(" and bool(_READER.fullmatch(earlier))
        in_readers_list = (in_readers_list and token != "]") or (is_first_argument and token == "[")
        is_source = is_first_argument or (in_readers_list and before in ("[", ","))
        if is_source and token != "[":
            is_alone = after in (",", ")", "]") and (is_text or token.startswith(("?", "$")))
            yield from [("read", token)] * is_text if is_alone else [("unknown", "")]
        elif is_text and "attach" in words[max(0, position - 5) : position]:
            yield "database", token.removeprefix("sqlite:")
        elif is_text and (before == "to" or earlier == "export") and {"copy", "export"} & {*words}:
            yield "write", token
        elif before in _BEFORE_A_TABLE and (is_text or os.path.isfile(token)):
            yield "read" if "." in token else "maybe", token
        elif is_text and (earlier == "import" or os.path.isfile(token)):
            yield "maybe", token


def _tokens(query: str) -> Iterator[tuple[bool, str]]:
    """With whether each was in quotes. A bare `data/marks.csv` is one."""
    from pygments.lexers.sql import SqlLexer
    from pygments.token import Comment, String, is_token_subtype

    word = ""
    for kind, text in [*SqlLexer().get_tokens(query), (Comment, " ")]:
        is_text, is_comment = is_token_subtype(kind, String), is_token_subtype(kind, Comment)
        if not (is_text or is_comment) and re.fullmatch(r"[\w./$?-]+", text):
            word += text
            continue
        yield from [(False, word)] * bool(word)
        word = ""
        if is_text:
            yield True, text[1:-1].replace(text[0] * 2, text[0])
        elif not is_comment and text.strip():
            yield False, text
