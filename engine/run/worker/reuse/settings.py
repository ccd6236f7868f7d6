"""Settings of the process and of native code, which no Python object holds."""

import functools
import gc
import locale
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple


class Setting(NamedTuple):
    name: str
    read: Callable[[], Any]
    write: Callable[[Any], object] | None = None
    """Without it, a change ends the process's use."""


def settings() -> Iterator[Setting]:
    yield Setting("the environment", lambda: dict(os.environ), _set_environment)
    yield Setting("the locale", lambda: locale.setlocale(locale.LC_ALL), _set_locale)
    yield Setting("the file mode mask", _umask, os.umask)
    yield Setting("the recursion limit", sys.getrecursionlimit, sys.setrecursionlimit)
    yield Setting("the digit limit", sys.get_int_max_str_digits, sys.set_int_max_str_digits)
    yield Setting("the switch interval", sys.getswitchinterval)
    yield Setting("the collector", lambda: (gc.get_threshold(), gc.get_debug()))
    yield Setting("a tracer", lambda: (sys.gettrace(), sys.getprofile()))
    yield Setting("the threads' stack size", threading.stack_size)
    yield Setting("a signal handler", lambda: [*map(signal.getsignal, signal.valid_signals())])
    yield Setting("a standard stream", _streams)
    if sys.platform != "win32":
        yield Setting("an alarm", lambda: signal.getitimer(signal.ITIMER_REAL))
        yield Setting("the signal mask", lambda: signal.pthread_sigmask(signal.SIG_BLOCK, ()))
    if sys.platform == "linux":
        yield Setting("the cores", lambda: os.sched_getaffinity(0))
    for module, (read, write) in _OF_MODULES.items():
        if loaded := sys.modules.get(module):
            writer = getattr(loaded, write) if write else None
            yield Setting(f"{module}.{read}", getattr(loaded, read), writer)
    if threadpoolctl := sys.modules.get("threadpoolctl"):
        pools = functools.cache(lambda: threadpoolctl.ThreadpoolController())  # A slow search.
        yield Setting("the number of native threads", lambda: pools().info())


_OF_MODULES = {
    "_csv": ("field_size_limit", "field_size_limit"),
    "_socket": ("getdefaulttimeout", "setdefaulttimeout"),
    "_abc": ("get_cache_token", ""),
    "_tracemalloc": ("is_tracing", ""),
    "numpy.random": ("get_bit_generator", ""),
    "scipy.special": ("geterr", ""),
    "pyarrow": ("cpu_count", ""),
    "xgboost": ("get_config", ""),
}


def _set_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables)


def _set_locale(name: str) -> None:
    locale.setlocale(locale.LC_ALL, name)


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


def _streams() -> list[object]:
    streams: list[Any] = [sys.__stdin__, sys.__stdout__, sys.__stderr__]
    return [(each.closed, each.encoding, each.errors, each.line_buffering) for each in streams]
