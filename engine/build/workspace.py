"""Open a course for one build: its lock, its cache, and what is known of the disk."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from engine.course.config import Config, read_config
from engine.course.modules import Modules
from engine.course.reader import Course, read_course
from engine.course.texts import Texts
from engine.faults import CourseError, Fault, suggest
from engine.options import CACHE_FOLDER, Options, output_folder
from engine.resources import PACKAGE
from engine.run.cache import Cache, StartAgain
from engine.run.datasets import DataSets
from engine.run.graph import Planning
from engine.run.inputs import Inputs
from engine.run.keys import Keys
from engine.run.libraries import Libraries
from engine.run.node import Node
from engine.run.progress import Progress
from engine.run.scheduler import Results, Scheduler
from engine.run.settings import overrides_in_order
from engine.store.disk import Disk
from engine.store.memo import Memo
from engine.store.records import digest

if TYPE_CHECKING:
    from engine.run.workers import Workers

Outcome = TypeVar("Outcome")
_MOST_ATTEMPTS = 200
_NOT_OF_A_BUILD = ("_bundled", "importers")


class Workspace:
    def __init__(
        self, options: Options, progress: Progress, workers: "Workers | None" = None
    ) -> None:
        self.options = options
        self._lent = workers
        self._own: Workers | None = None
        self.progress = progress
        self.faults: list[Fault] = []
        self.cache = Cache(options.course / CACHE_FOLDER)
        self.disk = Disk(self.cache.folder, fresh=options.fresh)
        self.config = read_config(self.disk, options.course)
        self.usual_edition, variant_settings = _variant(self.config, options)
        self.edition = options.edition or self.usual_edition
        self.overrides = overrides_in_order(variant_settings, options.settings)
        self.out = output_folder(options, self.usual_edition)
        self.disk.output = str(self.out)
        self.libraries = Libraries(self.disk)
        source = [self.disk.digest(path) for path in self.disk.tree(PACKAGE, _NOT_OF_A_BUILD)]
        self.version = digest(source, self.libraries.digest)
        """Of the generator and its libraries."""
        self.memo = Memo(self.cache.folder / "memo", self.version, fresh=options.fresh)
        self.modules = Modules(self.disk, self.memo)
        self.keys = Keys(self.disk, self.modules, self.memo)
        self.texts = Texts(self.disk, self.memo, options.course, self.edition)
        self.data_sets = DataSets(self.disk, self.config, progress, offline=options.offline)

    def read(self) -> Course:
        return read_course(self.disk, self.config, self.texts, self.options, self.faults)

    def planning(self, course: Course) -> Planning:
        return Planning(course, self.overrides, self.modules, self.keys, self.data_sets)

    def scheduler(self, course: Course, nodes: list[Node]) -> Scheduler:
        inputs = Inputs(self.disk, self.keys, self.libraries, self.memo)
        return Scheduler(course, nodes, self.cache, inputs, self.progress, fresh=self.options.fresh)

    def run(
        self, course: Course, nodes: list[Node], meanwhile: Callable[[], None] = lambda: None
    ) -> Results:
        scheduler = self.scheduler(course, nodes)
        return scheduler.run(self.options.jobs, self.faults, meanwhile, self._use_workers)

    def load_ahead(self) -> None:
        """A first build will run everything, so its libraries can load while lessons are read."""
        if self._lent or (self.cache.folder / "memo").exists():
            return
        root = self.options.course
        files = [*root.glob("*.py"), *itertools.islice(root.glob("*/experiments.py"), 1)]
        scans = (
            self.modules.from_source("", path, path.read_bytes()).scan
            for path in filter(Path.is_file, files)
        )
        if names := {each.module for scan in scans for each in scan.imports if each.eager}:
            from engine.run.workers import Workers

            self._own = Workers()
            self._own.load_ahead(names, self.libraries)

    def close(self) -> None:
        if self._own:
            self._own.close()

    @contextlib.contextmanager
    def _use_workers(self) -> Iterator["Workers"]:
        from engine.run.workers import Workers

        workers = self._lent or self._own or Workers()
        with contextlib.ExitStack() as ending:
            ending.callback(workers.stop if self._lent else workers.close)
            yield workers


def in_workspace(
    options: Options,
    progress: Progress,
    work: Callable[[Workspace], Outcome],
    workers: "Workers | None" = None,
) -> Outcome:
    """Do the work under the course's lock, and again if the disk changed under it."""
    options = options._replace(course=options.course.resolve())
    if not options.course.is_dir():
        message = "there is no such folder. Name the course with --course, or start one with `new`."
        raise CourseError(Fault(options.course, 0, message))
    setbacks: list[Fault] = []
    with faults_for_os_errors(options.course), _locked(options.course / CACHE_FOLDER, progress):
        while True:
            workspace = Workspace(options, progress, workers)
            try:
                return work(workspace)
            except StartAgain as setback:
                fault = setback.args[0]
                setbacks.append(fault)
                if setbacks.count(fault) == 3 or len(setbacks) == _MOST_ATTEMPTS:
                    raise CourseError(fault) from None
                progress.say(f"{str(fault).partition('. ')[0]}: starting again")
            finally:
                workspace.close()
                with contextlib.suppress(OSError):  # Both only save time.
                    workspace.memo.save()
                    workspace.disk.save()


@contextlib.contextmanager
def _locked(cache: Path, progress: Progress) -> Iterator[None]:
    from fasteners import InterProcessLock

    cache.mkdir(exist_ok=True)
    if not (cache / ".gitignore").exists():
        (cache / ".gitignore").write_text("*\n")
    lock = InterProcessLock(cache / "lock")
    try:
        is_free = lock.acquire(blocking=False)
    except RuntimeError:
        message = "this disk can't lock files, so builds could collide. Move the course to another."
        raise CourseError(Fault(cache, 0, message)) from None
    if not is_free:
        progress.say("waiting for another build of this course, or for its preview")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def faults_for_os_errors(course: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        path = Path(str(error.filename2 or error.filename or course))
        message = f"{error.strerror or error}. Check the permissions and free space, and try again."
        raise CourseError(Fault(path, 0, message)) from None


def _variant(config: Config, options: Options) -> tuple[str, tuple[tuple[str, object], ...]]:
    if options.variant is None:
        return config.edition, ()
    if variant := config.variants.get(options.variant):
        return variant.edition or config.edition, variant.settings
    advice = suggest(options.variant, config.variants, "The variants are")
    raise CourseError(Fault(config.path, 1, f'no variant named "{options.variant}". {advice}'))
