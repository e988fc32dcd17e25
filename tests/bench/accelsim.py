"""Timed mode side by side with the Accel-Sim that $ACCELSIM names."""
import dataclasses
import os
import pathlib
import shutil
import statistics

import measure
import table
from inputs import Inputs, Trace, progress
from table import versus

CAVEAT = "Accel-Sim also simulates the SM's pipeline, and sectorlab does not."
DEFAULT_GPU = "SM86_RTX3070"
SET_UP = ("Build Accel-Sim, source its gpu-simulator/setup_environment.sh in this shell, and set "
          "ACCELSIM to its accel-sim.out.")


@dataclasses.dataclass(frozen=True)
class Installation:
    program: pathlib.Path
    configs: list[pathlib.Path]  # the first is the gpgpusim.config

    def prepare(self, folder: pathlib.Path) -> pathlib.Path:
        """Joins the configs into one for both tools, beside the files that it names."""
        folder.mkdir(exist_ok=True)
        for pattern in ("*.icnt", "*.xml"):
            for file in self.configs[0].parent.glob(pattern):
                shutil.copyfile(file, folder / file.name)
        joined = folder / "gpgpusim.config"
        joined.write_bytes(b"\n".join(config.read_bytes() for config in self.configs))
        return joined

    def seconds(self, trace: Trace, config: pathlib.Path) -> float:
        """One run, in the config's folder."""
        try:
            done = measure.run([self.program, "-trace", trace.folder / "kernelslist.g",
                                "-config", config], config.parent)
        except measure.Failure as failure:
            raise measure.Failure(f"{failure}\n{SET_UP}") from failure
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


def accelsim(inputs: Inputs, rounds: int) -> None:
    """timed mode against Accel-Sim, if ACCELSIM names it"""
    title = "accelsim: Accel-Sim's time / timed mode's"
    real = find_installation()
    if not real:
        table.section(title)
        table.skip(f"there is no Accel-Sim. {SET_UP}")
        return
    table.section(title, f"{CAVEAT} It runs once on each trace. Both keep L2 warm, and get "
                  f"{' and '.join(map(str, real.configs))}.")
    config = real.prepare(inputs.scratch / "accelsim")
    rows = []
    for trace in inputs.traces:
        [ours] = measure.side_by_side(
            rounds, inputs.run(trace.folder, "--config", config, "--cache-control", "none"))
        progress(f"running Accel-Sim on {trace.name}")
        theirs = [real.seconds(trace, config)] * rounds
        rows.append(measure.ratios(theirs, ours))
        table.row(trace.name, versus(theirs, ours), rows[-1])
    table.row("geometric mean", "", [statistics.geometric_mean(each) for each in zip(*rows)])
