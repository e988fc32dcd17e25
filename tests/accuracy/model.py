"""Running the model, and reading the tables of measured figures."""
import csv
import json
import pathlib
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
Row = dict[str, str]
Json = dict[str, Any]


class Failure(Exception):
    """The model did not run."""


def measured(name: str) -> list[Row]:
    with open(HERE / "measured" / f"{name}.csv", newline="") as table:
        return list(csv.DictReader(table))


def assignments(flag: str, values: Mapping[str, object]) -> list[str]:
    return [word for key, value in values.items() for word in (flag, f"{key}={value}")]


def run(program: pathlib.Path, arguments: Sequence[object]) -> Json:
    """The result of `sectorlab run`. Runs go side by side, so each has one thread."""
    command = [str(program), "run", *map(str, arguments), "--threads", "1", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{' '.join(command)}: {done.stderr.strip()}")
    result: Json = json.loads(done.stdout)
    return result
