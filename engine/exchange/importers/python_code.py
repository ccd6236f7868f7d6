"""Read a code cell as IPython would, and take out what a build should not run."""

import ast
import re
import warnings
from dataclasses import dataclass, field, replace

_CELL_MAGIC = re.compile(r"%%(\w+)")
_TIMINGS = ("time", "timeit", "prun")
_WRAPPERS = ("capture", *_TIMINGS)
_NOT_PYTHON = ("html", "HTML", "latex", "markdown", "svg", "SVG", "writefile", "file")
_TIMED = re.compile(
    r"(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun)\s+(?:-[nrpls]\s*\w+\s+|-[a-z]\s+)*(\S.*)"
)
_PROFILER = re.compile(r"\s*%(?:memit|lprun|mprun)\s")
_TIMES_VARY = "kept this timing, so the page changes whenever its code runs again"
_IPYTHON = re.compile(
    r"(\s*)(?:(?P<target>[\w, ]+=\s*)?[%!]|\?|[\w.*]+\?\??\s*$"
    r"|(?:pip|conda|cd|ls|cat|mkdir)\s+[^\s=(])"
)
_HARMLESS = re.compile(
    r"\s*%(?:matplotlib\s+inline|config\s|precision|xmode|pprint|whos?\b"
    r"|run\s|env\s+\w+[= ]|reset\s+-f)"
)
_CALLED_MAGIC = re.compile(r"(\s*)get_ipython\(\)\.(?:system|getoutput|\w*magic)\(.*\)\s*")
_SET_UP = re.compile(r"\s*[%!]?\s*(?:matplotlib|(?:(?:re)?load_ext\s+)?autoreload|get_ipython)")


@dataclass
class Code:
    lines: list[str]
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))
    """Its positions are those of `lines`."""
    dropped: set[int] = field(default_factory=set)
    notes: list[tuple[int, str]] = field(default_factory=list)
    """Each with its row."""
    runs: bool = True
    language: str = "python"
    lost: set[str] = field(default_factory=set)
    """The names that dropped lines would have defined."""
    is_invalid: bool = False
    is_benchmark: bool = False
    """Whether its point is a profile that needs an extension, so it is shown as typed."""

    @property
    def text(self) -> str:
        kept = (line for row, line in enumerate(self.lines) if row not in self.dropped)
        return "\n".join(kept).strip("\n").rstrip()


def read_code(source: str) -> Code:
    lines = source.split("\n")
    # IPython lets a whole cell be indented.
    margin = next((line[: -len(line.lstrip())] for line in lines if line.strip()), "")
    code = Code([line.removeprefix(margin) for line in lines])
    python = list(code.lines)
    for row, line in enumerate(code.lines):
        if magic := _CELL_MAGIC.match(line):
            python[row] = ""
            code.dropped.update(range(row))  # A cell magic must come first.
            if magic[1] in _NOT_PYTHON:
                return code
            if magic[1] in _TIMINGS:
                code.notes.append((row, _TIMES_VARY))
            elif magic[1] not in _WRAPPERS:
                return _shown(source, row, f"{magic[0]} is not Python", "text")
        elif line.strip() and not line.startswith("#"):
            break
    while True:
        try:
            code.tree = parse("\n".join(python))
            break
        except SyntaxError as error:
            # Only a line that Python rejects is a magic: `%` may start a line of a string or a sum.
            row = min(error.lineno or 1, len(python)) - 1
            if not _take_magic(code, python, row):
                shown = _shown(source, row, f"this is not valid Python ({error.msg})")
                return replace(shown, is_invalid=True)
    statements = (node for node in ast.walk(code.tree) if isinstance(node, ast.Expr))
    for row in (node.lineno - 1 for node in statements):
        if found := _CALLED_MAGIC.fullmatch(python[row]):
            _drop(code, python, row, found[1])
    taught = [
        row
        for row, note in code.notes
        if note != _TIMES_VARY and _IPYTHON.match(lines[row]) and not _SET_UP.match(lines[row])
    ]
    if taught and not code.tree.body:
        shown = _shown(source, taught[0], "it only installs, or calls the shell or IPython")
        return replace(shown, lost=code.lost)
    return code


def _shown(source: str, row: int, reason: str, language: str = "python") -> Code:
    note = f"{reason}, so this cell is shown and not run"
    return Code(source.split("\n"), notes=[(row, note)], runs=False, language=language)


def _take_magic(code: Code, python: list[str], row: int) -> bool:
    line = python[row]
    if timed := _TIMED.fullmatch(line):
        code.notes.append((row, _TIMES_VARY))
        python[row] = _untimed(timed)
    elif not (found := _IPYTHON.match(line)):
        return False
    elif _HARMLESS.match(line):
        script = line.split()[1:] if line.lstrip().startswith("%run") else []
        python[row] = found[1] + repr(script)  # So that the script is seen to be needed.
    else:
        _drop(code, python, row, found[1])
        code.lost.update(re.findall(r"\w+", found["target"] or ""))
        code.is_benchmark |= bool(_PROFILER.match(line))
    return True


def _untimed(timed: re.Match[str]) -> str:
    """Python in which the timed statement keeps its columns, so that its paths can be mended."""
    start = timed[1] if timed[1].strip() else f"{timed[1]}0;"
    line = start.ljust(timed.start(2)) + timed[2]
    try:
        parse(line.lstrip())
    except SyntaxError:  # A loop can't follow a semicolon.
        return f"{timed[1]}0"
    return line


def _drop(code: Code, python: list[str], start: int, indent: str) -> None:
    end = start + 1
    while python[end - 1].endswith("\\") and end < len(python):
        end += 1
    code.notes.append((start, f"dropped {python[start].strip()}"))
    python[start:end] = code.lines[start:end] = [f"{indent}pass" * bool(indent)] + [""] * (
        end - start - 1
    )
    code.dropped.update(range(start + bool(indent), end))


def parse(code: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error)) from None


def is_unfinished(tree: ast.Module) -> bool:
    """Whether it has a blank for students to fill, such as `total = ...`."""

    def is_blank(node: ast.AST) -> bool:
        if isinstance(node, ast.FunctionDef):
            last = node.body[-1]
            return isinstance(last, ast.Pass) or is_blank(last)
        if isinstance(node, ast.Assign | ast.Expr | ast.Return):
            return isinstance(node.value, ast.Constant) and node.value.value in (..., None)
        return isinstance(node, ast.Raise) and "NotImplementedError" in ast.unparse(node)

    return any(map(is_blank, tree.body))


def names(tree: ast.Module) -> tuple[set[str], set[str]]:
    """The names that the code defines, and those that it reads before defining them."""
    defined: set[str] = set()
    used: set[str] = set()
    for statement in tree.body:
        reads: set[str] = set()
        writes: set[str] = set()
        local: set[str] = set()
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                (reads if isinstance(node.ctx, ast.Load) else writes).add(node.id)
            elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                reads.add(node.target.id)
            elif isinstance(node, ast.alias):
                writes.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.arg):
                local.add(node.arg)
            elif isinstance(node, ast.For | ast.comprehension):
                local |= {n.id for n in ast.walk(node.target) if isinstance(n, ast.Name)}
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            local, writes = local | writes, {statement.name}
        elif isinstance(statement, ast.For | ast.While | ast.With | ast.If | ast.Try):
            local |= writes
        used |= reads - local - defined
        defined |= writes
    return defined, used
