"""Pictures that an imported course shows from another host, which here is a loopback server."""

import http.server
import threading

import pytest

from tests.importing import PICTURE, import_extra, imported  # noqa: F401

REPLIES = {
    "/logo.svg": ("image/svg+xml; charset=utf-8", PICTURE.encode()),
    "/badge?size=2": ("image/svg+xml", PICTURE.replace("4", "8").encode()),
    "/login.png": ("text/html", b"<p>Sign in</p>"),
    "/scan.tif": ("image/tiff", b"II*"),
    "/huge.png": ("image/png", bytes(26 << 20)),
}


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            kind, content = REPLIES.get(self.path, ("text/plain", b""))
            self.send_response(200 if content else 404)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # The importer hangs up on a picture too large.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_no_host_is_asked_by_default(project, host):
    address, asked = host
    summary = imported(project, {"one.md": f"# One\n\n![Logo]({address}/logo.svg)\n"}, "one.md")
    assert asked == []
    assert "--download-pictures" in summary
    assert project.page().select_one("article a")["href"] == f"{address}/logo.svg"


def test_a_downloaded_picture_is_served_by_the_site_and_asked_for_once(project, host):
    address, asked = host
    text = (
        f'# One\n\n![Logo]({address}/logo.svg)\n\n<img src="{address}/logo.svg" alt="Again">\n\n'
        f"![Badge]({address}/badge?size=2)\n"
    )
    (project.folder / "one.md").write_text(text)
    project.build("import", project.folder / "one.md", "--download-pictures")
    project.build()
    shown = [project.site / "one" / image["src"] for image in project.page().select("article img")]
    assert [file.read_text() for file in shown] == [PICTURE, PICTURE, PICTURE.replace("4", "8")]
    assert sorted(asked) == ["/badge?size=2", "/logo.svg"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("gone.png", "HTTP status 404"),
        ("login.png", "sent no picture"),
        ("scan.tif", "can't show image/tiff"),
        ("huge.png", "over 25 MB"),
    ],
)
def test_a_picture_that_cannot_be_had_stays_a_link(project, host, name, reason):
    address, _ = host
    (project.folder / "one.md").write_text(f"# One\n\n![Logo]({address}/{name})\n")
    summary = project.build("import", project.folder / "one.md", "--download-pictures").out
    assert "one.md:3" in summary
    assert reason in summary
    project.build()
    assert project.page().select_one("article a")["href"] == f"{address}/{name}"
