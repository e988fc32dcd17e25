"""Microbenchmark curves. A point is a long run less a short one, so the launch's cost cancels."""
import dataclasses
import functools
import pathlib
from collections.abc import Callable, Iterator

from model import HERE, Row, assignments, measured, run

STREAM_ARRAYS = {"fill": 1, "read": 1, "scale": 2, "triad": 4}  # in stream.kernel's order of kinds
DOUBLE_BYTES = 8


@dataclasses.dataclass(frozen=True)
class Point:
    curve: str
    unit: str
    gpu: str
    name: str
    hardware: float
    model: float

    @property
    def error(self) -> float:
        return self.model / self.hardware - 1


def stride(program: pathlib.Path, row: Row) -> Point:
    def cycles(trips: int) -> int:
        defines = assignments("-D", {"stride": row["stride"], "iters": trips})
        result = run(program, [HERE / "curves/strides.kernel", "--gpu", row["gpu"], *defines])
        return int(result["kernels"][0]["cycles"])

    short, long, loads_a_trip = 4, 12, 32 * 8
    return Point("L1 strides", "cycles a load", row["gpu"], f"stride {row['stride']}",
                 float(row["cycles"]),
                 (cycles(long) - cycles(short)) / ((long - short) * loads_a_trip))


def latency(program: pathlib.Path, row: Row) -> Point:
    lines = round(float(row["kib"]) * 1024 / 128)
    short, long = (lines, 3 * lines) if lines < 20_000 else (1, 20_001)
    _warming, first, second = run(program, [
        HERE / "curves/latency.kernel", "--gpu", row["gpu"], "--cache-control", "none",
        *assignments("-D", {"size": lines, "short": short, "long": long}),
        *assignments("--set", {"sm.blocks": 1, "clock.sm_mhz": row["sm_mhz"]})])["kernels"]
    return Point(f"{row['level']} latency", "cycles a hop", row["gpu"], f"{row['kib']} KiB",
                 float(row["cycles"]), (second["cycles"] - first["cycles"]) / (long - short))


def stream(program: pathlib.Path, row: Row, kind: str) -> Point:
    threads, resident = int(row["threads"]), int(row["blocks_per_sm"])
    defines = {"kind": list(STREAM_ARRAYS).index(kind), "threads": threads}
    settings = {"sm.blocks": resident, "clock.sm_mhz": int(row["sm_mhz"])}
    if row["level"] == "DRAM":
        settings["l2.sets"] = 16  # so that a short run reaches steady write-backs
        wanted_threads = 400_000
    else:
        # Off a multiple of the grid, so that an SM does not meet its own data again in L1.
        defines["length"] = int(row["two_arrays_kib"]) * 1024 // (2 * DOUBLE_BYTES) + 33
        wanted_threads = 300_000

    def microseconds(blocks: int) -> float:
        result = run(program, [HERE / "curves/stream.kernel", "--gpu", row["gpu"],
                               *assignments("-D", {**defines, "blocks": blocks}),
                               *assignments("--set", settings)])
        return float(result["kernels"][0]["cycles"] / result["sm_mhz"])

    wave = int(row["sms"]) * resident  # the blocks that run at once
    short = wave * min(max(wanted_threads // (wave * threads), 3), 60)
    long = 2 * (short + wave)
    moved_bytes = STREAM_ARRAYS[kind] * DOUBLE_BYTES * threads * (long - short)
    return Point(f"{row['level']} streams", "GB/s", row["gpu"], f"{kind}, {resident} x {threads}",
                 float(row[kind]), moved_bytes / (microseconds(long) - microseconds(short)) / 1e3)


def experiments(program: pathlib.Path) -> Iterator[Callable[[], Point]]:
    for row in measured("strides"):
        yield functools.partial(stride, program, row)
    for row in measured("latency"):
        yield functools.partial(latency, program, row)
    for row in measured("streams"):
        for kind in STREAM_ARRAYS:
            yield functools.partial(stream, program, row, kind)
