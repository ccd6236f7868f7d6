"""A process with all that it starts, none of which may outlive the process that keeps them."""

import contextlib
import os
import signal
import subprocess
import sys

if sys.platform == "win32":
    from engine.run.worker.windows_job import WindowsJob as Family
else:

    class Family:
        """The group that a process leads.

        A shell waits for the keeper's end, which a job stuck in native code could not notice.
        """

        def __init__(self, pid: int) -> None:
            self._group = pid
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", f"read _; kill -9 -{pid}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def end(self) -> None:
            if self._guard.returncode is None:
                with contextlib.suppress(OSError):
                    os.killpg(self._group, signal.SIGKILL)
                with self._guard:
                    self._guard.kill()


__all__ = ["Family"]
