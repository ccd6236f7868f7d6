"""`build --dry-run`: what a build would run, why, and how long that took last time."""

from engine.build.workspace import Workspace, in_workspace
from engine.faults import raise_faults, short_path
from engine.options import Options
from engine.run.load_checks import LoadChecks
from engine.run.plan import nodes_to_run, plan_course, unknown_overrides
from engine.run.progress import Progress
from engine.run.scheduler import Stale, describe


def dry_run(options: Options) -> list[str]:
    """Raises CourseError. It downloads nothing."""
    return in_workspace(options._replace(offline=True), Progress(), _lines)


def _lines(workspace: Workspace) -> list[str]:
    course = workspace.read()
    plans = plan_course(workspace.planning(course), workspace.faults)
    raise_faults(workspace.faults)
    raise_faults(unknown_overrides(course, workspace.overrides, plans, workspace.options))
    nodes = nodes_to_run(plans)
    stale = workspace.scheduler(course, nodes).stale()
    lines = [
        f"{'would' if each.is_certain else 'may'} run {describe(each.node, each.why)}"
        + (f", {each.history.seconds:.1f} s last time" if each.history else "")
        for each in stale
    ]
    certain = {each.node.file for each in stale if each.is_certain}
    lines += [
        f"would check that {short_path(load.file)} still loads"
        for load in LoadChecks(workspace.keys, workspace.cache).needed(nodes)
        if load.file not in certain
    ]
    lines += [
        f"{name} is not downloaded, so this assumes its practice data."
        for name, path in workspace.data_sets.found.items()
        if path is None
    ]
    parts = [f"{_tally([each for each in stale if each.is_certain])} would run"]
    if doubtful := [each for each in stale if not each.is_certain]:
        parts.append(f"{_tally(doubtful)} may")
    cached = sum(node.kind != "data" for node in nodes) - len(stale)
    return [*lines, f"{', '.join(parts)}, {cached:,} cached."]


def _tally(stale: list[Stale]) -> str:
    seconds = [each.history.seconds for each in stale if each.history]
    return f"{len(stale):,}" + (f" ({sum(seconds):.1f} s last time)" if seconds else "")
