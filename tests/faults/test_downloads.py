"""Downloads that go wrong, from a server on loopback."""

import hashlib
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support import require, snapshot

DATA = b"1\n" * 50_000
REPLIES = {
    "cut short": (200, len(DATA), DATA[:1000]),
    "cut short with no length": (200, None, DATA[:1000]),
    "altered": (200, len(DATA), DATA[:-2] + b"2\n"),
    "a sign-in page": (200, None, b"<html>Please sign in</html>"),
    "gone": (404, 0, b""),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        status, length, body = self.server.reply
        self.send_response(status)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)
        self.server.may_hang_up.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(project, monkeypatch):
    monkeypatch.delenv("LESSONPROOF_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(project.folder / "home"))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.may_hang_up = threading.Event()
        server.may_hang_up.set()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.may_hang_up.set()
        server.shutdown()


def use_data(project, server, scheme="http"):
    project.lesson("{{ rows }}", "@experiment\ndef rows(ones):\n    return len(ones.read_text())")
    settings = f"""
        [data.ones]
        url = "{scheme}://127.0.0.1:{server.server_port}/ones.txt"
        sha256 = "{hashlib.sha256(DATA).hexdigest()}"
        practice = "simulator:ones"
        """
    project.write({"course.toml": settings, "simulator.py": "def ones():\n    return '1'"})


@pytest.mark.parametrize("reply", REPLIES)
def test_a_bad_download_is_a_fault_and_is_not_kept(project, server, reply):
    project.lesson("No data yet.").build()
    before = snapshot(project.site)
    use_data(project, server)
    server.reply = REPLIES[reply]
    assert project.fail().startswith('course/course.toml:1: the download of "ones"')
    assert snapshot(project.site) == before
    assert not snapshot(project.folder / "home")
    server.reply = (200, len(DATA), DATA)
    project.build()
    assert project.values() == {"rows": "100,000"}


def secure(server, folder, name):
    """Returns the server's certificate, which it signed itself."""
    require(shutil.which("openssl"), "needs openssl, to make a certificate")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    files = ["-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.get_request = lambda: _accept(server, context)
    return str(certificate)


def _accept(server, context):
    connection, address = server.socket.accept()
    return context.wrap_socket(connection, server_side=True), address


def test_an_untrusted_certificate_is_named_and_the_advice_works(project, server, monkeypatch):
    certificate = secure(server, project.folder, "IP:127.0.0.1")
    use_data(project, server, "https")
    server.reply = (200, len(DATA), DATA)
    for command in ("build", "fetch"):
        said = project.fail(command)
        assert said.startswith("course/course.toml:1: ")
        assert "certificate is not trusted (self" in said
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", certificate)
    project.build()
    assert project.values() == {"rows": "100,000"}


def test_a_certificate_for_another_name_is_not_being_offline(project, server, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", secure(server, project.folder, "DNS:other.invalid"))
    use_data(project, server, "https")
    assert "mismatch" in project.fail()


def test_a_server_that_speaks_no_tls_is_not_being_offline(project, server):
    server.finish_request = lambda connection, _: (
        connection.recv(9000),
        connection.send(DATA[:99]),
    )
    use_data(project, server, "https")
    assert "no secure connection" in project.fail()


def test_a_download_that_stalls_is_not_being_offline(project, server, monkeypatch):
    monkeypatch.setattr("engine.run.datasets._READ_SECONDS", 0.3)
    use_data(project, server)
    server.reply = REPLIES["cut short"]
    server.may_hang_up.clear()
    assert "the server sent nothing" in project.fail()
