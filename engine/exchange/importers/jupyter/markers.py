"""What students get of a cell, by the comments that Otter and nbgrader read."""

import ast
import re

from engine.exchange.importers.python_code import parse

_REGION = re.compile(
    r"\b(BEGIN|END)\s+(SOLUTION|HIDDEN\s+TESTS?|MARK\s+SCHEME)\b(\s+NO\s+PROMPT)?", re.I
)
_LINE = re.compile(r"#\s*(?:SOLUTION\b(\s+NO\s+PROMPT)?|(SEED)\s*$)")
_PROMPT = re.compile(r"#\s*(BEGIN|END)\s+PROMPT\s*$")
_IGNORED = re.compile(r"#\s*(?:(BEGIN|END)\s+(?:IGNORE|PLUGIN(?: EXPORT)?)|IGNORE)\s*$")
_AUTOTEST = re.compile(r"\s*#[#\s]*(?:HASHED\s+)?AUTOTEST\b")
_TEST_CONFIG = re.compile(
    r"\A.*#\s*BEGIN\s*TEST\s*CONFIG(?s:(.*?))(?:\n.*#\s*END\s*TEST\s*CONFIG.*\n?|\Z)", re.I
)
_TARGET = re.compile(r"\s*[\w.]+(?:\[[^\]=]*\])*(?:\s*,\s*[\w.]+)*\s*=(?!=)")


def _region(line: str) -> re.Match[str] | None:
    """Prose may say "begin solution". A marker is in capitals, or is all that its line says."""
    found = _REGION.search(line)
    is_alone = found and not re.search(r"\w", line.replace(found[0], ""))
    return found if found and (found[0].isupper() or is_alone) else None


def for_students(text: str, *, is_code: bool) -> str | None:
    """None if nothing in it is marked. A region that is never ended runs to the end."""
    lines = text.split("\n")
    statements = _marked_statements(lines) if is_code else {}
    kept: list[str] = []
    depth, marked, skip_to = 0, False, 0
    for row, line in enumerate(lines):
        indent = line[: len(line) - len(line.lstrip())]
        if region := _region(line):
            opens, marked = region[1].upper() == "BEGIN", True
            if opens and not depth and region[2].upper() == "SOLUTION" and not region[3]:
                kept.append(f"{indent}..." if is_code else "")
            if not (opens or depth):  # Its opening mark is misspelt, so no one knows where it was.
                kept.clear()
            depth = depth + 1 if opens else max(0, depth - 1)
        elif depth or row < skip_to:
            continue
        elif row in statements:
            (skip_to, prompts), marked = statements[row], True
            target = _TARGET.match(line)
            kept += [f"{target[0]} ..." if target else f"{indent}..."] * prompts
        elif is_code and (_PROMPT.search(line) or _AUTOTEST.match(line)):
            marked = True
        else:
            kept.append(line)
    return "\n".join(kept) if marked else None


def _marked_statements(lines: list[str]) -> dict[int, tuple[int, bool]]:
    """By first row, the row after each, and whether a prompt takes its place.

    A mark on one line of a long statement hides all of it.
    """
    marks = {row: found for row, line in enumerate(lines) if (found := _LINE.search(line))}
    try:
        nodes = ast.walk(parse("\n".join(lines))) if marks else iter(())
        simple = [n for n in nodes if isinstance(n, ast.stmt) and not hasattr(n, "body")]
    except SyntaxError:
        simple = []
    spans = [range(node.lineno - 1, node.end_lineno or node.lineno) for node in simple]
    statements = {}
    for row, found in marks.items():
        span = next((span for span in spans if row in span), range(row, row + 1))
        if lines[row].lstrip().startswith("#") and len(span) == 1:  # A title for what follows.
            span = range(row, len(lines))
        statements[span.start] = (span.stop, not (found[1] or found[2]))
    return statements


def for_instructors(text: str, *, is_code: bool) -> str:
    """Without the marks, and without the prompts that stand in for an answer."""
    kept, in_prompt = [], False
    for line in text.split("\n"):
        if is_code and (prompt := _PROMPT.search(line)):
            in_prompt = prompt[1] == "BEGIN"
        elif not in_prompt and not (_region(line) and (not is_code or line.lstrip()[0] == "#")):
            found = _LINE.search(line) if is_code else None
            kept.append(line[: found.start()].rstrip() if found else line)
    return "\n".join(kept)


def without_ignored(text: str) -> str:
    kept, ignoring = [], False
    for line in text.split("\n"):
        if found := _IGNORED.search(line):
            ignoring = found[1] == "BEGIN" if found[1] else ignoring
        elif not ignoring:
            kept.append(line)
    return "\n".join(kept)


def otter_test(text: str) -> tuple[str, bool]:
    """Its code, and whether it is hidden."""
    text = text.strip("\n")
    if config := _TEST_CONFIG.match(text):
        hidden = re.search(r"^\W*hidden\W*:(?!\s*(?:false|no)\b)", config[1], re.I | re.M)
        return text[config.end() :], bool(hidden) or config.end() == len(text)
    first = text.partition("\n")[0]
    return text, bool(re.search(r"\bhidden\b", first, re.IGNORECASE))
