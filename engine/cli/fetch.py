"""`fetch`: download the course's data sets."""

import argparse

from engine.build.workspace import Workspace, in_workspace
from engine.cli.arguments import add_course, course_folder
from engine.cli.console import Console
from engine.faults import CourseError, raise_faults
from engine.options import Options
from engine.run.datasets import shown_address


def configure(parser: argparse.ArgumentParser) -> None:
    add_course(parser)


def run(arguments: argparse.Namespace) -> int:
    in_workspace(Options(course_folder(arguments)), Console(), _fetch)
    return 0


def _fetch(workspace: Workspace) -> None:
    if not workspace.config.data:
        print("This course has no data sets.")
    for data_set in workspace.config.data.values():
        try:
            path = workspace.data_sets.real_file(data_set)
            if path is None:
                raise workspace.data_sets.missing(data_set, f"from {shown_address(data_set)}")
            print(f"{data_set.name}: {path}")
        except CourseError as error:
            workspace.faults += error.faults
    raise_faults(workspace.faults)
