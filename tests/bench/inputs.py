"""The programs and traces that are measured. Traces are made on first use, and kept."""
import csv
import dataclasses
import functools
import pathlib
import runpy
import shutil
import sys

import measure

# Built-in kernels that are like the traces on which Accel-Sim was timed.
OWN_TRACES: list[tuple[str, int, list[str]]] = [
    ("add", 1_000_000, []), ("matmul", 256, []), ("gather", 262_144, ["stride=4"]),
    ("transpose", 1024, []), ("stencil", 512, [])]


@dataclasses.dataclass(frozen=True)
class Trace:
    name: str
    folder: pathlib.Path

    @property
    def files(self) -> list[pathlib.Path]:
        return sorted(self.folder.glob("*.traceg*"))

    @property
    def size_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.files)


def progress(text: str) -> None:
    """Shows what is going on, on a line of a terminal that the next row overwrites."""
    if sys.stderr.isatty():
        print(f"  {text:<60}\r", end="", file=sys.stderr, flush=True)


@dataclasses.dataclass
class Inputs:
    build: pathlib.Path
    shared: pathlib.Path  # the reference material, which need not exist
    scratch: pathlib.Path  # deleted afterwards

    def program(self, name: str, *arguments: str | pathlib.Path) -> measure.Command:
        return [self.build / "bench" / name, *arguments]

    def run(self, source: pathlib.Path | str, *options: str | pathlib.Path) -> measure.Command:
        return [self.build / "sectorlab", "run", source, "--format", "json", *options]

    def write_trace(self, folder: pathlib.Path, kernel: str, size: int, *settings: str) -> Trace:
        progress(f"making a trace of {kernel} {size}")
        definitions = [word for setting in (f"size={size}", *settings) for word in ("-D", setting)]
        measure.run([self.build / "sectorlab", "trace", kernel, *definitions, "-o", folder])
        return Trace(f"{kernel} {size}", folder)

    def kept(self, name: str) -> pathlib.Path:
        folder = self.build / "bench" / "traces"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name.replace(" ", "-")

    def own_trace(self, kernel: str, size: int, *settings: str) -> Trace:
        trace = Trace(f"{kernel} {size}", self.kept(f"{kernel} {size}"))
        if not trace.folder.exists():
            self.write_trace(self.scratch / "new", kernel, size, *settings).folder.rename(
                trace.folder)
        return trace

    def compressed(self, trace: Trace) -> Trace:
        """The trace as xz files, at the level that Accel-Sim's tracer uses."""
        result = Trace(trace.name, self.kept(f"{trace.folder.name}-xz"))
        if not result.folder.exists():
            progress(f"compressing {trace.name}")
            new = Trace(trace.name, self.scratch / "new")
            new.folder.mkdir()
            for file in trace.files:
                shutil.copyfile(file, new.folder / file.name)
            measure.run(["xz", "-1", "--threads=1", *new.files])
            kernels = (trace.folder / "kernelslist.g").read_text()
            (new.folder / "kernelslist.g").write_text(kernels.replace(".traceg", ".traceg.xz"))
            new.folder.rename(result.folder)
        return result

    @functools.cached_property
    def traces(self) -> list[Trace]:
        """Those on which Accel-Sim was timed if they are at hand, or else ours."""
        listing = self.shared / "peer" / "speed.csv"
        if not listing.exists():
            return [self.own_trace(kernel, size, *rest) for kernel, size, rest in OWN_TRACES]
        progress("making the reference traces")
        folder_of = runpy.run_path(str(self.shared / "tools" / "inputs.py"))["trace"]
        traces = []
        for row in csv.DictReader(listing.read_text().splitlines()):
            path, *arguments = row["input"].split()
            traces.append(Trace(" ".join(arguments[:2]) or pathlib.Path(path).name,
                                folder_of(row["input"])))
        return traces

    @property
    def add_trace(self) -> Trace:
        return next(trace for trace in self.traces if trace.name == "add 1000000")
