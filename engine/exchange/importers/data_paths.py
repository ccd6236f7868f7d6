"""Bring the data and modules that a page's code names, and keep its paths leading to them."""

import ast
import contextlib
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from engine.exchange.importers.copies import Copies, refusal, shared_path
from engine.exchange.importers.layout import Page
from engine.exchange.importers.python_code import Code, parse
from engine.exchange.importers.summary import Place

MOST_FILES = 5_000
LARGEST_FOLDER = 1 << 30

_LONGEST_PATH = 250
_JOINERS = ("join", "joinpath", "Path", "PurePath")
_TAKES_A_FOLDER = (*_JOINERS, "listdir", "scandir", "walk", "chdir", "abspath", "makedirs", "mkdir")
_FOLDER_VARIABLE = re.compile(r"dir|path|folder|root|base|loc|data", re.IGNORECASE)
_OPEN_END = re.compile(r"[*?{]|%[sd\d(]")
_OPENING_QUOTE = re.compile(r"""[a-zA-Z]{0,2}(?:\"\"\"|'''|"|')""")
_SOURCES = (".ipynb", ".qmd", ".md", ".pyc")


class DataPaths:
    """A plain file name is copied beside the lesson. A path through a folder is shared by all
    lessons, and its start is rewritten, so that whatever the code adds to it still leads there."""

    def __init__(self, page: Page, copies: Copies) -> None:
        self._page, self._copies = page, copies
        self._origin = page.document.working_folder or page.source.path.parent
        self._module_folders = [self._origin]
        self._seen: set[tuple[Path, str]] = set()
        self._place = page.source.start

    def bring(self, code: Code, place: Place) -> None:
        self._bring(code.tree, code.lines, place)

    def _bring(self, tree: ast.Module, lines: list[str] | None, place: Place) -> None:
        """A module has no `lines`, as it is copied as it is."""
        nodes = list(ast.walk(tree))
        parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        literals = [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        # From the right, so that a rewritten path moves none that is still to come.
        for literal in sorted(literals, key=lambda node: (node.lineno, -node.col_offset)):
            typed = str(literal.value)
            if 0 < len(typed) < _LONGEST_PATH and not re.search(r"[\n\0]|://|^//|^\\\\", typed):
                self._place = place.down(literal.lineno - 1) if lines else place
                self._literal(literal, parents, lines)
        for node in nodes:
            for module in _imported(node):
                self._place = place
                self._module(module)

    def _literal(
        self, literal: ast.Constant, parents: dict[ast.AST, ast.AST], lines: list[str] | None
    ) -> None:
        typed = str(literal.value)
        whole, leads, outer = _whole_path(literal, parents)
        known = _OPEN_END.split(whole)[0]
        if not leads and re.fullmatch(r"[\w-]*\.[a-z]\w{1,6}", typed) and not self._exists(typed):
            whole, known = f"*{typed}", ""  # As in `name + ".csv"`.
        folder = known if known == whole and self._at(known).is_dir() else posixpath.dirname(known)
        if not folder.strip("/") or not os.path.isdir(self._at(folder)):
            if known == whole or re.fullmatch(r"[^/]*\.\w+", whole):
                pattern = "*" + posixpath.splitext(whole)[1]
                files = (
                    self._origin.glob(f"{known}{pattern}") if known != whole else [self._at(whole)]
                )
                for file in filter(os.path.isfile, files):
                    self._copy(file, shared=False)
            return
        if _is_import_path(outer, parents):
            self._module_folders.append(self._at(folder))
            return
        if folder == whole and "/" not in whole and not _names_a_folder(literal, outer, parents):
            return
        source = self._at(folder)
        inside = source.is_relative_to(self._origin)
        if folder == known and self._origin.is_relative_to(source):
            if not inside and source.is_relative_to(self._page.source.project):
                self._note(f"did not copy all of {folder}. If the code reads there, mend the path.")
            return
        if problem := refusal(self._page, source):
            if self._exists(known) and (leads or not known.startswith("/")):
                self._note(f"did not copy {known}, as {problem}. Bring it in, and mend the path.")
            return
        shared = not inside or (self._copies.shares_data and source != self._origin)
        start = typed if self._at(typed).is_dir() else posixpath.dirname(_OPEN_END.split(typed)[0])
        shared = shared and leads and lines is not None and self._rewrite(literal, start, lines)
        if not (inside or shared):
            self._note(f"did not copy {known}, as its path can't be rewritten. Mend it by hand.")
        elif known != whole or folder == known:
            self._copy_folder(source, shared=shared)
        elif self._exists(whole):
            self._copy(self._at(whole), shared=shared)
        else:  # The code may write there.
            self._copies.add(self._target(source / ".gitkeep", shared=shared), b"")

    def _rewrite(self, literal: ast.Constant, start: str, lines: list[str]) -> bool:
        row, start = literal.lineno - 1, start.rstrip("/")
        column = len(lines[row].encode()[: literal.col_offset].decode(errors="ignore"))
        quote = _OPENING_QUOTE.match(lines[row], column)
        inside = self._at(start).is_relative_to(self._page.source.project)
        if not (quote and start and inside and lines[row].startswith(start, quote.end())):
            return False
        new = self._page.address(shared_path(self._page, self._at(start)))
        lines[row] = lines[row][: quote.end()] + new + lines[row][quote.end() + len(start) :]
        return True

    def _module(self, module: str) -> None:
        parts = module.split(".")
        for folder in self._module_folders:
            package = folder / parts[0]
            files = [*package.rglob("*.py")] if (package / "__init__.py").is_file() else []
            prefixes = (folder.joinpath(*parts[:n]) for n in range(1, len(parts) + 1))
            files += filter(os.path.isfile, (f.with_name(f"{f.name}.py") for f in prefixes))
            for file in files:
                self._add(
                    file, posixpath.join(self._page.folder, file.relative_to(folder).as_posix())
                )

    def _copy_folder(self, folder: Path, *, shared: bool) -> None:
        target = self._target(folder, shared=shared)
        if (folder, target) in self._seen:
            return
        self._seen.add((folder, target))
        files: list[Path] = []
        for parent, subfolders, names in os.walk(folder):
            subfolders[:] = [name for name in subfolders if name[0] != "."]
            files += (Path(parent, n) for n in names if n[0] != "." and not n.endswith(_SOURCES))
            if len(files) > MOST_FILES:
                break
        files = sorted(filter(os.path.isfile, files))
        if len(files) > MOST_FILES or sum(map(os.path.getsize, files)) > LARGEST_FOLDER:
            limit = f"{MOST_FILES:,} files or {LARGEST_FOLDER >> 30} GB"
            self._note(f"did not copy a folder of over {limit}. Copy what is needed to {target}.")
            return
        before = len(self._copies.files)
        for file in files:
            self._add(file, self._target(file, shared=shared), quietly=True)
        if not files:
            self._copies.add(f"{target}/.gitkeep", b"")
        elif len(self._copies.files) > before:
            self._note(f"copied the folder {target}, which the code names")

    def _copy(self, file: Path, *, shared: bool) -> None:
        if file.suffix in _SOURCES[:2] or file == self._page.source.path:
            return
        if shared or file.is_relative_to(self._origin):
            self._add(file, self._target(file, shared=shared))
        else:
            self._note(f"did not copy {file.name}, as it is outside the project")

    def _add(self, file: Path, target: str, *, quietly: bool = False) -> None:
        if (file, target) in self._seen:
            return
        self._seen.add((file, target))
        is_new = target not in self._copies.files
        problem = refusal(self._page, file)
        if problem or not self._copies.add(target, file):
            problem = problem or f"the course has another {target}"
            self._note(f"did not copy {file.name}, as {problem}. Bring it in, and mend the path.")
        elif is_new and not quietly:
            self._note(f"copied {target}, which the code names")
            if file.suffix == ".py":
                with contextlib.suppress(SyntaxError):  # The build gives its line.
                    self._bring(parse(file.read_bytes()), None, self._place)

    def _target(self, file: Path, *, shared: bool) -> str:
        if shared:
            return shared_path(self._page, file)
        return posixpath.join(self._page.folder, file.relative_to(self._origin).as_posix())

    def _at(self, path: str) -> Path:
        return Path(os.path.normpath(self._origin / path))

    def _exists(self, path: str) -> bool:
        return os.path.exists(self._at(path))

    def _note(self, message: str) -> None:
        self._page.source.note(self._place, message)


def _whole_path(
    literal: ast.Constant, parents: dict[ast.AST, ast.AST]
) -> tuple[str, bool, ast.AST]:
    """The text with what the code adds to it (`*` where that is not known), whether nothing is
    put before it, and the expression that it is then part of."""
    path, leads = str(literal.value), True
    node: ast.AST = literal
    while joined := _joined(parents[node]):
        pieces, separator = joined
        if node not in pieces:
            break
        position = pieces.index(node)
        leads = leads and position == 0
        for piece in pieces[position + 1 :]:
            is_text = isinstance(piece, ast.Constant) and isinstance(piece.value, str)
            path += separator + (getattr(piece, "value", "") if is_text else "*")
        node = parents[node]
    return path[:_LONGEST_PATH].replace("\0", ""), leads, node


def _joined(node: ast.AST) -> tuple[list[ast.expr], str] | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Div):
        return [node.left, node.right], "/" * isinstance(node.op, ast.Div)
    if isinstance(node, ast.JoinedStr):
        return node.values, ""
    if isinstance(node, ast.Call) and _called(node) in _JOINERS:
        is_method = _called(node) == "joinpath"
        return [node.func] * is_method + node.args, "/"
    return None


def _called(node: ast.AST) -> str:
    function = getattr(node, "func", None)
    return str(getattr(function, "attr", getattr(function, "id", "")))


def _names_a_folder(literal: ast.AST, outer: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    """A word such as "data" is more often a column or a label."""
    parent = parents[outer]
    if isinstance(parent, ast.Assign):
        variable = ast.unparse(parent.targets[0])
    else:
        variable = parent.arg or "" if isinstance(parent, ast.keyword) else ""
    joined = _joined(parents[literal])
    in_path = bool(joined and joined[1]) or _called(parent) in _TAKES_A_FOLDER
    return in_path or bool(_FOLDER_VARIABLE.search(variable))


def _is_import_path(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> bool:
    while isinstance(node := parents[node], ast.Call):
        if ast.unparse(node.func).startswith("sys.path."):
            return True
    return False


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
