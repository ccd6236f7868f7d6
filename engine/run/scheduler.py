"""Run the nodes that the cache does not hold, in parallel."""

import contextlib
import importlib
import time
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.course.reader import Course
from engine.faults import Fault
from engine.run.cache import Cache, Entry, History, StartAgain
from engine.run.cores import available_cores
from engine.run.finding import Finder
from engine.run.inputs import NEVER, Inputs
from engine.run.keys import why_different
from engine.run.load_checks import LoadChecks
from engine.run.node import Node
from engine.run.progress import Progress
from engine.run.queue import Queue
from engine.run.shared_files import Run, collided, contested_files, lost_outputs, outdated
from engine.run.worker.job import OUTCOME, Ended, Outcome
from engine.store import records

if TYPE_CHECKING:
    from engine.run.workers import Workers

_SPARE_ROUNDS = 3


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


class Stale(NamedTuple):
    node: Node
    why: str
    is_certain: bool
    """If not, it runs only if something that it takes comes out differently."""
    history: History | None


def damaged(node: Node, entry: Entry, cache: Cache) -> StartAgain:
    cache.evict(entry)
    message = f"the cached result of {node.name} was damaged. If this repeats, check the disk."
    return StartAgain(Fault(node.file, node.line, message))


class Scheduler:
    def __init__(
        self,
        course: Course,
        nodes: list[Node],
        cache: Cache,
        inputs: Inputs,
        progress: Progress,
        *,
        fresh: bool,
    ) -> None:
        """`nodes` come after what they take."""
        self._config = course.config
        self._nodes = nodes
        self._cache = cache
        self._inputs = inputs
        self._progress = progress
        self._finder = Finder(cache, inputs, course.root, nodes)
        self._entries: dict[str, Entry] = {}
        self._runs: dict[str, Run] = {}
        self._forced = {node.id: "--fresh" for node in nodes if fresh}
        """Those that run whatever the cache holds, and why."""

    def stale(self) -> list[Stale]:
        """What `run` would do."""
        return [self._stale(node) for node in self._not_cached()]

    def _stale(self, node: Node) -> Stale:
        history = self._cache.history(node.history_name)
        waits_for = [name for name, p in node.upstream.items() if p.id not in self._entries]
        if not waits_for or node.id in self._forced or not history:
            why = self._why(node, history) if not waits_for else self._forced.get(node.id)
            return Stale(node, why or "first run", True, history)
        before = {name: d for name, d in history.ingredients.items() if name not in node.upstream}
        if before != _own_ingredients(node):
            return Stale(node, why_different(before, _own_ingredients(node)), True, history)
        return Stale(node, f"if {' or '.join(waits_for)} changes", False, history)

    def run(
        self,
        jobs: int | None,
        faults: list[Fault],
        meanwhile: Callable[[], None],
        use_workers: "Callable[[], AbstractContextManager[Workers]]",
    ) -> Results:
        """A node that fails adds to `faults`; the rest go on.

        `meanwhile` is called if there is a wait for libraries to load.
        """
        stale = self._not_cached()
        checks = LoadChecks(self._inputs.keys, self._cache)
        if stale or checks.needed(self._nodes):
            with contextlib.ExitStack() as ending:
                self._cache.clear_provisional()
                ending.callback(self._cache.clear_scratch)
                ending.callback(self._progress.working, [], 0, 0)
                workers = ending.enter_context(use_workers())
                slots = jobs or available_cores()
                self._run_stale(stale, workers, slots, lambda: self._get_ready(meanwhile))
                self._check_loading(checks, workers, slots)
                faults += self._settle(workers, slots)
        runs = [self._runs[node.id] for node in self._nodes if node.id in self._runs]
        faults += [run.fault for run in runs if run.fault]
        faults += contested_files(self._nodes, self._entries)
        in_use = {name: entry for name, entry in self._entries.items() if entry.key}
        if ran := len(in_use.keys() & self._runs.keys()):
            self._cache.prune(in_use.values(), self._config.cache_limit_mb * 1e6)
        provisional = frozenset(name for name, entry in in_use.items() if entry.provisional)
        return Results(self._entries, self._cache, ran, len(in_use) - ran, provisional)

    def _get_ready(self, meanwhile: Callable[[], None]) -> None:
        """While the libraries load, do what would otherwise hold up the first result."""
        importlib.import_module("engine.run.recording")
        self._inputs.libraries.providers("", self._inputs.memo)
        meanwhile()

    def _check_loading(self, checks: LoadChecks, workers: "Workers", slots: int) -> None:
        """Code that no node reaches can still break its module. Then its nodes run, and say how."""
        checks.note_loaded(n for n in self._nodes if n.id in self._runs and n.id in self._entries)
        loads = checks.needed([node for node in self._nodes if node.id in self._entries])
        self._run_stale(loads, workers, slots)
        checks.note_loaded(load for load in loads if not self._runs[load.id].fault)
        broken = [load.code for load in loads if self._runs[load.id].fault]
        again = [node for node in self._nodes if any(node.code is code for code in broken)]
        self._run_again({node.id: "its module may not load" for node in again}, workers, slots)
        checks.note_loaded(node for node in again if node.id in self._entries)

    def _settle(self, workers: "Workers", slots: int) -> list[Fault]:
        """Rerun what read a file that another node, or the author, has changed since."""
        longest_chain = sum(bool(run.written) for run in self._runs.values())
        for rounds_left in range(_SPARE_ROUNDS + longest_chain, -1, -1):
            changed = outdated(self._nodes, self._entries, self._runs, self._inputs)
            clashing = collided(self._runs)
            slots = 1 if clashing else slots
            if not (rounds_left and changed | clashing):
                break
            self._run_again(changed | clashing, workers, slots)
        advice = "Build when nothing is writing to it, or have a fixture return the data."
        return [
            Fault(node.file, node.line, f"{changed[node.id]} each time {node.name} ran. {advice}")
            for node in self._nodes
            if node.id in changed
        ]

    def _run_again(self, why: dict[str, str], workers: "Workers", slots: int) -> None:
        """With all that takes them, unless they come out the same."""
        self._forced = why
        again = self._forget(why.keys())
        for node in again:
            if node.id in self._runs and self._runs[node.id].fault:
                del self._runs[node.id]
        self._run_stale(again, workers, slots)

    def _forget(self, ids: Collection[str]) -> list[Node]:
        """Their results, and those of all that takes them."""
        forgotten: dict[str, Node] = {}
        for node in self._nodes if ids else ():
            if node.id in ids or any(parent.id in forgotten for parent in node.upstream.values()):
                forgotten[node.id] = node
                self._entries.pop(node.id, None)
        return [*forgotten.values()]

    def _not_cached(self) -> list[Node]:
        for node in self._nodes:
            self._from_cache(node, with_outputs=False)
        while lost := lost_outputs(self._nodes, self._entries, self._inputs):
            self._forget(lost)
        return [node for node in self._nodes if node.id not in self._entries]

    def _key(self, node: Node) -> str:
        taken = {name: self._entries[p.id].value_digest for name, p in node.upstream.items()}
        return records.digest(node.work, taken)

    def _from_cache(self, node: Node, *, with_outputs: bool = True) -> bool:
        entry: Entry | None = None
        if node.kind == "data":
            entry = Entry("", "", "", value_digest=node.id)
        elif node.id not in self._forced and all(
            parent.id in self._entries for parent in node.upstream.values()
        ):
            entry = self._finder.holding(node, self._key(node), with_outputs=with_outputs)
        if entry:
            self._entries[node.id] = entry
        return entry is not None

    def _run_stale(
        self,
        stale: list[Node],
        workers: "Workers",
        slots: int,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> None:
        if not stale:
            return
        self._cache.clear_scratch()
        self._cache.scratch.mkdir(parents=True, exist_ok=True)
        workers.expect(stale, self._entries, self._inputs.libraries, slots, meanwhile)
        queue = Queue(stale, {n.id: self._cache.history(n.history_name) for n in stale})
        running: dict[str, tuple[Node, str]] = {}
        while queue.ready or running:
            while queue.ready and len(running) < slots:
                node = queue.pop()
                if self._from_cache(node):  # What it takes reran, and gave the same value.
                    queue.finish(node)
                else:
                    why = self._why(node, queue.histories[node.id])
                    running[self._start(node, workers)] = node, why
            labels = [node.label for node, _ in running.values()]
            self._progress.working(labels, queue.finished, len(stale))
            for ended in workers.ended() if running else ():
                node, why = running.pop(ended.folder)
                if self._finish(node, ended, why, workers):
                    queue.finish(node)

    def _start(self, node: Node, workers: "Workers") -> str:
        """Returns the job's folder."""
        from engine.run.jobs import make_job

        started = time.time_ns()
        folder = self._cache.scratch / f"{node.id[:16]}-{started:x}"
        folder.mkdir()
        libraries, timeout = self._inputs.libraries, self._config.timeout
        workers.start(node, make_job(node, self._entries, self._cache, libraries, folder, timeout))
        self._runs[node.id] = Run(started)
        return str(folder)

    def _finish(self, node: Node, ended: Ended, why: str, workers: "Workers") -> bool:
        """Whether it succeeded."""
        from engine.run.jobs import failure, take_printed
        from engine.run.recording import entry_for

        folder = Path(ended.folder)
        outcome: Outcome | None = records.load(folder / OUTCOME)
        printed = take_printed(folder)
        fault = failure(node, ended, outcome, self._config.timeout)
        run = self._runs[node.id] = self._runs[node.id]._replace(ended=time.time_ns(), fault=fault)
        if node.kind == "load":
            return not fault
        if outcome:
            self._refuse_spoilt_arguments(node, outcome)
            started = ended.started or run.started
            entry = entry_for(node, self._key(node), outcome, self._inputs, started)
            written = frozenset(each.path for each in outcome.seen.writes if each.kind == "write")
            read_back = frozenset(outcome.seen.names["read back"])
            self._runs[node.id] = run._replace(entry=entry, written=written, read_back=read_back)
        if fault or not outcome:
            self._progress.say("\n".join([f"failed {node.label}", *printed]))
            return False
        workers.learn(node, outcome)
        taken = [self._entries[parent.id] for parent in node.upstream.values()]
        is_provisional = ended.provisional or any(each.provisional for each in taken)
        self._entries[node.id] = entry._replace(provisional=is_provisional)
        self._cache.commit(self._entries[node.id], folder)
        if not is_provisional:
            self._cache.remember(node.history_name, History(self._ingredients(node), ended.seconds))
        always = next((read.name for read in entry.reads if read.kind == NEVER), why)
        why = why if always == why else f"{why}; it will run again, as {always}"
        self._progress.say(
            "\n".join([f"ran {describe(node, why)} in {ended.seconds:.1f} s", *printed])
        )
        return True

    def _refuse_spoilt_arguments(self, node: Node, outcome: Outcome) -> None:
        if outcome.damaged_argument:
            parent = node.upstream[outcome.damaged_argument]
            raise damaged(parent, self._entries[parent.id], self._cache)
        for parent in node.upstream.values():
            if parent.kind == "data" and self._inputs.disk.touched(str(parent.data_file)):
                message = f"this file changed while {node.name} ran. Build when nothing writes it."
                raise StartAgain(Fault(parent.data_file, 0, message))

    def _ingredients(self, node: Node) -> dict[str, str]:
        taken = {name: self._entries[p.id].value_digest for name, p in node.upstream.items()}
        return _own_ingredients(node) | taken

    def _why(self, node: Node, history: History | None) -> str:
        return (
            self._forced.get(node.id)
            or self._finder.why_not(node, self._key(node))
            or why_different(history.ingredients if history else None, self._ingredients(node))
        )


def describe(node: Node, why: str) -> str:
    if node.kind == "practice":
        return f"{node.label} ({why})"
    place = node.label.removesuffix(node.name).removesuffix(".")
    return f"{node.name} ({why}){place and ' for '}{place}"


def _own_ingredients(node: Node) -> dict[str, str]:
    return {name: item for group in node.ingredients for name, item in group.items.items()}
