"""Refuse to publish code or settings that hold a password, a key or a token."""

from collections.abc import Collection, Iterator
from importlib.util import decode_source
from pathlib import Path

from engine.course.modules import Module
from engine.course.reader import Course
from engine.faults import Fault
from engine.render.allow_list import AllowList
from engine.render.model import Workbench
from engine.run.published_files import course_modules, reached_code
from engine.run.settings import Override
from engine.store.memo import Memo
from engine.store.records import digest, digest_bytes

_LOOKS = "looks like a password, key or token, and the site would publish it"
_ADVICE = 'Read it from the environment, as in os.environ["NAME"].'
_EXAMPLE = "If it is made up for teaching, end the line with the comment `# not a secret`."


def secrets_in_code(
    course: Course, allowed: list[AllowList], zipped: Collection[str], workbench: Workbench
) -> list[Fault]:
    """`zipped` names the lessons that have a notebook."""
    places: list[tuple[Path, int]] = []
    for lesson in allowed:
        has_zip = lesson.article.slug in zipped
        places += _in_modules(course, lesson, workbench.memo, has_zip=has_zip)
        places += _in_fences(course, lesson, workbench.memo, has_zip=has_zip)
    message = f"this line holds what {_LOOKS}. {_ADVICE} {_EXAMPLE}"
    return [Fault(file, line, message) for file, line in dict.fromkeys(places)]


def secrets_in_settings(
    course: Course, overrides: list[Override], variant_name: str | None, workbench: Workbench
) -> list[Fault]:
    """In the changed settings that the checks page lists."""
    if not overrides:
        return []
    from engine.check.credentials import EXAMPLE_MARK, setting_holds_credential

    faults = []
    variant = course.config.variants.get(variant_name or "")
    for lesson, name, value in overrides:
        if not setting_holds_credential(name, value):
            continue
        problem = f'the value of the setting "{name}" {_LOOKS}. {_ADVICE}'
        if variant and (f"{lesson}{lesson and '.'}{name}", value) in variant.settings:
            lines = [*enumerate(workbench.disk.read(course.config.path).split(b"\n"), 1)]
            later = (pair for pair in lines[variant.line - 1 :] if name.encode() in pair[1])
            line, text = next(later, (variant.line, b""))
            if EXAMPLE_MARK.encode() not in text.lower():
                faults.append(Fault(course.config.path, line, f"{problem} {_EXAMPLE}"))
        else:
            faults.append(Fault(None, 0, f"--set: {problem}"))
    return faults


def _in_modules(
    course: Course, lesson: AllowList, memo: Memo, *, has_zip: bool
) -> Iterator[tuple[Path, int]]:
    article = lesson.article
    # A card can also show the settings of what a solution's fences take.
    for name, module in (course_modules(lesson.plan.all_nodes) | lesson.modules).items():
        if name == "__main__" or not _suspect_lines(str(module.path), module.source, memo):
            continue
        from engine.check.credentials import credentials

        listed = {source.name for source in article.sources if source.code}
        listed &= {n for n, node in lesson.plan.nodes.items() if node.file == module.path}
        listed |= {
            each.rpartition(".")[2] for each in lesson.listings if each.rpartition(".")[0] == name
        }
        published = [range(a, z + 1) for defined, a, z in module.scan.spans if defined in listed]
        if has_zip and name in lesson.modules:
            published += _zipped_lines(course, lesson, module)
        settings = [text for source in article.sources for text in source.settings.values()]
        for line, value in credentials(decode_source(module.source)):
            on_a_card = any(repr(value)[1:-1] in text for text in settings)
            if on_a_card or any(line in lines for lines in published):
                yield module.path, line


def _zipped_lines(course: Course, lesson: AllowList, module: Module) -> list[range]:
    if course.edition != "student":
        return [range(len(module.source) + 1)]
    code = reached_code(lesson.plan, lesson.nodes, lesson.modules, lesson.listings)
    kept = code.statements(module.name) if module.name in code.modules else []
    return [statement.lines for statement in kept]


def _in_fences(
    course: Course, lesson: AllowList, memo: Memo, *, has_zip: bool
) -> Iterator[tuple[Path, int]]:
    file, text = lesson.plan.lesson.file, lesson.plan.lesson.text
    for position, fence in enumerate(text.fences):
        shown = "hide-code" not in fence.flags
        if (shown and course.edition != "student") if fence.in_answer else (shown or has_zip):
            lines = _suspect_lines(digest(file, position), fence.code, memo)
            yield from (text.place(fence.line + line) for line in lines)


def _suspect_lines(place: str, code: bytes | str, memo: Memo) -> list[int]:
    """Remembered, so that a build which changes no code reads none."""
    name, key = f"secrets in {place}", digest(code) if isinstance(code, str) else digest_bytes(code)
    lines: list[int] | None = memo.get(name, key)
    if lines is None:
        from engine.check.credentials import credentials
        from engine.markup.fence_code import as_python

        text = as_python(code) if isinstance(code, str) else decode_source(code)
        memo.put(name, key, lines := [credential.line for credential in credentials(text)])
    return lines
