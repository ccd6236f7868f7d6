"""An IPython shell whose output goes to a recorder, and that has no profile and no history."""

import ast
import linecache
import subprocess
import sys
import traceback
import warnings
from collections.abc import Collection, Sequence
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets.config import Config

from engine.run.worker.errors import AuthorError, FenceError
from engine.run.worker.fences import libraries
from engine.run.worker.fences.recorder import Bundle, Recorder
from engine.run.worker.job import RunningFence

_DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class _Publisher(DisplayPublisher):
    shell: "Shell"

    def publish(
        self,
        data: Any,
        metadata: Any = None,
        *_: object,
        transient: Any = None,
        update: bool = False,
        **__: object,
    ) -> None:
        display_id = (transient or {}).get("display_id")
        self.shell.recorder.display(Bundle(data, metadata or {}), display_id, update=update)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.recorder.clear(wait=wait)


class _LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: object) -> Any:
        if libraries.is_plot_handle(result):
            return {}, {}
        forms = super().compute_format_data(result)
        libraries.close_if_figure(result)
        return forms

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.display_pub.publish(format_dict, md_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Formatter(DisplayFormatter):
    def format(self, obj: object, include: Any = None, exclude: Any = None) -> Any:
        forms = libraries.own_forms(obj)
        return (forms, {}) if forms else super().format(obj, include, exclude)


class _Compiler(CachingCompiler):
    """Names code by its fence's number, as its line moves with each edit to the prose above."""

    def __init__(self) -> None:
        super().__init__()
        self.fences: list[RunningFence] = []
        """Down to the one that is running."""
        self.places: dict[str, tuple[int, int]] = {}
        """By the name of each piece of code: its fence's index, and the lines above it there."""

    @property
    def lines_above(self) -> dict[str, int]:
        return {name: self.fences[n].line + lines for name, (n, lines) in self.places.items()}

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        if not self.fences:  # `%run` gives a script of cells a compiler of its own.
            return "<script>"
        fence = self.fences[-1]
        count = sum(other.in_answer == fence.in_answer for other in self.fences)
        name = f"<{'solution fence' if fence.in_answer else 'fence'} {count}>"
        while name in self.places:  # A magic runs its body as a cell of its own.
            name = f"<{name}>"
        start = max(0, fence.code.find(raw_code.strip()))
        self.places[name] = len(self.fences) - 1, fence.code.count("\n", 0, start)
        return name


class Shell(InteractiveShell):
    recorder: Recorder
    course_files: Collection[str]
    _error: BaseException | None = None
    _must_define = False

    def go_back(self, fences: Sequence[RunningFence]) -> None:
        """Forget all but these, which may have moved on the page."""
        places = self.compile.places.items()
        self.compile.places = {name: place for name, place in places if place[0] < len(fences)}
        self.compile.fences = list(fences)
        warnings.formatwarning = _warning

    def run_fence(self, fence: RunningFence, *, may_fail: bool) -> None:
        self.compile.fences.append(fence)
        self._error, self._must_define = None, may_fail and not fence.may_raise
        result = self.run_cell(fence.code, store_history=True)
        error = self._error or result.error_before_exec or result.error_in_exec
        try:
            libraries.show_open_figures()
            if fence.may_raise and error and not isinstance(error, AuthorError):
                self.recorder.write("error", self._traceback(error))
            elif error:
                raise error
            elif fence.must_raise:
                raise AuthorError("this fence is marked `raises`, but raised nothing. Drop that.")
            self.recorder.check_length()
        except BaseException as failure:
            if not may_fail:
                raise FenceError(failure, fence.line, self.compile.lines_above) from None

    async def run_ast_nodes(self, nodelist: list[ast.stmt], *rest: Any, **options: Any) -> Any:
        """What works only once, as `os.mkdir` does, must not cost solutions the code below it."""
        failed = await super().run_ast_nodes(list(nodelist), *rest, **options)
        if failed and self._must_define:
            for node in nodelist:
                if isinstance(node, _DEFINITIONS):
                    await super().run_ast_nodes([node], *rest, **options)
        return failed

    def _traceback(self, error: BaseException) -> str:
        """With the course's own frames only."""
        whole = traceback.TracebackException.from_exception(error)
        parts, own = [whole], {*self.compile.places, *self.course_files}
        for part in parts:
            part.stack[:] = [frame for frame in part.stack if frame.filename in own]
            parts += filter(None, [part.__cause__, part.__context__, *(part.exceptions or ())])
        return "".join(whole.format())

    def showtraceback(self, exc_tuple: Any = None, *_: object, **__: object) -> None:
        self._error = self._error or (exc_tuple or sys.exc_info())[1]

    def showsyntaxerror(self, *_: object, **__: object) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, *_: object, **__: object) -> dict[str, object]:
        """No history is kept, and IPython's own traceback takes a third of a second."""
        return {}

    def ask_exit(self) -> None:
        raise SystemExit

    def init_virtualenv(self) -> None:
        """The worker has the build's own libraries, whatever environment is active."""

    def init_display_formatter(self) -> None:
        self.display_formatter = _Formatter(parent=self)
        self.configurables.append(self.display_formatter)

    def enable_gui(self, gui: object = None) -> None:
        """A page has no windows."""

    def enable_matplotlib(self, gui: object = None) -> Any:
        return super().enable_matplotlib("inline")

    def system(self, cmd: str) -> None:
        """`!command`, with no terminal for it to wait on."""
        with subprocess.Popen(
            self.var_expand(cmd, depth=1),
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            for line in process.stdout or ():
                sys.stdout.write(line.decode("utf-8", "replace"))
        self.user_ns["_exit_code"] = process.returncode


def start_shell(folder: str, recorder: Recorder) -> Shell:
    config = Config(
        HistoryManager={"enabled": False, "hist_file": ":memory:"},
        InteractiveShell={"display_page": True},
    )
    shell: Shell = Shell.instance(
        config=config,
        ipython_dir=folder,
        profile_dir=ProfileDir(location=folder),
        compiler_class=_Compiler,
        displayhook_class=_LastValue,
        display_pub_class=_Publisher,
    )
    shell.recorder = recorder
    warnings.formatwarning = _warning
    return shell


def _warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    line: str | None = None,
) -> str:
    source = linecache.getline(filename, lineno).strip()
    return f"{filename}:{lineno}: {category.__name__}: {message}\n" + (source and f"  {source}\n")
