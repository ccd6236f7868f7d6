"""Say what went wrong in course code, with none of the engine's frames."""

import errno
import os
import traceback

from engine.run.worker.job import Job

_ML_EXTRA = ("clevercsv", "joblib", "optuna", "pyarrow", "python_calamine", "rdata", "scipy")
_EXTRAS = dict.fromkeys((*_ML_EXTRA, "shap", "sklearn", "skops", "sqlalchemy", "xgboost"), "ml")
_EXTRAS["pika"] = "queue"
_LONGEST_MESSAGE = 2000


class AuthorError(Exception):
    """A mistake that the engine recognises. Its text already gives the next step."""


class FenceError(Exception):
    """Holds the error, the fence's line, and the line above each piece of code, by its name."""


class Unpicklable:
    """Stands for a value that could not be saved, and says so when it is loaded."""

    def __init__(self, problem: str) -> None:
        self.problem = problem

    def __setstate__(self, state: dict[str, str]) -> None:
        raise AuthorError(state["problem"])


def explain(error: BaseException, job: Job) -> tuple[tuple[str, int] | None, str]:
    """The innermost line of course code, and the message."""
    places = []
    lines_above: dict[str, int] = {}
    fence = None
    if isinstance(error, FenceError):
        error, fence_line, lines_above = error.args
        fence = job.file, fence_line
    for frame, line in traceback.walk_tb(error.__traceback__):
        places.append((frame.f_code.co_filename, line, frame.f_code.co_name))
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno or 1, ""))
    frames = [
        (job.file if file in lines_above else file, lines_above.get(file, 0) + line, function)
        for file, line, function in places
        if file in job.sources or file in lines_above or file == job.file
    ]
    callers = "".join(
        f"\n    called from {os.path.basename(file)}:{line} ({function})"
        for file, line, function in reversed(frames[-6:-1])
    )
    return frames[-1][:2] if frames else fence, _message(error, job) + callers


def _message(error: BaseException, job: Job) -> str:
    subject = "this fence" if job.kind == "cells" else job.name
    if isinstance(error, AuthorError):
        return str(error)
    if isinstance(error, SyntaxError) and job.kind == "cells":
        return f"not valid Python: {error.msg}. Mend this line."
    if type(error).__name__ == "UsageError" and job.kind == "cells":
        return f"IPython says: {str(error).rstrip('.')}. Mend the magic, or remove it."
    if isinstance(error, SystemExit):
        return f"{subject} called exit({error.code!r}). Return a value or raise an exception."
    if isinstance(error, ModuleNotFoundError) and error.name:
        if extra := _EXTRAS.get(error.name):
            return (
                f'{subject} needs {error.name}, which comes with the "{extra}" extra. Install '
                f'Lessonproof with it: in a checkout, pip install ".[{extra}]".'
            )
        return (
            f'this imports "{error.name}", which is neither installed nor a module of the '
            "course. Check the spelling, or install it with pip."
        )
    if _lacks_openmp(error):
        return (
            f"{subject} needs the OpenMP library, which this Mac lacks. Install it with "
            "`brew install libomp` (Homebrew is at brew.sh), and build again."
        )
    advice = "Mend the code and build again."
    if job.kind == "cells":
        advice = "Mend the code, or add `raises` to the fence if the error is the lesson."
    if isinstance(error, FileNotFoundError):
        advice = f"Paths start in the folder of {os.path.basename(job.file)}: check the name."
    elif isinstance(error, EOFError) and "reading a line" in str(error):
        advice = "Nobody can answer input() in a build. Give the value in the code."
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        advice = "Check the disk's free space, and build again."
    text = str(error.msg if isinstance(error, SyntaxError) else error)[:_LONGEST_MESSAGE]
    return f"{subject} raised {type(error).__name__}{text and ': '}{text.rstrip('.')}. {advice}"


def _lacks_openmp(error: BaseException) -> bool:
    """The macOS wheels of XGBoost and LightGBM don't bring it, and quote the loader's words."""
    missing = str(error).partition("Library not loaded: ")[2].split()[:1]
    return bool(missing) and "libomp.dylib" in missing[0]
