"""Run jobs in the host itself, where there is no `fork`."""

import gc
import os
import sys
import time

from engine.run.worker.channel import Finished, Started, send
from engine.run.worker.family import Family
from engine.run.worker.job import Job
from engine.run.worker.process import run_job


class ReusingRunner:
    def __init__(self, replies: int) -> None:
        self._replies = replies
        if sys.platform == "win32":
            # The build may hold only a virtual environment's launcher, and not this process.
            self._family = Family(os.getpid())

    def loaded(self) -> None:
        gc.freeze()

    def run(self, ticket: int, job: Job) -> None:
        send(self._replies, Started(ticket, os.getpid()))
        started = time.monotonic()
        run_job(job)
        send(self._replies, Finished(ticket, 0, time.monotonic() - started, "it ran a job"))

    def wait_for(self, requests: int) -> None:
        pass

    def close(self) -> None:
        pass
