"""`import`: turn notebooks, Markdown or a whole course of another tool into lessons."""

import argparse
from pathlib import Path

from engine.build.workspace import faults_for_os_errors
from engine.cli.arguments import add_course, course_folder
from engine.exchange.importers.course import import_paths
from engine.faults import CourseError, Fault, raise_faults, short_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="an .ipynb, .md, .qmd or Jupytext .py file, or the folder of a course",
    )
    parser.add_argument("--name", help="the lesson's name, if there is one file (the file's)")
    parser.add_argument(
        "--download-pictures",
        action="store_true",
        help="save the pictures that pages show from other hosts (they become links)",
    )
    add_course(parser)


def run(arguments: argparse.Namespace) -> int:
    course, paths = course_folder(arguments), arguments.paths
    if arguments.name is not None and (len(paths) > 1 or paths[0].is_dir()):
        raise CourseError(Fault(None, 0, "--name names one lesson. Give one file, or drop it."))
    with faults_for_os_errors(course):
        summary = import_paths(
            paths, course, arguments.name, download_pictures=arguments.download_pictures
        )
    for note in summary.notes():
        print(note)
    if written := summary.written:
        what = (
            short_path(written[0])
            if len(written) == 1
            else f"{len(written)} pages in {short_path(course)}"
        )
        print(
            f"Wrote {what}. Nothing has run, and no saved output was kept: read it, then `build`."
        )
    raise_faults(summary.faults)
    return 0
