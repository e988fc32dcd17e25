"""Runs programs side by side, and takes their time and memory."""
import dataclasses
import json
import os
import pathlib
import subprocess
import time
from collections.abc import Iterable, Sequence
from typing import Any

Command = Sequence[str | pathlib.Path]


class Failure(Exception):
    """A program failed, or two that should have done the same work did not."""


@dataclasses.dataclass(frozen=True)
class Run:
    seconds: float
    output: str


def run(command: Command, folder: pathlib.Path | None = None, keep_output: bool = True) -> Run:
    """Runs a command to its end, and takes its wall time."""
    words = [os.fspath(word) for word in command]
    start = time.perf_counter()
    try:
        done = subprocess.run(words, cwd=folder, text=True, errors="replace", check=False,
                              stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL)
    except OSError as error:
        raise Failure(f"cannot run {words[0]}: {error.strerror}") from error
    seconds = time.perf_counter() - start
    if done.returncode:
        last_words = (done.stderr or done.stdout or "").strip().splitlines()[-8:]
        raise Failure("\n".join([f"exit status {done.returncode} from {' '.join(words)}",
                                 *last_words]))
    return Run(seconds, done.stdout or "")


def kernels_of(command: Command) -> list[dict[str, Any]]:
    kernels: list[dict[str, Any]] = json.loads(run(command).output)["kernels"]
    return kernels


def side_by_side(rounds: int, *commands: Command) -> list[list[float]]:
    """Each command's seconds in each round. They take turns, so that a slow spell hits all."""
    by_round = [[run(command, keep_output=False).seconds for command in commands]
                for _ in range(rounds)]
    return [list(times) for times in zip(*by_round)]


def self_timed(rounds: int, *commands: Command) -> list[list[float]]:
    """The same for programs that print a checksum, on which they must agree, and their seconds."""
    by_round = [[run(command).output.split() for command in commands] for _ in range(rounds)]
    require_same("checksums", (checksum for lines in by_round for checksum, _ in lines))
    return [[float(seconds) for _, seconds in lines] for lines in zip(*by_round)]


def with_memory(command: Command, scratch: pathlib.Path) -> tuple[float, float]:
    """Seconds and peak megabytes. GNU time starts it, since a child of ours has our own peak."""
    report = scratch / "peak"
    seconds = run(["time", "--format=%M", "--output", report, *command], keep_output=False).seconds
    return seconds, int(report.read_text()) * 1024 / 1e6


def require_same(what: str, results: Iterable[object]) -> None:
    first, *others = results
    if any(other != first for other in others):
        raise Failure(f"the two sides did different work: their {what} differ")


def ratios(above: Sequence[float], below: Sequence[float]) -> list[float]:
    return [a / b for a, b in zip(above, below, strict=True)]
