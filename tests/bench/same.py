"""Checks that an optimisation has changed no result: `./dev same OLD_PROGRAM`.

Both programs run the built-in kernels on seeded random GPUs, and every figure under `kernels` that
the old program has must be equal. The exit status is 1 if any differs.
"""
import argparse
import json
import pathlib
import random
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parents[2]
GPUS = ["rtx3060m", "rtx3060m", "a4000", "rtx4090", "t4", "a100-claims"]
SIZES = {"add": 20000, "async_copy": 4096, "atomics": 2048, "byte_stores": 4096, "chase": 300,
         "copy": 32768, "gather": 4096, "matmul": 64, "spill": 1024, "stencil": 64,
         "strided": 4096, "transpose": 128, "transpose_naive": 64, "transpose_tiled": 64}
CACHE_VALUES = {
    "kind": "none lines sectored", "sets": "1 4", "ways": "1 2 24", "fill_bytes": "64",
    "write": "through back evict", "write_miss": "no-allocate allocate fetch lazy",
    "replacement": "lru fifo random three-age", "clean_at_lines": "0 1 2", "mshrs": "1 4",
    "mshr_requests": "1 2", "queue_depth": "1 2"}
VALUES = {f"{cache}.{key}": values
          for cache in ("l1", "l2") for key, values in CACHE_VALUES.items()}
VALUES |= {
    "sm.count": "1 5 70", "sm.schedulers": "1 2", "clock.l2_mhz": "700 1950",
    "clock.dram_mhz": "400 975", "memory.line_bytes": "32 64", "memory.page_bytes": "4096",
    "memory.placement": "random", "l1.prefetch_distance_bytes": "512", "l2.latency_cycles": "1 700",
    "merge.entries": "0 1 3 64", "merge.entry_bytes": "32 64", "merge.max_stores": "1 4",
    "merge.max_age_cycles": "0 7 900", "merge.pause_cycles": "1 9", "combine.entries": "2 8",
    "tlb.entries": "1 4", "crossbar.queue_depth": "1 3", "crossbar.response_queue_depth": "1 4",
    "crossbar.latency_cycles": "1 600", "arbiter.policy": "fixed oldest",
    "arbiter.busy_cycles": "1 3", "arbiter.retry_cycles": "5", "dram.controllers": "1 4",
    "dram.channels_per_controller": "2", "dram.banks": "4 64", "dram.bank_groups": "1 2",
    "dram.row_policy": "closed", "dram.refresh": "off bank", "dram.masked_writes": "no",
    "dram.queue_depth": "1 4", "dram.row_hit_limit": "0 2", "dram.timing.ccd_long": "0 8"}
FLAGS = ["--mode=fast", "--explain", "--check-data", "--cache-control=none"]
ABSENT = object()

Path = tuple[str | int, ...]
Figures = dict[Path, object]


def arguments_for(seed: int) -> list[str]:
    chance = random.Random(seed)
    kernel = chance.choice(sorted(SIZES))
    words = ["run", kernel, "-D", f"size={SIZES[kernel]}", "--gpu", chance.choice(GPUS)]
    for key in chance.sample(sorted(VALUES), chance.choice([0, 2, 5, 10, 16])):
        words += ["--set", f"{key}={chance.choice(VALUES[key].split())}"]
    return words + [flag for flag in FLAGS if chance.random() < 0.25]


def figures_in(value: object, path: Path = ()) -> Figures:
    """Each number and text of a JSON value, by its path. A list also gives its length."""
    figures: Figures = {}
    if isinstance(value, dict):
        children = list(value.items())
    elif isinstance(value, list):
        figures, children = {path: len(value)}, list(enumerate(value))
    else:
        return {path: value}
    for key, child in children:
        figures |= figures_in(child, (*path, key))
    return figures


def field_of(path: Path) -> Path:
    return tuple(key for key in path if isinstance(key, str))


def differences(olds: list[Figures], news: list[Figures]) -> list[list[Path]]:
    """For each run, the paths at which the two programs differ.

    A counter that is 0 is left out, so the old program has a field if any of its runs shows it.
    """
    known = {field_of(path) for old in olds for path in old}
    return [[path for path in old | new
             if field_of(path) in known and old.get(path, ABSENT) != new.get(path, ABSENT)]
            for old, new in zip(olds, news)]


def results_of(program: pathlib.Path, words: list[str]) -> Figures:
    """Only the exit status if there are no results: some random GPUs are refused."""
    done = subprocess.run([program, *words, "--format", "json"], capture_output=True, check=False)
    kernels = [] if done.returncode else json.loads(done.stdout)["kernels"]
    return figures_in({"status": done.returncode, "kernels": kernels})


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev same", description=__doc__)
    parser.add_argument("old", type=pathlib.Path, metavar="OLD_PROGRAM")
    parser.add_argument("--runs", type=int, default=300, metavar="N", help="default: 300")
    arguments = parser.parse_args()
    if not arguments.old.is_file():
        parser.error(f"there is no program {arguments.old}")
    runs = [arguments_for(seed) for seed in range(arguments.runs)]
    olds = [results_of(arguments.old.resolve(), words) for words in runs]
    news = [results_of(ROOT / "build" / "sectorlab", words) for words in runs]
    equal = differing = 0
    for words, old, paths in zip(runs, olds, differences(olds, news)):
        if paths:
            differing += 1
            print(f"differs in {'.'.join(map(str, paths[0]))}: sectorlab", *words)
        elif old[("status",)] == 0:
            equal += 1
    print(f"{equal} runs equal, {differing} differ, {arguments.runs - equal - differing} refused")
    return int(differing > 0 or equal == 0)


if __name__ == "__main__":
    sys.exit(main())
