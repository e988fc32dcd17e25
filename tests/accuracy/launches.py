"""Whole launches: Nsight Compute's counters and cycles against the model's."""
import csv
import dataclasses
import pathlib
import tempfile

from model import HERE, Json, Row, measured, run

L1, L2 = "l1tex__t_sectors_pipe_lsu_mem_global_op_", "lts__t_sectors_srcunit_tex_op_"
GENERATIONS = {"7.0": "Volta", "7.5": "Turing", "8.0": "A100", "8.6": "Ampere", "8.9": "Ada",
               "9.0": "Hopper", "10.0": "Blackwell"}
A4000 = "RTX A4000"
TOLERANCE = 0.05
NOISE_SECTORS = 600  # hardware moves up to so many through DRAM for reasons of its own
QUICK_SECTORS = 1_000_000


@dataclasses.dataclass(frozen=True)
class Counter:
    name: str
    column: str
    metric: str
    total: tuple[str, ...]  # the columns of whose sum the tolerance is a share
    slack: int = 0


DRAM = ("dram_reads", "dram_writes")
COUNTERS = [
    Counter("L1 load hits", "l1_load_hits", L1 + "ld_lookup_hit.sum", ("l1_loads",)),
    Counter("L1 store hits", "l1_store_hits", L1 + "st_lookup_hit.sum", ("l1_stores",)),
    Counter("L2 reads", "l2_reads", L2 + "read.sum", ("l2_reads",)),
    Counter("L2 read hits", "l2_read_hits", L2 + "read_lookup_hit.sum", ("l2_reads",)),
    Counter("L2 writes", "l2_writes", L2 + "write.sum", ("l2_writes",)),
    Counter("fabric", "fabric", "lts__t_sectors_srcunit_ltcfabric.sum", ("fabric",), NOISE_SECTORS),
    Counter("DRAM reads", "dram_reads", "dram__sectors_read.sum", DRAM, NOISE_SECTORS),
    Counter("DRAM writes", "dram_writes", "dram__sectors_write.sum", DRAM, NOISE_SECTORS),
]


@dataclasses.dataclass(frozen=True)
class Count:
    name: str
    hardware: float  # of a measured range, the value nearest to the model's
    model: float
    total: float
    is_missed: bool

    @property
    def error(self) -> float:
        return (self.model - self.hardware) / self.total


@dataclasses.dataclass(frozen=True)
class Launch:
    name: str
    group: str
    source: str
    hardware_cycles: float
    model_cycles: float
    counts: list[Count]

    @property
    def cycle_error(self) -> float:
        return self.model_cycles / self.hardware_cycles - 1

    @property
    def misses(self) -> list[Count]:
        return [count for count in self.counts if count.is_missed]


def range_of(row: Row, column: str) -> tuple[float, float]:
    ends = (row.get(column) or "0").split("..")
    return float(ends[0]), float(ends[-1])


def counts_of(row: Row, metrics: Json) -> list[Count]:
    counts = []
    for counter in COUNTERS:
        total = sum(sum(range_of(row, column)) / 2 for column in counter.total)
        if row.get(counter.column) and total:
            least, most = range_of(row, counter.column)
            model = metrics[counter.metric]
            hardware = min(max(model, least), most)
            is_missed = abs(model - hardware) > TOLERANCE * total + counter.slack
            counts.append(Count(counter.name, hardware, model, total, is_missed))
    return counts


def write_export(path: pathlib.Path, row: Row, board: Row) -> None:
    """What `--gpu-like` reads of an ncu export: the device and its clocks, and no counter."""
    major, minor = board["compute_capability"].split(".")
    attributes = {**board, "display_name": board["board"], "compute_capability_major": major,
                  "compute_capability_minor": minor}
    del attributes["board"], attributes["compute_capability"]
    columns = [("ID", "", "0"), ("Kernel Name", "", row["launch"])]
    columns += [(f"device__attribute_{name}", "", value) for name, value in attributes.items()]
    columns += [(f"{unit}__cycles_elapsed.avg.per_second", "hz", row[column])
                for unit, column in [("gpc", "sm_hz"), ("lts", "l2_hz"), ("dram", "dram_hz")]
                if row[column]]
    with open(path, "w", newline="") as export:
        csv.writer(export, quoting=csv.QUOTE_ALL).writerows(zip(*columns))


def is_quick(row: Row) -> bool:
    return float(row["l1_loads"] or 0) + float(row["l1_stores"] or 0) < QUICK_SECTORS


def run_launch(program: pathlib.Path, row: Row) -> Launch:
    [board] = [each for each in measured("boards") if each["board"] == row["board"]]
    with tempfile.TemporaryDirectory() as folder:
        export = pathlib.Path(folder) / "device.csv"
        write_export(export, row, board)
        result = run(program, [HERE / "launches" / f"{row['launch']}.kernel", "--gpu-like", export])
    kernel = result["kernels"][-1]
    return Launch(row["launch"], GENERATIONS[board["compute_capability"]], row["source"],
                  float(row["cycles"]), kernel["cycles"], counts_of(row, kernel["ncu"]))


def run_on_a4000(program: pathlib.Path, row: Row) -> Launch:
    result = run(program, [row["kernel"], "-D", f"size={row['size']}", "--gpu", "a4000"])
    kernel = result["kernels"][0]
    return Launch(f"a4000-{row['kernel']}-{row['size']}", A4000, "romnn/gpgpusims@796e93ee",
                  float(row["cycles"]), kernel["cycles"], counts_of(row, kernel["ncu"]))
