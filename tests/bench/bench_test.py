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
from table import WIDTH, Table, Target

HERE = pathlib.Path(__file__).resolve().parent
BUILD = pathlib.Path(sys.argv.pop() if __name__ == "__main__" else "build").resolve()

# Stands in for accel-sim.out: notes its arguments and what it finds where it runs.
MOCK = """#!/bin/sh
echo "$@" *.xml >> "$0.log"
echo "$MOCK_SAYS"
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


class Verdicts(unittest.TestCase):
    def test_the_median_decides(self) -> None:
        cases = [([1.0, 3, 3], ">=", "met"), ([2.9, 2.9, 90], ">=", "MISSED"),
                 ([3.0, 3, 90], "<=", "met"), ([1.0, 3, 3], "<", "MISSED")]
        for samples, relation, verdict in cases:
            with contextlib.redirect_stdout(io.StringIO()) as out:
                Table().row("row", "", samples, Target(relation, 3))
            self.assertEqual(out.getvalue().split()[-1], verdict)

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
            f"{gpu}/trace.config")

    def table(self, program: object, says: str = "gpu_tot_sim_cycle = 1", configs: str = "") -> str:
        environment = {"ACCELSIM": str(program), "ACCELSIM_CONFIGS": configs, "MOCK_SAYS": says}
        with mock.patch.dict(os.environ, environment):
            with contextlib.redirect_stdout(io.StringIO()) as out:
                accelsim.accelsim(Table(), self.inputs, 2)
        self.assertLessEqual(max(map(len, out.getvalue().splitlines())), WIDTH)
        return " ".join(out.getvalue().split())

    def test_is_skipped_with_neither_times_nor_a_program(self) -> None:
        self.assertIn("skipped: Accel-Sim's recorded times hold only", self.table(""))

    def test_runs_once_with_the_configs_of_its_checkout_or_those_named(self) -> None:
        gpgpusim, trace = self.write_configs()
        text = self.table(self.program)
        self.assertIn("also simulates the SM's pipeline", text)
        self.assertIn("geometric mean", text)
        self.table(self.program, configs=str(gpgpusim))
        start = f"-trace {self.folder}/trace/kernelslist.g -config {gpgpusim}"
        self.assertEqual(self.program.with_suffix(".out.log").read_text(),
                         f"{start} -config {trace} power.xml\n{start} power.xml\n")

    def test_says_what_is_wrong(self) -> None:
        with self.assertRaisesRegex(measure.Failure, "not a program"):
            self.table(self.folder)
        with self.assertRaisesRegex(measure.Failure, "ACCELSIM_CONFIGS="):
            self.table(self.program)
        self.write_configs()
        with self.assertRaisesRegex(measure.Failure, "printed no gpu_tot_sim_cycle"):
            self.table(self.program, says="usage")


if __name__ == "__main__":
    unittest.main()
