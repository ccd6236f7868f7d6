"""Run the nodes that the cache does not hold, in parallel."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.course.reader import Course
from engine.faults import Fault
from engine.run import inputs
from engine.run.cache import Cache, Entry, History, StartAgain
from engine.run.cores import available_cores
from engine.run.keys import relative_path, why_different
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.progress import Progress
from engine.run.queue import Queue
from engine.run.worker.job import OUTCOME, PLAIN, Ended
from engine.store import records
from engine.store.disk import Disk

if TYPE_CHECKING:
    from engine.run.workers import Workers


class Results(NamedTuple):
    entries: dict[str, Entry]
    """By node id. A node that failed, or that takes one that did, has none."""
    cache: Cache
    ran: int
    cached: int
    provisional: frozenset[str] = frozenset()
    """The ids of the nodes whose results only a preview may show."""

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
        workers: "Workers | None" = None,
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
        self._lent = workers
        self._provisional: set[str] = set()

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
                from engine.run.workers import Workers

                workers = self._lent or Workers()
                ending.callback(workers.stop if self._lent else workers.close)
                scratch = self._cache.scratch
                workers.expect(stale, self._entries, self._libraries, slots, scratch, meanwhile)
                self._run_stale(stale, workers, slots, faults)
        in_use = {entry.key for entry in self._entries.values() if entry.key}
        if self._ran:
            self._cache.prune(in_use, self._config.cache_limit_mb * 1e6)
        cached = len(in_use) - self._ran
        return Results(self._entries, self._cache, self._ran, cached, frozenset(self._provisional))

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

    def _run_stale(
        self, stale: list[Node], workers: "Workers", slots: int, faults: list[Fault]
    ) -> None:
        queue = Queue(stale, {n.id: self._cache.history(n.label) for n in stale})
        running: dict[str, Node] = {}
        while queue.ready or running:
            while queue.ready and len(running) < slots:
                node = queue.pop()
                if self._from_cache(node):  # What it takes reran, and gave the same bytes.
                    queue.finish(node)
                else:
                    running[self._start(node, workers)] = node
            labels = [node.label for node in running.values()]
            self._progress.working(labels, queue.finished, len(stale))
            for ended in workers.ended() if running else ():
                node = running.pop(ended.folder)
                if fault := self._finish(node, ended, queue.histories[node.id], workers):
                    faults.append(fault)
                else:
                    queue.finish(node)

    def _start(self, node: Node, workers: "Workers") -> str:
        """Returns the job's folder."""
        from engine.run.jobs import make_job

        folder = self._cache.scratch / node.id
        folder.mkdir()
        entries, libraries = self._entries, self._libraries
        job = make_job(node, entries, self._cache, libraries, folder, self._config.timeout)
        workers.start(node, job)
        return str(folder)

    def _finish(
        self, node: Node, ended: Ended, history: History | None, workers: "Workers"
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
        workers.learn(node, outcome)
        key = self._key(node)
        now = {name: item for group in node.ingredients for name, item in group.items.items()}
        now |= {name: self._entries[parent.id].identity for name, parent in node.upstream.items()}
        why = self._why(node, key, history, now)
        if ended.provisional or self._provisional & {p.id for p in node.upstream.values()}:
            self._provisional.add(node.id)
            key = records.digest(key, "provisional")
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
