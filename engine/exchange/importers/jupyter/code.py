"""Turn a code cell into a fence of plain Python."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterator

from engine.exchange.importers.jupyter.copied_files import CopiedFiles

_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+).*\n?")
_WRAPPERS = ("time", "timeit", "capture", "prun")
_TIMED = re.compile(
    r"(\s*(?:[\w, ]+=\s*)?)%(?:time|timeit|prun)\s+(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*(\S.*)"
)
_IPYTHON = re.compile(
    r"(\s*)(?:(?:[\w, ]+=\s*)?[%!]|\?|[\w.*]+\?\??\s*$|(?:pip|conda|cd|ls|cat|mkdir)\s+[^\s=(])"
)
_ONLY_IN_IPYTHON = re.compile(
    r"(\s*)(?:get_ipython\(\)\..*\)|from IPython(?:\.core)?\.display import display)\s*"
)
_NEEDS_A_NOTEBOOK = ("IPython", "ipywidgets", "google")
_LONGEST_PATH = 200


def fence(code: str, info: str) -> str:
    mark = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{mark}{info}\n{code}\n{mark}"


def convert_code(source: str, flags: list[str], copied: CopiedFiles, *, runs: bool) -> str:
    """Empty if nothing is left of the cell."""
    while magic := _CELL_MAGIC.match(source):
        if magic[1] not in _WRAPPERS:
            copied.note(f"%%{magic[1]} is not Python, so this cell is shown and not run")
            return fence(source.strip("\n"), "text")
        copied.note(f"dropped %%{magic[1]}, and kept the code under it")
        flags = [*flags, *["hide-output"] * (magic[1] == "capture")]
        source = source[magic.end() :]
    lines = source.split("\n")
    # IPython lets a whole cell be indented.
    margin = next((line[: -len(line.lstrip())] for line in lines if line.strip()), "")
    lines = [line.removeprefix(margin) for line in lines]
    try:
        tree = _make_python(lines, copied)
    except SyntaxError as error:
        copied.note(f"this is not valid Python ({error.msg}), so it is shown and not run")
        return fence(source.strip("\n"), "python")
    code = "\n".join(lines).strip("\n").rstrip()
    if runs:
        _bring_files(tree, copied)
    info = " ".join(["python", "run", *sorted(set(flags))]) if runs else "python"
    return fence(code, info) if code else ""


def _make_python(lines: list[str], copied: CopiedFiles) -> ast.Module:
    """Only a line that Python rejects is a magic: `%` may start a line of a string or a sum."""
    while True:
        try:
            tree = parse("\n".join(lines))
        except SyntaxError as error:
            position = min(error.lineno or 1, len(lines)) - 1
            if timed := _TIMED.fullmatch(lines[position]):
                copied.note(f"dropped the timing of {timed[2]}, and kept the code")
                lines[position] = timed[1] + timed[2]
            elif found := _IPYTHON.match(lines[position]):
                _drop(lines, position, found[1], copied)
            else:
                raise
            continue
        starts = (node.lineno - 1 for node in ast.walk(tree) if isinstance(node, ast.stmt))
        for position in starts:
            if found := _ONLY_IN_IPYTHON.fullmatch(lines[position]):
                _drop(lines, position, found[1], copied)
                break
        else:
            return tree


def _drop(lines: list[str], start: int, indent: str, copied: CopiedFiles) -> None:
    end = start + 1
    while lines[end - 1].endswith("\\") and end < len(lines):
        end += 1
    copied.note(f"dropped {lines[start].strip()}")
    lines[start:end] = [f"{indent}pass"] if indent else []


def parse(code: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(code)
            compile(tree, "cell", "exec")  # Which finds an `await` outside a function.
        except (ValueError, RecursionError, MemoryError) as error:
            raise SyntaxError(str(error)) from None
    return tree


def _bring_files(tree: ast.Module, copied: CopiedFiles) -> None:
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if len(node.value) < _LONGEST_PATH:
                copied.bring(node.value)
            continue
        for module in _imported(node):
            if module.partition(".")[0] in _NEEDS_A_NOTEBOOK:
                copied.note(f"{module} may need a live notebook. Replace it if the build fails.")
            parts = module.split(".")
            packages = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
            for name in (f"{p}{ending}" for p in packages for ending in (".py", "/__init__.py")):
                if source := copied.bring(name):
                    with contextlib.suppress(SyntaxError):  # The build gives its line.
                        _bring_files(parse(source.read_bytes()), copied)


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
