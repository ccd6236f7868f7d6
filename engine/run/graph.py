"""Build one lesson's nodes from its definitions, its settings and the data sets."""

from pathlib import Path
from typing import NamedTuple

from engine.course.config import DataSet
from engine.course.modules import Module, Modules
from engine.course.reader import Course, Lesson
from engine.faults import CourseError, Fault, short_path, suggest
from engine.run.datasets import DataSets
from engine.run.keys import Keys, ingredients, relative_path
from engine.run.node import Node, Reach
from engine.run.scope import Defined, Scope
from engine.run.settings import Override, convert, default_value
from engine.store.records import digest

LONGEST_CHAIN = 200


class Planning(NamedTuple):
    """What the graphs of all lessons are made from."""

    course: Course
    overrides: list[Override]
    modules: Modules
    keys: Keys
    data_sets: DataSets


class Graph:
    def __init__(self, planning: Planning, lesson: Lesson, scope: Scope) -> None:
        self.nodes: dict[str, Node] = {}
        self.reached: set[str] = set()
        """The overrides that reach this lesson."""
        self.defaults: dict[str, tuple[object, str]] = {}
        """Each setting's default, and where it is given."""
        self._planning = planning
        self._lesson = lesson
        self._scope = scope
        self._overrides = {
            override.name: override
            for override in planning.overrides
            if not override.lesson or planning.course.find(override.lesson) == lesson.slug
        }

    def named(self, name: str, chain: tuple[str, ...]) -> Node:
        if name not in self.nodes:
            data_set = self._planning.course.config.data.get(name)
            self.nodes[name] = (
                self._data(data_set) if data_set else self.defined(self._scope[name], chain)
            )
        return self.nodes[name]

    def defined(self, defined: Defined, chain: tuple[str, ...]) -> Node:
        (name, kind, line, parameters), module, search = defined
        if name in chain and kind != "cells":
            raise self._cycle(chain[chain.index(name) :])
        if len(chain) > LONGEST_CHAIN:
            message = f"a chain of over {LONGEST_CHAIN} steps ends here. Join some of them."
            raise CourseError(Fault(module.path, line, message))
        upstream, overrides, settings, changed = {}, {}, {}, []
        for parameter, default_source in parameters:
            if default_source is None:
                self._check_parameter(defined, parameter)
                upstream[parameter] = self.named(parameter, (*chain, name * (kind != "cells")))
                continue
            default, value = self._setting(defined, parameter, default_source)
            settings[parameter] = repr(value)
            if repr(value) != repr(default):
                changed.append(parameter)
            if parameter in self._overrides and repr(value) != default_source:
                overrides[parameter] = value
        keys, function = self._planning.keys, "" if kind == "cells" else name
        code = keys.code(module, search)
        inputs = self._lesson.front_matter.inputs if kind == "cells" else None
        own = ingredients({f"setting {key}": repr(value) for key, value in overrides.items()})
        groups = (own, keys.of_definition(code, function), keys.of_runtime(kind))
        work = digest(module.name, name, inputs, [group.digest for group in groups])
        reaches = [parent.reach for parent in upstream.values()]
        place = relative_path(str(module.path), self._planning.course.root)
        is_own = kind == "cells" or not defined.shared
        return Node(
            id=digest(place, work, [parent.id for parent in upstream.values()]),
            work=work,
            name=name,
            kind=kind,
            label=f"{self._lesson.slug}.{name}" if is_own and self._lesson.slug else name,
            file=module.path,
            line=line,
            reach=Reach(
                {key: text for reach in reaches for key, text in reach.settings.items()} | settings,
                tuple(sorted({*changed, *(n for r in reaches for n in r.changed_settings)})),
                tuple(sorted({n for reach in reaches for n in reach.data_sets})),
                any(reach.practice for reach in reaches),
            ),
            upstream=upstream,
            overrides=overrides,
            ingredients=groups,
            code=code,
            function=function,
            inputs=inputs,
        )

    def _cycle(self, names: tuple[str, ...]) -> CourseError:
        """The same fault wherever the cycle is entered, so that it is listed once."""
        start = names.index(min(names))
        cycle = " → ".join([*names[start:], *names[: start + 1]])
        definition, module, _ = self._scope[names[start]]
        message = f"these depend on each other in a cycle: {cycle}. Drop one parameter."
        return CourseError(Fault(module.path, definition.line, message))

    def _check_parameter(self, defined: Defined, parameter: str) -> None:
        data = self._planning.course.config.data
        found = self._scope.get(parameter)
        if parameter in data or (found and _can_take(defined, found)):
            return
        known = [name for name, other in self._scope.items() if _can_take(defined, other)]
        known = [name for name in known if name != defined.definition.name]
        message = (
            f'{defined.definition.name} takes "{parameter}", which is no fixture, experiment or '
            f"data set that it can see. {suggest(parameter, [*known, *data], 'It can take')} "
            "For a setting, give the parameter a default."
        )
        raise CourseError(Fault(defined.module.path, defined.definition.line, message))

    def _setting(self, defined: Defined, name: str, source: str) -> tuple[object, object]:
        """Its default and its value."""
        definition, module, search = defined
        planning = self._planning
        default = default_value(source, module, planning.modules, search)
        place = f"{short_path(module.path)}:{definition.line}"
        first_default, first_place = self.defaults.setdefault(name, (default, place))
        override = self._overrides.get(name)
        if name in self._scope or name in planning.course.config.data:
            problem = f'"{name}" has a default, yet also names a result. Drop it, or rename one.'
        elif first_default != default:
            problem = (
                f'the setting "{name}" has two defaults: {default!r} here and {first_default!r} '
                f"at {first_place}. Make them equal, or rename one."
            )
        elif override is None:
            return default, default
        else:
            for candidate in planning.overrides:
                if candidate.name == name and candidate.lesson in ("", override.lesson):
                    self.reached.add(str(candidate))
            try:
                return default, convert(override.value, default)
            except ValueError as wanted:
                problem = f"{override} does not fit the default, {default!r}. Give {wanted}."
        raise CourseError(Fault(module.path, definition.line, problem))

    def _data(self, data_set: DataSet) -> Node:
        planning = self._planning
        name, config = data_set.name, planning.course.config
        real_file = planning.data_sets.locate(data_set)
        reach = Reach({}, (), (name,), practice=real_file is None)
        work = digest(name, data_set.sha256)
        node = Node(work, work, name, "data", name, config.path, data_set.line, reach, {}, {})
        if real_file:
            return node._replace(data_file=real_file)
        module, function = self._simulator(data_set)
        code = planning.keys.code(module, (planning.course.shared,))
        groups = (planning.keys.of_definition(code, function), planning.keys.of_runtime("practice"))
        work = digest(name, data_set.practice, data_set.file, [group.digest for group in groups])
        return node._replace(
            id=work,
            work=work,
            kind="practice",
            label=f"practice data for {name}",
            ingredients=groups,
            code=code,
            function=function,
            data_file=Path(data_set.file),
        )

    def _simulator(self, data_set: DataSet) -> tuple[Module, str]:
        course = self._planning.course
        name, _, function = data_set.practice.partition(":")
        if module := self._planning.modules.find(name, (course.shared,)):
            return module, function
        advice = suggest(name, course.shared.modules, "The course's modules are")
        message = f'practice names no module "{name}". {advice}'
        raise CourseError(Fault(course.config.path, data_set.line, message))


def _can_take(taker: Defined, given: Defined) -> bool:
    sees_lesson = not taker.shared
    return given.definition.kind != "chart" and (given.shared or sees_lesson)
