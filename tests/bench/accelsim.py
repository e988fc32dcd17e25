"""Timed mode against Accel-Sim: a real one if $ACCELSIM names it, or else its recorded times."""
import dataclasses
import os
import pathlib
import shutil
import statistics
from collections.abc import Iterator

import measure
from inputs import Inputs, Trace, progress
from table import Table, Target, versus

CAVEAT = "Accel-Sim also simulates the SM's pipeline, and sectorlab does not."
DEFAULT_GPU = "SM86_RTX3070"

Times = tuple[Trace, list[float], list[float]]  # Accel-Sim's seconds in each round, and ours


@dataclasses.dataclass(frozen=True)
class Installation:
    program: pathlib.Path
    configs: list[pathlib.Path]  # the first is the gpgpusim.config

    def seconds(self, trace: Trace, scratch: pathlib.Path) -> float:
        """One run. It looks for files that its config names, and leaves others, where it runs."""
        folder = scratch / "accelsim"
        folder.mkdir(exist_ok=True)
        for pattern in ("*.icnt", "*.xml"):
            for file in self.configs[0].parent.glob(pattern):
                shutil.copyfile(file, folder / file.name)
        command: list[str | pathlib.Path] = [self.program, "-trace", trace.folder / "kernelslist.g"]
        for config in self.configs:
            command += ["-config", config]
        done = measure.run(command, folder)
        if "gpu_tot_sim_cycle" not in done.output:
            raise measure.Failure(f"{self.program} printed no gpu_tot_sim_cycle for {trace.name}")
        return done.seconds


def find_installation() -> Installation | None:
    name = os.environ.get("ACCELSIM")
    if not name:
        return None
    found = shutil.which(name)
    if not found:
        raise measure.Failure(f"ACCELSIM is '{name}', which is not a program; name accel-sim.out")
    program = pathlib.Path(found).resolve()
    simulator = program.parent.parent.parent  # of gpu-simulator/bin/release/accel-sim.out
    named = os.environ.get("ACCELSIM_CONFIGS", "").split(os.pathsep)
    configs = [pathlib.Path(config).resolve() for config in named if config] or [
        simulator / "gpgpu-sim/configs/tested-cfgs" / DEFAULT_GPU / "gpgpusim.config",
        simulator / "configs/tested-cfgs" / DEFAULT_GPU / "trace.config"]
    for config in configs:
        if not config.is_file():
            raise measure.Failure(f"there is no {config}; name Accel-Sim's configs with "
                                  "ACCELSIM_CONFIGS=GPGPUSIM.CONFIG:TRACE.CONFIG")
    return Installation(program, configs)


def real_times(real: Installation, inputs: Inputs, rounds: int) -> Iterator[Times]:
    for trace in inputs.traces:
        [ours] = measure.side_by_side(rounds, inputs.run(trace.folder, "--config", real.configs[0]))
        progress(f"running Accel-Sim on {trace.name}")
        yield trace, [real.seconds(trace, inputs.scratch)] * rounds, ours


def recorded_times(inputs: Inputs, rounds: int) -> Iterator[Times]:
    for trace in inputs.traces:
        assert trace.accelsim_per_md5sum
        md5sum, ours = measure.side_by_side(rounds, ["md5sum", *trace.files],
                                            inputs.run(trace.folder, "--gpu", "rtx3060m"))
        yield trace, [seconds * trace.accelsim_per_md5sum for seconds in md5sum], ours


def accelsim(table: Table, inputs: Inputs, rounds: int) -> None:
    """timed mode against Accel-Sim"""
    title = "accelsim: Accel-Sim's time / timed mode's"
    if real := find_installation():
        table.section(title, f"{CAVEAT} It runs once on each trace. Both get {real.configs[0]}.")
        times = real_times(real, inputs, rounds)
    elif inputs.has_recorded_times:
        table.section(title, f"{CAVEAT} It is not run: its recorded times are scaled to this "
                      "machine by md5sum's time on the same files.")
        times = recorded_times(inputs, rounds)
    else:
        table.section(title)
        table.skip("Accel-Sim's recorded times hold only for the traces of the reference material, "
                   f"which is not in {inputs.shared}. Set ACCELSIM to run a real accel-sim.out.")
        return

    rows = []
    for trace, theirs, ours in times:
        rows.append(measure.ratios(theirs, ours))
        table.row(trace.name, versus(theirs, ours), rows[-1], Target(">=", 300))
    table.row("geometric mean", "", [statistics.geometric_mean(each) for each in zip(*rows)],
              Target(">=", 1000))
