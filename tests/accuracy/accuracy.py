"""Holds the model against measured hardware. `./dev accuracy` builds it and runs this.

The exit status is 1 if the model fails to run, or with --check if the manual claims other figures.
"""
import argparse
import concurrent.futures
import difflib
import functools
import os
import pathlib
import sys
from collections.abc import Callable, Iterable

import curves
import launches
import page
import tables
from model import HERE, Failure, measured
from tables import Item

ROOT = HERE.parents[1]
PAGE = ROOT / "build/accuracy.html"


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev accuracy", description=f"Hold the model against hardware, and write {PAGE}.")
    parser.add_argument("--quick", action="store_true", help="only the small launches")
    parser.add_argument("--program", type=pathlib.Path, default=ROOT / "build/sectorlab")
    parser.add_argument("--manual", type=pathlib.Path, default=ROOT / "docs/validation/accuracy.md")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true",
                        help="write nothing, and fail if the manual has other figures")
    action.add_argument("--update", action="store_true", help="put the figures in the manual too")
    return parser.parse_args()


def do(job: Callable[[], Item]) -> Item:
    return job()


def run_all(what: str, jobs: Iterable[Callable[[], Item]]) -> list[Item]:
    print(f"accuracy: running the {what}", file=sys.stderr)
    with concurrent.futures.ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(do, jobs))


def run_launches(program: pathlib.Path, only_quick: bool) -> list[launches.Launch]:
    return run_all("launches", [
        functools.partial(run, program, row)
        for name, run in [("launches", launches.run_launch), ("a4000", launches.run_on_a4000)]
        for row in measured(name) if not only_quick or launches.is_quick(row)])


def main() -> int:
    arguments = read_arguments()
    try:
        results = run_launches(arguments.program, arguments.quick)
        points = [] if arguments.quick else run_all("curves", curves.experiments(arguments.program))
    except Failure as failure:
        print(f"accuracy: {failure}", file=sys.stderr)
        return 1
    summaries = [] if arguments.quick else [tables.generations(results), tables.curves(points)]
    listed = [each for each in results if each.group != launches.A4000]
    found = [*summaries, tables.each_launch(listed, not arguments.quick)]
    claimed = arguments.manual.read_text().splitlines()
    updated = functools.reduce(tables.with_table, found, claimed)
    if arguments.check:
        print(*difflib.unified_diff(claimed, updated, "claimed", "measured", n=0, lineterm=""),
              sep="\n")
        return int(updated != claimed)
    if arguments.update:
        arguments.manual.write_text("\n".join([*updated, ""]))
    PAGE.parent.mkdir(exist_ok=True)
    PAGE.write_text(page.render(summaries, results, points))
    print(*functools.reduce(tables.with_table, found, list[str]()), "", f"The page is {PAGE}",
          sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
