"""`report`: the course's experiments on the user's own table."""

import argparse
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from engine.build.pipeline import build
from engine.cli.console import Console
from engine.faults import CourseError, Fault, short_path
from engine.ml.audit.question import Question
from engine.ml.tables.options import ReadOptions, add_read_options, read_options
from engine.options import Options
from engine.publish.manifest import read_manifest
from engine.report.course_folder import write_editable, write_throwaway

if TYPE_CHECKING:
    from engine.ml.audit.study import Study

_MOST_SHOWN_ROWS = 1_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="a CSV, TSV, Excel or Parquet file")
    add("--target", required=True, metavar="COLUMN", help="the outcome to predict")
    add("--positive", metavar="LABEL", help="the class to find (1 or true, else the rarer)")
    add("--time", metavar="COLUMN", help="test on the latest rows, and show drift by period")
    add("--group", metavar="COLUMN", help="keep each group on one side of every split")
    add("--score", metavar="COLUMN", help="evaluate these predictions, and train nothing")
    for flag, meaning in [
        ("--keep", "use a column although it looks like a leak or an identifier"),
        ("--drop", "don't use a column"),
    ]:
        add(flag, action="append", default=[], metavar="COLUMN", help=f"{meaning}; may be repeated")
    add("--show-rows", type=_row_count, default=0, metavar="N", help="name the N best-scored rows")
    add("--seed", type=_seed, default=0, metavar="N", help="for another random split (0)")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--out", type=Path, default=Path("report"), metavar="DIR", help="the report's folder")
    where("--eject", type=Path, metavar="DIR", help="write a course to edit, instead of the report")
    add_read_options(parser)


def run(arguments: argparse.Namespace) -> int:
    question = Question(**{name: getattr(arguments, name) for name in Question.__annotations__})
    reading = read_options(arguments)
    if arguments.eject is not None:
        _eject(arguments.eject, arguments.table, reading, question)
        return 0
    out = arguments.out.resolve()
    if (site := read_manifest(out)) and site.kind != "report":  # before a long read
        message = "this is a course site, which a report never replaces. Name another --out."
        raise CourseError(Fault(out, 0, message))
    # The course and its cache hold rows, so they live in a private folder and only for this run.
    with tempfile.TemporaryDirectory(prefix="lessonproof-") as folder:
        course = Path(folder).resolve()
        write_throwaway(course, _study(arguments.table, reading, question))
        build(Options(course=course, out=out), _ReportConsole())
    holds = "names individual rows" if question.show_rows else "holds no rows or identifiers"
    print(f"The report {holds}. Open {short_path(out / 'index.html')}")
    return 0


class _ReportConsole(Console):
    """Nothing is ever cached here, so why each step ran is no news."""

    def say(self, message: str) -> None:
        if not message.startswith("ran "):
            super().say(message)


def _study(table: Path, reading: ReadOptions, question: Question) -> "Study":
    from engine.ml.audit.study import prepare_study
    from engine.ml.tables.reader import read_table

    try:
        study = prepare_study(read_table(table, reading, columns=question.columns), question)
    except ValueError as error:
        raise CourseError(Fault(table, 0, str(error))) from None
    for note in study.overview.notes:
        print(f"{note.column!r}: {note.text}" if note.column else note.text)
    target, used = study.overview.target, study.overview.used
    why = " (the rarer class; see --positive)" if target.chosen == "rarer" else ""
    print(f"Using {used.rows:,} rows, of which {used.positives:,} are {target.positive!r}{why}.")
    for suspect in study.overview.screening.giveaways:
        print(f"Suspected leak, {'kept' if suspect.kept else 'left out'}: {suspect.name!r}")
    if entity := study.overview.screening.entity:
        print(
            f"Rows with the same {entity!r} mostly share their outcome. If it stands for a person "
            f"or thing, the score is too good: run again with --group {shlex.quote(entity)}"
        )
    return study


def _eject(folder: Path, table: Path, reading: ReadOptions, question: Question) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise CourseError(Fault(folder, 0, "this is in use. Give --eject a new or empty folder."))
    study = _study(table, reading, question)
    try:
        copy = write_editable(folder, table, reading, study.question)
    except OSError as error:
        message = f"the course can't be written ({error.strerror}). Give --eject another folder."
        raise CourseError(Fault(folder, 0, message)) from None
    print(f"Wrote a course with a copy of your table, {copy}: share its report, not the course.")
    print(f"Build it with: lessonproof build --course {shlex.quote(str(folder))} --out report")


def _row_count(text: str) -> int:
    return _whole_number(text, _MOST_SHOWN_ROWS)


def _seed(text: str) -> int:
    return _whole_number(text, 2**32 - 1)


def _whole_number(text: str, most: int) -> int:
    if not text.isdecimal() or int(text) > most:
        raise argparse.ArgumentTypeError(f'give a whole number up to {most:,}, not "{text}"')
    return int(text)
