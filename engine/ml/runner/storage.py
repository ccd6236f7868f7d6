"""The saved runner: a zip of a JSON manifest and a skops file of fitted state.

docs/ml/runner-format.md describes it. Every format that was ever written must stay readable.
"""

import json
import os
import platform
import uuid
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sklearn.exceptions import InconsistentVersionWarning

from engine.ml.runner._load_checks import Probes, answer_probes, first_difference
from engine.ml.runner._saved_steps import pack_step, unpack_feature
from engine.ml.runner._trained_model import Model
from engine.ml.runner.allowed import ALLOWED_TYPES
from engine.ml.runner.features import Catalogue, Feature, learns

FORMAT = "lessonproof-runner"
FORMAT_VERSION = 1
MAX_BYTES = 2_000_000_000
_MANIFEST, _STATE = "manifest.json", "state.skops"
_RECORDED = ("numpy", "pandas", "scikit-learn", "scipy", "skops")
# Neither promises that fitted state means the same in its next minor release.
_MUST_MATCH = ("scikit-learn", "xgboost")
_SAVEABLE = (
    "Use estimators and transformers from scikit-learn or XGBoost. Make your own code a step of a "
    "catalogue feature, keeping what it learns in numbers, text, lists, dicts, arrays or Series. "
    "Of a search, take its best_estimator_."
)


@dataclass(frozen=True)
class Saved:
    """A model, the catalogue names and plain columns that it was declared with, and its probes."""

    model: Model
    features: Sequence[str]
    columns: Sequence[str]
    probes: Probes


def save_model(saved: Saved, path: Path) -> None:
    """Write beside `path`, load what was written, and only then rename it into place."""
    import skops.io  # it imports all of scikit-learn, which training alone need not wait for

    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent}. Create it, or save elsewhere.")
    model = saved.model
    try:
        learned = [list(map(pack_step, each.learned)) for each in model.features]
        state = skops.io.dumps({"estimator": model.estimator, "features": learned})
    except TypeError as error:
        raise ValueError(f"The model can't be saved ({error}). {_SAVEABLE}") from error
    named = [each.feature for each in model.features[: len(saved.features)]]
    manifest = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "libraries": _libraries(xgboost=any(n.startswith("xgboost.") for n in _types(state))),
        "target": model.target,
        "classes": model.classes,
        "positive": model.positive,
        "inputs": model.inputs,
        "features": [_outline(feature) for feature in named],
        "columns": saved.columns,
        "probes": saved.probes,
        "answers": answer_probes(model, saved.probes),
    }
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr(_MANIFEST, json.dumps(manifest, allow_nan=False))
                archive.writestr(_STATE, state)
            file.flush()
            os.fsync(file.fileno())
        load_model(draft, Catalogue(*named))
        draft.replace(path)
    except ValueError as error:
        raise ValueError(f"{path} was not written, because it would not load. {error}") from error
    finally:
        draft.unlink(missing_ok=True)


def read_manifest(path: str | Path) -> dict[str, Any]:
    """Return a saved runner's manifest, whatever libraries are installed. It loads no model."""
    try:
        manifest = json.loads(_member(Path(path), _MANIFEST))
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise _damaged(error) from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise _damaged("its manifest is of another kind")
    if manifest.get("version") != FORMAT_VERSION:
        raise ValueError(
            f"The file is in format {manifest.get('version')}, and this release reads format "
            f"{FORMAT_VERSION}. Upgrade lessonproof."
        )
    return manifest


def load_model(path: Path, catalogue: Catalogue) -> Saved:
    """Check versions and types, rebuild the model, and check that it answers as it did."""
    manifest = read_manifest(path)
    try:
        _require_versions(manifest["libraries"])
        names = [outline["name"] for outline in manifest["features"]]
        features = catalogue.choose(names)
        for feature, outline in zip(features, manifest["features"], strict=True):
            if _outline(feature) != outline:
                raise _changed(feature)
        features += [Feature(name, [name]) for name in manifest["columns"]]
        state = _load_state(_member(path, _STATE))
        model = Model(
            target=manifest["target"],
            inputs=manifest["inputs"],
            features=[
                unpack_feature(*pair) for pair in zip(features, state["features"], strict=True)
            ],
            estimator=state["estimator"],
            classes=manifest["classes"],
            positive=manifest["positive"],
        )
        saved, answers = (
            Saved(model, names, manifest["columns"], manifest["probes"]),
            manifest["answers"],
        )
    except (KeyError, TypeError, AttributeError, zipfile.BadZipFile) as error:
        raise _damaged(repr(error)) from error
    differs = first_difference(answers, answer_probes(model, saved.probes))
    if differs == len(features):
        raise ValueError(
            "The model no longer gives the predictions that it gave when saved. "
            f"Install the versions that it was saved with: {manifest['libraries']}."
        )
    if differs is not None:
        raise _changed(features[differs])
    return saved


def _load_state(state: bytes) -> Any:
    import skops.io

    if refused := sorted(set(_types(state)) - ALLOWED_TYPES):
        raise ValueError(f"The model holds {refused}, which a runner may not load. {_SAVEABLE}")
    with warnings.catch_warnings():
        # Only the patch release can differ by now, and the probes check the answers.
        warnings.simplefilter("ignore", InconsistentVersionWarning)
        return skops.io.loads(state, trusted=sorted(ALLOWED_TYPES))


def _types(state: bytes) -> list[str]:
    """Name the types that skops does not trust by itself, without importing or building any."""
    import skops.io

    return list(skops.io.get_untrusted_types(data=state))


def _member(path: Path, name: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.getinfo(name).file_size > MAX_BYTES:
                raise ValueError(f"The model is over {MAX_BYTES:,} bytes. Train a smaller one.")
            return archive.read(name)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError) as error:
        raise _damaged(error) from error


def _outline(feature: Feature) -> dict[str, Any]:
    learning = [learns(step) for step in feature.steps]
    return {"name": feature.name, "columns": list(feature.columns), "learns": learning}


def _libraries(*, xgboost: bool) -> dict[str, str]:
    names = [*_RECORDED, "xgboost"] if xgboost else _RECORDED
    return {"python": platform.python_version(), **{name: _installed(name) for name in names}}


def _installed(name: str) -> str:
    if name != "xgboost":
        return version(name)
    try:
        import xgboost  # distributed under two names, so ask the module
    except ModuleNotFoundError:
        return "none"
    return xgboost.__version__


def _require_versions(libraries: dict[str, str]) -> None:
    for name in _MUST_MATCH:
        wanted = libraries.get(name)
        if wanted and wanted.split(".")[:2] != _installed(name).split(".")[:2]:
            raise ValueError(
                f"The runner was saved with {name} {wanted}, and the installed one is "
                f"{_installed(name)}. Run `pip install {name}=={wanted}`, or train it again."
            )


def _changed(feature: Feature) -> ValueError:
    return ValueError(
        f"Feature {feature.name!r} is not what it was when the runner was saved. Restore it in "
        "the catalogue and give the new definition a new name, or train the runner again."
    )


def _damaged(cause: object) -> ValueError:
    return ValueError(f"The file is damaged, or is no saved runner ({cause}). Save it again.")
