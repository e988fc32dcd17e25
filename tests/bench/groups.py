"""What each part costs, a function for each group of rows. A docstring is the group's help."""
import json
import math
import shutil
import statistics

import measure
import table
from inputs import Inputs, progress
from measure import kernels_of, ratios, side_by_side
from table import duration, figure, versus


def fast(inputs: Inputs, rounds: int) -> None:
    """fast mode against timed mode"""
    table.section("fast: timed mode's time / fast mode's")
    for trace in inputs.traces:
        timed, quick = side_by_side(rounds, inputs.run(trace.folder),
                                    inputs.run(trace.folder, "--mode", "fast"))
        table.row(trace.name, versus(timed, quick), ratios(timed, quick))


def parse(inputs: Inputs, rounds: int) -> None:
    """megabytes of trace text a second"""
    table.section("parse: megabytes a second that one thread parses and validates")
    for trace in inputs.traces:
        parser = inputs.program("parse", trace.folder)
        kernels = kernels_of(inputs.run(trace.folder, "--mode", "fast"))
        measure.require_same("instructions", [int(measure.run(parser).output),
                                              sum(each["warp_instructions"] for each in kernels)])
        [times] = side_by_side(rounds, parser)
        megabytes = trace.size_bytes / 1e6
        table.row(f"{trace.name}, {megabytes:.0f} MB", duration(times),
                  [megabytes / seconds for seconds in times])


def xz(inputs: Inputs, rounds: int) -> None:
    """an xz trace against the slower of decoding and simulating"""
    table.section("xz: the time of a run on an xz trace / the slower of `xz -dc` and a plain run")
    for trace in inputs.traces:
        packed = inputs.compressed(trace)
        runs = inputs.run(packed.folder), inputs.run(trace.folder)
        measure.require_same("counters", map(kernels_of, runs))
        both, plain, decoding = side_by_side(rounds, *runs, ["xz", "-dc", *packed.files])
        slower = max(plain, decoding, key=statistics.median)
        table.row(f"{trace.name} / {'plain run' if slower is plain else 'xz -dc'}",
                  versus(both, slower), ratios(both, slower))


def lockstep(inputs: Inputs, rounds: int) -> None:
    """all three blocks in lockstep against the reference models alone"""
    table.section("lockstep: the time with all three blocks in lockstep / in C alone")
    plain = inputs.run(inputs.add_trace.folder, "--gpu", "a4000")
    paired = [*plain, "--cosim", "lockstep", "--failure-files", inputs.scratch / "failure"]
    result = json.loads(measure.run(paired).output)
    measure.require_same("counters", [result["kernels"], kernels_of(plain)])
    if not all(result["cosim"][block]["compared"] for block in ("merge", "arbiter", "hash")):
        raise measure.Failure("a block in lockstep was never compared")
    both, alone = side_by_side(rounds, paired, plain)
    table.row("add 1000000 on a4000", versus(both, alone), ratios(both, alone))


def kernel(inputs: Inputs, rounds: int) -> None:
    """the event kernel against Accellera SystemC"""
    table.section("kernel: SystemC's time / our event kernel's, for the same model")
    if not (inputs.build / "bench" / "kernel_systemc").exists():
        table.skip("pkg-config did not find SystemC when the build was configured.")
        return
    for what, model, width, count in [("a notification, 1 pending", "notify", 1, 4_000_000),
                                      ("a notification, 64 pending", "notify", 64, 4_000_000),
                                      ("a round trip, 1 outstanding", "trips", 1, 1_000_000),
                                      ("a round trip, 64 outstanding", "trips", 64, 1_000_000)]:
        arguments = [model, str(width), str(count)]
        queues = ["get", "callback"] if model == "trips" else ["get"]
        ours, *styles = measure.self_timed(
            rounds, inputs.program("kernel", *arguments),
            *(inputs.program("kernel_systemc", *arguments, queue) for queue in queues))
        theirs = min(styles, key=statistics.median)
        table.row(what, versus(each_of(count, theirs), each_of(count, ours)), ratios(theirs, ours))


def each_of(count: int, seconds: list[float]) -> list[float]:
    return [total / count for total in seconds]


def bridge(inputs: Inputs, rounds: int) -> None:
    """the Verilator bridge against a bare loop"""
    table.section("bridge: the time of a tick through the bridge / in a bare Verilator loop")
    for block, cycles in [("merge", 500_000), ("arbiter", 2_000_000), ("hash", 2_000_000)]:
        bridged, bare = measure.self_timed(
            rounds, *(inputs.program("bridge", block, way, str(cycles))
                      for way in ("bridged", "bare")))
        table.row(block, versus(each_of(cycles, bridged), each_of(cycles, bare)),
                  ratios(bridged, bare))


def waves(inputs: Inputs, rounds: int) -> None:
    """a run with a waveform of 10,000 cycles against one without"""
    table.section("waves: the time with a waveform of all ports for 10,000 cycles / without")

    def plain(size: int) -> measure.Command:
        return inputs.run("add", "-D", f"size={size}", "--gpu", "a4000")

    # A longer run would hide the cost, so the kernel is sized to take just over a second.
    [trials] = side_by_side(3, plain(2_000_000))
    size = 100_000 * math.ceil(20 * 1.05 / min(trials))
    dumping = [*plain(size), "--waves", inputs.scratch / "bench.fst", "--waves-window",
               "10000:20000"]
    measure.require_same("counters", map(kernels_of, [dumping, plain(size)]))
    with_waves, without = side_by_side(rounds, dumping, plain(size))
    table.row(f"add {size} on a4000", versus(with_waves, without), ratios(with_waves, without))


def startup(inputs: Inputs, rounds: int) -> None:
    """the whole time of a tiny run on the largest GPU"""
    table.section("startup: milliseconds for the whole process")
    [times] = side_by_side(4 * rounds, inputs.run("add", "-D", "size=32", "--gpu", "rtx4090"))
    table.row("add 32 on rtx4090", "", [1e3 * seconds for seconds in times])


def scaling(inputs: Inputs, rounds: int) -> None:
    """ten times the trace, in time and memory"""
    table.section("scaling: one kernel's trace of add 5000000 / of add 500000")
    runs = [inputs.run(inputs.own_trace("add", size).folder) for size in (5_000_000, 500_000)]
    turns = [measure.with_memory(run, inputs.scratch) for run in runs * rounds]
    seconds, peaks_mb = [time for time, _ in turns], [peak for _, peak in turns]
    long, short, long_mb, short_mb = seconds[::2], seconds[1::2], peaks_mb[::2], peaks_mb[1::2]
    table.row("time", versus(long, short), ratios(long, short))
    peaks = " / ".join(f"{figure(statistics.median(each))} MB" for each in (long_mb, short_mb))
    table.row("peak memory (5% is noise)", peaks, ratios(long_mb, short_mb))


def huge(inputs: Inputs, _rounds: int) -> None:
    """memory on one kernel of 5 GB, which takes minutes and is deleted afterwards"""
    table.section("huge: peak megabytes on a .traceg of one kernel")
    wanted_bytes, sample_size = 5e9, 500_000
    if shutil.disk_usage(inputs.scratch).free < 1.2 * wanted_bytes:
        table.skip(f"it needs 6 GB in {inputs.scratch.parent}.")
        return
    size = math.ceil(wanted_bytes / inputs.own_trace("add", sample_size).size_bytes) * sample_size
    trace = inputs.write_trace(inputs.scratch / "huge", "add", size)
    progress(f"running {trace.name}")
    seconds, peak_mb = measure.with_memory(inputs.run(trace.folder), inputs.scratch)
    table.row(f"{trace.name}, {trace.size_bytes / 1e9:.2f} GB", duration([seconds]), [peak_mb])
    shutil.rmtree(trace.folder)
