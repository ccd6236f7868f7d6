"""Serve one folder on loopback, and tell the open pages when it changes."""

import contextlib
import json
import mimetypes
import socketserver
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from engine.faults import CourseError, Fault

DEFAULT_PORT = 8000
LOOPBACK = "127.0.0.1"

_PORTS_TRIED = 20
_KEEP_ALIVE_SECONDS = 15
_PAGES_TAKEN_FOR_OPEN = 2
_SCRIPT, _EVENTS = "/.preview/reload.js", "/.preview/events"
# Python's own table: the one in the Windows registry often calls JavaScript plain text.
_TYPES = mimetypes.MimeTypes()
_NOTICE = (
    '<!doctype html><html lang="en"><meta charset="utf-8"><title>Preview</title>'
    '<link rel="icon" href="data:,"><body style="font-family:system-ui;margin:3rem">'
    '<p>{} <a href="/">Home page</a></p></body></html>'
)


class Status(NamedTuple):
    version: str = ""
    """Of the preview's files. A page that was served under another one reloads."""
    faults: tuple[str, ...] = ()
    faults_provisional: bool = False
    building: bool = True
    running: tuple[str, ...] = ()
    """The labels of the nodes, those in the background too."""
    provisional: tuple[str, ...] = ()
    """The pages that show what a live shell gave."""


class PreviewServer(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    # On Windows this option would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, port: int, previews: Path) -> None:
        super().__init__((LOOPBACK, port), _Handler)
        self.port = self.server_address[1]
        self.folder = previews / f"preview-{self.port}"
        self.status = Status()
        self.opened: tuple[str, ...] = ()
        """The pages that were asked for last."""
        self.renamed: dict[str, str] = {}
        """The present slug of a lesson, by one that it had."""
        self._changed = threading.Condition()

    def announce(self, **changes: Any) -> None:
        with self._changed:
            self.status = self.status._replace(**changes)
            self._changed.notify_all()

    def status_after(self, known: Status | None) -> Status:
        with self._changed:
            self._changed.wait_for(lambda: self.status != known, _KEEP_ALIVE_SECONDS)
            return self.status


def listen(port: int | None, previews: Path) -> PreviewServer:
    """On this port or, with none, on the first free one from the default."""
    for candidate in range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else ():
        with contextlib.suppress(OSError):
            return PreviewServer(candidate, previews)
    try:
        return PreviewServer(port or 0, previews)
    except OSError as error:
        message = f"port {port} can't be used: {error.strerror}. Give another --port, or none."
        raise CourseError(Fault(None, 0, message)) from None


class _Handler(BaseHTTPRequestHandler):
    server: PreviewServer

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # The reader left the page.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the build."""

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        # A web page can point its own name at 127.0.0.1, and would then read drafts and answers.
        if self.headers.get("Host", "").partition(":")[0].lower() not in (LOOPBACK, "localhost"):
            refusal = f"Open the preview as http://{LOOPBACK}:{self.server.port}/"
            self._send(HTTPStatus.FORBIDDEN, "text/plain", refusal.encode())
        elif path == _EVENTS:
            self._stream_events()
        elif path == _SCRIPT:
            script = Path(__file__).with_name("reload.js").read_bytes()
            self._send(HTTPStatus.OK, "text/javascript", script)
        else:
            self._send_file(path)

    do_HEAD = do_GET

    def _send_file(self, path: str) -> None:
        version = self.server.status.version  # First, so that it is never newer than the file.
        page = (path + "index.html" if path.endswith("/") else path).lstrip("/")
        try:
            file = self._locate(page)
            slug = self.server.renamed.get(page.removesuffix("index.html").strip("/"))
            if slug or file.is_dir():
                location = f"/{quote(slug or path.strip('/'))}/"
                self._start(HTTPStatus.FOUND, {"Location": location, "Content-Length": "0"})
                return
            status, content = HTTPStatus.OK, file.read_bytes()
            kind = _TYPES.guess_type(file.name)[0] or "application/octet-stream"
        except (OSError, ValueError):
            notice = "The preview has no such page." if version else "Nothing is built yet."
            status, kind = HTTPStatus.NOT_FOUND, "text/html"
            content = _NOTICE.format(notice).encode()
        if kind == "text/html":
            if page.endswith("index.html") and page not in self.server.opened[:1]:
                self.server.opened = (page, *self.server.opened)[:_PAGES_TAKEN_FOR_OPEN]
            script = f'<script src="{_SCRIPT}" data-version="{version}"></script>'.encode()
            before, end, after = content.rpartition(b"</body>")
            content = before + script + end + after if end else content + script
        self._send(status, kind, content)

    def _locate(self, path: str) -> Path:
        folder = self.server.folder.resolve()
        parts = [part for part in path.split("/") if part]
        # Before any look at the disk: on Windows a backslash or a colon can name another machine.
        if any(part[0] == "." or "\\" in part or ":" in part for part in parts):
            raise FileNotFoundError(path)
        file = folder.joinpath(*parts).resolve()
        if not file.is_relative_to(folder):
            raise FileNotFoundError(path)
        return file

    def _stream_events(self) -> None:
        self._start(HTTPStatus.OK, {"Content-Type": "text/event-stream"})
        status = None
        while self.command == "GET":
            status = self.server.status_after(status)
            self.wfile.write(f"retry: 500\ndata: {json.dumps(status._asdict())}\n\n".encode())

    def _send(self, status: HTTPStatus, kind: str, content: bytes) -> None:
        kind += "; charset=utf-8" if kind.startswith("text/") else ""
        self._start(status, {"Content-Type": kind, "Content-Length": str(len(content))})
        if self.command == "GET":
            self.wfile.write(content)

    def _start(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        self.send_response(status)
        private = {"Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin"}
        for name, value in (headers | private).items():
            self.send_header(name, value)
        self.end_headers()
