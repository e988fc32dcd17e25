"""The table of results, in at most 100 columns. Each row is printed as soon as it is known."""
import dataclasses
import os
import pathlib
import platform
import re
import statistics
import textwrap
from collections.abc import Sequence

WIDTH = 100


@dataclasses.dataclass(frozen=True)
class Target:
    relation: str  # ">=", "<=" or "<"
    limit: float

    def is_met_by(self, samples: Sequence[float]) -> bool:
        value = statistics.median(samples)
        return {">=": value >= self.limit, "<=": value <= self.limit,
                "<": value < self.limit}[self.relation]

    def __str__(self) -> str:
        return f"{self.relation} {self.limit:,g}"


def figure(value: float) -> str:
    """Three digits, or all before the point."""
    return f"{value:,.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def duration(seconds: Sequence[float]) -> str:
    median = statistics.median(seconds)
    for unit, scale in (("s", 1.0), ("ms", 1e-3), ("us", 1e-6)):
        if median >= scale:
            return f"{figure(median / scale)} {unit}"
    return f"{figure(median / 1e-9)} ns"


def versus(above: Sequence[float], below: Sequence[float]) -> str:
    return f"{duration(above)} / {duration(below)}"


def machine() -> str:
    cpu_file = pathlib.Path("/proc/cpuinfo")
    cpu = cpu_file.read_text() if cpu_file.exists() else ""
    model = re.search(r"^model name\s*: (.*)", cpu, re.MULTILINE)
    memory_gib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (f"{model[1] if model else platform.machine()}"
            f"{' (virtual)' if ' hypervisor' in cpu else ''}, {os.cpu_count()} cores, "
            f"{memory_gib:.0f} GiB, {platform.system()}, load {os.getloadavg()[0]:.1f}")


class Table:
    def __init__(self) -> None:
        self.met = self.missed = self.skipped = 0

    @staticmethod
    def line(what: str, times: str, median: str, spread: str, target: str, verdict: str) -> None:
        print(f"  {what:<33}{times:>21}{median:>9}{spread:>16}{target:>11}  {verdict}".rstrip(),
              flush=True)

    @staticmethod
    def text(words: str, indent: str = "") -> None:
        print(textwrap.fill(words, WIDTH, initial_indent=indent, subsequent_indent=indent),
              flush=True)

    def heading(self) -> None:
        print()
        self.line("", "measured", "median", "least to most", "target", "")

    def section(self, title: str, note: str = "") -> None:
        print()
        self.text(title)
        if note:
            self.text(note, "  ")

    def skip(self, reason: str) -> None:
        self.skipped += 1
        self.text(f"skipped: {reason}", "  ")

    def row(self, what: str, times: str, samples: Sequence[float], target: Target | None = None,
            met_otherwise: bool = False) -> None:
        verdict = ""
        if target:
            met = target.is_met_by(samples) or met_otherwise
            self.met += met
            self.missed += not met
            verdict = "met" if met else "MISSED"
        self.figures(what, times, samples, str(target or ""), verdict)

    def figures(self, what: str, times: str, samples: Sequence[float], target: str,
                verdict: str) -> None:
        spread = "one run"
        if len(samples) > 1:
            spread = f"{figure(min(samples))} to {figure(max(samples))}"
        self.line(what, times, figure(statistics.median(samples)), spread, target, verdict)

    def summary(self) -> None:
        skipped = f", {self.skipped} skipped" if self.skipped else ""
        print(f"\n{self.met} met, {self.missed} missed{skipped}")
