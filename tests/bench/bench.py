"""Measures sectorlab's speed and memory. `./dev bench` builds what this needs and runs it.

The exit status is 1 if a program fails or the two sides of a ratio did different work, and 2 for
bad usage.
"""
import argparse
import os
import pathlib
import signal
import sys
import tempfile

import groups
import simulation
import table
from accelsim import accelsim
from inputs import Inputs
from measure import Failure

ROOT = pathlib.Path(__file__).resolve().parents[2]
USUAL = [simulation.sectors, simulation.threads, simulation.busy, groups.scaling, groups.startup,
         groups.fast, groups.parse, groups.xz, groups.lockstep, groups.waves, groups.kernel,
         groups.bridge, accelsim]
GROUPS = {group.__name__: group for group in [*USUAL, groups.huge]}
ENVIRONMENT = """environment:
  ACCELSIM          an accel-sim.out to run; first source its gpu-simulator/setup_environment.sh
  ACCELSIM_CONFIGS  its gpgpusim.config and trace.config, joined by a colon
                    (default: SM86_RTX3070's, in the checkout that the program is in)"""


def read_arguments() -> argparse.Namespace:
    listing = "\n".join(f"  {name:<10}{group.__doc__}" for name, group in GROUPS.items())
    parser = argparse.ArgumentParser(
        prog="./dev bench", description="Measure sectorlab's speed and memory.",
        epilog=f"groups:\n{listing}\n\n{ENVIRONMENT}",
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="default: all but huge")
    parser.add_argument("--rounds", type=int, default=5, metavar="N",
                        help="how often each side is run (default: 5)")
    parser.add_argument("--build", type=pathlib.Path, default=ROOT / "build", metavar="FOLDER",
                        help="the build to measure (default: build)")
    parser.add_argument("--shared", type=pathlib.Path, default=ROOT.parent / "shared",
                        metavar="FOLDER", help="the reference material (default: ../shared)")
    arguments = parser.parse_intermixed_args()
    for name in arguments.groups:
        if name not in GROUPS:
            parser.error(f"there is no group '{name}'; choose from {', '.join(GROUPS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not (arguments.build / "sectorlab").is_file():
        parser.error(f"{arguments.build} has no sectorlab; build the target `bench` there")
    return arguments


def main() -> int:
    arguments = read_arguments()
    os.environ["SYSTEMC_DISABLE_COPYRIGHT_MESSAGE"] = "1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # the scratch folder may be large
    build = arguments.build.resolve()
    table.text(f"Machine: {table.machine()}")
    table.text(f"Wall times. The two sides of a ratio take turns; rounds: {arguments.rounds}.")
    print()
    table.line("", "measured", "median", "least to most")
    try:
        with tempfile.TemporaryDirectory(prefix="bench-scratch-", dir=build) as scratch:
            inputs = Inputs(build, arguments.shared.resolve(), pathlib.Path(scratch))
            for group in [GROUPS[name] for name in arguments.groups] or USUAL:
                group(inputs, arguments.rounds)
    except Failure as failure:
        print(f"bench: {failure}", file=sys.stderr)
        return 1
    except (KeyboardInterrupt, BrokenPipeError):
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
