"""The processes that run a build's nodes."""

from collections.abc import Callable, Mapping
from pathlib import Path

from engine.run.cache import Entry
from engine.run.cores import start_method
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.pool import Server, exchange
from engine.run.preload import libraries_to_preload
from engine.run.worker.job import Ended, Job, Outcome


class Workers:
    """A build makes its own, or is lent some that outlive it."""

    def __init__(self) -> None:
        self._servers: dict[str, Server] = {}

    def expect(
        self,
        nodes: list[Node],
        entries: Mapping[str, Entry],
        libraries: Libraries,
        slots: int,
        scratch: Path,
        meanwhile: Callable[[], None],
    ) -> None:
        """Get ready for nodes that may have to run. `entries` fills as they finish.

        Charts get a server of their own, so that both load their libraries at once.
        """
        self._entries, self._libraries = entries, libraries
        apart = slots > 1 and start_method() == "fork"
        groups: dict[str, list[Node]] = {}
        for node in nodes:
            name = "charts" if apart and node.kind == "chart" else "all"
            groups.setdefault(name, []).append(node)
        for name, group in groups.items():
            server = Server(
                libraries_to_preload(group, entries, libraries), scratch / f"{name}.log"
            )
            first = not self._servers
            self._servers |= {node.id: server for node in group}
            if first:  # Charts come later and load less, so their server can wait.
                meanwhile()

    def start(self, node: Node, job: Job) -> None:
        server = self._servers[node.id]
        server.preload(libraries_to_preload([node], self._entries, self._libraries))
        server.start(job)

    def ended(self) -> list[Ended]:
        """The jobs that end within a moment."""
        return exchange(list(dict.fromkeys(self._servers.values())))

    def learn(self, node: Node, outcome: Outcome) -> None:
        """What a finished node imported late, the next ones may find loaded."""
        self._servers[node.id].preload(filter(self._libraries.holds, outcome.late_imports))

    def stop(self) -> None:
        """End the jobs that still run. `expect` may follow."""
        for server in dict.fromkeys(self._servers.values()):
            server.close()
        self._servers = {}

    def close(self) -> None:
        """End every process."""
        self.stop()
