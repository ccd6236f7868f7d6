"""Run a lesson's `python run` fences in one IPython shell."""

import tempfile
from typing import Any

from engine.run.plain import Cell
from engine.run.worker.fences.answers import Answers, PageState, page_state
from engine.run.worker.fences.forms import finished
from engine.run.worker.fences.libraries import adapt_libraries
from engine.run.worker.fences.machine import Anonymiser
from engine.run.worker.fences.recorder import Recorder
from engine.run.worker.fences.shell import start_shell
from engine.run.worker.fences.variables import History, names_reached
from engine.run.worker.job import PAGE_STATES, Job


def run_cells(job: Job, given: dict[str, Any]) -> tuple[list[Cell], dict[int, PageState]]:
    """Also returns what the page's variables were at each solution, by the fences above it.

    The run that has the solutions goes through the page's fences again, for their functions and
    imports. It is given those states, and nothing of it is shown outside a solution.
    """
    states: dict[int, PageState] = given.pop(PAGE_STATES, {})
    repeats_the_page = any(fence.in_answer for fence in job.cells)
    scratch = tempfile.TemporaryDirectory(dir=job.folder, ignore_cleanup_errors=True)
    with scratch as folder, Recorder(folder) as recorder:
        shell = start_shell(folder, recorder, job.sources)
        adapt_libraries(shell)
        namespace = shell.user_ns
        namespace |= given
        history, answers = History(namespace, shell.user_ns_hidden), Answers(namespace)
        above, outputs, steps = 0, [], []
        for fence in job.cells:
            if not fence.in_answer and answers.leave():
                history.replaced()
            if fence.opens_answer:
                answers.leave()
                answers.enter(states.get(above))
                history.replaced()
            with history.step(fence.code) as changed:
                recorder.clear(wait=False)  # Looking at a variable may have run a property.
                shell.run_fence(fence, may_fail=repeats_the_page and not fence.in_answer)
                outputs.append(recorder.take())
            steps.append(changed)
            above += not fence.in_answer
            if fence.answers_read and not repeats_the_page:
                states[above] = page_state(namespace, names_reached(fence.answers_read, namespace))
        history.close()
    anonymous = Anonymiser(job)
    cells = [
        Cell([finished(output, anonymous) for output in shown], changed)
        for shown, changed in zip(outputs, steps, strict=True)
    ]
    return cells, {} if repeats_the_page else states
