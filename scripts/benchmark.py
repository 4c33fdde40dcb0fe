"""Time hashlife beside bgolly and lifelib, as whole processes, and check every population.

FOLDER holds pattern files and a `workloads.json`: a list of objects with `file`, `generations` and
`population`. Peers that are not installed are left out. Run it on an idle machine. It needs a Unix.
"""

import argparse
import compileall
import gzip
import importlib.util
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LIFELIB = """
import sys, lifelib
path, generations, megabytes, layers = sys.argv[1], *map(int, sys.argv[2:])
tree = lifelib.load_rules("b3s23").lifetree(memory=megabytes, n_layers=layers)
print(tree.load(path)[generations].population)
"""
GIVE_UP_FACTOR = 1.1
"""A peer is stopped once it has taken this many times as long as the fastest peer so far."""


@dataclass(frozen=True)
class Job:
    path: Path
    generations: int
    population: int
    megabytes: int


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_megabytes: int
    finished: bool

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_megabytes} MB" if self.finished else f"over {self.seconds:.0f} s"


Command = Callable[[Job], list[str] | None]


def ours(job: Job) -> list[str]:
    options = ["-g", str(job.generations), "--memory", f"{job.megabytes}M", "--threads", "1", "--json"]
    return [sys.executable, "-m", "hashlife", "run", str(job.path), *options]


def bgolly(algorithm: str) -> Command:
    def command(job: Job) -> list[str] | None:
        if algorithm == "QuickLife" and job.path.suffix == ".mc":
            return None
        count = str(job.generations)
        return ["bgolly", "-a", algorithm, "-M", str(job.megabytes), "-m", count, "-i", count, str(job.path)]

    return command


def lifelib(layers: int) -> Command:
    return lambda job: [sys.executable, "-c", LIFELIB, *map(str, (job.path, job.generations, job.megabytes, layers))]


def installed_peers() -> dict[str, Command]:
    peers: dict[str, Command] = {}
    if importlib.util.find_spec("lifelib"):
        peers |= {"lifelib": lifelib(1), "lifelib StreamLife": lifelib(-1)}
    if shutil.which("bgolly"):
        peers |= {"bgolly": bgolly("HashLife"), "bgolly QuickLife": bgolly("QuickLife")}
    return peers


def measure(command: list[str], population: int, timeout: float) -> Timing:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read()
    finished = seconds < timeout
    if finished and (process.returncode or reported_population(text) != population):
        sys.exit(f"wrong or no answer from {command}: {text[-300:]}")
    return Timing(seconds, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), finished)


def reported_population(text: str) -> int:
    if text.startswith("{"):
        return int(json.loads(text)["population"])
    return int(re.findall(r"[0-9][0-9,]*", text)[-1].replace(",", ""))


def unpacked(path: Path, folder: Path) -> Path:
    if path.suffix != ".gz":
        return path
    (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    return folder / path.stem


def warm_up(commands: list[Command], folder: Path) -> None:
    """Fill every compile cache, Python's own included."""
    for package in ("hashlife", "hashlife_rle", "llvmlite", "numpy", "click"):
        spec = importlib.util.find_spec(package)
        for location in (spec and spec.submodule_search_locations) or ():
            compileall.compile_dir(location, quiet=2)
    glider = folder / "glider.rle"
    glider.write_text("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n")
    for command in commands:
        measure(command(Job(glider, 4, 5, 100)) or [], 5, 600)


def compare(job: Job, peers: dict[str, Command], repeats: int) -> tuple[list[str], float | None]:
    """Return a row of the table, and the fastest peer's time over ours."""

    def median(command: list[str], timeout: float) -> Timing:
        timings = [measure(command, job.population, timeout)]
        if timings[0].finished:
            timings += [measure(command, job.population, 2 * timeout) for _ in range(repeats - 1)]
        return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]

    own = median(ours(job), 3600)
    cells, best = [job.path.stem, str(own)], None
    for peer in peers.values():
        command = peer(job)
        timing = median(command, GIVE_UP_FACTOR * (best or 3600)) if command else None
        if timing and timing.finished:
            best = min(best or timing.seconds, timing.seconds)
        cells.append(str(timing or "-"))
    ratio = best / own.seconds if best else None
    return [*cells, f"{ratio:.1f}" if ratio else "-"], ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="run only workloads whose file name contains one of these")
    parser.add_argument("--megabytes", type=int, default=2000, help="the memory that every program is allowed")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    options = parser.parse_args()
    peers = {} if options.alone else installed_peers()
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        warm_up([ours, *peers.values()], Path(scratch))
        print("|", " | ".join(["Workload", "hashlife", *peers, "Ratio"]), "|\n" + "|---" * (len(peers) + 3) + "|")
        for workload in json.loads((options.folder / "workloads.json").read_text()):
            if options.names and not any(name in workload["file"] for name in options.names):
                continue
            path = unpacked(options.folder / workload["file"], Path(scratch))
            job = Job(path, workload["generations"], workload["population"], options.megabytes)
            cells, ratio = compare(job, peers, options.repeats)
            print("|", " | ".join(cells), "|", flush=True)
            ratios += [ratio] if ratio else []
    if ratios:
        print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}; least: {min(ratios):.2f}")


if __name__ == "__main__":
    main()
