"""What the checks page says that the site was built with."""

import sys

from engine.build.workspace import Workspace
from engine.render.allow_list import AllowList, needed_by
from engine.render.model import About
from engine.run.node import Node
from engine.run.scheduler import Results
from engine.run.settings import Override


def about_site(
    workspace: Workspace, nodes: list[Node], allowed: list[AllowList], results: Results
) -> About:
    """`nodes` are all that ran. Students are told only of those behind what they are shown."""
    if workspace.edition == "student":
        nodes = [node for each in allowed for node in each.nodes]
        imports = tuple(dict.fromkeys(i for each in allowed for i in each.imports))
        imported = set(needed_by(imports, workspace.modules).libraries)
        read = [(node, each) for each in allowed for node in each.nodes]
    else:
        imported = {name for node in nodes if node.code for name in node.code.closure.libraries}
        read = [(node, each) for each in allowed for node in each.plan.all_nodes]
    if any(node.kind == "chart" for node in nodes):
        imported.add("matplotlib")
    versions = {"Python": sys.version.split()[0]}
    versions |= workspace.libraries.versions_of(imported, workspace.memo)
    data = {
        node.name: workspace.config.data[node.name].sha256 if node.kind == "data" else ""
        for node in nodes
        if node.data_file
    }
    data |= {
        path: digest
        for node, each in read
        for path, digest in results.entries[node.id].course_files.items()
        if len(digest) == 64 and each.allows(path)
    }
    settings = tuple(map(str, published_overrides(workspace, allowed)))
    return About(versions, tuple(sorted(data.items())), settings)


def published_overrides(workspace: Workspace, allowed: list[AllowList]) -> list[Override]:
    """For students, not those that may be meant for an answer alone."""

    def is_open(override: Override, lesson: AllowList) -> bool:
        shown = any(override.name in node.reach.settings for node in lesson.nodes)
        has_answers = lesson.plan.lesson.text.answer_names
        return str(override) in lesson.plan.overrides and (shown or not has_answers)

    return [
        override
        for override in workspace.overrides
        if workspace.edition != "student" or any(is_open(override, each) for each in allowed)
    ]
