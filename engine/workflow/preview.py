"""Serve a private copy of the site, which follows the course as it is saved."""

import contextlib
import shutil
import threading
import webbrowser
from collections.abc import Callable
from urllib.parse import quote

from engine.build.workspace import Workspace, in_workspace
from engine.course.reader import only_slug
from engine.faults import CourseError, raise_faults
from engine.options import CACHE_FOLDER, Options
from engine.run.progress import Progress
from engine.workflow.rebuilding import Rebuilder
from engine.workflow.server import LOOPBACK, listen
from engine.workflow.watching import Watcher


def preview(
    options: Options, progress: Callable[[], Progress], port: int | None, *, open_browser: bool
) -> None:
    """Runs until it is interrupted."""
    options = options._replace(course=options.course.resolve(), drafts=True)
    first_page = _first_page(options)
    with contextlib.ExitStack() as ending:
        server = ending.enter_context(listen(port, options.course / CACHE_FOLDER))
        shutil.rmtree(server.folder, ignore_errors=True)
        ending.callback(shutil.rmtree, server.folder, ignore_errors=True)
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        ending.callback(server.shutdown)
        watcher = ending.enter_context(Watcher(options.course))
        address = f"http://{LOOPBACK}:{server.port}/{quote(first_page)}"
        print(f"Previewing at {address} (Ctrl-C stops it)")
        if open_browser:
            webbrowser.open(address)
        rebuilder = Rebuilder(options._replace(out=server.folder), server, watcher, progress)
        ending.callback(rebuilder.close)
        rebuilder.keep_current()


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
