"""Find the passwords, keys and tokens that are written out in Python code."""

import ast
import contextlib
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from engine.course.addresses import looks_random

EXAMPLE_MARK = "not a secret"
"""In a comment, it says that the values on that line are made up for teaching."""

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:password|passwd|pwd|passphrase|apikey|authorization|(?:db|user|smtp|admin)_pass"
    r"|(?:api|access|secret|private|account|licen[cs]e|subscription|auth|signing|app)_key"
    r"|(?:api|access|auth|bearer|refresh|bot|private|secret|github|gitlab|hf|slack)_token"
    r"|(?:api|client|app|consumer|jwt|webhook|shared)_secret)$"
)
_DOUBTFUL_NAME = re.compile(
    r"(?<!cache_)(?<!public_)(?<!primary_)(?<!hash_)(?<![a-z])"
    r"(?:key|token|secret|auth|credentials?|appid|sig|signature|pass|pw)$"
)
"""As often a column or a word of a text, so the value has to look like a secret too."""
_KNOWN_FORM = re.compile(
    r"(?<![A-Za-z0-9])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|sk-(?=[\w-]*\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}"
    r"|xox[abeprs]-[\w-]{10,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}|pypi-AgE[\w-]{30,}"
    r"|hooks\.slack\.com/services/[\w/]{20,}|PRIVATE KEY-----\s+[A-Za-z0-9+/]{20,})"
)
_ADDRESS_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")
_ADDRESS_TOKEN = re.compile(r"://([^\s/:@]+)@|\b(?:Bearer|Basic) ([\w.~+/=-]+)")
_PAIR = re.compile(r"""(?<![\w-])([\w-]{1,40})(?:=|"\s?:\s?(?="))["']?([^\s;&"']+)""")
"""In a connection string, a query or JSON."""
_BLANK = re.compile(r"(?i)xxxx|\*\*\*|\.\.\.|…|<.*>|\{.*\}|^\[.*\]$|^\$[A-Z_]+$|^%|^\W*$")
_NAMES_A_PLACE = re.compile(
    r"[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)|[~.]*/[\w./-]*|[\w/-]+\.(?:txt|json|pem|key|env)"
)
"""An environment variable or a file, which holds the secret."""
_ASKS_FOR_ONE = {
    *("your", "here", "example", "dummy", "fake", "placeholder", "changeme", "todo", "insert"),
    *("replace", "paste", "redacted", "enter"),
}
_STOCK_WORDS = {
    *("my", "the", "a", "api", "access", "key", "token", "secret", "password", "passwd", "pass"),
    *("pwd", "user", "test", "guest", "none", "null", "empty", "change", "me", "bearer", "basic"),
    *("mypassword", "str", "string", "text", "object", "required", "not", "needed", "set"),
}
_TAKE_NAME_AND_VALUE = {"get", "getenv", "setdefault", "putenv", "add_header", "set", "setattr"}
_TAKE_USER_AND_PASSWORD = {
    "login",
    "HTTPBasicAuth",
    "HTTPDigestAuth",
    "BasicAuth",
    "PlainCredentials",
}


class Credential(NamedTuple):
    line: int
    value: str
    """For telling where else it shows. It is never printed."""


def credentials(code: str) -> list[Credential]:
    """Of code that parses, but for those marked as examples."""
    found = _in_code(code)
    marked = set()
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline):
            if token.type == tokenize.COMMENT:
                line, text = token.start[0], token.string.lstrip("# ")
                if EXAMPLE_MARK in text.lower():
                    marked.add(line)
                values = [value for _, value in _in_code(text)] if "=" in text else []
                found += [(range(line, line + 1), value) for value in (*values, *_in_text(text))]
    return sorted({Credential(at.start, value) for at, value in found if marked.isdisjoint(at)})


def setting_holds_credential(name: str, value: object) -> bool:
    if isinstance(value, dict):
        return any(setting_holds_credential(str(key), item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return any(setting_holds_credential(name, item) for item in value)
    return isinstance(value, str) and (_is_secret(name, value) or any(_in_text(value)))


def _in_code(code: str) -> list[tuple[range, str]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    named = [pair for node in nodes for pair in _named_values(node)]
    constants = {name: value for name, value in named if isinstance(value, ast.Constant)}
    found = [(node, value) for node in nodes for value in _in_text(_text(node))]
    for name, value in named:
        literals = _literals(value, constants)
        found += [(each, _text(each)) for each in literals if _is_secret(name, _text(each))]
    return [(_lines(node), value) for node, value in found]


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each way in which code gives a value a name."""
    if isinstance(node, ast.Assign):
        for target in node.targets:
            yield from _assigned(target, node.value)
    elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
        yield from _assigned(node.target, node.value)
    elif isinstance(node, ast.keyword):
        yield node.arg or "", node.value
        if (node.arg or "").endswith("auth") and isinstance(node.value, ast.Tuple):
            yield from (("password", second) for second in node.value.elts[1:2])
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            # With spaces it is a label or a description, as in a form or a schema.
            if " " not in _text(value) or _text(key).lower().endswith("authorization"):
                yield _text(key), value
    elif isinstance(node, ast.arguments):
        positional = (node.posonlyargs + node.args)[::-1]
        pairs = [*zip(positional, node.defaults[::-1], strict=False)]
        pairs += [(a, d) for a, d in zip(node.kwonlyargs, node.kw_defaults, strict=True) if d]
        yield from ((argument.arg, default) for argument, default in pairs)
    elif isinstance(node, ast.Call) and len(node.args) >= 2:
        if _name(node.func) in _TAKE_NAME_AND_VALUE:
            yield _text(node.args[-2]), node.args[-1]
        elif _name(node.func) in _TAKE_USER_AND_PASSWORD:
            yield "password", node.args[1]


def _assigned(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _assigned(*pair)
    else:
        yield _text(target.slice) if isinstance(target, ast.Subscript) else _name(target), value


def _literals(value: ast.expr, constants: dict[str, ast.Constant]) -> Iterator[ast.AST]:
    """The texts that an expression may stand for."""
    waiting = [value]
    while waiting:
        match node := waiting.pop():
            case ast.Constant():
                yield node
            case ast.Name(id=name) if name in constants:
                yield constants[name]
            case ast.BoolOp(values=parts) | ast.JoinedStr(values=parts):
                waiting += parts
            case ast.IfExp(body=a, orelse=b) | ast.BinOp(left=a, op=ast.Add(), right=b):
                waiting += [a, b]
            case ast.FormattedValue(value=inner):
                waiting.append(inner)
            case ast.Call(func=ast.Attribute(value=inner, attr="strip" | "encode")):
                waiting.append(inner)
            case ast.Call(args=[_, default]) if _name(node.func) in ("get", "getenv"):
                waiting.append(default)


def _in_text(text: str) -> Iterator[str]:
    if len(text) < 8:
        return
    yield from (form for form in _KNOWN_FORM.findall(text) if not _BLANK.search(form))
    yield from (word for word in _ADDRESS_PASSWORD.findall(text) if _is_secret("password", word))
    tokens = map("".join, _ADDRESS_TOKEN.findall(text))
    yield from (token for token in tokens if _is_secret("token", token))
    yield from (value for name, value in _PAIR.findall(text) if _is_secret(name, value))


def _is_secret(name: str, value: str) -> bool:
    if len(value) < 4:
        return False
    words = "_".join(_WORD.findall(name)).lower()
    if _SECRET_NAME.search(words):
        return not _is_placeholder(value)
    if not _DOUBTFUL_NAME.search(words) or not re.fullmatch(r"[\w+/=.:~!#$%^&*@-]{8,}", value):
        return False
    mixed = re.search(r"\d\d\d", value) and re.search(r"[A-Za-z]{3}", value)
    likely = mixed and (
        words.endswith(("secret", "pass", "pw")) or (words.endswith("token") and len(value) >= 12)
    )
    return bool(likely or (len(value) >= 12 and looks_random(value))) and not _is_placeholder(value)


def _is_placeholder(value: str) -> bool:
    if _BLANK.search(value) or len(set(value)) == 1:
        return True
    words = {word.lower() for word in _WORD.findall(value)}
    stock = words <= _STOCK_WORDS and not re.search(r"\d", value)
    return not looks_random(value) and bool(
        stock or words & _ASKS_FOR_ONE or _NAMES_A_PLACE.fullmatch(value)
    )


def _text(node: ast.AST | None) -> str:
    value = node.value if isinstance(node, ast.Constant) else ""
    return (
        value.decode("latin-1")
        if isinstance(value, bytes)
        else value
        if isinstance(value, str)
        else ""
    )


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _lines(node: ast.AST) -> range:
    return range(getattr(node, "lineno", 1), getattr(node, "end_lineno", 1) + 1)
