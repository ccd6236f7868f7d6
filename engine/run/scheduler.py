"""Run the nodes that the cache does not hold, in parallel."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.course.reader import Course
from engine.faults import Fault
from engine.run import inputs
from engine.run.cache import Cache, Entry, History, StartAgain
from engine.run.cores import available_cores, start_method
from engine.run.keys import relative_path, why_different
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.progress import Progress
from engine.run.queue import Queue
from engine.run.worker.job import OUTCOME, PLAIN, Ended
from engine.store import records
from engine.store.disk import Disk

if TYPE_CHECKING:
    from engine.run.pool import Server


class Results(NamedTuple):
    entries: dict[str, Entry]
    """By node id. A node that failed, or that takes one that did, has none."""
    cache: Cache
    ran: int
    cached: int

    def plain(self, node: Node) -> Any:
        entry = self.entries[node.id]
        value = self.cache.plain(entry)
        if value is None:
            raise damaged(node, entry, self.cache)
        return value


def damaged(node: Node, entry: Entry, cache: Cache) -> StartAgain:
    cache.evict(entry.key)
    message = f"the cached result of {node.name} was damaged. If this repeats, check the disk."
    return StartAgain(Fault(node.file, node.line, message))


class Scheduler:
    def __init__(
        self,
        course: Course,
        disk: Disk,
        cache: Cache,
        libraries: Libraries,
        progress: Progress,
        *,
        fresh: bool,
    ) -> None:
        self._root = course.root
        self._config = course.config
        self._disk = disk
        self._cache = cache
        self._libraries = libraries
        self._progress = progress
        self._fresh = fresh
        self._entries: dict[str, Entry] = {}
        self._ran = 0

    def run(
        self,
        nodes: list[Node],
        jobs: int | None,
        faults: list[Fault],
        meanwhile: Callable[[], None],
    ) -> Results:
        """`nodes` come after what they take. One that fails adds to `faults`; the rest go on.

        `meanwhile` is called if there is a wait for libraries to load.
        """
        stale = [node for node in nodes if not self._from_cache(node)]
        if stale:
            with contextlib.ExitStack() as ending:
                self._cache.clear_scratch()
                self._cache.scratch.mkdir(parents=True, exist_ok=True)
                ending.callback(self._cache.clear_scratch)
                ending.callback(self._progress.working, [], 0, 0)
                slots = jobs or available_cores()
                servers = self._start_servers(stale, slots, meanwhile, ending)
                self._run_stale(stale, servers, slots, faults)
        in_use = {entry.key for entry in self._entries.values() if entry.key}
        if self._ran:
            self._cache.prune(in_use, self._config.cache_limit_mb * 1e6)
        return Results(self._entries, self._cache, self._ran, len(in_use) - self._ran)

    def _key(self, node: Node) -> str:
        return records.digest(
            node.id, [self._entries[p.id].identity for p in node.upstream.values()]
        )

    def _from_cache(self, node: Node) -> bool:
        entry: Entry | None = None
        if node.kind == "data":
            entry = Entry("", node.id, 0, (), {})
        elif not self._fresh and all(p.id in self._entries for p in node.upstream.values()):
            entry = self._cache.entry(self._key(node))
        if entry is None or inputs.changed_read(entry, self._disk, self._root):
            return False
        self._entries[node.id] = entry
        return True

    def _start_servers(
        self,
        stale: list[Node],
        slots: int,
        meanwhile: Callable[[], None],
        ending: contextlib.ExitStack,
    ) -> "dict[str, Server]":
        """Each node's server. Charts get their own, so that both load their libraries at once."""
        from engine.run.pool import Server
        from engine.run.preload import libraries_to_preload

        apart = slots > 1 and start_method() == "fork"
        groups: dict[str, list[Node]] = {}
        for node in stale:
            groups.setdefault("charts" if apart and node.kind == "chart" else "all", []).append(
                node
            )
        servers: dict[str, Server] = {}
        for name, nodes in groups.items():
            libraries = libraries_to_preload(nodes, self._entries, self._libraries)
            server = Server(libraries, self._cache.scratch / f"{name}.log")
            ending.callback(server.close)
            if not servers:  # Charts come later and load less, so their server can wait.
                meanwhile()
            servers |= {node.id: server for node in nodes}
        return servers

    def _run_stale(
        self, stale: list[Node], servers: "dict[str, Server]", slots: int, faults: list[Fault]
    ) -> None:
        from engine.run.pool import exchange

        queue = Queue(stale, {n.id: self._cache.history(n.label) for n in stale})
        distinct = list(dict.fromkeys(servers.values()))
        running: dict[str, Node] = {}
        while queue.ready or running:
            while queue.ready and len(running) < slots:
                node = queue.pop()
                if self._from_cache(node):  # What it takes reran, and gave the same bytes.
                    queue.finish(node)
                else:
                    running[self._start(node, servers[node.id])] = node
            labels = [node.label for node in running.values()]
            self._progress.working(labels, queue.finished, len(stale))
            for ended in exchange(distinct) if running else ():
                node = running.pop(ended.folder)
                if fault := self._finish(node, ended, queue.histories[node.id], servers[node.id]):
                    faults.append(fault)
                else:
                    queue.finish(node)

    def _start(self, node: Node, server: "Server") -> str:
        """Returns the job's folder."""
        from engine.run.jobs import make_job
        from engine.run.preload import libraries_to_preload

        folder = self._cache.scratch / node.id
        folder.mkdir()
        entries, libraries = self._entries, self._libraries
        server.preload(libraries_to_preload([node], entries, libraries))
        server.start(make_job(node, entries, self._cache, libraries, folder, self._config.timeout))
        return str(folder)

    def _finish(
        self, node: Node, ended: Ended, history: History | None, server: "Server"
    ) -> Fault | None:
        from engine.run.jobs import failure, take_printed

        folder = Path(ended.folder)
        outcome = records.load(folder / OUTCOME)
        printed = take_printed(folder)
        if outcome and outcome.damaged_argument:
            parent = node.upstream[outcome.damaged_argument]
            raise damaged(parent, self._entries[parent.id], self._cache)
        reads = inputs.reads_of(node, outcome, self._disk, self._root) if outcome else ()
        writes_log = self._cache.scratch / "writes"
        if outcome and (path := inputs.edited_while_running(node, outcome, self._disk, writes_log)):
            message = (
                f"this file changed while {node.name} ran. Build when nothing is writing to it; "
                "if an experiment writes it, have it write to a temporary folder."
            )
            raise StartAgain(Fault(Path(path), 0, message))
        if fault := failure(node, ended, outcome, self._config.timeout):
            self._progress.say("\n".join([f"failed {node.label}", *printed]))
            return fault
        server.preload(filter(self._libraries.holds, outcome.late_imports))
        key = self._key(node)
        now = {name: item for group in node.ingredients for name, item in group.items.items()}
        now |= {name: self._entries[parent.id].identity for name, parent in node.upstream.items()}
        why = self._why(node, key, history, now)
        shown = records.file_checksum(folder / PLAIN) if (folder / PLAIN).exists() else 0
        identity = records.digest(key, reads, outcome.checksum, shown)
        opened = inputs.opened_by(node, outcome, self._root)
        self._entries[node.id] = Entry(
            key, identity, outcome.checksum, reads, opened, outcome.classes_from
        )
        (folder / OUTCOME).unlink()
        self._cache.commit(self._entries[node.id], folder)
        self._cache.remember(node.label, History(now, ended.seconds))
        self._ran += 1
        place = node.label.removesuffix(node.name).removesuffix(".")
        subject = f"{node.name} ({why})" if node.kind != "practice" else f"{node.label} ({why})"
        where = f" for {place}" if place and node.kind != "practice" else ""
        self._progress.say("\n".join([f"ran {subject}{where} in {ended.seconds:.1f} s", *printed]))
        return None

    def _why(self, node: Node, key: str, history: History | None, now: dict[str, str]) -> str:
        if self._fresh:
            return "--fresh"
        if entry := self._cache.entry(key):
            return f"{inputs.changed_read(entry, self._disk, self._root) or 'an input'} changed"
        if self._cache.path(key).exists():
            return "its cache entry was damaged"
        folder = relative_path(str(node.file.parent), self._root)
        return why_different(history.ingredients if history else None, now, folder)
