"""The site's templates and assets. A course's own `templates` folder overrides any of them."""

import contextlib
import functools
import os
from pathlib import Path
from typing import TYPE_CHECKING

from engine.course.files import Toml, read_toml
from engine.faults import CourseError, Fault
from engine.resources import bundled
from engine.store import records
from engine.store.disk import Disk

if TYPE_CHECKING:
    import jinja2

EXPLORERS = "assets/explorers/"
_NOT_OF_THE_SITE = ("report", "starter")


class Templates:
    def __init__(self, disk: Disk, course_root: Path, cache: Path) -> None:
        self._disk = disk
        self._folders = (course_root / "templates", bundled("templates"))
        self._cache = cache / "templates"
        self.paths = {
            Path(os.path.relpath(path, folder)).as_posix(): path
            for folder in reversed(self._folders)
            for path in disk.tree(folder, skip=_NOT_OF_THE_SITE)
        }
        """Each file by its name under `templates`."""
        for path in self.paths.values():
            own = path.startswith(f"{self._folders[0]}{os.sep}")
            if own and not disk.target(path).is_relative_to(course_root):
                message = "this is a symbolic link that leaves the course. Copy the file in."
                raise CourseError(Fault(Path(path), 0, message))
        self.digests = {name: disk.digest(path) for name, path in self.paths.items()}
        self.digest = records.digest(self.digests)

    def toml(self, name: str) -> Toml:
        return read_toml(self._disk, Path(self.paths[name]))

    def render(self, template: str, /, **context: object) -> str:
        import traceback

        import jinja2

        try:
            return self._environment.get_template(template).render(context)
        except jinja2.TemplateSyntaxError as error:
            place, problem = (error.filename or template, error.lineno), error.message
        except (
            jinja2.TemplateError,
            TypeError,
            ValueError,
            ArithmeticError,
            RecursionError,
        ) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            known = [place for place in places if place[0] in self.paths.values()]
            place, problem = known[-1] if known else (template, 1), str(error)
        message = f"this template failed: {str(problem).rstrip('.')}. Mend it, or remove it."
        raise CourseError(Fault(Path(place[0]), place[1], message))

    def compile(self) -> None:
        """Ahead of need. A template that is wrong is reported when it is rendered."""
        import jinja2

        for name in self.paths:
            if name.endswith(".html"):
                with contextlib.suppress(jinja2.TemplateError, UnicodeError, RecursionError):
                    self._environment.get_template(name)

    @functools.cached_property
    def _environment(self) -> "jinja2.Environment":
        import jinja2
        from jinja2.bccache import Bucket

        folder = self._cache

        class Compiled(jinja2.BytecodeCache):
            """Jinja's own file cache would load a damaged file."""

            def load_bytecode(self, bucket: Bucket) -> None:
                if content := records.load(folder / f"{bucket.key}-{jinja2.__version__}"):
                    bucket.bytecode_from_string(content)

            def dump_bytecode(self, bucket: Bucket) -> None:
                records.save(
                    folder / f"{bucket.key}-{jinja2.__version__}", bucket.bytecode_to_string()
                )

        own, default = (jinja2.FileSystemLoader(f, encoding="utf-8-sig") for f in self._folders)
        return jinja2.Environment(
            # `{% extends "default/base.html" %}` lets an override change just one block.
            loader=jinja2.ChoiceLoader([own, default, jinja2.PrefixLoader({"default": default})]),
            bytecode_cache=Compiled(),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
