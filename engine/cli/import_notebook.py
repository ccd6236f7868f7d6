"""`import`: turn a Jupyter notebook into a lesson."""

import argparse
from pathlib import Path

from engine.build.workspace import faults_for_os_errors
from engine.cli.arguments import add_course, course_folder
from engine.exchange.importers.jupyter.convert import import_notebook
from engine.faults import short_path


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notebook", type=Path, metavar="NOTEBOOK", help="an .ipynb file")
    parser.add_argument("--name", help="the lesson's name (the notebook's)")
    add_course(parser)


def run(arguments: argparse.Namespace) -> int:
    course = course_folder(arguments)
    with faults_for_os_errors(course):
        folder, notes = import_notebook(arguments.notebook, course, arguments.name)
    for note in notes:
        print(note)
    print(f"Wrote {short_path(folder / 'lesson.md')}. Nothing has run: read it, then `build`.")
    return 0
