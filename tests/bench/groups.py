"""The measurements, a function for each group of rows. A docstring is the group's help."""
import json
import math
import shutil
import statistics

import measure
from inputs import Inputs, progress
from measure import ratios, side_by_side
from table import Table, Target, duration, figure, versus


def kernels_of(command: measure.Command) -> list[dict[str, int]]:
    kernels: list[dict[str, int]] = json.loads(measure.run(command).output)["kernels"]
    return kernels


def fast(table: Table, inputs: Inputs, rounds: int) -> None:
    """fast mode against timed mode, and against only parsing"""
    table.section("fast: timed mode's time / fast mode's, or else fast mode's / only parsing's",
                  "A trace has met the target if either of its two ratios has.")
    for trace in inputs.traces:
        timed, quick, parsing = side_by_side(rounds, inputs.run(trace.folder),
                                             inputs.run(trace.folder, "--mode", "fast"),
                                             inputs.program("parse", trace.folder))
        gain, enough = ratios(timed, quick), Target(">=", 3)
        table.figures(f"{trace.name:<17}timed / fast", versus(timed, quick), gain, str(enough),
                      "or")
        table.row(f"{'':<17}fast / parsing", versus(quick, parsing), ratios(quick, parsing),
                  Target("<=", 1.5), met_otherwise=enough.is_met_by(gain))


def parse(table: Table, inputs: Inputs, rounds: int) -> None:
    """parsing trace text against md5sum"""
    table.section("parse: md5sum's time / that of parsing and validating, on one thread")
    for trace in inputs.traces:
        parser = inputs.program("parse", trace.folder)
        kernels = kernels_of(inputs.run(trace.folder, "--mode", "fast"))
        measure.require_same("instructions", [int(measure.run(parser).output),
                                              sum(each["warp_instructions"] for each in kernels)])
        md5sum, parsing = side_by_side(rounds, ["md5sum", *trace.files], parser)
        table.row(f"{trace.name}, {trace.size_bytes / 1e6:.0f} MB", versus(md5sum, parsing),
                  ratios(md5sum, parsing), Target(">=", 1))


def xz(table: Table, inputs: Inputs, rounds: int) -> None:
    """an xz trace against the slower of decoding and simulating"""
    table.section("xz: the time of a run on an xz trace / the slower of `xz -dc` and a plain run")
    for trace in inputs.traces:
        packed = inputs.compressed(trace)
        runs = inputs.run(packed.folder), inputs.run(trace.folder)
        measure.require_same("counters", map(kernels_of, runs))
        both, plain, decoding = side_by_side(rounds, *runs, ["xz", "-dc", *packed.files])
        slower = max(plain, decoding, key=statistics.median)
        table.row(f"{trace.name} / {'plain run' if slower is plain else 'xz -dc'}",
                  versus(both, slower), ratios(both, slower), Target("<=", 1.3))


def lockstep(table: Table, inputs: Inputs, rounds: int) -> None:
    """all three blocks in lockstep against the C twins alone"""
    table.section("lockstep: the time with all three blocks in lockstep / with the C twins alone")
    twins = inputs.run(inputs.add_trace.folder, "--gpu", "a4000")
    paired = [*twins, "--cosim", "lockstep", "--failure-files", inputs.scratch / "failure"]
    result = json.loads(measure.run(paired).output)
    measure.require_same("counters", [result["kernels"], kernels_of(twins)])
    if not all(result["cosim"][block]["compared"] for block in ("merge", "arbiter", "hash")):
        raise measure.Failure("a block in lockstep was never compared")
    both, alone = side_by_side(rounds, paired, twins)
    table.row("add 1000000 on a4000", versus(both, alone), ratios(both, alone), Target("<=", 4))


def kernel(table: Table, inputs: Inputs, rounds: int) -> None:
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
        table.row(what, versus(each_of(count, theirs), each_of(count, ours)), ratios(theirs, ours),
                  Target(">=", 3))


def each_of(count: int, seconds: list[float]) -> list[float]:
    return [total / count for total in seconds]


def bridge(table: Table, inputs: Inputs, rounds: int) -> None:
    """the Verilator bridge against a bare loop"""
    table.section("bridge: the time of a tick through the bridge / in a bare Verilator loop")
    for block, cycles in [("merge", 500_000), ("arbiter", 2_000_000), ("hash", 2_000_000)]:
        bridged, bare = measure.self_timed(
            rounds, *(inputs.program("bridge", block, way, str(cycles))
                      for way in ("bridged", "bare")))
        table.row(block, versus(each_of(cycles, bridged), each_of(cycles, bare)),
                  ratios(bridged, bare), Target("<=", 1.2))


def waves(table: Table, inputs: Inputs, rounds: int) -> None:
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
    table.row(f"add {size} on a4000", versus(with_waves, without), ratios(with_waves, without),
              Target("<=", 1.2))


def startup(table: Table, inputs: Inputs, rounds: int) -> None:
    """the whole time of a tiny run on the largest GPU"""
    table.section("startup: milliseconds for the whole process")
    [times] = side_by_side(4 * rounds, inputs.run("add", "-D", "size=32", "--gpu", "rtx4090"))
    table.row("add 32 on rtx4090", "", [1e3 * seconds for seconds in times], Target("<", 20))


def scaling(table: Table, inputs: Inputs, rounds: int) -> None:
    """ten times the trace, in time and memory"""
    table.section("scaling: one kernel's trace of add 5000000 / of add 500000")
    runs = [inputs.run(inputs.own_trace("add", size).folder) for size in (5_000_000, 500_000)]
    turns = [measure.with_memory(run, inputs.scratch) for run in runs * rounds]
    seconds, peaks_mb = [time for time, _ in turns], [peak for _, peak in turns]
    long, short, long_mb, short_mb = seconds[::2], seconds[1::2], peaks_mb[::2], peaks_mb[1::2]
    table.row("time", versus(long, short), ratios(long, short), Target("<=", 11))
    peaks = " / ".join(f"{figure(statistics.median(each))} MB" for each in (long_mb, short_mb))
    table.row("peak memory (5% is noise)", peaks, ratios(long_mb, short_mb), Target("<=", 1.05))


def huge(table: Table, inputs: Inputs, _rounds: int) -> None:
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
    table.row(f"{trace.name}, {trace.size_bytes / 1e9:.2f} GB", duration([seconds]), [peak_mb],
              Target("<", 100))
    shutil.rmtree(trace.folder)
