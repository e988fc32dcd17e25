"""The speed of whole simulations. A docstring is the group's help."""
import contextlib
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator

import measure
import table
from inputs import Inputs
from measure import kernels_of, ratios, side_by_side
from table import duration, figure, versus

WORKLOADS = [("add", 2_000_000), ("transpose", 1024), ("gather", 262_144)]
GPUS = ["rtx3060m", "rtx4090", "h100"]


def runs_on(inputs: Inputs, gpu: str) -> Iterator[tuple[str, measure.Command]]:
    for kernel, size in WORKLOADS:
        yield f"{kernel} {size} on {gpu}", inputs.run(kernel, "-D", f"size={size}", "--gpu", gpu)


def sectors(inputs: Inputs, rounds: int) -> None:
    """sectors a second, and memory, for a few workloads and GPUs"""
    table.section("sectors: millions of sectors that the warps ask for, a second",
                  "Beside the time is the peak memory.")
    for gpu in GPUS:
        for name, run in runs_on(inputs, gpu):
            millions = sum(sum(kernel["sectors"].values()) for kernel in kernels_of(run)) / 1e6
            times, peaks_mb = zip(*(measure.with_memory(run, inputs.scratch)
                                    for _ in range(rounds)))
            table.row(name, f"{duration(times)}, {figure(statistics.median(peaks_mb))} MB",
                      [millions / seconds for seconds in times])


def threads(inputs: Inputs, rounds: int) -> None:
    """one thread against more, up to one for each core"""
    table.section("threads: the time on one thread / on more")
    cores = len(os.sched_getaffinity(0))
    counts = sorted({min(2**power, cores) for power in range(cores.bit_length() + 1)})
    if cores == 1:
        table.skip("there is only one core.")
        return
    for name, run in runs_on(inputs, "rtx4090"):
        runs = [[*run, "--threads", str(count)] for count in counts]
        measure.require_same("counters", map(kernels_of, runs))
        one, *others = side_by_side(rounds, *runs)
        for count, times in zip(counts[1:], others):
            table.row(f"{name}, {count} threads", versus(one, times), ratios(one, times))


@contextlib.contextmanager
def busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def busy(inputs: Inputs, rounds: int) -> None:
    """the default threads against one, while another process keeps a core busy"""
    table.section("busy: beside a busy process, the time on the default threads / on one")
    runs = [*runs_on(inputs, "rtx4090"),
            (f"a trace of {inputs.add_trace.name}", inputs.run(inputs.add_trace.folder))]
    with busy_process():
        for name, run in runs:
            usual, one = side_by_side(rounds, run, [*run, "--threads", "1"])
            table.row(name, versus(usual, one), ratios(usual, one))
