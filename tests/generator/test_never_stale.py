"""However course code reads an input, the next build follows it, and reruns nothing else."""

import contextlib
import hashlib
import http.server
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import duckdb
import h5py
import pandas as pd
import pytest

from tests.support import Project, snapshot

IMPORTS = {
    "ds.": "import pyarrow.dataset as ds",
    "pd.": "import pandas as pd",
    "pl.": "import polars as pl",
    "pq.": "import pyarrow.parquet as pq",
    "pyarrow.": "import pyarrow.csv, pyarrow.feather, pyarrow.ipc",
    "read_table(": "from pyarrow.parquet import read_table",
    "Path": "from pathlib import Path",
    "isfile(": "from os.path import isfile",
    "futures.": "from concurrent import futures",
    "urlopen(": "from urllib.request import urlopen",
} | {
    f"{module}.": f"import {module}"
    for module in (
        *("datetime", "duckdb", "glob", "h5py", "joblib", "multiprocessing", "os", "requests"),
        *("sqlite3", "subprocess", "sys", "tempfile", "time"),
    )
}


def imported(code):
    """The code under the imports that it needs, and no others."""
    return "\n".join([*(line for use, line in IMPORTS.items() if use in code), code, ""])


def function(name, body, takes="", decorator="experiment"):
    """It returns the last of the lines of `body`."""
    *steps, last = body.splitlines()
    lines = [f"@{decorator}", f"def {name}({takes}):", *steps, f"return {last}"]
    return "\n".join(lines[:2]) + "".join(f"\n    {line}" for line in lines[2:]) + "\n"


def quote(project, body, name="one", top="", **options):
    """A lesson that shows what `body` returns."""
    code = imported(f"{top}\n{function('x', body, **options)}")
    return project.lesson("{{ x }}", code, name=name)


def shown(project, name="one", site="site"):
    return project.values(name, site)["x"].replace(",", "")


def store(path, number):
    """Make `path` hold a number, in the way that its name calls for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame({"n": [number]})
    match path.suffix:
        case ".parquet" | "":
            frame.to_parquet(path)
        case ".feather":
            frame.to_feather(path)
        case ".csv":
            frame.to_csv(path, index=False)
        case ".db" | ".wal":
            with contextlib.closing(sqlite3.connect(path)) as database:
                database.execute(f"pragma journal_mode = {path.suffix[1:].replace('db', 'delete')}")
                frame.to_sql("t", database, if_exists="replace")
        case ".duckdb":
            with duckdb.connect(path) as database:
                database.execute(f"create or replace table t as select {number} n")
        case ".h5":
            with h5py.File(path, "w") as file:
                file["n"] = number
        case ".parts":  # A folder that gains a file.
            store(path / f"year={number}" / "part.parquet", number)
        case ".png":
            path.write_bytes(bytes(number))
        case ".dated":
            path.touch()
            os.utime(path, (number, number))
        case ".appears" if number == NEW:
            path.touch()
        case ".goes":
            path.touch() if number == OLD else path.unlink()
        case ".link" | ".folder":  # No file changes: the link is pointed at another.
            for n in (OLD, NEW) if number == OLD else ():
                store(path.with_name(str(n)) / "x.txt", n)
            path.unlink(missing_ok=True)
            target = path.with_name(str(number))
            with contextlib.suppress(OSError):  # Windows allows links only to some users.
                path.symlink_to(target / "x.txt" if path.suffix == ".link" else target)
        case ".txt":
            path.write_text(str(number))


OLD, NEW = 2, 7
SELECT = ".execute('select n from t').fetchone()[0]"
# An input, and an expression that reads it. CASE stands for the name of the case and its lesson.
# An input that names no folder lies outside the course, and FILE is its computed path.
READS = {
    "pandas-path": ("x.parquet", "pd.read_parquet(FILE).n.max()"),
    "pandas-home": ("home/CASE/sales", "pd.read_parquet('~/CASE/sales').n.max()"),
    "pandas-parts": ("x.parts", "pd.read_parquet(FILE).n.max()"),
    "arrow-imported-name": ("x.parquet", "read_table(source=FILE)['n'][0].as_py()"),
    "arrow-file": ("x.parquet", "pq.ParquetFile(FILE).read()['n'][0].as_py()"),
    "arrow-csv": ("x.csv", "pyarrow.csv.read_csv(FILE)['n'][0].as_py()"),
    "arrow-mapped": (
        "x.feather",
        "pyarrow.ipc.open_file(pyarrow.memory_map(str(FILE))).read_all()['n'][0].as_py()",
    ),
    "arrow-dataset": ("x.parts", "max(ds.dataset(FILE).to_table()['n'].to_pylist())"),
    "arrow-reader": (
        "x.feather",
        "pyarrow.ipc.RecordBatchFileReader(FILE).read_all()['n'][0].as_py()",
    ),
    "polars-inner": ("x.csv", "pl.io.read_csv(FILE).item()"),
    "duckdb-folder": (
        "x.parts",
        "duckdb.sql(f\"select max(n) from read_parquet('{FILE}')\").fetchall()[0][0]",
    ),
    "duckdb-joined": (
        "x.csv",
        "duckdb.execute(\"from read_csv($1 || '/x.csv')\", [str(FILE.parent)]).fetchone()[0]",
    ),
    "duckdb-list": (
        "o'neil.csv",
        "duckdb.sql(f\"from read_csv(['{FILE.parent}/o''neil.csv'])\").fetchall()[0][0]",
    ),
    "sqlite-class": ("x.db", f"sqlite3.Connection(FILE){SELECT}"),
    "polars-path": ("x.parquet", "pl.read_parquet(FILE)['n'].max()"),
    "polars-home": ("home/CASE/sales", "pl.read_parquet('~/CASE/sales')['n'].max()"),
    "polars-lazy": ("x.csv", "pl.scan_csv([FILE]).collect()['n'].max()"),
    "polars-glob": ("x.parts", "pl.scan_parquet(f'{FILE}/*/*.parquet').collect()['n'].max()"),
    "polars-sql": ("x.csv", "pl.sql(f\"select n from read_csv('{FILE}')\").collect().item()"),
    "duckdb-lesson": (
        "course/CASE-data/x.csv",
        "duckdb.sql(\"from '../CASE-data/x.csv'\").fetchall()[0][0]",
    ),
    "duckdb-glob": (
        "x.parts",
        "duckdb.connect().execute(f\"select max(n) from '{FILE}/**/*.parquet'\").fetchone()[0]",
    ),
    "duckdb-parameter": (
        "x.csv",
        "duckdb.connect().cursor().execute('from read_csv(?)', [str(FILE)]).fetchone()[0]",
    ),
    "duckdb-reader": ("x.parquet", "duckdb.read_parquet(str(FILE)).fetchall()[0][0]"),
    "duckdb-database": ("x.duckdb", f"duckdb.connect(FILE, read_only=True){SELECT}"),
    "sqlite-uri": ("x.db", f"sqlite3.connect(FILE.as_uri() + '?mode=ro', uri=True){SELECT}"),
    "sqlite-relative-uri": (
        "course/CASE-data/x.db",
        f"sqlite3.connect('file:../CASE-data/x.db?mode=ro', uri=True){SELECT}",
    ),
    "sqlite-attach": ("x.db", f"sqlite3.connect('').execute('attach ? as a', [str(FILE)]){SELECT}"),
    "h5py": ("x.h5", "h5py.File(FILE)['n'][()]"),
    "picture-size": ("course/CASE/x.png", "next(Path().glob('x.*')).stat().st_size"),
    "getsize": ("x.png", "os.path.getsize(FILE)"),
    "scandir-size": ("x.png", "sum(entry.stat().st_size for entry in os.scandir(FILE.parent))"),
    "modified": ("x.dated", "int(FILE.stat().st_mtime)"),
    "exists": ("course/CASE-data/x.appears", "2 + 5 * Path('..', 'CASE-data/x.appears').exists()"),
    "isfile": ("x.goes", "7 - 5 * isfile(FILE)"),
    "access": ("x.appears", "2 + 5 * os.access(FILE, os.R_OK)"),
    "rglob": ("x.parts", "5 * len(list(FILE.rglob('*.parquet'))) - 3"),
    "glob": ("x.parts", "5 * len(glob.glob(f'{FILE}/*/part.parquet')) - 3"),
    "link": ("x.link", "int(FILE.read_text())"),
    "link-resolved": ("x.link", "int(FILE.resolve().read_text())"),
    "link-to-folder": ("x.folder", "int((FILE / 'x.txt').read_text())"),
    "fence-polars": ("x.parquet", "pl.read_parquet(FILE)['n'].max()"),
    "fence-stat": ("x.png", "FILE.stat().st_size"),
    "on-import": ("x.h5", "h5py.File(FILE)['n'][()]"),
}


def input_of(project, case):
    name = READS[case][0].replace("CASE", case)
    return project.folder / (name if "/" in name else f"data/{case}/{name}")


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    """One built course, with a lesson for each way to read."""
    project = Project(tmp_path_factory.mktemp("readers"))
    for case, (file, expression) in READS.items():
        store(input_of(project, case), OLD)
        if "CASE-data" in file:
            project.lesson("Only data.", name=f"{case}-data")
        if "link" in case and not input_of(project, case).is_symlink():
            continue
        root = "Path.cwd().parents[1]" if "fence" in case else "Path(__file__).parents[2]"
        top = f"FILE = {root} / 'data' / '{case}' / {file!r}" * ("FILE" in expression)
        expression = expression.replace("CASE", case)
        if case.startswith("fence"):
            code = imported(f"{top}\nx = {expression}")
            project.lesson(f"```python run\n{code}```\n\n{{{{ x }}}}", name=case)
        elif case.startswith("on-import"):
            quote(project, "N", case, f"{top}\nN = {expression}")
        else:
            quote(project, expression, case, top)
    with at_home(project):
        project.build()
    return project


@contextlib.contextmanager
def at_home(project):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(project.folder / "home"))
        yield


@pytest.mark.parametrize("case", READS)
def test_a_changed_input_reruns_its_reader_alone(readers, case):
    if not (readers.course / case).exists():
        pytest.skip("needs symbolic links")
    assert shown(readers, case) == str(OLD)
    store(input_of(readers, case), NEW)
    with at_home(readers):
        run = readers.build()
    assert shown(readers, case) == str(NEW)
    assert len(run.ran) == 1, run.out


OUTSIDE = "FILE = Path(__file__).parents[2] / 'data' / {!r}"


def test_a_row_that_is_still_in_sqlites_log_is_seen(project):
    file = project.folder / "data" / "x.wal"
    store(file, OLD)
    quote(project, f"sqlite3.connect(FILE){SELECT}", top=OUTSIDE.format(file.name))
    program = (
        "import sqlite3, sys\ndatabase = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
        "for n in sys.stdin: database.execute(f'update t set n = {n}'); print(flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program, file], **pipes) as writer:
        for number in "34":
            print(number, file=writer.stdin, flush=True)
            writer.stdout.readline()
            project.build()
            assert shown(project) == number


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("", "2 + 5 * ('DEMO_SIZE' in os.environ)"),
        ("NAME = 'demo_size'", "int(os.getenv(NAME.upper(), 2))"),
        ("from os import environ as given\nSIZE = given.get('DEMO' + '_SIZE', 2)", "int(SIZE)"),
        ("", "int(os.path.expandvars('$DEMO_SIZE').replace('$DEMO_SIZE', '2'))"),
        ("", "max([2, *(int(v) for k, v in os.environ.items() if k.startswith('DEMO_'))])"),
    ],
    ids=["tested", "computed", "on-import", "expanded", "searched"],
)
def test_the_environment_is_an_input(project, monkeypatch, top, body):
    quote(project, body, top=top).build()
    assert shown(project) == str(OLD)
    monkeypatch.setenv("DEMO_SIZE", str(NEW))
    project.build()
    assert shown(project) == str(NEW)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="moves the date by the TZ variable")
def test_todays_date_is_an_input_of_the_code_that_asks_for_it(project):
    asks = {
        "today": ("", "datetime.date.today().day"),
        "now": ("from datetime import datetime as moment", "moment.now().day"),
        "on-import": ("from datetime import date\nTODAY = date.today()", "TODAY.day"),
        "formatted": ("", "int(time.strftime('%d'))"),
        "pandas": ("", "pd.Timestamp.today().day"),
        "pandas-text": ("", "pd.to_datetime('today').day"),
    }
    for name, (top, body) in asks.items():
        quote(project, body, name, top)
    fence = "```python run\nfrom datetime import date\nx = date.today().day\n```\n\n{{ x }}"
    project.lesson(fence, name="fence")
    project.lesson("{{ fixed }}", imported(function("fixed", "datetime.date(2020, 1, 2).day")))
    # Two zones with different dates, and both far from midnight.
    noon = 12 - datetime.now(UTC).hour
    for turn, hours in enumerate([noon, noon - 18 if noon > 0 else noon + 18]):
        out, err = project.start(env=os.environ | {"TZ": f"ZONE{-hours:+}"}).communicate()
        assert ("ran fixed" in out) == (turn == 0), err
        day = str((datetime.now(UTC) + timedelta(hours=hours)).day)
        days = {name: shown(project, name) for name in [*asks, "fence"]}
        assert days == dict.fromkeys(days, day)


CHILDREN = {
    "pool": "with multiprocessing.Pool(1) as pool: n = pool.apply(FILE.read_text)\nint(n)",
    "spawned": "with futures.ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:"
    "\n    n = pool.submit(FILE.read_text).result()\nint(n)",
    "joblib": "int(joblib.Parallel(n_jobs=2)([joblib.delayed(FILE.read_text)()])[0])",
    "joblib-native": "read = lambda path: int(h5py.File(path)['n'][()])\n"
    "joblib.Parallel(n_jobs=2)([joblib.delayed(read)(FILE)])[0]",
    "joblib-large": "import numpy\nread = lambda _: int(FILE.read_text())\n"
    "joblib.Parallel(n_jobs=2)([joblib.delayed(read)(numpy.ones(10**6))])[0]",
    "thread": "int(futures.ThreadPoolExecutor().submit(FILE.read_text).result())",
}


@pytest.mark.parametrize("case", CHILDREN)
def test_what_a_child_process_reads_is_an_input(project, case):
    file = project.folder / "data" / ("x.h5" if "native" in case else "x.txt")
    quote(project, CHILDREN[case], top=OUTSIDE.format(file.name))
    for number in (OLD, NEW):
        store(file, number)
        project.build()
        assert shown(project) == str(number)
    assert project.build().ran == []


SIMULATE = "int(subprocess.check_output([sys.executable, 'sim.py']))"


@pytest.mark.parametrize(
    "body",
    [
        SIMULATE,
        "int(os.popen(f'\"{sys.executable}\" -m sim').read())",
        "os.system(f'{sys.executable} sim.py > ../../out.txt')\nint(open('../../out.txt').read())",
    ],
    ids=["subprocess", "popen", "system"],
)
def test_code_that_starts_a_program_runs_on_every_build(project, body):
    quote(project, body)
    for number in (OLD, NEW):
        project.write({"one/sim.py": f"print({number})" + " " * number}).build()
        assert shown(project) == str(number)
    run = project.build()
    assert run.ran == ["x"]
    assert "program" in run.out


def test_what_takes_a_programs_result_reruns_only_when_that_changes(project):
    code = function("n", SIMULATE, decorator="fixture") + function("x", "n + 1", "n")
    project.lesson("{{ x }}", imported(code)).write({"01-one/sim.py": "print(1)"}).build()
    assert project.build().ran == ["n"]
    assert project.write({"01-one/sim.py": "print(5)"}).build().ran == ["n", "x"]
    assert shown(project) == "6"


def test_a_fences_shell_command_runs_on_every_build(project):
    project.lesson(
        f"```python run\nout = !{sys.executable} sim.py\nx = int(out[0])\n```\n{{{{ x }}}}"
    )
    for number in (OLD, NEW):
        project.write({"01-one/sim.py": f"print({number})"}).build()
        assert shown(project) == str(number)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        table = f"n\n{self.server.number}\n".encode()
        self.send_response(206 if "Range" in self.headers else 200)
        self.send_header("Content-Length", len(table))
        self.send_header("Content-Range", f"bytes 0-{len(table) - 1}/{len(table)}")
        self.end_headers()
        self.wfile.write(table * (self.command == "GET"))

    do_HEAD = do_GET


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "body",
    [
        "int(urlopen(URL).read().split()[1])",
        "int(requests.get(URL).text.split()[1])",
        "pl.scan_csv(URL).collect().item()",
    ],
    ids=["urllib", "requests", "native"],
)
def test_code_that_opens_a_connection_runs_on_every_build(project, server, body):
    quote(project, body, top=f"URL = 'http://127.0.0.1:{server.server_port}/x.csv'")
    for number in (OLD, NEW):
        server.number = number
        project.build()
        assert shown(project) == str(number)


@pytest.mark.parametrize(
    ("decorator", "declared", "changed"),
    [
        ("experiment", "raw/a/x.txt", "one/raw/a/x.txt"),
        ("experiment", "raw", "one/raw/b/new.txt"),
        ("experiment", "raw/*/*.txt", "one/raw/b/new.txt"),
        ("fixture", "../../far", "../far/new.txt"),
    ],
    ids=["file", "folder", "glob", "fixture"],
)
def test_declared_inputs_make_a_program_cacheable(project, decorator, declared, changed):
    program = """
        from pathlib import Path
        print(max(int(path.read_text()) for path in Path("../..").glob("[cf]*/**/[xn]*.txt")))
    """
    decorator += f"(inputs=['sim.py', {declared!r}])"
    code = function("n", SIMULATE, decorator=decorator) + function("x", "n", "n")
    project.lesson("{{ x }}", imported(code), name="one")
    project.write({"one/unrelated.csv": "0"}).site.mkdir()  # The program lists these folders.
    project.write({"one/sim.py": program, "one/raw/a/x.txt": "2", "../far/x.txt": "2"}).build()
    assert project.write({"one/unrelated.csv": "1"}).build().ran == []
    project.write({changed: "7"}).build()
    assert shown(project) == "7"
    project.edit("one/sim.py", "print(", "print(1 + ")
    project.build()
    assert shown(project) == "8"


@pytest.fixture
def scratch(project, monkeypatch):
    """The workers' temporary folder."""
    folder = project.folder / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


LINES = ("path.write_text('row\\n' * rows)", "len(export.read_text().splitlines())")
TABLE = (
    "pl.DataFrame({'n': range(rows)}).write_parquet(path)",
    "pl.read_parquet(export).height",
)


@pytest.mark.parametrize(
    ("folder", "write", "count"),
    [
        ("tempfile.gettempdir()", *LINES),
        ("tempfile.mkdtemp()", *LINES),
        ("'.'", *LINES),
        ("tempfile.gettempdir()", *TABLE),
    ],
    ids=["temporary", "new-folder", "lesson", "native"],
)
def test_a_file_that_a_fixture_hands_on_follows_its_setting(project, scratch, folder, write, count):
    body = f"path = Path({folder}, 'export.csv')\n{write}\npath"
    export = function("export", body, "rows=100", "fixture")
    quote(project, f"{count} + 0", top=export, takes="export").build()
    project.build("--set", "rows=7")
    assert shown(project, site="site-trial") == "7"
    project.build()
    assert shown(project) == "100"

    project.build("diff", "--set", "rows=8")
    project.edit("one/experiments.py", "+ 0", "+ 1")
    project.build()
    assert shown(project) == "101"

    for file in list(project.folder.rglob("export.csv")):
        file.unlink()
    project.edit("one/experiments.py", "+ 1", "+ 2")
    project.build()
    assert shown(project) == "102"


TEXT = ("Path('../data/clean.txt').write_text(str(n))", "int(open('../data/clean.txt').read())")
DATABASE = (
    "sqlite3.connect('../data/clean.db').execute(f'pragma user_version = {n}')",
    "sqlite3.connect('../data/clean.db').execute('pragma user_version').fetchone()[0]",
)


@pytest.mark.parametrize(
    ("write", "read", "writer", "left_over", "jobs"),
    [
        (*TEXT, "01-writer", "clean.txt", 2),
        (*TEXT, "03-writer", "clean.txt", 1),
        (*TEXT, "01-writer", "other.txt", 2),
        (*DATABASE, "01-writer", "other.txt", 2),
    ],
    ids=["earlier", "later", "not-there-yet", "native"],
)
def test_a_lesson_agrees_with_one_whose_file_it_reads(
    project, write, read, writer, left_over, jobs
):
    project.write({f"data/{left_over}": "0"})
    quote(project, read, "02-reader")
    for number in (OLD, NEW):
        quote(project, f"n = {number}\ntime.sleep(0.1)\n{write}\nn", writer).build("--jobs", jobs)
        assert shown(project, "reader") == shown(project, "writer") == str(number)
    # To change a database is also to read it, so that writer never settles.
    assert bool(project.build("--jobs", jobs).ran) == (write not in TEXT)


CREATE = "database.execute('create table if not exists t as select 2 n')\ndatabase" + SELECT


@pytest.mark.parametrize(
    "body",
    [
        f"database = sqlite3.connect('new.db')\n{CREATE}",
        f"database = sqlite3.connect(Path(tempfile.mkdtemp(), 'new.db'))\n{CREATE}",
        f"sqlite3.connect('x.wal'){SELECT}",
        f"database = duckdb.connect('new.duckdb')\n{CREATE}",
        "pq.write_table(pyarrow.table({'n': [2]}), 'new.parquet')\n"
        "pq.read_table('new.parquet')['n'][0].as_py()",
        "with h5py.File('new.h5', 'w') as file: file['n'] = 2\nh5py.File('new.h5')['n'][()]",
        "if not os.path.exists('new.txt'): Path('new.txt').write_text('2')\n"
        "int(Path('new.txt').read_text())",
    ],
    ids=["sqlite", "sqlite-temporary", "sqlite-log", "duckdb", "parquet", "h5py", "if-missing"],
)
def test_code_that_writes_its_own_files_builds_and_settles(project, scratch, body):
    store(project.course / "one" / "x.wal", 2)
    quote(project, body).build()
    assert shown(project) == "2"
    project.build()
    assert project.build().ran == []


def moved(project):
    """To a folder at another depth."""
    elsewhere = Project(project.folder / "a" / "b")
    elsewhere.course.rmdir()
    project.course.rename(elsewhere.course)
    return elsewhere


@pytest.mark.parametrize("kept_in", ["data", "nowhere"], ids=["real", "practice"])
def test_a_moved_course_with_a_data_set_reruns_nothing(project, monkeypatch, kept_in):
    monkeypatch.setenv("LESSONPROOF_DATA", str(project.folder / "data"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: project.folder / "user")
    settings = f"""
        [data.rain]
        url = "http://127.0.0.1/rain.txt"
        sha256 = "{hashlib.sha256(b"7").hexdigest()}"
        practice = "simulate:rain"
    """
    project.write({"course.toml": settings, "simulate.py": "def rain():\n    return '7'"})
    project.write({"../data/other.txt": "", f"../{kept_in}/rain.txt": "7"})
    quote(project, "int(rain.read_text())", "direct", takes="rain")
    if kept_in == "data":  # A path to practice data moves with the cache, so its value changes.
        handed_on = function("path", "rain", "rain", "fixture")
        quote(project, "int(path.read_text())", "handed-on", handed_on, takes="path")
    quote(project, "pl.read_csv(rain, has_header=False).item()", "native", takes="rain")
    # Libraries read files outside the course: Python's own folders, fonts and time zones.
    quote(project, "len(version('numpy'))", "metadata", "from importlib.metadata import version")
    quote(project, "len(fontManager.ttflist)", "fonts", "from matplotlib.font_manager import *")
    quote(project, f"len(open({str(project.folder / 'data/other.txt')!r}).read())", "absolute")
    project.build("--offline")
    elsewhere = moved(project)
    assert elsewhere.build("--offline").ran == []
    assert snapshot(elsewhere.site) == snapshot(project.site)


def test_a_copied_course_reads_its_own_files_by_a_path_that_a_fixture_made(project):
    path = function("path", "Path(__file__).with_name('x.txt')", decorator="fixture")
    quote(project, "int(path.read_text()) + 0", top=path, takes="path")
    project.write({"one/x.txt": "2"}).build()
    copy = Project(project.folder / "copy")
    shutil.copytree(project.course, copy.course, dirs_exist_ok=True)
    copy.write({"one/x.txt": "7"}).edit("one/experiments.py", "+ 0", "+ 1")
    copy.build()
    assert shown(copy) == "8"


def test_a_moved_course_reads_what_lies_beside_its_new_place(project):
    quote(project, "int(FILE.read_text())", top=OUTSIDE.format("x.txt"))
    project.write({"../data/x.txt": "2"}).build()
    elsewhere = moved(project).write({"../data/x.txt": "7"})
    elsewhere.build()
    assert shown(elsewhere) == "7"


COURSE = {
    "models.py": """
        class Model:
            def __init__(self, slope):
                self.slope = slope

            def predict(self, x):
                return self.slope * x

        def spare():
            return 0
    """,
    "fixtures.py": """
        from pathlib import Path

        from engine import fixture
        from models import Model

        @fixture
        def numbers():
            return [int(word) for word in Path(__file__).with_name("data.txt").read_text().split()]

        @fixture
        def model():
            return Model(2)
    """,
    "data.txt": "1 2 3",
    "01-one/lesson.md": "{{ total }} {{ double }} {{ largest }} {{ predicted }}",
    "01-one/experiments.py": """
        from engine import experiment

        @experiment
        def total(numbers):
            return sum(numbers)

        @experiment
        def double(total):
            return 2 * total

        @experiment
        def largest(numbers):
            return max(numbers)

        @experiment
        def predicted(model):
            return model.predict(10)
    """,
    "02-two/lesson.md": "```python run\nx = int(open('own.txt').read())\n```\n\n{{ x }}",
    "02-two/own.txt": "4",
}
VALUES = {"total": "6", "double": "12", "largest": "3", "predicted": "20"}
CODE = "01-one/experiments.py"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original")).write(COURSE)
    project.build()
    return project


@pytest.fixture
def built(original, project):
    shutil.copytree(original.folder, project.folder, dirs_exist_ok=True)
    project.build()
    return project


@pytest.mark.parametrize(
    ("file", "old", "new", "ran", "values"),
    [
        (CODE, "predict(10)", "predict(10)\n\ndef unused():\n    return 1", "", {}),
        ("fixtures.py", "Model(2)", "Model(2)\n\ndef unused():\n    return 1", "", {}),
        ("models.py", "return 0", "return 1", "", {}),
        (CODE, "max(numbers)", "min(numbers)", "largest", {"largest": "1"}),
        (CODE, "sum(numbers)", "len(numbers)", "double total", {"total": "3", "double": "6"}),
        (CODE, "sum(numbers)", "sum(numbers[::-1])", "total", {}),
        ("fixtures.py", "int(word)", "int(float(word))", "numbers", {}),
        ("data.txt", "1 2 3", "1\n2\n3", "numbers", {}),
        ("data.txt", "1 2 3", "0 2 4", "largest numbers total", {"largest": "4"}),
    ],
    ids=[
        *("unused-function", "unused-shared-function", "unused-helper", "last-experiment"),
        *("first-experiment", "same-result", "same-fixture", "same-data", "same-total"),
    ],
)
def test_an_edit_reruns_only_what_it_changes(built, file, old, new, ran, values):
    built.edit(file, old, new)
    assert built.build().ran == ran.split()
    assert built.values() == VALUES | values


def test_an_edited_method_reaches_what_takes_an_instance_with_the_same_bytes(built):
    built.edit("models.py", "self.slope * x", "self.slope + x")
    assert set(built.build().ran) <= {"model", "predicted"}
    assert built.values() == VALUES | {"predicted": "12"}


def test_unrelated_files_and_variables_rerun_nothing(built, monkeypatch):
    monkeypatch.setenv("DEMO_SIZE", "1")
    names = ["marks.csv", "data/more.parquet", "01-one/marks.csv", "02-two/marks.csv", "spare.py"]
    assert built.write(dict.fromkeys(names, "1")).build().ran == []


def test_renumbered_lessons_and_a_moved_course_rerun_nothing(built):
    (built.course / "01-one").rename(built.course / "05-one")
    (built.course / "02-two").rename(built.course / "01-two")
    assert built.build().ran == []
    elsewhere = moved(built)
    assert elsewhere.build().ran == []
    assert snapshot(elsewhere.site) == snapshot(built.site)
    elsewhere.write({"01-two/own.txt": "5"}).build()
    assert shown(elsewhere, "two") == "5"


@pytest.fixture
def install(project, monkeypatch):
    """Install a one-file library, whose `N` is its version, in place of any other version."""
    packages = project.folder / "site-packages"
    packages.mkdir()
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)

    def install(name, version):
        for old in packages.glob(f"{name}-*"):
            shutil.rmtree(old)
        about = f"../site-packages/{name}-{version}.dist-info"
        files = {
            f"../site-packages/{name}.py": f"N = {version}" + " " * version,
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{about}/RECORD": f"{name}.py,,\n",
        }
        return project.write(files)

    return install


def test_only_the_libraries_that_code_loads_count(project, install):
    install("used", OLD)
    quote(project, "used.N", "top", "import used")
    quote(project, "import used\nused.N", "inside")
    quote(project, "try: from extra import N\nexcept ImportError: N = 2\nN", "optional")
    project.lesson("{{ plain }}", function("plain", "1")).build()
    assert install("unrelated", 1).build().ran == []
    assert install("used", NEW).build().ran == ["x", "x"]
    assert shown(project, "top") == shown(project, "inside") == str(NEW)
    assert install("extra", NEW).build().ran == ["x"]
    assert shown(project, "optional") == str(NEW)


def would_run(project, *arguments):
    """Each name, with the rest of its line."""
    lines = project.build("build", "--dry-run", *arguments).out.splitlines()
    assert not any(line.startswith("ran ") for line in lines)
    return dict(line.split(" ", 3)[2:] for line in lines if line.startswith("would run "))


def test_a_dry_run_runs_nothing_and_writes_no_site(project):
    quote(project, "Path('../../trace').touch()\n1")
    assert list(would_run(project)) == ["x"]
    assert [path.name for path in project.folder.iterdir()] == ["course"]
    assert project.build().ran == ["x"]


def test_a_dry_run_says_what_would_run_and_why(built):
    before = snapshot(built.site)
    assert would_run(built) == {}
    assert set(VALUES) <= set(would_run(built, "--fresh"))
    built.edit(CODE, "max(numbers)", "min(numbers)")
    assert list(would_run(built)) == ["largest"]
    built.edit("data.txt", "3", "5")
    listed = would_run(built)
    assert "data.txt" in listed["numbers"]
    assert not {"model", "predicted"} & set(listed)
    assert snapshot(built.site) == before
    assert built.build().ran == ["double", "largest", "numbers", "total"]
