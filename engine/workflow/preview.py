"""Rebuild a private copy of the site whenever the course is saved."""

import shutil
import sys
import threading
import time
import webbrowser
from collections.abc import Callable
from urllib.parse import quote

from engine.build.pipeline import build, faults_of_other_edition
from engine.build.workspace import Workspace, in_workspace
from engine.course.reader import only_slug
from engine.faults import CourseError, raise_faults
from engine.options import CACHE_FOLDER, Options
from engine.run.progress import Progress
from engine.store.records import digest, file_signature
from engine.store.replay import replay
from engine.workflow.server import LOOPBACK, PreviewServer, Status, listen
from engine.workflow.watching import Watcher

_MOST_FAULTS = 50


def preview(
    options: Options, progress: Callable[[], Progress], port: int | None, *, open_browser: bool
) -> None:
    """Runs until it is interrupted."""
    options = options._replace(drafts=True)
    first_page = _first_page(options)
    with listen(port, options.course / CACHE_FOLDER) as server:
        options = options._replace(out=server.folder)
        shutil.rmtree(server.folder, ignore_errors=True)
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            watcher = Watcher(options.course)
            address = f"http://{LOOPBACK}:{server.port}/{quote(first_page)}"
            print(f"Previewing at {address} (Ctrl-C stops it)")
            if open_browser:
                webbrowser.open(address)
            _keep_current(server, watcher, options, progress)
        finally:
            server.shutdown()
            shutil.rmtree(server.folder, ignore_errors=True)


def _first_page(options: Options) -> str:
    """Where the preview opens. A fault in a file can be mended later, but a wrong folder can't."""

    def read(workspace: Workspace) -> str:
        course = workspace.read()
        if any(fault.file == options.course for fault in workspace.faults):
            raise_faults(workspace.faults)
        slug = only_slug(course.structure, options.only[0]) if options.only else None
        page = course.site_path(slug) if slug and slug in course.slugs else ""
        return page.removesuffix("index.html")

    try:
        return in_workspace(options, Progress(), read)
    except CourseError as error:
        if any(fault.file == options.course for fault in error.faults):
            raise
    return ""


def _keep_current(
    server: PreviewServer, watcher: Watcher, options: Options, progress: Callable[[], Progress]
) -> None:
    def outdated() -> bool:
        """A build also reads files outside the course, which no watcher is told about."""
        return replay(options) is None

    saved = True
    while True:
        notes = _rebuild(server, options, progress())
        # With no connection, each save would wait for the download to fail again.
        offline = options.offline or any("practice data" in note for note in notes)
        options = options._replace(fresh=False, offline=offline)
        # Some builds are outdated as they end. Try those once more, and then wait for a save.
        saved = watcher.wait(outdated if notes and (saved or not outdated()) else None)


def _rebuild(server: PreviewServer, options: Options, progress: Progress) -> list[str]:
    """The build's summary, which is empty after a fault."""
    started = time.monotonic()
    server.announce(server.status._replace(building=True))
    try:
        *notes, _ = build(options, progress)  # Its last line would send the author to a file.
    except CourseError as error:
        faults = tuple(map(str, error.faults[:_MOST_FAULTS]))
        server.announce(Status(server.status.version, faults, building=False))
        print(*faults, sep="\n", file=sys.stderr)
        return []
    files = sorted(map(str, server.folder.rglob("*")))
    version = digest([(file, file_signature(file, regular_file=True)) for file in files])
    # A fault of the other edition stays up until that is checked again, so that it never flickers.
    earlier = tuple(fault for fault in server.status.faults if fault.endswith(" edition.)"))
    server.announce(Status(version, earlier, building=False))
    print("\n".join(notes).removesuffix("."), f"in {time.monotonic() - started:.2f} s.")
    others = faults_of_other_edition(options._replace(fresh=False), progress)
    if (faults := tuple(map(str, others[:_MOST_FAULTS]))) != earlier:
        server.announce(Status(version, faults, building=False))
    for fault in faults:
        print(fault, file=sys.stderr)
    return notes
