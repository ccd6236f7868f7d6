"""Keep nodes that share a file from spoiling each other's results."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from engine.faults import Fault
from engine.run.cache import Entry
from engine.run.inputs import PATH_KINDS, RELATED, Inputs
from engine.run.node import Node, with_ancestors


class Run(NamedTuple):
    """A node's latest job in this build."""

    started: int
    ended: int = 0
    entry: Entry | None = None
    """Also of one that failed, as what it read may have been the cause."""
    written: frozenset[str] = frozenset()
    read_back: frozenset[str] = frozenset()
    fault: Fault | None = None


def lost_outputs(nodes: list[Node], entries: Mapping[str, Entry], inputs: Inputs) -> set[str]:
    """The ids of the nodes with a file that is not as they, or any other of these, left it."""
    outputs = [
        (node, entries[node.id].path_of(output), output)
        for node in nodes
        if node.id in entries
        for output in entries[node.id].outputs
    ]
    intact = {path for node, path, output in outputs if not inputs.first_changed(node, [output])}
    return {node.id for node, path, _ in outputs if path not in intact}


def outdated(
    nodes: list[Node], entries: Mapping[str, Entry], runs: Mapping[str, Run], inputs: Inputs
) -> dict[str, str]:
    """By node id, the file that someone else has changed since the node looked at it."""
    found = {}
    inputs.forget_folders()
    for node in nodes:
        run = runs.get(node.id, Run(0))
        if entry := entries.get(node.id) or run.entry:
            reads = (r for r in entry.reads if r.kind in PATH_KINDS or r.kind == "nearby data")
            reads = (read for read in reads if entry.path_of(read) not in run.written)
            if read := inputs.first_changed(node, reads):
                found[node.id] = inputs.describe(node, entry, read)
    return found


def collided(runs: Mapping[str, Run]) -> dict[str, str]:
    """The nodes that read back a file which another was writing at the same time."""
    writers: dict[str, list[str]] = defaultdict(list)
    for name, run in runs.items():
        for path in run.written:
            writers[path].append(name)
    return {
        name: f"another node wrote {os.path.basename(path)} too"
        for path, names in writers.items()
        for one, other in combinations(names, 2)
        if runs[one].started < runs[other].ended and runs[other].started < runs[one].ended
        for name in (one, other)
        if path in runs[name].read_back
    }


def contested_files(nodes: list[Node], entries: Mapping[str, Entry]) -> Iterator[Fault]:
    """Where two nodes write different things to a file and a third reads it, no order is right."""
    writers: dict[str, list[tuple[Node, str]]] = defaultdict(list)
    done = [(node, entries[node.id]) for node in nodes if node.id in entries]
    for node, entry in done:
        for output in (output for output in entry.outputs if output.kind == RELATED):
            writers[entry.path_of(output)].append((node, output.digest))
    contested = {path: each for path, each in writers.items() if len({d for _, d in each}) > 1}
    for reader, entry in done if contested else ():
        paths = {entry.path_of(read) for read in entry.reads if read.kind == "file"}
        for path in sorted(paths & contested.keys()):
            for (one, its), (other, others) in combinations(contested[path], 2):
                if its != others and not _in_one_line(one, other):
                    message = (
                        f"{reader.name} reads {Path(path).name}, to which {one.label} and "
                        f"{other.label} write different things. Have a fixture return the data, "
                        "or write it to a new folder from tempfile.mkdtemp()."
                    )
                    yield Fault(reader.file, reader.line, message)
                    break


def _in_one_line(one: Node, other: Node) -> bool:
    """`one` comes first in the graph's order."""
    return any(node.id == one.id for node in with_ancestors([other]))
