"""Choose the command, and turn what goes wrong into a message and an exit status."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys

from engine.faults import CourseError, suggest
from engine.resources import PACKAGE

# Only the command that is used gets imported, which keeps an unchanged build quick.
COMMANDS = {
    "build": ("build", "publish the site (the default command)"),
    "serve": ("serve", "preview on this machine, rebuilding and reloading on save"),
    "check": ("check", "check all that a build does, and typed numbers too; write no site"),
    "new": ("new", "start a course"),
    "new-lesson": ("new_lesson", "add a lesson"),
    "import": ("import_notebook", "turn notebooks or a whole course into lessons"),
    "diff": ("diff", "show what moved since the last publish"),
    "accept": ("accept", "rewrite chosen expected values"),
    "fetch": ("fetch", "download the course's data sets"),
    "report": ("report", "write an evaluation report on your own table"),
}
_MOST_FAULTS = 100


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    gc.set_threshold(100_000)  # A build makes little garbage, and imports make many objects.
    atexit.register(gc.freeze)  # Nor is there any point in collecting on the way out.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        return _run(words)
    except CourseError as error:
        for fault in error.faults[:_MOST_FAULTS]:
            print(fault, file=sys.stderr)
        if len(error.faults) > _MOST_FAULTS:
            print(f"… and {len(error.faults) - _MOST_FAULTS:,} more faults.", file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        if (error.name or "engine").startswith("engine"):
            raise
        print(_install_advice(str(error.name)), file=sys.stderr)
        return 1
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        print("Stopped. Finished work is kept for the next build.", file=sys.stderr)
        return 130


def _run(words: list[str]) -> int:
    named = bool(words) and not words[0].startswith("-")
    name, rest = (words[0], words[1:]) if named else ("build", words)
    program = "python build.py" if sys.argv[0].endswith("build.py") else "lessonproof"
    if name not in COMMANDS:
        advice = suggest(name, COMMANDS, "The commands are")
        print(f'{program}: no command named "{name}". {advice}', file=sys.stderr)
        return 2
    module_name, description = COMMANDS[name]
    commands = "\n".join(f"  {command:<12}{text}" for command, (_, text) in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"{program} {name}" if named else f"{program} [COMMAND]",
        description=description if named else f"commands:\n{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command = importlib.import_module(f"engine.cli.{module_name}")
    command.configure(parser)
    status: int = command.run(parser.parse_args(rest))
    return status


def _install_advice(missing: str) -> str:
    if (PACKAGE.parent / "constraints.txt").is_file():
        command = 'python -m pip install -c constraints.txt -e ".[ml,test]"'
        return f"{missing} is not installed. In {PACKAGE.parent}, run:\n\n    {command}\n"
    return (
        f'{missing} is not installed. Install Lessonproof again with its "ml" extra: add [ml] to '
        "its path or name in your pip install command."
    )
