"""A result does not depend on what ran before it, on the cores or on the start method."""

import os
import textwrap

import psutil
import pytest

import engine
from tests.support import Project

METHODS = ["fork", "spawn"] if hasattr(os, "fork") else ["spawn"]
IMPORTS = """
import builtins, csv, decimal, json, locale, logging, math, os, random, re, signal, socket
import string, subprocess, sys, tempfile, threading, time, warnings
import joblib, matplotlib, matplotlib.dates, matplotlib.units, threadpoolctl
import matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.special
import sklearn, sklearn.impute
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
import helpers
"""
PROBE = """
def probe():
    with warnings.catch_warnings(record=True) as warned:
        helpers.warn()
    seen = [
        helpers.CALLS, len(warned), os.environ.get("SHADE"), os.path.basename(os.getcwd()),
        "elsewhere" in sys.path, "made_up" in sys.modules, sys.stdout is sys.__stdout__,
        sys.stdout.errors, sys.getrecursionlimit(), sys.get_int_max_str_digits(),
        decimal.Decimal(1) / 3, locale.setlocale(locale.LC_ALL), csv.field_size_limit(),
        csv.list_dialects(), logging.root.level, len(logging.root.handlers),
        logging.getLogger("matplotlib").level, logging.root.manager.disable,
        socket.getdefaulttimeout(), tempfile.gettempdir(), threading.active_count(),
        signal.getsignal(signal.SIGTERM), hasattr(builtins, "shade"), math.tau, string.digits,
        json.dumps([1, 2]), json.dumps.__kwdefaults__["indent"], re.split.__defaults__,
        random.random(), np.random.random(), np.random.default_rng().random(),
        np.array([1 / 3]), np.geterr(), scipy.special.geterr(), np.mean([1, 2]),
        pd.get_option("display.precision"), hasattr(pd.Series, "shade"),
        pd.DataFrame.head.__name__, pd.Series([1.0]).rolling(1).mean().tolist(),
        sklearn.get_config(), "IterativeImputer" in dir(sklearn.impute), Ridge(),
        hasattr(Ridge, "shade"), joblib.Parallel().n_jobs, Ridge._parameter_constraints.keys(),
        {pool["num_threads"] for pool in threadpoolctl.threadpool_info()},
        matplotlib.rcParams["lines.linewidth"], matplotlib.rcParams["font.serif"][0],
        plt.get_fignums(), sorted(matplotlib.colormaps), plt.cm.viridis.get_bad(),
        matplotlib.colors.to_hex("b"), complex in matplotlib.units.registry,
        matplotlib.markers.MarkerStyle._tri_path.vertices.sum(),
        matplotlib.dates.get_epoch(),
    ]
    return {"seen": [str(each) for each in seen], "process": os.getpid()}
"""
PUT_BACK = [
    "helpers.CALLS.append(1)",
    "helpers.warn()",
    "warnings.simplefilter('ignore')",
    "os.environ['SHADE'] = 'dark'",
    "os.chdir('..')",
    "sys.path.append('elsewhere'); sys.modules['made_up'] = helpers",
    "sys.stdout = sys.stderr",
    "sys.setrecursionlimit(5000); sys.set_int_max_str_digits(0)",
    "decimal.getcontext().prec = 3",
    "locale.setlocale(locale.LC_ALL, 'C')",
    "csv.field_size_limit(10); socket.setdefaulttimeout(3)",
    "logging.basicConfig(level=10); logging.getLogger('matplotlib').setLevel(40)",
    "logging.disable(); logging.getLogger(__name__)",
    "tempfile.tempdir = '.'",
    "random.seed(1); np.random.seed(1); np.random.default_rng()",
    "np.set_printoptions(precision=2); np.seterr(all='raise')",
    "pd.options.display.precision = 1",
    "sklearn.set_config(print_changed_only=False, transform_output='pandas')",
    "joblib.parallel_config(n_jobs=2)",
    "plt.rcParams['lines.linewidth'] = 9",
    "plt.style.use('ggplot')",
    "type('Model', (BaseEstimator,), {})()",
]
LASTING = [
    "plt.plot([1, 2])",
    "math.tau = 6",
    "builtins.shade = 1",
    "json._default_encoder.item_separator = ';'",
    "json.dumps.__kwdefaults__['indent'] = 2",
    "re.split.__defaults__ = (1, 0)",
    "csv.register_dialect('shade')",
    "sys.stdout.reconfigure(errors='replace')",
    "signal.signal(signal.SIGTERM, signal.SIG_IGN)",
    "threading.Thread(target=time.sleep, args=[60], daemon=True).start()",
    "np.mean = np.max",
    "np.random.set_bit_generator(np.random.PCG64(1))",
    "scipy.special.seterr(all='raise')",
    "threadpoolctl.threadpool_limits(2)",
    "pd.DataFrame.head = pd.DataFrame.tail",
    "pd.api.extensions.register_series_accessor('shade')(list)",
    "Ridge.shade = 1",
    "Ridge._parameter_constraints.pop('alpha')",
    "from sklearn.experimental import enable_iterative_imputer",
    "import seaborn",
    "plt.rcParams['font.serif'].insert(0, 'Shade')",
    "matplotlib.colormaps.register(plt.cm.gray, name='shade')",
    "plt.cm.viridis.set_bad('red')",
    "matplotlib.colors.get_named_colors_mapping()['b'] = 'red'",
    "matplotlib.units.registry[complex] = matplotlib.units.ConversionInterface()",
    "matplotlib.markers.MarkerStyle._tri_path.vertices[0] = 9",
    "matplotlib.dates.set_epoch('2000-01-01')",
]
HELPERS = """
import warnings
CALLS = []
def warn():
    warnings.warn("once")
"""


def use(monkeypatch, method):
    monkeypatch.setenv("LESSONPROOF_START_METHOD", method)


def result(project, name, lesson="one"):
    return engine.result(name, course=project.course, lesson=lesson)


def after_each(project, deeds):
    """For each deed, what the next node sees, and whether it ran in the same process."""
    code = IMPORTS + PROBE + "\n@fixture\ndef seen_0():\n    return []\n"
    for n, deed in enumerate(deeds, 1):
        code += textwrap.dedent(f"""
            @fixture
            def deed_{n}(seen_{n - 1}):
                {deed}
                return seen_{n - 1}, os.getpid()

            @experiment
            def seen_{n}(deed_{n}):
                earlier, process = deed_{n}
                now = probe()
                return [*earlier, (now["seen"], now["process"] == process)]
        """)
    project.write({"helpers.py": HELPERS}).lesson("# One\n", code).build("--jobs", 1)
    return result(project, f"seen_{len(deeds)}")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("undisturbed"))
    return after_each(project, ["pass"] * len(PUT_BACK + LASTING))


@pytest.mark.parametrize("method", METHODS)
def test_a_node_finds_nothing_of_the_one_before(project, monkeypatch, undisturbed, method):
    use(monkeypatch, method)
    deeds = PUT_BACK + LASTING
    found = dict(zip(deeds, after_each(project, deeds), strict=True))
    for deed, (alone, _) in zip(deeds, undisturbed, strict=True):
        assert found[deed][0] == alone, deed
    if method == "spawn":
        assert [deed for deed in PUT_BACK if not found[deed][1]] == []


@pytest.mark.parametrize(("deed", "reused"), [("pass", True), ("wave.Error.shade = 1", False)])
def test_a_module_first_imported_by_a_node_is_checked_too(project, monkeypatch, deed, reused):
    use(monkeypatch, "spawn")
    code = f"""
        import os
        @fixture
        def first():
            import wave
            {deed}
            return os.getpid()
        @experiment
        def second(first):
            import wave
            return [hasattr(wave.Error, "shade"), first == os.getpid()]
    """
    project.lesson("# One\n", code).build("--jobs", 1)
    assert result(project, "second") == [False, reused]


@pytest.mark.parametrize("method", METHODS)
def test_an_import_of_one_lesson_does_nothing_for_another(project, monkeypatch, method):
    use(monkeypatch, method)
    code = """
        import matplotlib, sklearn.impute
        {imports}
        @experiment
        def first():
            return ["rocket" in matplotlib.colormaps, "IterativeImputer" in dir(sklearn.impute)]
        @experiment
        def second(first):
            return ["rocket" in matplotlib.colormaps, "IterativeImputer" in dir(sklearn.impute)]
    """
    imports = {
        "colours": "import seaborn",
        "imputer": "from sklearn.experimental import enable_iterative_imputer",
        "plain": "",
    }
    for name, line in imports.items():
        project.lesson(f"# {name}\n", code.format(imports=line), name=name)
    project.build("--jobs", 1)
    found = [result(project, "second", name) for name in imports]
    assert found == [[True, False], [False, True], [False, False]]


@pytest.mark.parametrize("method", METHODS)
def test_modules_of_one_name_in_two_lessons_stay_apart(project, monkeypatch, method):
    use(monkeypatch, method)
    code = """
        import statistics, tools
        @experiment
        def found():
            return [tools.NAME, hasattr(statistics, "mean")]
    """
    for name in "abc":
        project.lesson(f"# {name}\n", code, name=name).write(
            {f"{name}/tools.py": f"NAME = {name!r}"}
        )
    project.write({"b/statistics.py": ""}).build("--jobs", 1)
    found = [result(project, "found", name) for name in "abc"]
    assert found == [["a", True], ["b", False], ["c", True]]


@pytest.mark.parametrize("method", METHODS)
def test_a_library_reads_a_variable_that_is_set_above_its_import(project, monkeypatch, method):
    use(monkeypatch, method)
    code = """
        import os
        os.environ["TQDM_NCOLS"] = "33"
        import tqdm
        @fixture
        def first():
            return tqdm.tqdm().ncols
        @experiment
        def widths(first):
            return [first, tqdm.tqdm().ncols]
    """
    assert result(project.lesson("# One\n", code), "widths") == [33, 33]


POOLS = """
import multiprocessing, random
from concurrent.futures import ProcessPoolExecutor
import numpy as np
from joblib import Parallel, delayed

def draw(_=None):
    return random.random(), np.random.random(), np.random.default_rng().random()

def nested():
    return Parallel(-1)(delayed(draw)() for _ in range(2))[1]

def report(queue):
    queue.put(draw())

@experiment
def draws():
    found = Parallel(-1)(delayed(draw)() for _ in range(9))
    found += Parallel(-1)([delayed(task)() for task in (draw, nested, nested)])
    with ProcessPoolExecutor({children}) as executor:
        found += executor.map(draw, range(9), chunksize={children})
        found.append(executor.submit(draw).result())
    with multiprocessing.Pool({children}) as pool:
        found += [*pool.map(draw, range(9)), *pool.starmap(draw, [()] * 9), pool.apply(draw)]
        found += pool.imap(draw, range(3))
    queue = multiprocessing.Queue()
    multiprocessing.Process(target=report, args=[queue]).start()
    return [*found, queue.get(), draw()]
"""


def test_tasks_draw_the_same_numbers_whatever_runs_them(project, monkeypatch):
    runs = []
    for method, children in [(METHODS[0], 1), (METHODS[0], 2), ("spawn", 3)]:
        use(monkeypatch, method)
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", str(children))
        project.lesson("# One\n", POOLS.format(children=children)).build()
        runs.append(result(project, "draws"))
    assert runs[0] == runs[1] == runs[2]
    numbers = [number for drawn in runs[0] for number in drawn]
    assert len(set(numbers)) == len(numbers)


def test_a_loop_that_asks_for_no_processes_draws_as_in_plain_python(project):
    code = """
        import numpy as np
        from joblib import Parallel, delayed
        @experiment
        def same():
            np.random.seed(0)
            drawn = Parallel()(delayed(np.random.random)() for _ in range(3))
            return drawn == np.random.RandomState(0).random(3).tolist()
    """
    assert result(project.lesson("# One\n", code), "same")


@pytest.mark.parametrize(
    ("draw", "named"), [("np.random", True), ("np.random.default_rng(n)", False)]
)
def test_threads_that_share_a_generator_are_named(project, draw, named):
    code = f"""
        import numpy as np
        from joblib import Parallel, delayed
        @experiment
        def draws():
            tasks = (delayed(lambda n: {draw}.random())(n) for n in range(4))
            return Parallel(2, prefer="threads")(tasks)
    """
    assert ("Not repeatable" in project.lesson("# One\n", code).build().out) == named


@pytest.mark.parametrize("method", METHODS)
def test_no_child_of_an_experiment_outlives_the_build(project, monkeypatch, method):
    use(monkeypatch, method)
    code = """
        import os
        from joblib import Parallel, delayed
        @experiment
        def children():
            return Parallel(2)(delayed(os.getpid)() for _ in range(4))
    """
    project.lesson("# One\n", code).build()
    running = [pid for pid in result(project, "children") if psutil.pid_exists(pid)]
    for child in psutil.wait_procs(map(psutil.Process, running), timeout=2)[1]:
        assert child.status() == psutil.STATUS_ZOMBIE
