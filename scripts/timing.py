"""Time whole processes, for the benchmarks. It needs a Unix."""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

HASHLIFE = [sys.executable, "-m", "hashlife"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_megabytes: int
    output: str | None
    """The end of it. None if the process was stopped, or failed."""
    was_stopped: bool

    def __str__(self) -> str:
        if self.output is None:
            return f"over {self.seconds:.0f} s" if self.was_stopped else "failed"
        return f"{self.seconds:.{2 if self.seconds < 3 else 1}f} s, {self.peak_megabytes} MB"


def in_turns(commands: Sequence[Iterable[object]], repeats: int) -> list[Timing]:
    """The median run of each. Taking turns spreads the machine's slow spells over all."""
    rounds = [[measure(command) for command in commands] for _ in range(repeats)]
    return [sorted(runs, key=lambda timing: timing.seconds)[repeats // 2] for runs in zip(*rounds, strict=True)]


def measure(command: Iterable[object], timeout: float = 3600) -> Timing:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=subprocess.DEVNULL)
        timer = threading.Timer(timeout, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(output.tell() - (1 << 20), 0))
        text = None if process.returncode else output.read().decode(errors="replace")
    return Timing(seconds, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10), text, seconds >= timeout)


def compile_bytecode() -> None:
    for package in ("hashlife", "hashlife_rle", "hashlife_catalog", "llvmlite", "numpy", "click"):
        spec = importlib.util.find_spec(package)
        for location in (spec and spec.submodule_search_locations) or ():
            compileall.compile_dir(location, quiet=2)


def print_row(*cells: object, is_heading: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if is_heading:
        print("|---" * len(cells) + "|")
