"""Run a lesson's `python run` fences in one IPython shell."""

import contextlib
import tempfile
from collections.abc import Callable
from typing import Any

from engine.run.plain import Cell
from engine.run.worker.fences.answers import Answers, PageState, page_state
from engine.run.worker.fences.bookmarks import Bookmark
from engine.run.worker.fences.edits import fences_in_common
from engine.run.worker.fences.forms import finished
from engine.run.worker.fences.libraries import adapt_libraries, close_figures
from engine.run.worker.fences.machine import Anonymiser
from engine.run.worker.fences.recorder import Bundle, Recorder, Stream
from engine.run.worker.fences.shell import start_shell
from engine.run.worker.fences.variables import History, names_reached
from engine.run.worker.job import PAGE_STATES, Job, RunningFence

AroundFence = Callable[[int], contextlib.AbstractContextManager[object]]
"""Is given the fence's index."""

_around_live_fence: AroundFence | None = None
_live: "_Session | None" = None


def keep_alive(around_fence: AroundFence) -> None:
    """From now on a job goes on in the last one's shell, from the first fence that differs."""
    global _around_live_fence
    _around_live_fence = around_fence


def run_cells(job: Job, given: dict[str, Any]) -> tuple[list[Cell], dict[int, PageState]]:
    """Also returns what the page's variables were at each solution, by the fences above it.

    The run that has the solutions goes through the page's fences again, for their functions and
    imports. It is given those states, and nothing of it is shown outside a solution.
    """
    global _live
    states: dict[int, PageState] | None = given.pop(PAGE_STATES, None)
    recorder = _live.recorder if _live else Recorder()
    scratch = tempfile.TemporaryDirectory(dir=job.folder, ignore_cleanup_errors=True)
    with scratch as folder, recorder.recording(folder):
        session = _live or _Session(job, given, recorder, folder)
        _live = session if _around_live_fence else None
        session.run(job, given, states or {})
    anonymous = Anonymiser(job)
    cells = [
        Cell([finished(output, anonymous) for output in shown], changed)
        for _, shown, changed in session.done
    ]
    return cells, session.states


class _Session:
    def __init__(self, job: Job, given: dict[str, Any], recorder: Recorder, folder: str) -> None:
        self.recorder = recorder
        self.done: list[tuple[RunningFence, list[Stream | Bundle], dict[str, Any]]] = []
        """Each fence, with its output and the variables that it changed."""
        self.states: dict[int, PageState] = {}
        self._repeats_the_page = any(fence.in_answer for fence in job.cells)
        self._shell = shell = start_shell(folder, recorder)
        adapt_libraries(shell)
        self._namespace = shell.user_ns
        self._namespace |= given
        self._history = History(self._namespace, shell.user_ns_hidden)
        self._answers = Answers(self._namespace)
        self._bookmarks: list[Bookmark] = []
        """Of a live shell: one above each fence, and one below the last."""

    def run(self, job: Job, given: dict[str, Any], page_states: dict[int, PageState]) -> None:
        self._shell.course_files = job.sources
        if self._bookmarks:
            self._go_back(job.cells, given)
        above = sum(not fence.in_answer for fence, _, _ in self.done)
        for fence in job.cells[len(self.done) :]:
            if (fence.opens_answer or not fence.in_answer) and self._answers.leave():
                self._history.replaced()
            self._mark()
            if fence.opens_answer:
                self._answers.enter(page_states.get(above))
                self._history.replaced()
            self._run_fence(fence)
            above += not fence.in_answer
            self._keep_state(fence, above)
        self._history.close()
        self._mark()

    def _run_fence(self, fence: RunningFence) -> None:
        around = _around_live_fence or contextlib.nullcontext
        with self._history.step(fence.code) as changed:
            self.recorder.clear(wait=False)  # Looking at a variable may have run a property.
            with around(len(self.done)):
                self._shell.run_fence(
                    fence, may_fail=self._repeats_the_page and not fence.in_answer
                )
            outputs = self.recorder.take()
        self.done.append((fence, outputs, changed))

    def _keep_state(self, fence: RunningFence, above: int) -> None:
        if fence.answers_read and not self._repeats_the_page:
            names = names_reached(fence.answers_read, self._namespace)
            self.states[above] = page_state(self._namespace, names)

    def _mark(self) -> None:
        if _around_live_fence:
            del self._bookmarks[len(self.done) :]
            self._bookmarks.append(Bookmark(self._namespace, self._history.length))

    def _go_back(self, fences: tuple[RunningFence, ...], given: dict[str, Any]) -> None:
        kept = fences_in_common([fence for fence, _, _ in self.done], fences)
        kept = min(kept, len(self._bookmarks) - 1)
        # A solution is entered at its top, with the page's variables as they are now.
        while kept and fences[kept - 1].in_answer:
            kept -= 1
            if fences[kept].opens_answer:
                break
        self._answers.leave()
        close_figures()  # A fence that was interrupted leaves its own open.
        bookmark = self._bookmarks[kept]
        bookmark.restore(self._namespace, given)
        self._history.go_back(bookmark.steps)
        self._shell.go_back(fences[:kept])
        self.states = {above: state for above, state in self.states.items() if above <= kept}
        for above, (old, new) in enumerate(zip(self.done[:kept], fences, strict=False), 1):
            if old[0].answers_read != new.answers_read:
                self._keep_state(new, above)
            self.done[above - 1] = new, *old[1:]
        del self.done[kept:]
