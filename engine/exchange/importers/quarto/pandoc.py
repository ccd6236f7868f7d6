"""Pandoc, the parser that Quarto itself uses, as one process for all of a course's files."""

import atexit
import functools
import json
import shutil
import subprocess
import threading
from typing import Any

MOST_SECONDS = 20
"""For one file. Pandoc's time doubles with each unclosed bracket in some texts."""

Element = dict[str, Any]
"""A node of Pandoc's tree: its type under `t`, and its content under `c`."""

# A lesson expands macros itself. Without native divs, HTML stays apart from `:::` blocks.
# A heading straight after a line of text would be text, and "## Answer" would then hide nothing.
_FORMAT = "markdown-latex_macros-native_divs-native_spans-task_lists-blank_before_header"
# The empty table is the list of files that the text may pull in.
_SERVER = """
for line in io.lines() do
  local text, format = table.unpack(pandoc.json.decode(line))
  local read, document = pcall(pandoc.read, text, format, nil, {})
  print(read and pandoc.write(document, 'json'):gsub('%s+$', '') .. ''
    or pandoc.json.encode(tostring(document)))
  io.flush()
end
""".replace("\n", " ")  # On one line, as Windows may pass it through a batch file.


def parse(text: str, *, is_notebook: bool = False) -> list[Element]:
    """Its blocks. Raises ValueError with the next step."""
    # Jupyter showed its author a list that starts straight after a line of text.
    form = _FORMAT + "+lists_without_preceding_blankline" * is_notebook
    process = _process()
    assert process.stdin is not None
    assert process.stdout is not None
    timer = threading.Timer(MOST_SECONDS, process.kill)
    timer.start()
    try:
        print(json.dumps([text, form]), file=process.stdin, flush=True)
        reply = process.stdout.readline()
    finally:
        timer.cancel()
    if not reply:
        _process.cache_clear()
        raise ValueError(
            f"Pandoc could not read this in {MOST_SECONDS} seconds. Look for unclosed brackets, "
            "or split the file."
        )
    document = json.loads(reply)
    if isinstance(document, str):
        raise ValueError(f"Pandoc can't read this: {' '.join(document.split())}. Correct it.")
    blocks: list[Element] = document["blocks"]
    return blocks


@functools.cache
def find_pandoc() -> tuple[str, ...]:
    """The command of one that is new enough, on its own or inside Quarto. Empty if none is."""
    for name, *words in (("pandoc",), ("quarto", "pandoc")):
        if program := shutil.which(name):
            trial = [program, *words, "lua", "-e", "assert(pandoc.json)"]
            if not subprocess.run(trial, stdin=subprocess.DEVNULL, capture_output=True).returncode:
                return program, *words
    return ()


@functools.cache
def _process() -> "subprocess.Popen[str]":
    command = [*find_pandoc(), "lua", "-e", _SERVER]
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8"
    )
    atexit.register(process.communicate)
    return process
