"""A file's options: those of its project, then of its folders, then its own."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from engine.exchange.importers.source import Source, read_settings

PROJECT_FILE = "_quarto"


def settings_file(folder: Path, stem: str = PROJECT_FILE) -> Path | None:
    return next(filter(Path.is_file, (folder / f"{stem}.yml", folder / f"{stem}.yaml")), None)


def project_metadata(root: Path) -> dict[str, Any]:
    metadata = _read(root, PROJECT_FILE)
    for profile in default_profiles(metadata):
        metadata = merged(metadata, _read(root, f"{PROJECT_FILE}-{profile}"))
    return metadata | {"_variables": _read(root, "_variables")}


def project_root(source: Source) -> Path | None:
    inside = (folder for folder in source.path.parents if folder.is_relative_to(source.project))
    return next(filter(settings_file, inside), None)


def file_metadata(source: Source, own: Mapping[str, Any]) -> dict[str, Any]:
    """With the options for HTML, and those under `execute`, at the top."""
    root = project_root(source) or source.path.parent
    is_known = source.contents.dialect == "quarto" and root == source.contents.root
    layers = [(root, source.contents.settings if is_known else project_metadata(root))]
    for folder in reversed(source.path.parents):
        if folder.is_relative_to(root):
            layers.append((folder, _read(folder, "_metadata")))
    metadata: dict[str, Any] = {}
    for folder, layer in [*layers, (source.path.parent, dict(own))]:
        for options in (layer, look_up(layer, "format.html")):
            if isinstance(options, dict):
                files = [folder / str(name) for name in listed(options.get("bibliography"))]
                metadata = merged(metadata, options | {"bibliography": files})
                metadata = merged(metadata, options.get("execute"))
    return metadata


def default_profiles(metadata: Mapping[str, Any]) -> list[str]:
    """The first of each group is active, unless the default is another of that group."""
    active = listed(look_up(metadata, "profile.default"))
    groups = listed(look_up(metadata, "profile.group"))
    for group in groups if all(isinstance(group, list) for group in groups) else [groups]:
        if not any(name in active for name in group):
            active = [*active, *group[:1]]
    return [str(name) for name in active]


def look_up(metadata: Any, path: str) -> Any:
    for key in path.split("."):
        metadata = metadata.get(key) if isinstance(metadata, Mapping) else None
    return metadata


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def merged(base: Mapping[str, Any], over: Any) -> dict[str, Any]:
    """As Quarto merges: maps key by key, and lists joined."""
    result = dict(base)
    for key, value in over.items() if isinstance(over, dict) else ():
        old = result.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            value = merged(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            value = old + [item for item in value if item not in old]
        result[key] = value
    return result


def _read(folder: Path, stem: str) -> dict[str, Any]:
    path = settings_file(folder, stem)
    metadata = read_settings(path) if path else {}
    for name in listed(metadata.get("metadata-files")):
        included = (folder / str(name)).resolve()
        if included.is_relative_to(folder.resolve()) and included.is_file():
            metadata = merged(metadata, read_settings(included))
    return metadata
