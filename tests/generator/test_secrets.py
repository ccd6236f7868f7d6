"""No password, key or token is published or printed."""

import hashlib
import http.server
import random
import string
import subprocess
import sys
import threading
import zipfile

import pytest

from engine.check.credentials import credentials
from engine.course.addresses import is_open_address
from tests.site.sample import unpacked

MADE_UP = "q7Zk2mPx9Lw4Tn6Vb8Rd"
COMMIT = hashlib.sha1(b"a commit").hexdigest()
SIZE = "@experiment\ndef size():\n    return len({})\n"


@pytest.mark.parametrize(
    "line",
    [
        'API_KEY = "otter-lamp"',
        'self.dbPassword: str = "hunter2"',
        'user, password = "ada", "open sesame"',
        'connect(host="db", password="hunter2")',
        'settings = {"client_secret": "hunter2"}',
        'os.environ["WEATHER_API_KEY"] = "hunter2"',
        'key = os.environ.get("API_KEY", "hunter2")',
        'password = os.getenv("DB") or "hunter2"',
        'def fetch(city, *, access_token=b"hunter2"): ...',
        'get(url, auth=("ada", "hunter2"))',
        'server.login("ada", "hunter2")',
        'VALUE = "hunter2"; connect(password=VALUE)',
        'headers = {"Authorization": "Bearer hunter2"}',
        'headers["Authorization"] = "Token " + "hunter2"',
        'url = "postgresql://ada:hunter2@db/marks"',
        'url = f"mysql://ada:hunter2@{host}/marks"',
        'dsn = "Server=db;Uid=ada;Pwd=hunter2;"',
        f'get("https://example.org/rain?city=Oslo&appid={MADE_UP}")',
        f'TOKEN = "{MADE_UP}"',
        f'WEATHER_KEY = "{COMMIT}"',
        f'Client("ghp_{MADE_UP * 2}")',
        f'use("AKIA{MADE_UP.upper()[:16]}")',
        '# password = "hunter2"',
        f"# Mine is sk-{MADE_UP}.",
    ],
)
def test_a_credential_is_found_unless_it_is_marked(line):
    assert {found.line for found in credentials(f"import os\n{line}\n")} == {2}
    assert credentials(f"import os\n{line}  # Not a secret\n") == []


@pytest.mark.parametrize(
    "line",
    [
        'sorted(rows, key="name"); token = "the"; key = "layer1_conv2d_weight"',
        'Tokenizer(pad_token="<pad>", unk_token="[UNK]", eos_token="<|reserved_200001|>")',
        'token = "internationalization"; token_pattern = r"\\b\\w+\\b"; max_tokens = "4096"',
        'password = os.environ["DB_PASSWORD"]; api_key = os.getenv("API_KEY", "")',
        'API_KEY = "YOUR_API_KEY"; password = "<password>"; api_key = "sk-..."',
        'api_key = "xxxxxxxx"; password = "changeme"; api_key = "OPENAI_API_KEY"',
        'password = input("Password: "); labels = {"password": "Chosen by the user"}',
        'url = f"postgresql://ada:{password}@db/marks"; url = "amqp://user:password@host"',
        'headers = {"Authorization": f"Bearer {token}"}; pwd = "/home/ada"',
        'headers = {"Authorization": "Bearer " + os.environ["TOKEN"]}',
        'secret = "attack at dawn"; secret = "zebra"; private_key = "keys/ada.pem"',
        f'sha256 = "{COMMIT}"; cache_key = "{COMMIT}"; key = "2024-01-31T10:00:00"',
        'model = "sk-learn-compatible-estimator"; frame.rename(columns={"password": "Password"})',
        '"""Call it with password=None, or with api_key=key."""',
    ],
)
def test_ordinary_code_raises_no_alarm(line):
    assert credentials(line) == []


@pytest.mark.parametrize("command", ["build", "check"])
def test_a_key_in_the_zip_is_a_fault_that_does_not_repeat_it(project, command):
    project.lesson("{{ size }}", "import service\n" + SIZE.format("service.API_KEY"))
    said = project.write({"service.py": f'# The service.\nAPI_KEY = "{MADE_UP}"'}).fail(command)
    assert "service.py:2: " in said
    assert "os.environ" in said
    assert MADE_UP not in said
    assert not project.site.exists()
    project.edit("service.py", f'{MADE_UP}"', f'{MADE_UP}"  # not a secret')
    project.build(command)


def test_only_an_edition_that_would_publish_the_line_fails(project):
    project.lesson("{{ size }}", f'API_KEY = "{MADE_UP}"\n' + SIZE.format("'ab'")).build()
    assert not any(MADE_UP.encode() in content for content in unpacked(project.site).values())
    assert "experiments.py:2: " in project.fail("--edition", "self-study")
    project.build("accept", "--pin")
    project.write({"course.toml": "notebooks = false"}).build("--edition", "self-study")


@pytest.mark.parametrize(
    ("text", "code", "place"),
    [
        ("{{ size }}", SIZE.format("dict(password='hunter2')"), "experiments.py:4"),
        ("{{ listing('log_in') }}", "def log_in():\n    password = 'hunter2'", "experiments.py:3"),
        (
            "{{ size }}",
            "WORD = 'hunter2'\n@fixture\ndef rows(password=WORD):\n    return []\n"
            + SIZE.format("rows").replace("size()", "size(rows)"),
            "experiments.py:2",
        ),
        ("Text.\n\n```python run\nn = 1\npassword = 'hunter2'\n```", None, "lesson.md:5"),
    ],
    ids=["a card", "a listing", "a default", "a fence"],
)
def test_what_the_page_itself_shows_is_checked(project, text, code, place):
    assert (
        f"{place}: "
        in project.lesson(text, code).write({"course.toml": "notebooks = false"}).fail()
    )


def test_a_hidden_fence_counts_where_a_zip_holds_it(project):
    project.lesson("```python run hide-code\npassword = 'hunter2'\n```")
    assert "lesson.md:2: " in project.fail()
    project.write({"course.toml": "notebooks = false"}).build()


def test_a_changed_setting_is_checked(project):
    project.lesson("{{ size }}", SIZE.format("api_key").replace("size()", "size(api_key='')"))
    run = project.run("--set", "api_key=hunter2")
    assert (run.status, "hunter2" in run.out + run.err) == (1, False)
    project.write({"course.toml": '[variants.a]\nsettings = { api_key = "hunter2" }'})
    assert "course.toml:2: " in project.fail("--variant", "a")
    project.edit("course.toml", "}", "}  # not a secret")
    project.build("--variant", "a")


@pytest.mark.parametrize(
    "url",
    [
        f"raw.githubusercontent.com/ada/rain/{COMMIT}/data/weatherAUS.RData",
        f"github.com/ada/rain/blob/{COMMIT}/rain.csv?raw=true",
        "cdn.jsdelivr.net/npm/rain@2.1.0/data/rain.json",
        "example.org/records/1234567/files/Sales2020Q1.csv?download=1",
        "example.org:8080/api/views/ab3d-9xk2/rows.csv?accessType=DOWNLOAD",
        "example.org/~ada/Daily%20Rain/2024-01-31_20240131120000.tar.gz",
        "example.org/data/get_csv/61/dataset_61_iris.arff",
    ],
)
def test_an_ordinary_address_is_open(url):
    assert is_open_address(f"https://{url}")


def test_a_random_token_in_a_path_is_noticed():
    rng = random.Random(1)
    alphabets = ("0123456789abcdef", string.ascii_letters + string.digits)
    tokens = ["".join(rng.choices(each, k=rng.randint(20, 40))) for each in alphabets * 500]
    assert [t for t in tokens if is_open_address(f"https://example.org/{t}/rain.csv")] == []


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.delenv("LESSONPROOF_DATA", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "user-cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "secret"),
    [
        ("ada:{}@HOST/rain.txt", "otter"),
        ("HOST/rain.txt?download=1&k={}", "otter"),
        ("HOST/token/{}/rain.txt", "otter"),
        ("HOST/{}/rain.txt", MADE_UP),
        ("HOST/get/{}.txt", MADE_UP),
        ("HOST/{}/rain.txt", COMMIT),
    ],
)
def test_a_secret_address_is_neither_published_nor_printed(project, server, url, secret):
    url = url.format(secret).replace("HOST", f"127.0.0.1:{server.server_port}")
    config = f'[data.rain]\nurl = "http://{url}"\nsha256 = "{hashlib.sha256(b"12").hexdigest()}"'
    project.lesson("{{ size }}", SIZE.format("rain.read_text()").replace("size()", "size(rain)"))
    runs = [project.write({"course.toml": config}).run("--offline")]
    for server.status, server.body in [(403, b""), (200, b"other"), (200, b"12")]:
        runs += [project.run("fetch"), project.run()]
    assert [run.status for run in runs] == [1, 1, 1, 1, 1, 0, 0]
    assert not any(secret in run.out + run.err for run in runs)
    assert not any(secret.encode() in content for content in unpacked(project.site).values())
    home = project.folder / "home"
    zipfile.ZipFile(project.site / "one/lp-files/one.zip").extractall(home)
    script = "from engine.companion import Companion\nCompanion().data_set('rain')"
    ran = subprocess.run([sys.executable, "-c", script], cwd=home, capture_output=True, text=True)
    assert "Ask the course's author" in ran.stderr
