"""Time whole processes, for the benchmarks. It needs a Unix."""

import compileall
import importlib.util
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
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


def measure(command: Iterable[object], timeout: float = 3600, repeats: int = 1) -> Timing:
    """The median run."""
    words = list(map(str, command))
    timings = [_measure_once(words, timeout)]
    if timings[0].output is not None:
        timings += [_measure_once(words, 2 * timeout) for _ in range(repeats - 1)]
    return sorted(timings, key=lambda timing: timing.seconds)[len(timings) // 2]


def _measure_once(command: list[str], timeout: float) -> Timing:
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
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
