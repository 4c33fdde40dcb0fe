"""Run every verb on a large input under a small memory cap, and check that it keeps to the cap or refuses.

    python scripts/check_memory.py                    # Every case, under the smallest cap.
    python scripts/check_memory.py census find -m 64  # Only the cases of those verbs, under 64 MB.

A case passes if its peak is at most the cap plus the allowance that the manual states, and it either succeeds or gives
a one-line refusal. A case that had to compile is run again, since compiling has an allowance of its own. The exit code
is 1 if any case fails, or if a verb has no case. This needs a Unix.
"""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from timing import HASHLIFE, print_heading, print_row

# These are what `docs/long-runs.md` allows Python and its libraries beside the cap.
ALLOWANCE_MEGABYTES = 100
PICTURE_ALLOWANCE_MEGABYTES = 140
_MOST_SECONDS = 600
_VIEWER_SECONDS = 15
"""The viewer never ends by itself, so it is stopped once it has had this long to load its pattern."""

CASES = [
    "run breeder -g 1e9 -o out.mc",
    "run soup.rle -g 300 -o out.rle",
    "run blocks.mc -g 1000 -o out.rle",
    "run soup.rle -g 100 --rule B3/S23:T3000,3000",
    "info soup.rle",
    "info many.zip --jsonl --threads 1",
    "convert soup.rle out.mc",
    "convert blocks.mc out.cells",
    "convert blocks.mc out.lif --to life106",
    "convert blocks.mc out.apg",
    "lifespan oscillators.mc",
    "lifespan 52513M",
    "lifespan soup.rle --limit 1000",
    "census blocks.mc",
    "census oscillators.mc",
    "census ash.mc",
    "census dense.mc",
    "census blinkers.mc --rule B3/S23:T2000,2000",
    "classify blocks.mc",
    "classify oscillators.mc",
    "classify breeder",
    "classify metapixel-galaxy --limit 2000",
    "stats blocks.mc",
    "stats blinkers.mc",
    "stats 52513M",
    "objects blocks.mc",
    "objects blinkers.mc --json",
    "objects 52513M -g 30000 --json",
    "find blocks.mc block --limit 1000000 --json",
    "find blocks.mc block --limit 16000 --json",
    "find soup.rle glider",
    "replace blocks.mc block blinker -o out.mc",
    "replace ash.mc block '!' -o out.mc",
    "metafy blinkers.mc -o out.mc",
    "metafy soup.rle -o out.mc",
    "demetafy metapixel-galaxy -o out.rle",
    "predecessor blinkers.mc --seconds 10",
    "predecessor pulsar -g 3 --seconds 10",
    "twins --size 6 --seconds 10",
    "soups 5000 --seed memory --workers 1",
    "search seeds.txt --workers 1",
    "ant RLR --steps 3e8",
    "worm 2014142 --steps 3e8",
    "worm 1040512 -o out.png",
    "polygon --random 1000x1000 -g 20",
    "draw blocks.mc -o out.png",
    "draw breeder -g 1e5 -o out.gif",
    "draw soup.rle -o out.svg",
    "plot breeder -g 1e7 -o out.png",
    "view soup.rle --no-browser",
]
_VERBS_WITHOUT_INPUT = {"catalog"}

_MAKE_INPUTS = """
import zipfile
import numpy as np
import hashlife as hl

def field(rows, count):
    return hl.Pattern.from_array(np.tile(np.array(rows, bool), (count, count)))

def block_in(side):
    return np.pad(np.ones((2, 2)), (0, side - 2))

chance = np.random.default_rng(0)
hl.Pattern.from_array(chance.random((2000, 2000)) < 0.4).centred().save("soup.rle")
hl.Pattern.from_array(chance.random((1500, 1500)) < 0.4).advance(40_000).save("ash.mc")
field(block_in(8), 400).save("blocks.mc")
field(block_in(3), 1000).save("dense.mc")
field(np.pad(np.ones((1, 3)), ((0, 5), (0, 3))), 65).centred().save("blinkers.mc")
oscillators = hl.load("pentadecathlon").at(-40, 0) | hl.load("figure-eight").at(-40, 40)
(field(block_in(8), 200) | oscillators).save("oscillators.mc")
bodies = ["$".join("".join(chance.choice(["b", "o"], 8)) for _ in range(8)) + "!\\n" for _ in range(20_000)]
open("seeds.txt", "w").writelines(bodies)
with zipfile.ZipFile("many.zip", "w") as archive:
    for number, body in enumerate(bodies[:5000]):
        archive.writestr(f"{number}.rle", body)
"""
"""This runs in a process of its own, because a child's peak is never less than its parent's size."""


@dataclass(frozen=True)
class Outcome:
    """This is how one run of a case ended."""

    exit_code: int
    peak_megabytes: int
    messages: list[str]
    """These are the lines of its standard error."""

    @property
    def has_compiled(self) -> bool:
        return any("compiling" in line for line in self.messages)

    @property
    def ending(self) -> str | None:
        """This says how it ended, or is None if it crashed or hung."""
        if any("Traceback" in line for line in self.messages):
            return None
        if self.exit_code == 1 and self.messages:
            return "refused: " + self.messages[-1].removeprefix("hashlife: error: ")
        return {0: "done", 3: "undecided", 130: "stopped"}.get(self.exit_code)


def run_case(case: str, cap_megabytes: int, folder: Path) -> Outcome:
    """Run one case in the folder of inputs."""
    for output in folder.glob("out.*"):
        output.unlink()
    words = shlex.split(case)
    command = [*HASHLIFE, *words, "--memory", f"{cap_megabytes}M"]
    environment = os.environ | {"HASHLIFE_STATE_DIR": str(folder / "documents")}
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors)
        if words[0] == "view":
            timer = threading.Timer(_VIEWER_SECONDS, process.send_signal, [signal.SIGINT])
        else:
            timer = threading.Timer(_MOST_SECONDS, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        peak_bytes = usage.ru_maxrss if sys.platform == "darwin" else usage.ru_maxrss * 1024
        return Outcome(process.returncode, peak_bytes >> 20, errors.read().splitlines())


def verbs_without_a_case() -> set[str]:
    """Return the verbs that the command line has and `CASES` lacks."""
    code = "from hashlife.cli import verbs; print(*verbs.list_commands(None))"
    verbs = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    return set(verbs) - {case.split()[0] for case in CASES} - _VERBS_WITHOUT_INPUT


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("verbs", nargs="*", help="run only the cases of these verbs")
    parser.add_argument("-m", "--megabytes", type=int, default=16, help="the memory cap")
    options = parser.parse_args()
    failures = [f"the verb {verb} has no case" for verb in verbs_without_a_case()]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run([sys.executable, "-c", _MAKE_INPUTS], cwd=folder, check=True)
        print_heading("Command", "Peak, MB", "Ending")
        for case in CASES:
            if options.verbs and case.split()[0] not in options.verbs:
                continue
            outcome = run_case(case, options.megabytes, folder)
            if outcome.has_compiled:
                outcome = run_case(case, options.megabytes, folder)
            print_row(f"`{case}`", outcome.peak_megabytes, outcome.ending or "crashed or hung")
            makes_a_picture = case.endswith((".png", ".gif", ".svg"))
            allowance = PICTURE_ALLOWANCE_MEGABYTES if makes_a_picture else ALLOWANCE_MEGABYTES
            if not outcome.ending or outcome.peak_megabytes > options.megabytes + allowance:
                failures.append(case)
    for failure in failures:
        print("FAILED:", failure)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
