"""The rule for a miss, and that a wrong claim in the manual is caught."""
import unittest

import launches
import tables
from model import HERE, measured

CLAIMED = ["Text.", "", "| Launch | Cycles |", "|---|---|", "| a | +1% |", "| b | +2% |", "",
           "End."]


def missed(row: dict[str, str], value: float) -> list[str]:
    metrics = {counter.metric: value for counter in launches.COUNTERS}
    return [count.name for count in launches.counts_of(row, metrics) if count.is_missed]


class Scoring(unittest.TestCase):
    def test_hits_may_be_off_by_a_twentieth_of_the_lookups(self) -> None:
        row = {"l1_loads": "1000", "l1_load_hits": "100"}
        self.assertEqual(missed(row, 150), [])
        self.assertEqual(missed(row, 151), ["L1 load hits"])
        self.assertEqual(missed(row | {"l1_load_hits": "100..200"}, 250), [])

    def test_dram_counts_share_one_total_and_have_slack(self) -> None:
        row = {"dram_reads": "2000", "dram_writes": "0"}
        self.assertEqual(missed(row, 700), ["DRAM reads"])
        self.assertEqual(missed(row, 1300), ["DRAM writes"])

    def test_only_the_rows_that_were_run_are_held_to_the_manual(self) -> None:
        def updated(row: list[str], is_whole: bool) -> list[str]:
            return tables.with_table(CLAIMED, tables.Table(["Launch", "Cycles"], [row], is_whole))

        self.assertEqual(updated(["b", "+2%"], False), CLAIMED)
        self.assertEqual(updated(["b", "+3%"], False), [*CLAIMED[:5], "| b | +3% |", "", "End."])
        self.assertNotEqual(updated(["c", "+2%"], False), CLAIMED)
        self.assertNotEqual(updated(["b", "+2%"], True), CLAIMED)

    def test_every_kernel_file_has_its_figures(self) -> None:
        self.assertCountEqual([row["launch"] for row in measured("launches")],
                              [path.stem for path in (HERE / "launches").iterdir()])


if __name__ == "__main__":
    unittest.main()
