"""Collect what a fence prints and displays, in the order that it happens."""

import codecs
import contextlib
import io
import os
import re
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from engine.run.worker.errors import AuthorError

MOST_PRINTED = 100_000
_DESCRIPTORS = {"stdout": 1, "stderr": 2}
_MOVES = re.compile("([\r\b])")


@dataclass
class Stream:
    name: str
    """`stdout`, `stderr` or `error`."""
    parts: list[str] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join(map(_overwritten, "".join(self.parts).split("\n")))


@dataclass
class Bundle:
    """The forms of one displayed value, by media type. `update_display` replaces them."""

    data: dict[str, Any]
    metadata: dict[str, Any]


class Recorder:
    """Gets what Python, native code and other programs print."""

    def __init__(self) -> None:
        self._outputs: list[Stream | Bundle] = []
        self._by_id: dict[str, list[Bundle]] = {}
        self._clear_at_next = False
        self._printed = 0
        self._lock = threading.RLock()
        self._files: dict[str, tuple[io.FileIO, codecs.IncrementalDecoder]] = {}

    @contextlib.contextmanager
    def recording(self, folder: str) -> Iterator[None]:
        streams = sys.stdout, sys.stderr
        descriptors = {number: os.dup(number) for number in _DESCRIPTORS.values()}
        for name in _DESCRIPTORS:
            path = os.path.join(folder, name)
            with open(path, "ab") as file:
                os.dup2(file.fileno(), _DESCRIPTORS[name])
            decoder = codecs.getincrementaldecoder("utf-8")("replace")
            self._files[name] = io.FileIO(path), decoder
        sys.stdout, sys.stderr = _Writer(self, "stdout"), _Writer(self, "stderr")
        try:
            yield
        finally:
            sys.stdout, sys.stderr = streams
            for number, copy in descriptors.items():
                os.dup2(copy, number)
                os.close(copy)
            for reader, _decoder in self._files.values():
                reader.close()

    def write(self, name: str, text: str) -> None:
        with self._lock:
            self._read_descriptors()
            self._add_text(name, text)
            if self._printed > 2 * MOST_PRINTED:
                self.check_length()

    def display(self, bundle: Bundle, display_id: str | None, *, update: bool) -> None:
        with self._lock:
            self._read_descriptors()
            same = self._by_id.setdefault(display_id, []) if display_id else []
            for earlier in same:
                earlier.data, earlier.metadata = bundle.data, bundle.metadata
            if not update:
                same.append(bundle)
                self._add(bundle)

    def clear(self, *, wait: bool) -> None:
        with self._lock:
            self._read_descriptors()
            self._clear_at_next = wait
            if not wait:
                self._outputs, self._printed = [], 0

    def check_length(self) -> None:
        """What a progress bar has written over does not count."""
        with self._lock:
            self._read_descriptors()
            streams = [output for output in self._outputs if isinstance(output, Stream)]
            for stream in streams:
                last_line = "".join(stream.parts).rpartition("\n")[2]
                stream.parts = [stream.text(), "\r" * last_line.endswith("\r")]
            self._printed = sum(len(stream.parts[0]) for stream in streams)
            if self._printed > MOST_PRINTED:
                self._outputs, self._printed = [], 0
                raise AuthorError(
                    f"this fence prints over {MOST_PRINTED:,} characters. Print less."
                )

    def take(self) -> list[Stream | Bundle]:
        with self._lock:
            outputs = self._outputs
            self._outputs, self._printed, self._clear_at_next = [], 0, False
            return outputs

    def _read_descriptors(self) -> None:
        for name, (file, decoder) in self._files.items():
            if not file.closed and (written := file.readall()):
                self._add_text(name, decoder.decode(written))

    def _add_text(self, name: str, text: str) -> None:
        if not text:
            return
        last = self._outputs[-1] if self._outputs and not self._clear_at_next else None
        if isinstance(last, Stream) and last.name == name:
            last.parts.append(text)
        else:
            self._add(Stream(name, [text]))
        self._printed += len(text)

    def _add(self, output: Stream | Bundle) -> None:
        if self._clear_at_next:
            self._outputs, self._printed, self._clear_at_next = [], 0, False
        self._outputs.append(output)


class _Writer(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, recorder: Recorder, name: str) -> None:
        self.name, self._recorder, self._process = name, recorder, os.getpid()

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if os.getpid() == self._process:
            self._recorder.write(self.name, text)
        else:
            os.write(self.fileno(), text.encode("utf-8", "replace"))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return _DESCRIPTORS[self.name]


def _overwritten(line: str) -> str:
    """As a terminal leaves it after carriage returns and backspaces."""
    if "\x1b" in line:  # Colour codes take no room, so columns can't be counted.
        line = line.rstrip("\r").rpartition("\r")[2]
    shown, column = "", 0
    for part in _MOVES.split(line):
        if part == "\r":
            column = 0
        elif part == "\b":
            column = max(0, column - 1)
            shown = shown[:column] + shown[column + 1 :]
        else:
            shown = shown[:column] + part + shown[column + len(part) :]
            column += len(part)
    return shown
