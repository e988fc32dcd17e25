"""Drives a merge buffer from cocotb 2 under Icarus, with sectorlab's stimulus and checks.

    export PYTHONPATH=$(pkg-config --variable=pythondir sectorlab-dpi)
    python3 test_merge_buffer.py $(pkg-config --variable=rtldir sectorlab-dpi)/merge_buffer.sv
"""
import pathlib
import sys

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge, ReadOnly
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner
from sectorlab_dpi import Part

ENTRIES, ENTRY_BYTES, CYCLES = 3, 32, 3000
SIZE = f"{ENTRIES}x{ENTRY_BYTES}"


async def drive(dut, checker):
    """Each cycle: new inputs at the falling edge, and a look at all ports once they settle."""
    stimulus = Part("stimulus", "merge", SIZE)
    Clock(dut.clk_i, 10, unit="ns").start()
    for _ in range(CYCLES):
        await FallingEdge(dut.clk_i)
        for port in stimulus.inputs:
            dut[port].value = checker[port] = stimulus[port]
        await ReadOnly()
        if stimulus["rst_ni"]:  # before the first reset, the outputs are X
            for port in stimulus.outputs:
                checker[port] = stimulus[port] = int(dut[port].value)
        checker.tick()  # raises a Failure that names the cycle and the cause
        stimulus.tick()
    assert checker.checked > CYCLES * 0.9


@cocotb.test()
async def keeps_the_contract(dut):
    await drive(dut, Part("contract", "merge", SIZE))


@cocotb.test()
async def equals_the_reference_model(dut):
    await drive(dut, Part("lockstep", "merge", SIZE))


if __name__ == "__main__":
    sources = [pathlib.Path(file).resolve() for file in sys.argv[1:]]
    runner = get_runner("icarus")
    runner.build(
        sources=sources,
        includes=[source.parent for source in sources],
        hdl_toplevel="merge_buffer",
        parameters={"ENTRIES": ENTRIES, "ENTRY_BYTES": ENTRY_BYTES},
        timescale=("1ns", "1ns"),
        build_dir="build",
        always=True,
    )
    results = runner.test(hdl_toplevel="merge_buffer", test_module="test_merge_buffer")
    tests, failures = get_results(results)
    sys.exit(failures > 0 or tests == 0)
