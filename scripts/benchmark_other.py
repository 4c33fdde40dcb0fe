"""Time everything but the Life workloads. Each part prints rows of one table. Run it on an idle machine.

`viewer` needs Playwright, Chromium and Golly, `frames` a pattern, and `nested` some minutes and 4 GB.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import hashlife as hl
from timing import GOLLY, HASHLIFE, Timing, compile_bytecode, in_turns, measure, print_heading, print_row

PEER_STEPS = 1 << 21
"""bgolly takes some seconds for this many steps of an ant or a worm."""
META_PERIOD = 35328
SOUPS = 300_000
"""This many take long enough for the start not to count, and hold a few soups that grow for ever."""
FRAME_WIDTH = 1920
FRAME_HEIGHT = 1080
WRITE_SOUP = """
import sys, numpy as np, hashlife as hl
side = int(sys.argv[1])
cells = np.random.default_rng(0).integers(0, 2, (side, side), np.bool_)
hl.Pattern.from_array(cells).save(sys.argv[2])
"""
COUNT_FRAMES = """async () => {
    const { cells } = await import("./screen.js");
    const paint = cells.onFrame;
    const start = performance.now();
    let frames = 0;
    cells.onFrame = () => {
        frames += 1;
        paint();
    };
    await new Promise((resolve) => setTimeout(resolve, 5000));
    return (1000 * frames) / (performance.now() - start);
}"""


def timed(*arguments: object, repeats: int = 1) -> Timing:
    """Return the median run of hashlife with those arguments, which must succeed."""
    [timing] = in_turns([[*HASHLIFE, *arguments]], repeats)
    if timing.output is None:
        raise SystemExit(f"hashlife failed on {arguments}")
    return timing


def start_up(_: argparse.Namespace) -> None:
    """Time short commands, which mostly measures starting."""
    timed("lifespan", "acorn")  # This compiles what they need.
    for command in ("--help", "convert acorn - --to mc", "run acorn -g 1e30", "lifespan acorn", "lifespan 52513M"):
        print_row(f"`{command}`", timed(*command.split(), repeats=5), "")


def files(options: argparse.Namespace) -> None:
    """Time reading and writing large random patterns."""
    source = options.scratch / "soup.rle"
    for side in (4096, 12_952):  # The second has ten times the cells.
        subprocess.run([sys.executable, "-c", WRITE_SOUP, str(side), source], check=True)
        size = f"{source.stat().st_size / 1e6:.0f} MB of RLE"
        print_row(f"Read {size}", timed("info", source), "")
        print_row("Read it and write RLE", timed("convert", source, options.scratch / "copy.rle"), "")
        print_row("Read it and write macrocell", timed("convert", source, options.scratch / "copy.mc"), "")


def rule_loader_rate(pattern: str, generations_per_step: int) -> str:
    """Return a remark with the millions of steps that bgolly takes in a second, or nothing if it cannot be run."""
    if not shutil.which("bgolly"):
        return ""
    generations = PEER_STEPS * generations_per_step
    rules = f"{GOLLY / 'Rules'}/"
    path = GOLLY / "Patterns" / pattern
    timing = measure(["bgolly", "-a", "RuleLoader", "-s", rules, "-m", generations, "-i", generations, path])
    if timing.output is None:
        return ""
    return f"; bgolly's RuleLoader {PEER_STEPS / timing.seconds / 1e6:.2f}"


def automata(_: argparse.Namespace) -> None:
    """Time the ant, a worm and the polygon game. Neither the ant nor the worm has a highway, so every step is taken."""
    for command, pattern, generations_per_step in (
        ("ant LLRR --steps 1e9", "Turmites/LangtonsAnt_LLRR.rle", 1),
        ("worm 1042015 --steps 1e9", "Patersons-Worms/worm-1042015.rle", 2),
    ):
        timed(*command.replace("1e9", "1e6").split())  # This compiles what it needs.
        timing = timed(*command.split())
        peer = rule_loader_rate(pattern, generations_per_step)
        print_row(f"`{command}`", timing, f"{1000 / timing.seconds:.0f} million steps a second{peer}")
    timed("polygon", "-g", 100)
    print_row("`polygon -g 2000`", timed("polygon", "-g", 2000, repeats=3), "")


def streams(options: argparse.Namespace) -> None:
    """Time passing streams of three lengths. Each runs until every glider has flown the whole length."""
    path = options.scratch / "streams.mc"
    for distance, ends in ((7, "eaters"), (65, "loop")):
        before = None
        for length in (10**4, 10**5, 10**6):
            settings = [f"--length={length}", f"--distance={distance}", f"--ends={ends}"]
            subprocess.run([sys.executable, Path(__file__).with_name("make_streams.py"), path, *settings], check=True)
            timing = timed("run", path, "-g", 4 * length, "--threads", 1, "--memory", "2000M", repeats=3)
            growth = f"{timing.seconds / before.seconds:.1f} times the shorter" if before else ""
            print_row(f"Streams of {length:,} cells, {distance} apart, {ends}", timing, growth)
            before = timing


def soups(_: argparse.Namespace) -> None:
    """Time a soup search on one worker and on two."""
    timed("soups", 1000, "--seed", "bench", "--workers", 1)  # This compiles what it needs.
    for workers in (1, 2):
        command = f"soups {SOUPS} --seed other --workers {workers}"
        timing = timed(*command.split())
        print_row(f"`{command}`", timing, f"{SOUPS / timing.seconds:,.0f} soups a second")


def frames(options: argparse.Namespace) -> None:
    """Time the viewer's frame of the middle of a pattern, at every zoom."""
    from hashlife.viewer.showing import frame

    pattern = hl.load(options.pattern)
    x, y, width, height = pattern.bounds or (0, 0, 0, 0)
    medians = []
    for level in range(max(width, height).bit_length() + 1):
        middle_x = (x + width // 2) >> level
        middle_y = (y + height // 2) >> level
        window = [middle_x - FRAME_WIDTH // 2, middle_y - FRAME_HEIGHT // 2, FRAME_WIDTH, FRAME_HEIGHT]
        times = []
        for _ in range(5):
            start = time.perf_counter()
            frame(pattern, {"level": level, "window": window})
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
    title = f"A {FRAME_WIDTH}x{FRAME_HEIGHT} frame of {options.pattern.name}"
    print_row(title, f"{max(medians) * 1000:.0f} ms", "at its slowest zoom")


def viewer(options: argparse.Namespace) -> None:
    """Count the frames that a browser puts on the canvas, at one generation each, in a window of 1280x720."""
    from playwright.sync_api import sync_playwright

    from hashlife.viewer.server import Viewer

    for title, source in (
        ("The Gosper glider gun", "gosper-glider-gun"),
        ("The WireWorld computer", GOLLY / "Patterns/WireWorld/primes.mc"),
    ):
        pattern = hl.load(source)
        pattern.advance(1)  # This compiles its rule.
        server = Viewer(pattern, options.scratch / "documents")
        serving = threading.Thread(target=server.serve, daemon=True)
        serving.start()
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.url)
            page.wait_for_selector("body[aria-busy=false]")
            page.click("#play")
            page.wait_for_timeout(2000)
            rate = page.evaluate(COUNT_FRAMES)
        server.stop()
        serving.join()
        print_row(f"{title} in the viewer", "", f"{rate:.0f} frames a second")


def nested(options: argparse.Namespace) -> None:
    """Time Life within Life within Life."""
    path = options.scratch / "nested.mc"
    timed("metafy", "blinker", "--depth", 2, "--margin", 1, "-o", path)
    print_row("One period of a blinker at metapixel depth 2", timed("run", path, "-g", META_PERIOD**2), "")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (start_up, files, automata, streams, soups, nested, frames, viewer)
}
"""Those that work in this process come last, because a child's peak memory starts from its parent's."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=list(PARTS))
    parser.add_argument("--pattern", type=Path, help="the file that `frames` draws")
    options = parser.parse_args()
    if "frames" in options.parts and not options.pattern:
        parser.error("frames needs --pattern")
    compile_bytecode()
    print_heading("Job", "Time, memory", "Rate")
    with tempfile.TemporaryDirectory() as scratch:
        options.scratch = Path(scratch)
        for name, part in PARTS.items():
            if name in options.parts:
                part(options)


if __name__ == "__main__":
    main()
