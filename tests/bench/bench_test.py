"""Tests of the driver that depend on no timing. The argument is the build folder."""
import contextlib
import io
import os
import pathlib
import subprocess
import sys
import tempfile
import unittest
from unittest import mock

import accelsim
import measure
import same
from inputs import Inputs
from table import WIDTH, row

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(sys.argv.pop() if __name__ == "__main__" else "build").resolve()

# Stands in for accel-sim.out: notes its arguments, what it finds where it runs, and the last
# line of its config.
MOCK = """#!/bin/sh
echo "$@" *.xml $(tail -n 1 "$4") >> "$0.log"
echo "$MOCK_SAYS"
test "$MOCK_SAYS" != "no libcudart"
"""


class Same(unittest.TestCase):
    def test_only_the_old_programs_fields_are_compared(self) -> None:
        pairs = [({"cycles": 5, "counters": {"hits": 1}},
                  {"cycles": 5, "counters": {"hits": 1, "new": 2}, "new": [3]}),
                 ({"cycles": 5}, {"cycles": 6}),
                 ({"cycles": None}, {}),
                 ({"counters": {}}, {"counters": {"hits": 1}}),
                 ({"slices": [1]}, {"slices": [1, 0]})]
        olds, news = ([same.figures_in(result) for result in side] for side in zip(*pairs))
        self.assertEqual(same.differences(olds, news),
                         [[], [("cycles",)], [("cycles",)], [("counters", "hits")],
                          [("slices",), ("slices", 1)]])


class Rows(unittest.TestCase):
    def test_a_row_has_the_median_and_the_spread(self) -> None:
        with contextlib.redirect_stdout(io.StringIO()) as out:
            row("row", "", [90, 1, 3])
        self.assertEqual(out.getvalue().split(), ["row", "3.00", "1.00", "to", "90.0"])

    def test_two_sides_must_do_the_same_work(self) -> None:
        self.assertEqual(measure.self_timed(2, ["echo", "7 1"], ["echo", "7 3"]), [[1, 1], [3, 3]])
        with self.assertRaisesRegex(measure.Failure, "checksums differ"):
            measure.self_timed(1, ["echo", "7 1"], ["echo", "8 1"])

    def test_an_unknown_group_is_bad_usage(self) -> None:
        done = subprocess.run([sys.executable, "-B", HERE / "bench.py", "kernal"], check=False,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("there is no group 'kernal'", done.stderr)


class AccelSim(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name).resolve()
        self.inputs = Inputs(BUILD, self.folder / "shared", self.folder)
        self.inputs.traces = [self.inputs.write_trace(self.folder / "trace", "array_fill", 64)]
        self.program = self.write("bin/release/accel-sim.out", MOCK)
        self.program.chmod(0o755)

    def write(self, name: str, text: str = "") -> pathlib.Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_configs(self) -> tuple[pathlib.Path, pathlib.Path]:
        gpu = "configs/tested-cfgs/SM86_RTX3070"
        self.write(f"gpgpu-sim/{gpu}/power.xml")
        text = (HERE.parent / "fuzz/seeds/gpgpusim/small.config").read_text()
        return self.write(f"gpgpu-sim/{gpu}/gpgpusim.config", text), self.write(
            f"{gpu}/trace.config", "-trace_opcode_latency_initiation_int 2,2\n")

    def table(self, program: object, says: str = "gpu_tot_sim_cycle = 1", configs: str = "") -> str:
        environment = {"ACCELSIM": str(program), "ACCELSIM_CONFIGS": configs, "MOCK_SAYS": says}
        with mock.patch.dict(os.environ, environment):
            with contextlib.redirect_stdout(io.StringIO()) as out:
                accelsim.accelsim(self.inputs, 2)
        self.assertLessEqual(max(map(len, out.getvalue().splitlines())), WIDTH)
        return " ".join(out.getvalue().split())

    def test_is_skipped_without_a_program(self) -> None:
        self.assertRegex(self.table(""), "skipped: .*/setup_environment.sh")

    def test_runs_once_with_the_configs_of_its_checkout_or_those_named(self) -> None:
        gpgpusim, trace = self.write_configs()
        last_lines = [config.read_text().splitlines()[-1] for config in (trace, gpgpusim)]
        text = self.table(self.program)
        self.assertIn("also simulates the SM's pipeline", text)
        self.assertIn("geometric mean", text)
        self.table(self.program, configs=str(gpgpusim))
        start = f"-trace {self.folder}/trace/kernelslist.g -config {self.folder}/accelsim"
        self.assertEqual(self.program.with_suffix(".out.log").read_text().splitlines(),
                         [f"{start}/gpgpusim.config power.xml {line}" for line in last_lines])

    def test_says_what_is_wrong(self) -> None:
        with self.assertRaisesRegex(measure.Failure, "not a program"):
            self.table(self.folder)
        with self.assertRaisesRegex(measure.Failure, "ACCELSIM_CONFIGS="):
            self.table(self.program)
        self.write_configs()
        with self.assertRaisesRegex(measure.Failure, "printed no gpu_tot_sim_cycle"):
            self.table(self.program, says="usage")
        with self.assertRaisesRegex(measure.Failure, "source its .*setup_environment.sh"):
            self.table(self.program, says="no libcudart")


if __name__ == "__main__":
    unittest.main()
