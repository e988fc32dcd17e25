"""libsectorlab_dpi.so as installed, through its Python module. tests/package/check runs it."""
import unittest
from collections.abc import Callable

from sectorlab_dpi import Failure, Part

DESIGNS = [("merge", "3x32", 0), ("merge", "16x128", 0), ("arbiter", "1", 0), ("arbiter", "70", 0),
           ("hash", "", 0), ("hash", "", 2), ("replacement", "22", 0)]


def play(part: str, design: tuple[str, str, int], cycles: int,
         fault: Callable[[Part], None] = lambda checker: None) -> Part:
    """Drives the model with the stimulus under a checker, whose ports `fault` may change."""
    stimulus, model, checker = (Part(job, *design) for job in ("stimulus", "model", part))
    for _ in range(cycles):
        for port in stimulus.inputs:
            checker[port] = model[port] = stimulus[port]
        model.tick()
        for port in stimulus.outputs:
            checker[port] = stimulus[port] = model[port]
        fault(checker)
        checker.tick()
        stimulus.tick()
    return checker


def after_reset(part: str, block: str, size: str) -> Part:
    made = Part(part, block, size, name="dut")
    made.tick()
    made["rst_ni"] = 1
    return made


class DpiTest(unittest.TestCase):
    def test_every_block_is_tested(self) -> None:
        with self.assertRaises(Failure) as refusal:
            Part("model", "none")
        listed = str(refusal.exception).split(" is not ")[1].replace(" or ", ", ").split(", ")
        self.assertEqual(set(listed), {design[0] for design in DESIGNS})

    def test_each_model_passes_both_checks_under_its_stimulus(self) -> None:
        for design in DESIGNS:
            for part in ("contract", "lockstep"):
                with self.subTest(design=design, part=part):
                    self.assertGreater(play(part, design, 1000).checked, 800)

    def test_a_wrong_bit_in_any_output_is_a_mismatch(self) -> None:
        for design in DESIGNS:
            for port in Part("model", *design).outputs:
                with self.subTest(design=design, port=port):
                    with self.assertRaisesRegex(Failure, f"mismatch on {port}"):
                        play("lockstep", design, 100, lambda c: c.set(**{port: c[port] ^ 1}))

    def test_a_broken_rule_is_named(self) -> None:
        for design, stuck, rule in [
            (("merge", "3x32", 0), {"empty_o": 1}, "empty_o is high while a store"),
            (("arbiter", "70", 0), {"grant_valid_o": 1, "grant_index_o": 70}, "a grant to 70"),
            (("hash", "", 2), {"index_o": 2**32 - 1}, "but count_i is"),
            (("replacement", "22", 0), {"victim_o": 22}, "22, holds no line"),
        ]:
            with self.subTest(design=design), self.assertRaisesRegex(Failure, rule):
                play("contract", design, 1000, lambda checker: checker.set(**stuck))

    def test_a_pipelined_hash_answers_after_its_latency(self) -> None:
        model = Part("model", "hash", latency=2)
        model.set(masks_i=0x80 | 0x100 << 64, count_i=4)
        indices = []
        for line in (1, 2, 3, 0, 0):
            model["address_i"] = 128 * line
            model.tick()
            indices.append(model["index_o"])
        self.assertEqual(indices, [0, 0, 1, 2, 3])

    def test_a_model_answers_between_edges_and_survives_a_glitch(self) -> None:
        model = after_reset("model", "arbiter", "70")
        model.set(request_i=1 << 69, ready_i=1, policy_i=3)
        self.assertFalse(model.evaluate())
        model["policy_i"] = 0
        self.assertTrue(model.evaluate())
        self.assertEqual((model["grant_valid_o"], model["grant_index_o"]), (1, 69))

    def test_nothing_is_checked_before_the_first_reset(self) -> None:
        checker = Part("contract", "arbiter", "4")
        checker.set(rst_ni=1, grant_valid_o=1)
        checker.tick()
        self.assertEqual(checker.checked, 0)

    def test_the_bench_is_blamed_for_its_own_mistakes(self) -> None:
        for change, cause in [({"request_i": 0}, "request_i did not hold"),
                              ({"busy_cycles_i": 1}, "a setting changed without a reset")]:
            checker = after_reset("contract", "arbiter", "4")
            checker["request_i"] = 2
            checker.tick()
            checker.set(**change)
            for _ in range(2):  # the failure stays
                with self.assertRaisesRegex(Failure, f"^cycle 2, dut: wrong input: {cause}"):
                    checker.tick()

    def test_seeds_repeat_and_differ(self) -> None:
        def addresses(seed: int) -> list[int]:
            stimulus = Part("stimulus", "hash")
            stimulus.seed(seed)
            drawn = []
            for _ in range(20):
                stimulus.tick()
                drawn.append(stimulus["address_i"])
            return drawn
        self.assertEqual(addresses(5), addresses(5))
        self.assertNotEqual(addresses(5), addresses(6))

    def test_wrong_arguments_are_named(self) -> None:
        for part, block, size, latency, cause in [
            ("judge", "hash", "", 0, "'judge' is not model"),
            ("model", "merge", "3x33", 0, "the size '3x33' is not"),
            ("model", "arbiter", "4", 1, "cannot have a latency of 1"),
            ("model", "hash", "", -1, "cannot have a latency of -1"),
        ]:
            with self.assertRaisesRegex(Failure, cause):
                Part(part, block, size, latency)
        with self.assertRaisesRegex(Failure, 'is for the part "model"'):
            Part("contract", "hash").evaluate()


if __name__ == "__main__":
    unittest.main()
