"""Python runs this as it starts, in each child process of a job."""

import contextlib
import importlib
import os
import sys


def _watch() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    prefix, _, folder = os.environ.get("LESSONPROOF_WATCHED", "").partition("\n")
    if prefix == sys.prefix:  # Another Python may not be able to run the engine.
        sys.path.insert(0, os.path.abspath(os.path.join(here, *[os.pardir] * 5)))
        watch = importlib.import_module("engine.run.worker.watch")
        del sys.path[0]
        watch.watch_child(folder)
    own = sys.modules.pop(__name__)
    with contextlib.suppress(ImportError):  # The one that this hides.
        importlib.import_module(__name__)
    sys.modules.setdefault(__name__, own)


_watch()
