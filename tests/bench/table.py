"""The table of results, in at most 100 columns. Each row is printed as soon as it is known."""
import os
import pathlib
import platform
import re
import statistics
import textwrap
from collections.abc import Sequence

WIDTH = 100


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


def line(what: str, times: str, median: str, spread: str) -> None:
    print(f"  {what:<40}{times:>24}{median:>12}{spread:>20}".rstrip(), flush=True)


def text(words: str, indent: str = "") -> None:
    print(textwrap.fill(words, WIDTH, initial_indent=indent, subsequent_indent=indent), flush=True)


def section(title: str, note: str = "") -> None:
    print()
    text(title)
    if note:
        text(note, "  ")


def skip(reason: str) -> None:
    text(f"skipped: {reason}", "  ")


def row(what: str, times: str, samples: Sequence[float]) -> None:
    spread = f"{figure(min(samples))} to {figure(max(samples))}" if len(samples) > 1 else "one run"
    line(what, times, figure(statistics.median(samples)), spread)
