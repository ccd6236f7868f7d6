"""`build`: publish the site."""

import argparse

from engine.cli.arguments import add_build_options, build_options
from engine.store.replay import replay


def configure(parser: argparse.ArgumentParser) -> None:
    add_build_options(parser)
    parser.add_argument("--dry-run", action="store_true", help="list what would run, and why")
    meaning = "overwrite another course's site, a fuller site, or pages edited by hand"
    parser.add_argument("--replace", action="store_true", help=meaning)


def run(arguments: argparse.Namespace) -> int:
    options = build_options(arguments)._replace(replace=arguments.replace)
    if arguments.dry_run:
        from engine.build.dry_run import dry_run

        print(*dry_run(options), sep="\n")
        return 0
    summary = replay(options)
    if summary is None:
        from engine.build.pipeline import build
        from engine.cli.console import Console

        summary = build(options, Console())
    print(*summary, sep="\n")
    return 0
