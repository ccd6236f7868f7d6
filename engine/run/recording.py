"""Turn what a worker saw into the entry that the cache keeps."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from engine.run import traits
from engine.run.cache import Entry, Opener, Read
from engine.run.inputs import NEVER, RELATED, Inputs
from engine.run.keys import is_course_file, is_hidden, relative_path
from engine.run.node import Node, with_ancestors
from engine.run.statements import statements_of
from engine.run.unseen_readers import cautious_reads, unseen_connection, unseen_reader
from engine.run.used_code import Used
from engine.run.worker.job import Outcome, Seen, SeenPath
from engine.store.disk import ABSENT, Look
from engine.store.looks import OF_PATHS
from engine.store.records import digest, file_signature

_CHANGED_MEANWHILE = "changed while the node ran"
_LAZY = ("polars.lazyframe", "pyarrow._dataset")


def entry_for(node: Node, key: str, outcome: Outcome, inputs: Inputs, started: int) -> Entry:
    """`started` is the time at which the job was handed out."""
    assert node.code
    seen, root = outcome.seen, node.code.search[-1].folder
    inputs.forget_folders()
    definitions, used = _code_used(node, seen, inputs)
    found = {trait for each in used for trait in each.traits}
    strings = {text for each in used for text in each.strings}
    looks = [("definition", name) for name in definitions] + _other_looks(
        node, seen, found, strings
    )
    reads = [Read(kind, name, inputs.look(node, kind, name)) for kind, name in looks]
    reader = unseen_reader(seen.names["import"], inputs)
    if not reader and (traits.NATIVE_CALLS in found or seen.names["unseen reader"]):
        reader = "native code"
    writes_unseen = bool(reader or seen.names["beyond sight"])
    of_paths = list(_path_reads(node, seen, inputs, found, writes_unseen=writes_unseen))
    if reader:
        of_paths += cautious_reads(node, reader, seen, strings, inputs, started)
    reads = [*_beyond_sight(node, seen, inputs), *reads, *of_paths]
    if any(read.kind == NEVER for read in reads):
        inputs.look(node, NEVER, "")  # So that the next build is not skipped.
    outputs = tuple(_outputs(node, seen, inputs, root))
    value = [file.digest for file in outcome.value], [read.digest for read in outputs]
    return Entry(
        key=key,
        folder=str(node.file.parent),
        root=str(root),
        value_digest=digest(value, of_paths if _is_read_later(outcome, inputs) else None),
        value=outcome.value,
        plain=outcome.plain,
        reads=tuple(reads),
        outputs=outputs,
        classes_from=outcome.classes_from,
    )


def _other_looks(node: Node, seen: Seen, found: set[str], strings: set[str]) -> list[Look]:
    """At all but files and code. `found` are the traits of the code that ran."""
    looks = [("variable", name) for name in sorted(seen.names["variable"])]
    if libraries := seen.names["import"] | seen.names["looked for"]:
        looks.append(("libraries", "/".join(sorted(libraries))))
        looks.append(("settings", "/".join(sorted(seen.names["import"]))))
    if seen.names["looked for"]:
        looks.append(("course modules", "/".join(sorted(seen.names["looked for"]))))
    if seen.names["environment"]:
        looks.append(("environment", ""))
    if traits.DATE in found or any(map(_script_asks_the_date, _scripts(seen, ".sql"))):
        looks.append(("date", ""))
    if traits.FOLDER_NAME in found or seen.names["place"] or _names_its_folder(node, strings):
        looks.append(("place", ""))
    return looks


def _beyond_sight(node: Node, seen: Seen, inputs: Inputs) -> Iterator[Read]:
    by_a_client = unseen_connection(seen.names["import"], inputs)
    action = min(seen.names["beyond sight"], default=by_a_client)
    if action and not seen.names["declared"]:
        advice = "in the front matter" if node.kind == "cells" else "with inputs=[…]"
        yield Read(NEVER, f"it {action}; name what that reads {advice}", "")


def _is_read_later(outcome: Outcome, inputs: Inputs) -> bool:
    """Whether the value may hold only a file's name, which the node that takes it reads unseen."""
    libraries = {module.partition(".")[0] for module in outcome.classes_from}
    is_lazy = any(module.startswith(_LAZY) for module in outcome.classes_from)
    return is_lazy or bool(unseen_reader(libraries & outcome.seen.names["import"], inputs))


def _code_used(node: Node, seen: Seen, inputs: Inputs) -> tuple[list[str], list[Used]]:
    """The definitions that it came by through a pickle or a computed import, and all that ran."""
    assert node.code
    keys, search = inputs.keys, node.code.search

    def used_by(names: list[str]) -> list[Used]:
        parts = (name.partition(":") for name in names)
        codes = ((keys.code_named(module, search), name) for module, _, name in parts)
        return [keys.used(code, name) for code, name in codes if code]

    pickled = sorted(seen.names["definition"])
    used = [keys.used(node.code, node.function), *used_by(pickled)]
    # Code that the build has not read, such as a script, may use any name of any module.
    expected = set() if _scripts(seen) else {module for each in used for module in each.digests}
    others = [f"{module}:" for module in sorted(seen.names["module"] - expected)]
    return pickled + others, used + used_by(others)


def _scripts(seen: Seen, *more_endings: str) -> list[str]:
    endings = (".py", ".ipy", ".ipynb", *more_endings)
    return [read.path for read in seen.reads if read.kind == "file" and read.path.endswith(endings)]


def _script_asks_the_date(path: str) -> bool:
    text = Path(path).read_text("utf-8", "replace") if os.path.isfile(path) else ""
    return traits.may_ask_the_date(text)


def _names_its_folder(node: Node, strings: set[str]) -> bool:
    """As "../01-means/marks.csv" does, or a whole path into the course."""
    assert node.code
    folders = {files.folder.name for files in node.code.search}
    return any(folders.intersection(re.split(r"[/\\]", text)) for text in strings)


def _path_reads(
    node: Node, seen: Seen, inputs: Inputs, found: set[str], *, writes_unseen: bool
) -> Iterator[Read]:
    """With `writes_unseen`, a change under the node is taken to be its own doing."""
    written = {each.path for each in seen.writes}
    holding_writes = {os.path.dirname(path) for path in written}
    reads = sorted(seen.reads, key=lambda each: each[:3])
    # The entries of `os.scandir` tell their sizes without a call that could be watched.
    for folder in sorted(seen.names["scanned"]) if traits.FILE_SIZES in found else ():
        paths = map(str, sorted(Path(folder).glob("*")))
        reads += [SeenPath("size", path, False, OF_PATHS["size"](path)) for path in paths]
    for each in reads:
        name = _name(node, each)
        now = inputs.look(node, each.kind, name)
        if not _is_as_it_was(each, now):
            around = {each.path, *map(str, Path(each.path).parents)}
            if writes_unseen or around & written or each.path in holding_writes:
                # What it read is gone, so nothing can show that the result still holds.
                yield Read(NEVER, f"it changed {os.path.basename(each.path)}, which it reads", "")
            else:
                now = _CHANGED_MEANWHILE
        openers = tuple(sorted({_opener(node, place) for place in each.openers or ()}, key=str))
        yield Read(each.kind, name, now, openers)
        if each.kind == "size" and traits.FILE_TIMES in found:
            yield Read("modified", name, inputs.look(node, "modified", name))


def _is_as_it_was(seen: SeenPath, found: str) -> bool:
    if seen.kind not in ("file", RELATED, "journal"):
        return found == seen.evidence
    now = file_signature(seen.path)
    if seen.kind == "journal":  # Opening a database may make one, or set its owner.
        before = seen.evidence if isinstance(seen.evidence, tuple) else (0, 0)
        return before[0] == 0 if found == ABSENT else now is not None and now[:2] == before[:2]
    return now == seen.evidence or os.path.isdir(seen.path) or _is_our_output(seen.path)


def _outputs(node: Node, seen: Seen, inputs: Inputs, root: Path) -> Iterator[Read]:
    """A page may link to one and a later node may read one, so they must stay as they were left."""
    for each in sorted(seen.writes, key=lambda each: each.path):
        if each.kind == "append" or each.path.endswith(".log") or is_hidden(each.path, root):
            continue
        if is_course_file(relative_path(each.path, root)) or os.path.exists(each.path):
            kind, name = "kind" if os.path.isdir(each.path) else RELATED, _name(node, each)
            yield Read(kind, name, inputs.look(node, kind, name))


def _name(node: Node, seen: SeenPath) -> str:
    return relative_path(seen.path, node.file.parent) if seen.as_relative else seen.path


def _opener(node: Node, place: tuple[str, int] | None) -> Opener:
    """By digests, as a result outlives the edits that move a statement."""
    if place is None:
        return None
    codes = filter(None, (ancestor.code for ancestor in with_ancestors([node])))
    module = next(m for code in codes for m in code.closure.modules if str(m.path) == place[0])
    on_the_line = (each for each in statements_of(module) if place[1] in each.lines)
    return module.name, tuple(each.digest for each in on_the_line)


def _is_our_output(path: str) -> bool:
    """Whether this build's own log goes there."""
    try:
        return any(os.path.samestat(os.stat(path), os.fstat(stream)) for stream in (1, 2))
    except OSError:
        return False
