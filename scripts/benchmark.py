"""Time hashlife beside bgolly and lifelib, as whole processes and in turns, and check every population.

WORKLOADS is a JSON list of objects with `file`, `generations` and `population`, or an object with such `workloads`.
A file lies beside it or, with `"folder": "golly-patterns"`, in Golly's collection. Another rule than Life needs
bgolly's `algorithm`, and may have `cells_per_state`, a `rule_file`, and `other_timings`: further ways to run bgolly,
each with an `algorithm` and a `step_log2`. Peers that are not installed are left out. Run it on an idle machine.
"""

import argparse
import importlib.util
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from timing import (
    GOLLY,
    HASHLIFE,
    Command,
    Timing,
    compile_bytecode,
    in_turns,
    measure,
    population_in,
    print_heading,
    print_row,
    states_in,
    unpacked,
)

LIFELIB_PROGRAM = """
import sys, lifelib
path = sys.argv[1]
generations, megabytes, layers = map(int, sys.argv[2:])
tree = lifelib.load_rules("b3s23").lifetree(memory=megabytes, n_layers=layers)
print(tree.load(path)[generations].population)
"""
GIVE_UP_FACTOR = 1.1
"""A peer is stopped once it has taken this many times as long as the fastest so far, since it can no longer win."""

Workload = dict[str, Any]
"""This is one object of the JSON file."""


@dataclass(frozen=True)
class Job:
    """This is what every program is asked to do for one workload, and the right answer."""

    path: Path
    generations: int
    megabytes: int
    population: int | None
    """If this is not known, the peers must agree with us."""
    rules: Path = GOLLY / "Rules"
    states: dict[str, int] | None = None


Peer = Callable[[Job], Command | None]
"""A peer gives the command for a job, or None if it cannot do that job."""


class Comparison(NamedTuple):
    """These are the results for one workload. The lists have an entry for each number of threads."""

    ours: list[Timing]
    fastest_peer: str
    ratios: list[float]
    """These are the fastest peer's time over ours. There are none if no peer was run."""


def our_command(job: Job, threads: int) -> Command:
    options = ["-g", job.generations, "--memory", f"{job.megabytes}M", "--threads", threads, "--json"]
    return [*HASHLIFE, "run", job.path, *options]


def bgolly_command(algorithm: str, step: int | None, job: Job) -> Command | None:
    """Return the command that runs bgolly in steps of that size, or by default in whichever way is quickest."""
    if algorithm == "QuickLife" and job.path.suffix == ".mc":
        return None
    command: list[object] = ["bgolly", "-a", algorithm, "-s", f"{job.rules}/", "-M", job.megabytes]
    command += ["-m", job.generations]
    # Left to itself, Hashlife takes a count bit by bit, which beats one step unless that is a power of two.
    step = min(step or job.generations, job.generations)
    if is_power_of_two(step) or algorithm == "QuickLife":
        command += ["-i", step]
    return [*command, job.path]


def lifelib_command(layers: int, job: Job) -> Command:
    """Return the command that runs lifelib. With -1 layers, that is its StreamLife."""
    return [sys.executable, "-c", LIFELIB_PROGRAM, job.path, job.generations, job.megabytes, layers]


def is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def life_peers() -> dict[str, Peer]:
    """Return the installed peers for Life, by their names."""
    peers: dict[str, Peer] = {}
    if importlib.util.find_spec("lifelib"):
        peers["lifelib"] = partial(lifelib_command, 1)
        peers["StreamLife"] = partial(lifelib_command, -1)
    if shutil.which("bgolly"):
        peers["bgolly"] = partial(bgolly_command, "HashLife", None)
        peers["QuickLife"] = partial(bgolly_command, "QuickLife", None)
    return peers


def peers_for(workload: Workload, options: argparse.Namespace) -> dict[str, Peer]:
    """Return the peers that a workload is compared with, by their names."""
    if options.alone:
        return {}
    if "algorithm" not in workload:
        peers = life_peers()
        if options.variant == "quarter":
            peers.pop("QuickLife", None)  # It takes no cap.
        return peers
    algorithm = workload["algorithm"]
    peers = {"bgolly": partial(bgolly_command, algorithm, None)}
    for way in workload.get("other_timings", ()):
        if way["algorithm"] == algorithm:
            peers[f"bgolly by 2^{way['step_log2']}"] = partial(bgolly_command, algorithm, 1 << way["step_log2"])
    return peers


def job_of(workload: Workload, scratch: Path, options: argparse.Namespace) -> Job:
    """Return the job for a workload, and put the files that it needs into the scratch folder."""
    own_folder = options.workloads.parent
    folder = GOLLY / "Patterns" if workload.get("folder") == "golly-patterns" else own_folder
    path = unpacked(folder / workload["file"], scratch)
    job = Job(path, workload["generations"], options.megabytes, workload["population"])
    if "cells_per_state" in workload:
        job = replace(job, states=workload["cells_per_state"])
    if "rule_file" in workload:
        shutil.copy(own_folder / workload["rule_file"], scratch)
        job = replace(job, rules=scratch)
    if options.variant == "decimal":
        return with_round_count(job)
    if options.variant == "quarter":
        return with_quarter_of_the_memory(job, scratch)
    return job


def with_round_count(job: Job) -> Job:
    """Return the job for a count that is one decimal digit and then zeros, and has as many digits as the job's."""
    first_digit = int(f"{job.generations:.0e}"[0])
    zeros = len(str(job.generations)) - 1
    return replace(job, generations=first_digit * 10**zeros, population=None, states=None)


def with_quarter_of_the_memory(job: Job, scratch: Path) -> Job:
    """Return the job with a quarter of the memory that hashlife takes for it, beyond what it takes for nothing."""
    idle = measure(our_command(replace(job, path=acorn_file(scratch), generations=1), threads=1))
    busy = measure(our_command(job, threads=1))
    return replace(job, megabytes=(busy.peak_megabytes - idle.peak_megabytes) // 4)


def acorn_file(folder: Path) -> Path:
    path = folder / "acorn.rle"
    path.write_text("x = 7, y = 3, rule = B3/S23\nbo$3bo$2o2b3o!\n")
    return path


def fill_caches(peers: dict[str, Peer], scratch: Path) -> None:
    """Fill every compile cache, including Python's own."""
    compile_bytecode()
    job = Job(acorn_file(scratch), generations=8192, megabytes=100, population=None)
    measure(our_command(job, threads=1))
    for peer in peers.values():
        command = peer(job)
        if command:
            measure(command)
    measure([*HASHLIFE, "run", "metapixel-galaxy", "-g", "2^16", "--memory", "16M"])  # This one needs the collector.


def require_right_answer(name: str, timing: Timing, job: Job) -> None:
    """End the benchmark unless a program gave the job's population, and its states if it printed those."""
    if timing.output is None:
        sys.exit(f"{name} gives no answer for {job}")
    states = states_in(timing.output)
    has_wrong_states = job.states is not None and states is not None and states != job.states
    if has_wrong_states or population_in(timing.output) != job.population:
        sys.exit(f"{name} gives a wrong answer for {job}")


def fastest_peer(job: Job, peers: dict[str, Peer], most_seconds: float, warm: int) -> tuple[str, Command] | None:
    """Try each peer once, and return the name and command of the fastest, if any is done within that time."""
    fastest = None
    for name, peer in peers.items():
        command = peer(job)
        if command is None:
            continue
        timing = measure(command, GIVE_UP_FACTOR * most_seconds, warm)
        if timing.output is None:
            continue
        require_right_answer(name, timing, job)
        if timing.seconds < most_seconds:
            fastest = (name, command)
            most_seconds = timing.seconds
    return fastest


def compare(job: Job, peers: dict[str, Peer], options: argparse.Namespace) -> Comparison:
    """Time a job on each number of threads, in turns with the fastest peer."""
    warm = job.megabytes if options.warm_memory else 0
    first = measure(our_command(job, threads=1))  # This run may have to compile the rule, so it does not count.
    if job.population is None and first.output is not None:
        job = replace(job, population=population_in(first.output))
    most_seconds = options.patience * first.seconds
    fastest = fastest_peer(job, peers, most_seconds, warm)

    commands = [our_command(job, threads) for threads in options.threads]
    if fastest:
        name, command = fastest
        *ours, theirs = in_turns([*commands, command], options.repeats, warm)
        summary = f"{name} {theirs}"
        peer_seconds = theirs.seconds
    else:
        ours = in_turns(commands, options.repeats, warm)
        summary = f"over {most_seconds:.0f} s"
        peer_seconds = most_seconds
    for timing in ours:
        require_right_answer("hashlife", timing, job)
    if not peers:
        return Comparison(ours, "-", [])
    return Comparison(ours, summary, [peer_seconds / timing.seconds for timing in ours])


def chosen_workloads(options: argparse.Namespace) -> list[Workload]:
    document = json.loads(options.workloads.read_text())
    workloads: list[Workload] = document["workloads"] if isinstance(document, dict) else document
    if not options.names:
        return workloads
    return [workload for workload in workloads if any(name in workload["file"] for name in options.names)]


def count_in_words(generations: int) -> str:
    if is_power_of_two(generations):
        return f"2^{generations.bit_length() - 1}"
    return f"{generations:,}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path)
    parser.add_argument("names", nargs="*", help="run only workloads whose file name contains one of these")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2], help="a column for each of these")
    parser.add_argument("--megabytes", type=int, default=2000, help="the memory that every program is allowed")
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many runs")
    parser.add_argument(
        "--patience",
        type=float,
        default=20,
        help="stop a peer that takes this many times as long as we do; if all are stopped, the ratio is a lower bound",
    )
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument(
        "--variant",
        choices=["plain", "decimal", "quarter"],
        default="plain",
        help="round each count to one decimal digit; or allow a quarter of the memory that hashlife would like",
    )
    parser.add_argument(
        "--warm-memory",
        action="store_true",
        help="touch and free the allowed memory before each timed run, for virtual machines that charge for new pages",
    )
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    workloads = chosen_workloads(options)
    columns = ["1 thread" if threads == 1 else f"{threads} threads" for threads in options.threads]
    all_ratios = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        fill_caches({} if options.alone else life_peers(), scratch)
        print_heading("Workload", "Generations", "Cap", *columns, "Fastest peer", "Ratios")
        for workload in workloads:
            job = job_of(workload, scratch, options)
            found = compare(job, peers_for(workload, options), options)
            count = count_in_words(job.generations)
            ratios = ", ".join(f"{ratio:.1f}" for ratio in found.ratios)
            print_row(job.path.stem, count, f"{job.megabytes}M", *found.ours, found.fastest_peer, ratios)
            if found.ratios:
                all_ratios.append(found.ratios)
    if all_ratios:
        for index, column in enumerate(columns):
            in_column = [row[index] for row in all_ratios]
            print(f"\n{column}: geometric mean {statistics.geometric_mean(in_column):.2f}, least {min(in_column):.2f}")


if __name__ == "__main__":
    main()
