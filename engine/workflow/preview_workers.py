"""The workers of a preview: ordinary ones, and live shells for the running fences."""

from collections.abc import Callable, Mapping

from engine.run.cache import Entry
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.worker.job import Ended, Job
from engine.run.workers import Workers
from engine.workflow.echoes import Echoes, Run
from engine.workflow.shells import Shells


class PreviewWorkers(Workers):
    def __init__(self, shells: Shells, echoes: Echoes) -> None:
        super().__init__()
        self.jobs_started = 0
        self.running: dict[str, tuple[Node, Job]] = {}
        """By the folder that the build gave."""
        self._shells, self._echoes = shells, echoes
        self._for_shells: set[str] = set()
        self._ordinary_runs: dict[str, Run] = {}

    def expect(
        self,
        nodes: list[Node],
        entries: Mapping[str, Entry],
        libraries: Libraries,
        slots: int,
        meanwhile: Callable[[], None],
    ) -> None:
        self._for_shells, self._installed = self._shells.choose(nodes), libraries
        if others := [node for node in nodes if node.id not in self._for_shells]:
            super().expect(others, entries, libraries, slots, meanwhile)

    def start(self, node: Node, job: Job) -> None:
        self.jobs_started += 1
        if node.id in self._for_shells:
            self.running[job.folder] = node, self._shells.start(node, job, self._installed)
        else:
            self.running[job.folder] = node, job
            self._ordinary_runs[job.folder] = self._echoes.begin((node.kind, node.label), job)
            super().start(node, job)

    def ended(self) -> list[Ended]:
        ended = self._shells.ended(wait=not self._ordinary_runs)
        if self._ordinary_runs and not ended:
            ended = super().ended()
            for each in ended:
                self._ordinary_runs.pop(each.folder).end()
        for each in ended:
            del self.running[each.folder]
        return ended

    def stop(self) -> None:
        self._shells.stop_waiting()
        super().stop()
        for run in self._ordinary_runs.values():
            run.end()
        self.running, self._ordinary_runs = {}, {}

    def close(self) -> None:
        super().close()
        self._shells.close()
