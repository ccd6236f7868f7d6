"""Follow the variables from fence to fence, so that prose can quote each as it stood.

Looking at all of them after every fence would cost fences times variables. So a fence is followed
by a look at those that it names or binds, and at the ones used last, which it may have changed
through another name. An older one that proves to have changed can't be quoted in between.
"""

import contextlib
import itertools
import pickle
import re
import types
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from engine.run.plain import Unquotable
from engine.run.worker.encoding import Encoder, RepeatedLabel

MOST_QUOTABLE_VALUES = 20_000
_RECENT = 40
_NAME = re.compile(r"[^\W\d]\w*")
_CODE = types.ModuleType | types.FunctionType | type
_UNCHANGING = (bool, int, float, str, type(None))
_ABSENT = object()


def names_reached(names: Iterable[str], namespace: Mapping[str, Any]) -> list[str]:
    """These variables, and those that their functions and methods name."""
    found = dict.fromkeys(name for name in names if name in namespace)
    waiting, seen = [namespace[name] for name in found], set()
    for value in waiting:
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, types.CodeType):
            new = [name for name in value.co_names if name in namespace and name not in found]
            found |= dict.fromkeys(new)
            waiting += [*value.co_consts, *(namespace[name] for name in new)]
        elif isinstance(value, types.FunctionType):
            waiting += [value.__code__] if value.__globals__ is namespace else []
            waiting += vars(value).values()
        elif isinstance(value, type):
            waiting += [*vars(value).values(), *value.__bases__] * (value.__module__ == "__main__")
        elif isinstance(value, property):
            waiting.append(value.fget)
        else:
            waiting.append(type(value))
    return list(found)


@dataclass
class _Seen:
    identity: tuple[int, type]
    """Not the value itself, which `del` must be able to free."""
    step: int
    """The last at which this was known to hold."""
    pickled: bytes | None
    plain: bytes


class History:
    def __init__(self, namespace: dict[str, Any], of_the_shell: Mapping[str, Any]) -> None:
        self._namespace, self._of_the_shell = namespace, of_the_shell
        self._seen: dict[str, _Seen] = {}
        self._mutable: dict[str, None] = {}
        """Those that can be quoted and can change in place, the one used last at the end."""
        self._steps: list[dict[str, Any]] = [{}]
        self._look_at(self._rebound())

    @contextlib.contextmanager
    def step(self, code: str) -> Iterator[dict[str, Any]]:
        """Around a fence. Gives the variables that it changed, which are complete at `close`."""
        words = list(dict.fromkeys(_NAME.findall(code)))
        named = names_reached(words, self._namespace)
        self._look_at(self._behind(named))
        self._steps.append({})
        yield self._steps[-1]
        used = [*named, *names_reached(words, self._namespace), *self._rebound()]
        recent = list(itertools.islice(reversed(self._mutable), _RECENT))
        self._look_at(dict.fromkeys([*used, *recent]))
        for name in used:
            if name in self._mutable:
                self._mutable[name] = self._mutable.pop(name)

    def replaced(self) -> None:
        """Notes variables that were replaced between fences, by no code of the lesson's."""
        self._steps.append({})
        self._look_at(self._rebound())

    @property
    def length(self) -> int:
        return len(self._steps)

    def go_back(self, length: int) -> None:
        """What later steps changed is looked at anew, after the next one."""
        for name in {name for step in self._steps[length:] for name in step}:
            self._seen.pop(name, None)
            self._mutable.pop(name, None)
        del self._steps[length:]
        for seen in self._seen.values():
            seen.step = min(seen.step, length - 1)

    def close(self) -> None:
        self._look_at(self._behind(self._mutable))

    def _behind(self, names: Iterable[str]) -> list[str]:
        now = len(self._steps) - 1
        return [name for name in names if name in self._mutable and self._seen[name].step < now]

    def _rebound(self) -> list[str]:
        namespace, seen = self._namespace, self._seen
        names = [n for n in seen if _identity(namespace.get(n, _ABSENT)) != seen[n].identity]
        return names + sorted(n for n in namespace.keys() - seen.keys() if n[:1] != "_")

    def _look_at(self, names: Iterable[str]) -> None:
        now = len(self._steps) - 1
        for name in (name for name in names if name[:1] != "_"):
            value, was = self._namespace.get(name, _ABSENT), self._seen.get(name)
            identity = _identity(value)
            same_object = was is not None and was.identity == identity
            if was and same_object and was.pickled and was.pickled == _pickled(value):
                was.step = now
                continue
            is_code = isinstance(value, _CODE) or value is self._of_the_shell.get(name, _ABSENT)
            if is_code and (was is None or same_object):
                self._seen[name] = was or _Seen(identity, now, None, b"")
                continue
            plain = _plain(name, value)
            quotable = not isinstance(plain, Unquotable)
            seen = _Seen(identity, now, _pickled(value) if quotable else None, pickle.dumps(plain))
            if was is None or was.plain != seen.plain:
                self._steps[now][name] = plain
                if was and same_object and name in self._mutable and was.step + 1 < now:
                    self._steps[was.step + 1][name] = Unquotable(
                        f"{name} was changed through another name, so its value here is not "
                        f"known. Name it in the fence above, as with a last line `{name};`."
                    )
            self._seen[name] = seen
            if quotable and type(value) not in _UNCHANGING:
                self._mutable[name] = None
            else:
                self._mutable.pop(name, None)


def _identity(value: object) -> tuple[int, type]:
    return id(value), type(value)


def _plain(name: str, value: object) -> Any:
    if value is _ABSENT:
        return Unquotable(f"a fence has deleted {name}. Quote it above that fence, or keep it.")
    try:
        return Encoder(MOST_QUOTABLE_VALUES).plain(value, name)
    except RepeatedLabel as error:
        return Unquotable(str(error))
    except Exception:  # Only quoting it is a fault.
        return Unquotable(
            f"{name} ({type(value).__name__}) is too large or not plain data. "
            "Compute the number in the fence, and quote that variable."
        )


def _pickled(value: object) -> bytes | None:
    """Far quicker than the plain form, for telling that nothing changed."""
    with contextlib.suppress(Exception):
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return None
