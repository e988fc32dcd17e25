"""Checks the includes of C and C++ files, for `./dev lint`: includes.py FILE...

Run it at the top of the tree. It refuses an include that points the wrong way between folders, and
a cycle of includes between files. The exit status is 1 if it finds either.
"""
import graphlib
import os
import pathlib
import re
import sys
from collections.abc import Iterator

# What each folder may include besides itself. docs/internals/architecture.md has the same table.
MAY_USE: dict[str, list[str]] = {
    "tlm/util": [],
    "tlm": ["tlm/util"],
    "models": ["tlm/util", "tlm"],
    "waves": ["tlm/util", "tlm"],
    "bridges": ["tlm/util", "tlm", "models", "waves"],
    "lab": ["tlm/util", "tlm", "models", "waves", "bridges"],
    "tests": ["tlm/util", "tlm", "models", "waves", "bridges", "lab"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def folder_of(file: str) -> str:
    return "tlm/util" if file.startswith("tlm/util/") else file.split("/")[0]


def includes_of(file: str) -> Iterator[tuple[int, str]]:
    """The line and the path of each include that names a file of this tree."""
    lines = pathlib.Path(file).read_text(encoding="utf-8").split("\n")
    for number, line in enumerate(lines, 1):
        if found := INCLUDE.match(line):
            places = (os.path.join(os.path.dirname(file), found[1]), found[1])
            if path := next(filter(os.path.isfile, places), None):
                yield number, os.path.relpath(path)


def faults_in(files: list[str]) -> Iterator[str]:
    order: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for file in files:
        for line, included in includes_of(file):
            order.add(included, file)
            user, used = folder_of(file), folder_of(included)
            if used != user and used not in MAY_USE.get(user, []):
                yield f"{file}:{line}: {user}/ may not include {included}"
    try:
        order.prepare()
    except graphlib.CycleError as cycle:
        yield "a cycle of includes: " + " -> ".join(cycle.args[1])


if __name__ == "__main__":
    faults = list(faults_in([os.path.relpath(file) for file in sys.argv[1:]]))
    sys.exit("\n".join(faults) or None)
