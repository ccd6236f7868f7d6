"""The processes that run a build's nodes."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from queue import Empty

from engine.faults import CourseError
from engine.resources import PACKAGE
from engine.run.cache import Entry
from engine.run.cores import available_cores, start_method
from engine.run.host import Inbox
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.placement import Forking, Need, Placement, Reusing
from engine.run.preload import libraries_to_preload, noticeable, without_noticeable
from engine.run.worker.job import Ended, Job, Outcome
from engine.run.worker.known_libraries import is_inert
from engine.store.records import file_signature

_TICK_SECONDS = 0.1


class Workers:
    """A build makes its own, or is lent some that outlive it. For one thread at a time."""

    def __init__(self) -> None:
        self._inbox = Inbox()
        self._placement: Placement = Reusing(self._inbox)
        self._made_for: object = None
        self._stays_warm = False
        self._later: dict[str, Need] = {}
        self._started: dict[str, Need] = {}
        self._waiting: list[tuple[Need, Job]] = []

    def warm(
        self,
        nodes: list[Node],
        entries: Mapping[str, Entry],
        libraries: Libraries,
        slots: int | None = None,
    ) -> None:
        """Between builds, start loading what these nodes would need. It does not wait."""
        self._stays_warm = True
        runnable = [node for node in nodes if node.code]
        self._get_ready(runnable, entries, libraries, slots or available_cores())
        self.stop()

    def load_ahead(self, names: Iterable[str], libraries: Libraries) -> None:
        """Before any node is known, start loading what they are likely to import."""
        # Without `fork`, a second round of loading would cost more than this gains.
        likely = frozenset(filter(libraries.holds, without_noticeable(names)))
        if likely - sys.stdlib_module_names and start_method() == "fork":
            self._suit(libraries)
            self._placement.expect([Need(likely, frozenset(), chart=False)], 1)

    def expect(
        self,
        nodes: list[Node],
        entries: Mapping[str, Entry],
        libraries: Libraries,
        slots: int,
        meanwhile: Callable[[], None],
    ) -> None:
        """Get ready for nodes that may have to run. `entries` fills as they finish."""
        self._get_ready(nodes, entries, libraries, slots)
        meanwhile()  # Charts come later and load less, so their host can wait.
        self._placement.prepare([*self._later.values()])

    def start(self, node: Node, job: Job) -> None:
        self._later.pop(node.id, None)
        self._started[node.id] = self._need(node)
        self._waiting.append((self._started[node.id], job))
        self._hand_out()

    def ended(self) -> list[Ended]:
        """The jobs that end within a moment."""
        self._hand_out()
        self._placement.prepare([*self._later.values()])
        ended = self._hear(_TICK_SECONDS)
        for host in self._placement.hosts:
            host.supervise()
        self._hand_out()
        return ended

    def learn(self, node: Node, outcome: Outcome) -> None:
        """What a finished node imported late, the next ones may find loaded."""
        if need := self._started.pop(node.id, None):
            late = filter(self._libraries.holds, outcome.late_imports)
            self._placement.learn(need, filter(is_inert, late))

    def stop(self) -> None:
        """End the jobs that still run, and keep the libraries loaded. `expect` may follow."""
        self._placement.stays_warm = self._stays_warm = True
        self._later, self._started, self._waiting = {}, {}, []
        self._catch_up()
        while [host for host in self._placement.hosts if host.cancel()]:
            with contextlib.suppress(CourseError):
                self._hear(_TICK_SECONDS)
        self._placement.place([])
        self._placement.prepare([])

    def close(self) -> None:
        """End every process."""
        self._later, self._started, self._waiting = {}, {}, []
        for host in self._placement.hosts:
            host.close()

    def _get_ready(
        self, nodes: list[Node], entries: Mapping[str, Entry], libraries: Libraries, slots: int
    ) -> None:
        self._entries = entries
        self._suit(libraries)
        self._later = {node.id: self._need(node) for node in nodes}
        self._placement.expect([*self._later.values()], slots)

    def _suit(self, libraries: Libraries) -> None:
        """Drop the hosts that were made for other libraries or another engine."""
        self._libraries = libraries
        self._catch_up()
        made_for = libraries.digest, start_method(), dict(os.environ), _engine_signatures()
        if made_for != self._made_for:
            Workers.close(self)
            self._placement = (Forking if start_method() == "fork" else Reusing)(self._inbox)
            self._made_for = made_for
        self._placement.stays_warm = self._stays_warm

    def _need(self, node: Node) -> Need:
        names = libraries_to_preload(node, self._entries, self._libraries)
        return Need(names, noticeable(names), node.kind == "chart")

    def _hand_out(self) -> None:
        waiting, self._waiting = self._waiting, []
        hosts = self._placement.place([need for need, _ in waiting])
        for (need, job), host in zip(waiting, hosts, strict=True):
            if host:
                host.run(job, need.libraries)
            else:
                self._waiting.append((need, job))

    def _hear(self, seconds: float) -> list[Ended]:
        ended = []
        with contextlib.suppress(Empty):
            while True:
                host, reply = self._inbox.get(timeout=seconds)
                ended += host.hear(reply)
                seconds = 0
        return ended

    def _catch_up(self) -> None:
        """A host that died between builds is simply replaced."""
        while not self._inbox.empty():
            with contextlib.suppress(CourseError):
                self._hear(0)


def _engine_signatures() -> list[object]:
    return [
        (name, file_signature(os.path.join(folder, name)))
        for folder, _, names in os.walk(PACKAGE)
        if "__pycache__" not in folder and "_bundled" not in folder.removeprefix(str(PACKAGE))
        for name in names
    ]
