"""Write a checked site into its folder, unless that would lose pages."""

from engine.build.workspace import Workspace
from engine.course.reader import Course
from engine.options import CACHE_FOLDER
from engine.publish.manifest import Manifest, read_manifest
from engine.publish.ownership import note_as_own, refuse_other_course, refuse_to_cut_down
from engine.publish.writer import publish
from engine.render.model import Article, SiteFile


def publish_course(
    course: Course,
    articles: list[Article],
    files: dict[str, SiteFile],
    real_data: list[str],
    workspace: Workspace,
) -> int:
    """Returns how many files were written or removed."""
    options, out, config = workspace.options, workspace.out, course.config
    is_preview = out.is_relative_to(course.root / CACHE_FOLDER)
    careful = not (options.replace or is_preview)
    earlier = read_manifest(out)
    # Each report replaces the one before it, as each use of --only does in its own folder.
    if earlier and careful and config.kind == "course" and (options.out or not options.only):
        refuse_other_course(out, earlier, course, articles)
        if options.only:
            refuse_to_cut_down(out, earlier, course)
    manifest = Manifest(
        config.kind, real_data, sorted(files), workspace.edition, config.title, config.id, {}
    )
    disk, memo = workspace.disk, workspace.memo
    changed = publish(out, files, manifest, earlier, disk, memo, keep_edits=careful)
    if not is_preview:
        note_as_own(out, manifest, course)
    return changed
