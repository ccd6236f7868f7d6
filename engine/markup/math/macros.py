"""Macros."""

from engine.markup.math.tokens import is_command, tokenize


def macro_problem(name: str, body: str) -> str:
    tokens = tokenize("\\" + name.removeprefix("\\"))
    if len(tokens) != 1 or not is_command(tokens[0]):
        return "a macro's name holds only letters. Rename it."
    return "" if body.count("{") == body.count("}") else "its braces don't pair. Mend them."
