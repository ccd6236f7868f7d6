"""Rebuild the preview on each save, and give up work that a save has made pointless."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable

from engine.build.articles import load_renderer
from engine.build.pipeline import Prepared, in_edition, other_edition, prepare, publish_site
from engine.build.workspace import Workspace, faults_for_os_errors, in_workspace
from engine.course.reader import Course, only_slug
from engine.faults import CourseError, Fault, raise_faults
from engine.options import Options
from engine.run.plan import LessonPlan, nodes_to_run, plan_course
from engine.run.progress import Progress
from engine.store.records import digest
from engine.workflow.echoes import Echoes
from engine.workflow.job_files import has_read_older
from engine.workflow.preview_workers import PreviewWorkers
from engine.workflow.renames import Renames
from engine.workflow.saves import Saves
from engine.workflow.server import PreviewServer
from engine.workflow.shells import Shells
from engine.workflow.watching import Watcher

_MOST_FAULTS = 50
_TICK_SECONDS = 0.1
_PAGE_LOAD_SECONDS = 0.2
"""The browser has the cores to itself for so long, before work in the background starts."""


class _Outdated(Exception):
    """Ends a build, or the wait after it, so that the next one starts."""


class Rebuilder(Progress):
    """It is the progress of its own builds, since that is where one can be cancelled."""

    def __init__(
        self,
        options: Options,
        server: PreviewServer,
        watcher: Watcher,
        new_console: Callable[[], Progress],
    ) -> None:
        self._options, self._server = options, server
        self._new_console, self._console = new_console, Progress()
        echoes = Echoes()
        self._saves = Saves(watcher, echoes)
        self._shells = Shells(server.folder.with_name(f"shells-{server.port}"), echoes)
        self._workers = PreviewWorkers(self._shells, echoes)
        self._renames = Renames()
        self._only: dict[str, str] = {}
        """The slug of each name that `--only` gives."""
        self._plans: list[LessonPlan] = []
        self._prepared: Prepared | None = None
        self._still_wanted: set[str] | None = None
        """The ids of the course's nodes, if it was saved while this build ran."""
        self._gives_way = False
        """Whether any save cancels the present work."""
        self._started = time.time()

    def keep_current(self) -> None:
        while True:
            with contextlib.suppress(_Outdated):
                self._publish()
                self._gives_way, self._still_wanted = True, None
                self._wait(_PAGE_LOAD_SECONDS)
                self._shells.start_clean_runs()
                self._check_other_edition()
                self._shells.drop_unwanted(clean_runs_too=bool(self._prepared))
                self._idle()

    def close(self) -> None:
        self._workers.close()

    def say(self, message: str) -> None:
        self._console.say(message)

    def working(self, running: list[str], done: int, total: int) -> None:
        self._console.working(running, done, total)
        self._server.announce(running=(*running, *self._shells.in_background))
        if not total:
            return
        if self._saves.collect() and not self._gives_way:
            self._still_wanted = self._planned_now() - {
                node.id
                for node, job in self._workers.running.values()
                if has_read_older(job, set(self._saves.paths))
            }
        self.checkpoint()
        if self._gives_way and self._shells.has_news():
            raise _Outdated
        ids = (node.id for node, _ in self._workers.running.values())
        if running and self._still_wanted is not None and self._still_wanted.isdisjoint(ids):
            raise _Outdated

    def checkpoint(self) -> None:
        if self._gives_way and (self._saves.collect() or self._saves.paths):
            raise _Outdated

    def _planned_now(self) -> set[str]:
        """The ids of the nodes. A slip in the typing is shown, and costs its lesson no work."""
        options = self._options._replace(fresh=False, offline=True)
        try:
            with faults_for_os_errors(options.course):
                workspace = Workspace(options, Progress())
                course, faults = workspace.read(), workspace.faults
                plans = plan_course(workspace.planning(course), faults)
            unplanned = {*course.slugs} - {plan.lesson.slug for plan in plans}
            plans += [plan for plan in self._plans if plan.lesson.slug in unplanned]
        except CourseError as error:
            plans, faults = self._plans, list(error.faults)
        self._server.announce(faults=tuple(map(str, faults[:_MOST_FAULTS])))
        return {node.id for node in nodes_to_run(plans)}

    def _publish(self) -> None:
        started, workspaces = time.monotonic(), []

        def work(workspace: Workspace) -> tuple[Prepared, list[str]]:
            workspaces.append(workspace)
            self._still_wanted = None
            return publish_site(workspace, self._planned)

        self._shells.new_round(self._saves.take())
        jobs_before = self._workers.jobs_started
        self._gives_way, self._prepared, self._console = False, None, self._new_console()
        self._server.announce(building=True)
        try:
            self._prepared, notes = in_workspace(self._options, self, work, self._workers)
        except CourseError as error:
            self._show_faults(error.faults, building=False)
        else:
            self._workspace = workspaces[-1]
            self._show_site(self._prepared, self._workspace)
            summary = "\n".join(notes[:-1])  # The last line would send the author to a file.
            mark = " Provisional until a clean run ends." if self._shells.unconfirmed else ""
            print(summary.removesuffix("."), f"in {time.monotonic() - started:.2f} s.{mark}")
        self._options = self._options._replace(fresh=False)
        if workspaces:
            self._saves.built(workspaces[-1].disk, ran=self._workers.jobs_started > jobs_before)
            if workspaces[-1].data_sets.unreachable:  # Or each save would wait for it again.
                self._options = self._options._replace(offline=True)

    def _planned(self, course: Course, plans: list[LessonPlan]) -> None:
        self._plans = plans
        self._tell_shells(course, plans)
        self._renames.notice(course)
        only = []
        for name in self._options.only:
            if slug := only_slug(course.structure, name):
                self._only[name] = slug
            only.append(self._renames.slugs.get(self._only.get(name, ""), name))
        if tuple(only) != self._options.only:
            self._options = self._options._replace(only=tuple(only))
            raise _Outdated

    def _tell_shells(self, _: Course, plans: list[LessonPlan]) -> None:
        self._shells.new_build({plan.lesson.file for plan in self._open_plans(plans)})

    def _open_plans(self, plans: list[LessonPlan]) -> list[LessonPlan]:
        pages = self._server.opened
        return [plan for plan in plans if plan.lesson.page in pages]

    def _show_site(self, prepared: Prepared, workspace: Workspace) -> None:
        folder, looks = str(workspace.out), workspace.disk.looks
        files = [
            (path, content)
            for (kind, path), content in looks.items()
            if kind == "file" and path.startswith(folder)
        ]
        unconfirmed = prepared.results.provisional & self._shells.unconfirmed
        self._server.renamed = self._renames.slugs
        self._server.announce(
            version=digest(self._started, sorted(files)),
            # The other edition's stay up until it is checked again, so that they never flicker.
            faults=tuple(f for f in self._server.status.faults if f.endswith(" edition.)")),
            building=False,
            provisional=tuple(
                plan.lesson.page
                for plan in (prepared.plans if unconfirmed else ())
                if any(node.id in unconfirmed for node in plan.all_nodes)
            ),
        )

    def _show_faults(self, faults: Iterable[Fault], **more: object) -> None:
        shown = tuple(map(str, faults))[:_MOST_FAULTS]
        self._server.announce(faults=shown, faults_provisional=self._shells.doubts_a_fault, **more)
        for fault in shown:
            print(fault, file=sys.stderr)
        if shown and self._shells.doubts_a_fault:
            print("A clean run has yet to confirm this.", file=sys.stderr)

    def _check_other_edition(self) -> None:
        """It may have faults that this one can't find, such as a misspelt name in a solution."""

        def work(workspace: Workspace) -> None:
            prepare(workspace, planned=self._tell_shells)
            raise_faults(workspace.faults)

        if not self._prepared:
            return
        faults = []
        if edition := other_edition(self._prepared.course):
            try:
                in_workspace(self._options._replace(edition=edition), self, work, self._workers)
            except CourseError as error:
                faults = [in_edition(edition, fault) for fault in error.faults]
        self._show_faults(faults)
        self._shells.start_clean_runs()

    def _idle(self) -> None:
        warmed: tuple[str, ...] | None = None
        while True:
            if self._prepared and warmed != self._server.opened:
                warmed = self._server.opened
                self._warm(self._prepared)
            self._wait(_TICK_SECONDS)
            self._saves.look_for_unreported()

    def _warm(self, prepared: Prepared) -> None:
        """Get ready for an edit to the lessons that are open, or failing that to any."""
        of_open = nodes_to_run(self._open_plans(prepared.plans))
        with contextlib.suppress(OSError):  # The build that needs them will say what is wrong.
            results, libraries = prepared.results, self._workspace.libraries
            self._shells.warm(of_open, results, libraries, prepared.course.config.timeout)
            nodes = [n for n in of_open or nodes_to_run(prepared.plans) if n.kind != "cells"]
            self._workers.warm(nodes, results.entries, libraries, self._options.jobs)
        self.checkpoint()
        if "engine.render.article" not in sys.modules:  # Every page came from the cache.
            load_renderer(prepared.templates)

    def _wait(self, seconds: float) -> None:
        self.checkpoint()
        self._saves.collect(seconds)
        self.checkpoint()
        if self._shells.has_news():
            raise _Outdated
        self._server.announce(running=self._shells.in_background)
