"""Make a node's random numbers depend on its name alone, in a worker and in a notebook alike.

Each task given to a pool of processes is seeded from its place among the tasks, so that neither
the number of cores nor the child that takes it matters.
"""

import contextlib
import functools
import importlib
import itertools
import os
import random
import sys
import traceback
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sized
from typing import Any, NamedTuple

from engine.run.worker.after_import import when_each_imported


class Seed(NamedTuple):
    name: str
    numpy: bool

    def then(self, step: object) -> "Seed":
        return Seed(f"{self.name}/{step}", self.numpy)


class Stream:
    """The random numbers of one node or task."""

    def __init__(self, seed: Seed) -> None:
        self.seed = seed
        self.entropy = {"__main__": random.Random(seed.name)}
        self.forks = 0
        self.shared_by_threads = False
        self._calls: Counter[str] = Counter()

    def seed_for(self, function: object) -> Seed:
        """Counted by function, since libraries make more or fewer calls to suit the cores."""
        name = getattr(function, "__name__", type(function).__name__)
        self._calls[name] += 1
        return self.seed.then(f"{name} {self._calls[name]}")

    def seeds_for(self, function: object) -> Iterator[Seed]:
        return map(self.seed_for(function).then, itertools.count())


current: Stream | None = None


def seed_from(name: str, *, numpy: bool) -> None:
    global current
    install()
    number = zlib.crc32(name.encode())
    if numpy:
        importlib.import_module("numpy.random").seed(number)
    random.seed(number)
    current = Stream(Seed(name, numpy))


@functools.cache
def install() -> None:
    """The libraries behave as ever until `seed_from` is called."""
    when_each_imported(
        {
            "numpy.random.bit_generator": _seed_new_generators,
            "joblib.parallel": _adapt_joblib,
            "concurrent.futures.process": _adapt_process_executor,
            "concurrent.futures.thread": _adapt_thread_executor,
            "multiprocessing.pool": _adapt_pool,
            "multiprocessing.process": _adapt_process,
        }
    )
    if sys.platform != "win32":
        os.register_at_fork(before=_count_fork, after_in_child=_part_from_parent)


def _seed_new_generators(module: Any) -> None:
    """Those made with no seed, as by `default_rng()`. Each still differs from the one before."""
    from_the_system = module.randbits

    def randbits(bits: int) -> int:
        caller = sys._getframe(1)
        # A generator being unpickled is about to get its state.
        if current is None or caller.f_globals.get("__name__") == "numpy.random._pickle":
            return int(from_the_system(bits))
        # An import draws apart, since a worker may have been given the module ready loaded.
        frames = (frame for frame, _ in traceback.walk_stack(caller))
        tops = (frame.f_globals for frame in frames if frame.f_code.co_name == "<module>")
        loading = str(next(tops, {}).get("__name__", "__main__"))
        if loading not in current.entropy:
            current.entropy[loading] = random.Random(current.seed.name + loading)
        return current.entropy[loading].getrandbits(bits)

    module.randbits = randbits


def _count_fork() -> None:
    if current:
        current.forks += 1


def _part_from_parent() -> None:
    if current:
        own = current.entropy["__main__"]
        own.seed(f"{own.random()} {current.forks}")


@contextlib.contextmanager
def _seeded(seed: Seed) -> Iterator[None]:
    """With one core, a task runs in the node's own process, whose numbers must not move."""
    global current
    numpy = importlib.import_module("numpy.random") if seed.numpy else None
    outer, state, numpy_state = current, random.getstate(), numpy and numpy.get_state(legacy=False)
    seed_from(seed.name, numpy=seed.numpy)
    try:
        yield
    finally:
        current = outer
        random.setstate(state)
        if numpy:
            numpy.set_state(numpy_state)


def _run(function: Callable[..., object], seed: Seed, /, *arguments: Any, **options: Any) -> object:
    with _seeded(seed):
        return function(*arguments, **options)


def _run_pair(function: Callable[..., object], pair: tuple[Seed, object]) -> object:
    return _run(function, *pair)


def _run_for_joblib(*arguments: Any, **options: Any) -> object:
    # In a child, joblib would give a task's own tasks to threads, which share one generator.
    with importlib.import_module("joblib").parallel_config(backend="sequential"):
        return _run(*arguments, **options)


def _run_in_thread(function: Callable[..., object], /, *arguments: Any, **options: Any) -> object:
    stream, before = current, _positions()
    try:
        return function(*arguments, **options)
    finally:
        if stream and _positions() != before:
            stream.shared_by_threads = True


def _positions() -> list[object]:
    """Of the shared generators."""
    numpy = sys.modules.get("numpy.random")
    state = numpy.get_state(legacy=False)["state"] if numpy else {}
    return [random.getstate(), state.get("pos"), bytes(state.get("key", b""))]


def _adapt(owner: Any, names: str, change: Callable[..., Any]) -> None:
    """While there is a stream, `change` is called instead, with the stream and the method."""
    for name in names.split():

        def adapted(original: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(original)
            def method(self: object, /, *arguments: Any, **options: Any) -> Any:
                call = functools.partial(original, self)
                if current is None:
                    return call(*arguments, **options)
                return change(current, call, self, *arguments, **options)

            return method

        setattr(owner, name, adapted(getattr(owner, name)))


def _adapt_joblib(module: Any) -> None:
    def create(_: Stream, call: Any, parallel: Any, /, *arguments: Any, **options: Any) -> None:
        call(*arguments, **options)
        # As asked for: with one core, joblib will swap the back end for a plain loop.
        pools = module.LokyBackend, module.MultiprocessingBackend
        backend = getattr(parallel, "_backend", None)
        parallel.asks_for_processes = parallel.n_jobs != 1 and isinstance(backend, pools)

    def run(stream: Stream, call: Any, parallel: Any, iterable: Any) -> Any:
        def tasks() -> Iterator[object]:
            seeds = None
            for function, arguments, options in iterable:
                seeds = seeds or stream.seeds_for(function)
                yield _run_for_joblib, (function, next(seeds), *arguments), options

        if not getattr(parallel, "asks_for_processes", False):
            return call(iterable)
        return call(list(tasks()) if isinstance(iterable, Sized) else tasks())

    _adapt(module.Parallel, "__init__", create)
    _adapt(module.Parallel, "__call__", run)


def _adapt_process_executor(module: Any) -> None:
    def submit(stream: Stream, call: Any, _: object, fn: Any, /, *rest: Any, **options: Any) -> Any:
        return call(_run, fn, stream.seed_for(fn), *rest, **options)

    def map_(stream: Stream, call: Any, _: object, fn: Any, *rest: Any, **options: Any) -> Any:
        seeds = stream.seeds_for(fn) if rest else ()
        return call(functools.partial(_run, fn), seeds, *rest, **options)

    _adapt(module.ProcessPoolExecutor, "submit", submit)
    _adapt(module.ProcessPoolExecutor, "map", map_)


def _adapt_thread_executor(module: Any) -> None:
    def submit(_: Stream, call: Any, __: object, /, *rest: Any, **options: Any) -> Any:
        return call(_run_in_thread, *rest, **options)

    _adapt(module.ThreadPoolExecutor, "submit", submit)


def _adapt_pool(module: Any) -> None:
    def apply(stream: Stream, call: Any, pool: Any, func: Any, *rest: Any, **options: Any) -> Any:
        if isinstance(pool, module.ThreadPool):
            return call(functools.partial(_run_in_thread, func), *rest, **options)
        return call(functools.partial(_run, func, stream.seed_for(func)), *rest, **options)

    def mapping(*, star: bool) -> Callable[..., Any]:
        def map_(
            stream: Stream,
            call: Any,
            pool: Any,
            func: Any,
            iterable: Any,
            *rest: Any,
            **options: Any,
        ) -> Any:
            if isinstance(pool, module.ThreadPool):
                return call(functools.partial(_run_in_thread, func), iterable, *rest, **options)
            pairs = zip(stream.seeds_for(func), iterable, strict=False)
            tasks = ((seed, *item) for seed, item in pairs) if star else pairs
            run = functools.partial(_run if star else _run_pair, func)
            return call(run, tasks, *rest, **options)

        return map_

    _adapt(module.Pool, "apply_async", apply)
    _adapt(module.Pool, "map map_async imap imap_unordered", mapping(star=False))
    _adapt(module.Pool, "starmap starmap_async", mapping(star=True))


def _adapt_process(module: Any) -> None:
    def start(stream: Stream, call: Any, process: Any) -> None:
        seed = stream.seed_for(getattr(process, "_target", None) or process)
        process.run = functools.partial(_run, type(process).run, seed, process)
        try:
            call()
        finally:
            del process.run

    _adapt(module.BaseProcess, "start", start)
