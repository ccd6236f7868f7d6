"""Runs a lesson's code in its take-away notebook, as a build would. Each zip carries a copy."""

import contextlib
import hashlib
import importlib
import json
import math
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from engine.render.values.paths import value_at
from engine.run.worker.calling import simulate
from engine.run.worker.encoding import plain_result
from engine.run.worker.number_types import Exact
from engine.run.worker.seeding import seed_from

_ENGINE = Path(__file__).resolve().parent


class Picture(NamedTuple):
    svg: str
    alt: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self.alt


class Companion:
    """Reads `page.json`, which holds the lesson's folder, its data sets and the page's numbers."""

    def __init__(self) -> None:
        self._top = _ENGINE.parent
        self._page = json.loads((self._top / "page.json").read_bytes())
        self._folder = self._top / "course" / self._page["folder"]
        self._folder.mkdir(parents=True, exist_ok=True)
        above = [folder for folder in self._folder.parents if folder.is_relative_to(self._top)]
        sys.path[:0] = map(str, [self._folder, *above])
        # Sums come out in the same order only on one thread.
        os.environ.update({f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")})

    def run(self, name: str, /, **arguments: Any) -> Any:
        """Call "module.function" in its file's folder, seeded, on copies of its arguments."""
        with _prepared(name) as function:
            return function(**pickle.loads(pickle.dumps(arguments)))

    def draw(self, name: str, /, **arguments: Any) -> Picture:
        """Draw a chart in the style of the page."""
        import matplotlib

        from engine.run.worker.drawing import draw

        style = _ENGINE / "run" / "worker" / "matplotlibrc"
        with matplotlib.rc_context({"savefig.transparent": False}, style), _prepared(name) as chart:
            return Picture(*draw(chart, pickle.loads(pickle.dumps(arguments)))[:2])

    def data_set(self, name: str) -> Path:
        """Find a data set by its hash in the folder that LESSONPROOF_DATA names, or download it."""
        url, sha256, file = self._page["data_sets"][name]
        folder = os.environ.get("LESSONPROOF_DATA")
        for path in Path(folder).expanduser().glob(f"*{Path(file).suffix}") if folder else ():
            if path.is_file() and _sha256(path) == sha256:
                return path.absolute()
        if not url:
            raise FileNotFoundError(
                f"Ask the course's author for {file}, and put it in the folder that the "
                "environment variable LESSONPROOF_DATA names."
            )
        import pooch

        return Path(pooch.retrieve(url, f"sha256:{sha256}", file, self._top / "data" / name))

    def simulate(self, name: str) -> Path:
        """Make the stand-in for a data set that the page was built from."""
        simulator, _, file = self._page["data_sets"][name]
        path = self._top / "data" / name / str(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        with _prepared(simulator, seed_name=name) as function:
            simulate(function, path)
        return path

    def enter(self, seed_name: str) -> None:
        """Get ready for the code that stands on the page itself."""
        os.chdir(self._folder)
        seed_from(seed_name, numpy=True)

    def compare(self, **results: Any) -> Any:
        """A table of each number that the page quotes from these results, there and here."""
        import pandas as pd

        rows = {}
        for name, result in results.items():
            plain = plain_result(name, result)
            for path, steps, shown in self._page["values"].get(name, ()):
                here = value_at(plain, steps)
                rows[path] = (shown, here, _same(shown, here))
        agree = sum(same for _, _, same in rows.values())
        print(f"{agree} of {len(rows)} values agree with the page.")
        return pd.DataFrame(rows.values(), rows.keys(), ["page", "here", "same"], dtype=object)


@contextlib.contextmanager
def _prepared(name: str, seed_name: str = "") -> Iterator[Callable[..., Any]]:
    module_name, _, function = name.rpartition(".")
    base = Path(module_name.replace(".", "/"))
    files = (Path(top, file) for top in sys.path for file in (f"{base}.py", base / "__init__.py"))
    with contextlib.chdir(next(filter(Path.is_file, files), Path("missing")).parent):
        seed_from(seed_name or function, numpy=True)
        yield getattr(importlib.import_module(module_name), function)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _same(shown: Any, here: Any) -> bool:
    if isinstance(here, Exact):  # JSON holds its digits as text.
        return bool(shown == repr(here))
    if isinstance(shown, float) and isinstance(here, float):
        return math.isclose(shown, float(repr(here)), rel_tol=1e-9, abs_tol=1e-12)
    return bool(shown == here)
