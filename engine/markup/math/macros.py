"""Macros: their definitions, which last for a lesson, and their expansion."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.markup.math import library
from engine.markup.math.synonyms import SYNONYMS
from engine.markup.math.tokens import LONGEST, VALUE, bad_latex, is_command, split_values, tokenize

_MOST_EXPANDED = 50_000  # Tokens, over all the expansions in one formula.
_PARAMETERS = tuple("123456789")
_NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand")
_NEW_ENVIRONMENTS = (r"\newenvironment", r"\renewenvironment")
_DEFINERS = frozenset(
    (*_NEW_COMMANDS, *_NEW_ENVIRONMENTS, r"\def", r"\gdef", r"\let", r"\DeclareMathOperator")
)
_TAKE_AN_OPTION = (r"\sqrt", r"\x")  # The second begins `\xrightarrow` and its kin.
# math-core has these and LaTeX doesn't, so a `\providecommand` for one expects to define it.
_EXTRAS = frozenset((r"\R", r"\N", r"\Z", r"\argmax", r"\argmin", r"\set", r"\bra", r"\ket"))


class _Macro(NamedTuple):
    body: Sequence[str]
    # For each parameter, the tokens that end its argument. With none it takes a group or a token.
    delimiters: Sequence[Sequence[str]] = ()
    default: Sequence[str] | None = None  # With one, the first argument is optional.
    prefix: Sequence[str] = ()  # What a `\def` wants before its first argument.
    final: bool = False  # `\let` to a built-in: it keeps its meaning if that is redefined.


class _Reader:
    """The tokens still to read. Expansions are put back in front."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.stack = list(reversed(tokens))

    def take(self, wanted: str) -> bool:
        """Reads `wanted` if it comes next, perhaps after spaces."""
        position = len(self.stack) - 1
        while position >= 0 and self.stack[position].isspace():
            position -= 1
        if position < 0 or self.stack[position] != wanted:
            return False
        del self.stack[position:]
        return True

    def argument(self, command: str) -> list[str]:
        if self.take("{"):
            return self.until(["}"], command)
        while self.stack and self.stack[-1].isspace():
            self.stack.pop()
        if not self.stack or self.stack[-1] == "}":
            raise bad_latex(f"{command} lacks an argument")
        return [self.stack.pop()]

    def option(self, command: str) -> list[str] | None:
        return self.until(["]"], command) if self.take("[") else None

    def until(self, end: Sequence[str], command: str) -> list[str]:
        """Reads up to `end` outside braces, and `end` too."""
        read: list[str] = []
        depth, ending = 0, list(end)
        while self.stack and depth >= 0:
            read.append(token := self.stack.pop())
            if depth == 0 and token == ending[-1] and read[-len(ending) :] == ending:
                return read[: -len(ending)]
            depth += (token == "{") - (token == "}")
        raise bad_latex(f'{command} lacks its closing "{"".join(end)}"')


class _Output:
    """The expanded tokens, and how many arguments the last built-in command still awaits."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.awaited = 0
        self._around: list[tuple[str, int]] = []  # What closes each open group, and `awaited` then.

    def add(self, *tokens: str) -> None:
        for token in tokens:
            if token == "{":
                self._around.append(("}", max(self.awaited - 1, 0)))
                self.awaited = 0
            elif token == "[" and self.awaited and self.tokens[-1].startswith(_TAKE_AN_OPTION):
                self._around.append(("]", self.awaited))
                self.awaited = 0
            elif self._around and token == self._around[-1][0]:
                self.awaited = self._around.pop()[1]
            elif not token.isspace():
                needed = library.argument_count(token) if is_command(token) else 0
                self.awaited = max(self.awaited - 1, 0) + needed
            self.tokens.append(token)


class Macros:
    def __init__(self, course_macros: Mapping[str, str]) -> None:
        self._macros = dict(_synonyms())
        for name, body in course_macros.items():
            self._macros["\\" + name.removeprefix("\\")] = _from_body(body)
        self._has_environments = False

    def copy(self) -> "Macros":
        other = Macros({})
        other._macros, other._has_environments = dict(self._macros), self._has_environments
        return other

    def expand(self, tokens: list[str]) -> list[str]:
        """Takes in the definitions and replaces the macros. Returns `tokens` if there are none."""
        if (
            _DEFINERS.isdisjoint(tokens)
            and self._macros.keys().isdisjoint(tokens)
            and not self._has_environments
        ):
            return tokens
        reader, expanded = _Reader(tokens), 0
        output = _Output()
        while reader.stack:
            token = reader.stack.pop()
            if token in _DEFINERS:
                self._define(token, reader)
                continue
            if token in (r"\begin", r"\end"):
                name = reader.argument(token)
                if _environment_key(token, name) not in self._macros:
                    output.add(token, "{", *name, "}")
                    continue
                token = _environment_key(token, name)
            macro = self._macros.get(token)
            if macro is None or macro.final:
                output.add(*(macro.body if macro else [token]))
                continue
            body = _substitute(macro, _arguments(token, macro, reader), _MOST_EXPANDED - expanded)
            expanded += len(body) + 1
            if expanded > _MOST_EXPANDED:
                raise _runaway(token)
            # In `\frac\a\b` each macro is one argument, however many tokens it stands for.
            if len(body) != 1 and output.awaited:
                body = ["{", *body, "}"]
            reader.stack += reversed(body)
        # The limit on what is typed also keeps math-core from overflowing its stack.
        if sum(len(token) for token in output.tokens if not token.startswith(VALUE)) > LONGEST:
            raise _runaway("a macro")
        return output.tokens

    def _define(self, definer: str, reader: _Reader) -> None:
        starred = reader.take("*")
        name = reader.argument(definer)
        if definer in _NEW_ENVIRONMENTS:
            self._macros[_environment_key(r"\begin", name)] = _read_command(definer, reader)
            self._macros[_environment_key(r"\end", name)] = _Macro(reader.argument(definer))
            self._has_environments = True
            return
        command = _only_command(name)
        if not command:
            raise bad_latex(f"{definer} needs a name made of a backslash and letters")
        if definer in _NEW_COMMANDS:
            macro = _read_command(command, reader)
            if definer == r"\providecommand" and self._is_defined(command):
                return
        elif definer == r"\let":
            reader.take("=")
            meaning = reader.argument(definer)
            macro = self._macros.get("".join(meaning)) or _Macro(meaning, final=True)
        elif definer == r"\DeclareMathOperator":
            star = ["*"] if starred else []
            macro = _Macro([r"\operatorname", *star, "{", *reader.argument(definer), "}"])
        else:
            macro = _read_def(command, reader)
        self._macros[command] = macro

    def _is_defined(self, command: str) -> bool:
        return command in self._macros or (command not in _EXTRAS and library.is_built_in(command))


def macro_problem(name: str, body: str) -> str:
    """What is wrong with one of a course's macros, and the next step; or ""."""
    command = "\\" + name.removeprefix("\\")
    if len(split_values(command)) > 1 or _only_command(tokenize(command)) != command:
        return "a macro's name holds only the letters a to z and A to Z. Rename it."
    if len(body) > LONGEST:
        return f"a macro holds at most {LONGEST:,} characters. Shorten it."
    if len(split_values(body)) > 1:
        return "a course's macro can't hold a \\val. Pass the \\val to it as an argument."
    reader = _Reader([*tokenize(body), "}"])
    try:
        reader.until(["}"], command)
        macro = _from_body(body)
        _check_parameters(command, macro)
    except ValueError:
        return "its braces must pair up, and # must be one of #1 to #9. Mend it."
    return 'it has a "}" that closes nothing. Mend it.' if reader.stack else ""


@functools.cache
def _synonyms() -> Mapping[str, _Macro]:
    macros = {"\\" + name: _from_body(body) for name, body in SYNONYMS.items()}
    return macros | {r"\require": _Macro((), [()])}  # MathJax loads an extension so.


@functools.lru_cache(maxsize=1024)
def _from_body(body: str) -> _Macro:
    """A macro that takes as many arguments as its body uses."""
    tokens = tokenize(body)
    used = [int(digit) for digit in _after_hashes(tokens) if digit in _PARAMETERS]
    return _Macro(tuple(tokens), [()] * max(used, default=0))


def _after_hashes(body: Sequence[str]) -> list[str]:
    """What follows each `#`, but for the `#` of a colour."""
    following = []
    tokens = iter(enumerate(body))
    for position, token in tokens:
        if token == "#" and not _is_hex_colour(body, position):
            following.append(next(tokens, (0, ""))[1])
    return following


def _is_hex_colour(body: Sequence[str], position: int) -> bool:
    """Whether this `#` begins `\\color{#1f77b4}` or the like, and so is no parameter."""
    digits, closed, _ = "".join(body[position + 1 : position + 8]).partition("}")
    return (
        position >= 2
        and "color" in body[position - 2]
        and bool(closed)
        and len(digits) in (3, 6)
        and not digits.strip("0123456789abcdefABCDEF")
    )


def _check_parameters(command: str, macro: _Macro) -> None:
    for digit in _after_hashes(macro.body):
        if digit not in ("#", *_PARAMETERS[: len(macro.delimiters)]):
            raise bad_latex(f"the definition of {command} has no parameter #{digit}")


def _only_command(tokens: Sequence[str]) -> str:
    solid = [token for token in tokens if not token.isspace()]
    return solid[0] if len(solid) == 1 and is_command(solid[0]) else ""


def _environment_key(begin_or_end: str, name: Sequence[str]) -> str:
    return f"{begin_or_end}{{{''.join(name)}}}"


def _read_command(command: str, reader: _Reader) -> _Macro:
    count = "".join(reader.option(command) or "0").strip()
    if count not in ("0", *_PARAMETERS):
        raise bad_latex(f"{command} must take 0 to 9 arguments")
    default = reader.option(command) if count != "0" else None
    macro = _Macro(reader.argument(command), [()] * int(count), default)
    _check_parameters(command, macro)
    return macro


def _read_def(command: str, reader: _Reader) -> _Macro:
    parts: list[list[str]] = [[]]
    while reader.stack and reader.stack[-1] != "{":
        token = reader.stack.pop()
        if token != "#":
            parts[-1].append(token)
        elif reader.take(str(len(parts))):
            parts.append([])
        else:
            raise bad_latex(f"the parameters of {command} must be #1, #2 and so on, in order")
    # MathJax reads `\def\f#1 {…}` as if the space weren't there, and its users rely on that.
    if "".join(parts[-1]).isspace():
        parts[-1] = []
    macro = _Macro(reader.argument(command), parts[1:], prefix=parts[0])
    _check_parameters(command, macro)
    return macro


def _arguments(command: str, macro: _Macro, reader: _Reader) -> list[Sequence[str]]:
    if not all(reader.take(token) for token in macro.prefix):
        raise bad_latex(f'{command} must be followed by "{"".join(macro.prefix)}"')
    arguments: list[Sequence[str]] = []
    if macro.default is not None:
        given = reader.option(command)
        arguments.append(macro.default if given is None else given)
    for end in macro.delimiters[len(arguments) :]:
        arguments.append(reader.until(end, command) if end else reader.argument(command))
    return arguments


def _substitute(macro: _Macro, arguments: Sequence[Sequence[str]], most: int) -> list[str]:
    """The body with its arguments in, cut short once it passes `most` tokens."""
    by_digit = dict(zip(_PARAMETERS, arguments, strict=False))
    body: list[str] = []
    tokens = iter(enumerate(macro.body))
    for position, token in tokens:
        if token == "#" and not _is_hex_colour(macro.body, position):
            body += by_digit.get(next(tokens, (0, ""))[1], "#")
        else:
            body.append(token)
        if len(body) > most:
            break
    return body


def _runaway(command: str) -> ValueError:
    return ValueError(
        f"{command} expands without end, or too far. Check that no macro is defined by itself."
    )
