"""MkDocs, with the Material theme's extensions."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from engine.exchange.importers.contents import Contents
from engine.exchange.importers.document import Document
from engine.exchange.importers.line_finder import LineFinder, lines_of
from engine.exchange.importers.mkdocs import config as configs
from engine.exchange.importers.source import Source, missing_extra, split_front_matter
from engine.exchange.importers.summary import Summary

_OWN_SYNTAX = re.compile(r"""(?m)^ *+(?:(?:!!!|\?\?\?\+?|///) ?[a-zA-Z"]|===[+!]* +"|-+8<-)""")
_JUPYTER_SYNTAX = re.compile(r"(?m)^(?:(?:`{3,}+|:{3,}+)\{[a-z]|jupyte(?:xt|r):)")


def contents(folder: Path, summary: Summary) -> Contents | None:
    if not (path := configs.config_file(folder)):
        return None
    _require_parser(path)
    return configs.read_site(path, summary)


def read(source: Source) -> Document | None:
    if source.path.suffix.lower() not in configs.MARKDOWN or not (config := _config(source)):
        return None
    _require_parser(source.path)
    from engine.exchange.importers.mkdocs import blocks, parser, snippets

    keys, text = split_front_matter(source.text, source.start)
    finder = LineFinder(list(snippets.with_snippets(lines_of(text, source.start), source, config)))
    page, fences = parser.render(finder.text, config["markdown_extensions"])
    return Document(
        blocks.BlockReader(source, finder, fences).read(page.children),
        title=str(keys.get("title") or ""),
        summary=str(keys.get("description") or ""),
        draft=keys.get("draft") is True or configs.matcher(config, "draft_docs")(source.path),
        working_folder=config["config_file"].parent,
    )


def _config(source: Source) -> dict[str, Any] | None:
    """None if the page is not written for MkDocs."""
    if source.contents.dialect:
        if source.contents.dialect == "mkdocs":
            return source.contents.settings
    else:
        folders = (
            folder for folder in source.path.parents if folder.is_relative_to(source.project)
        )
        for path in filter(None, map(configs.config_file, folders)):
            if source.path.is_relative_to(configs.docs_folder(config := configs.read_config(path))):
                return config
    if not _OWN_SYNTAX.search(source.text) or _JUPYTER_SYNTAX.search(source.text):
        return None
    usual = ("arithmatex", "emoji", "keys", "mark", "tilde")
    return {
        "config_file": source.path.with_name("mkdocs.yml"),
        "markdown_extensions": {f"pymdownx.{name}": {} for name in usual},
    }


def _require_parser(path: Path) -> None:
    if not all(map(find_spec, ("pymdownx", "pathspec"))):
        raise missing_extra(path, "MkDocs")
