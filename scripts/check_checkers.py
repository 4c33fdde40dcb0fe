"""Show that removing or inverting any one condition of a checker fails a test.

    python scripts/check_checkers.py                        # Every checker.
    python scripts/check_checkers.py highway                # The one that scripts/checkers/highway.toml describes.
    python scripts/check_checkers.py soups --match _meet    # Only the mutants whose line in the report has that word.

A checker is code that decides whether something counts as proved. A mutant is the checker with one condition made
always true, always false or inverted; `mutants.py` says what counts as a condition. A mutant is caught if the checker's
tests fail, crash or run far too long. The exit code is 1 if one survives that is not listed as harmless, or if the
unchanged code fails its tests. All this happens in a temporary copy of the tree and of the compile cache, on Linux or
macOS. Kernels are compiled once for all their mutants.

Each checker has a file in `scripts/checkers/`, such as:

    tests = ["tests/automata/test_repeats.py"]    # Arguments for pytest. Keep them quick: they run for each mutant.

    [sources]                                     # Functions, classes or `Class.method`s. "*" is the whole file.
    "hashlife/automata/repeats.py" = ["prove", "Repeat.holds"]

    [[harmless]]                                  # Copy the first three from the survivor's line in the report.
    function = "prove"
    condition = "period > limit"
    change = "false"                              # Or "true" or "inverted", or a list of them.
    reason = "It only saves time: the comparison below refuses the same periods."
"""

import argparse
import math
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import platformdirs
import pytest

from mutants import Mutant, Mutator

ROOT = Path(__file__).resolve().parents[1]
CHECKERS = ROOT / "scripts" / "checkers"
_SLOWDOWN = 3
_SPARE_SECONDS = 3
"""A mutant may take `_SLOWDOWN` times the unchanged code's CPU time and this much more, which is far beyond noise."""
_WALL_SECONDS_PER_CPU_SECOND = 20
"""The limit on wall time only ends a mutant that sleeps for ever. It is wide, so that a busy machine ends no other."""


class Outcome(Enum):
    """This is how a run of the tests ended."""

    PASSED = "passed"
    FAILED = "failed a test"
    CRASHED = "crashed"
    TOO_SLOW = "ran too long"


@dataclass(frozen=True)
class Checker:
    """This is what a file in `scripts/checkers/` says."""

    name: str
    tests: list[str]
    sources: dict[str, list[str]]
    harmless: dict[tuple[str, str, str], str]
    """This gives the reason for each harmless mutant, by its function, condition and change."""


def read_checker(path: Path) -> Checker:
    """Read a checker's description."""
    description = tomllib.loads(path.read_text())
    harmless = {}
    for entry in description.get("harmless", []):
        if not entry.get("reason"):
            raise ValueError(f"{path.name} gives no reason why `{entry['condition']}` is harmless")
        changes = [entry["change"]] if isinstance(entry["change"], str) else entry["change"]
        for change in changes:
            harmless[entry["function"], entry["condition"], change] = entry["reason"]
    return Checker(path.stem, description["tests"], description["sources"], harmless)


def _key_of(mutant: Mutant) -> tuple[str, str, str]:
    return mutant.function, mutant.condition, mutant.change


class MutatedTree:
    """This is a copy of the project in which any mutant of one checker can be switched on."""

    def __init__(self, checker: Checker, folder: Path, cache: Path) -> None:
        self._checker = checker
        self._folder = folder
        self._cache = cache
        self.log = folder / "pytest.log"
        shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "node_modules"))
        shutil.copy(ROOT / "scripts" / "mutation_switch.py", folder / "hashlife")
        mutator = Mutator()
        for path, functions in checker.sources.items():
            (folder / path).write_text(mutator.rewrite(path, (ROOT / path).read_text(), functions))
        self.mutants = mutator.mutants

    def run_tests(self, mutant: Mutant | None = None, cpu_seconds: int | None = None) -> Outcome:
        """Run the checker's tests until one fails, beginning with the one that failed last."""
        command = [sys.executable, "-m", "pytest", "-xq", "--all", "--failed-first", "-o", "addopts="]
        command += ["--import-mode=importlib", "--tb=short", "-p", "no:faulthandler", *self._checker.tests]
        environment = os.environ | {
            "HASHLIFE_MUTANT": str(mutant.number if mutant else -1),
            "HASHLIFE_CACHE_DIR": str(self._cache),
            "PYTHONPATH": os.pathsep.join(str(self._folder / name) for name in ("", "rle", "catalog")),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

        def limit_the_child() -> None:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if cpu_seconds:
                resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, cpu_seconds + 1))

        with self.log.open("wb") as log:
            process = subprocess.Popen(
                command,
                cwd=self._folder,
                env=environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=limit_the_child,
            )
        try:
            return _outcome_of(process.wait(_WALL_SECONDS_PER_CPU_SECOND * cpu_seconds if cpu_seconds else None))
        except subprocess.TimeoutExpired:
            return Outcome.TOO_SLOW
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # The group also holds any process that the tests started.
            process.wait()


def _outcome_of(exit_code: int) -> Outcome:
    if exit_code == pytest.ExitCode.OK:
        return Outcome.PASSED
    if exit_code == -signal.SIGXCPU:
        return Outcome.TOO_SLOW
    return Outcome.CRASHED if exit_code < 0 else Outcome.FAILED


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _time_limit(tree: MutatedTree) -> int | None:
    """Return the CPU seconds that a mutant may take, or None if the unchanged code fails its tests."""
    if tree.run_tests() is not Outcome.PASSED:  # This run compiles, so only the second is timed.
        return None
    before = _cpu_seconds_of_children()
    if tree.run_tests() is not Outcome.PASSED:
        return None
    return math.ceil(_SLOWDOWN * (_cpu_seconds_of_children() - before) + _SPARE_SECONDS)


def check(checker: Checker, tree: MutatedTree, mutants: list[Mutant]) -> bool:
    """Try those mutants of a checker, print what became of them, and return whether all is well."""
    outdated = checker.harmless.keys() - {_key_of(mutant) for mutant in tree.mutants}
    for function, condition, change in sorted(outdated):
        print(f"OUTDATED  {function}: `{condition}` -> {change} is listed as harmless, but is no longer there")
    cpu_seconds = _time_limit(tree)
    if cpu_seconds is None:
        print(tree.log.read_text(errors="replace"))
        print(f"{checker.name}: the unchanged code fails its tests")
        return False
    outcomes: Counter[Outcome] = Counter()
    unexplained = 0
    for mutant in mutants:
        outcome = tree.run_tests(mutant, cpu_seconds)
        outcomes[outcome] += 1
        reason = checker.harmless.get(_key_of(mutant))
        if outcome is Outcome.PASSED and reason:
            print(f"harmless  {mutant}\n          {reason}", flush=True)
        elif outcome is Outcome.PASSED:
            unexplained += 1
            print(f"SURVIVED  {mutant}", flush=True)
    survivors = outcomes.pop(Outcome.PASSED, 0)
    ways = ", ".join(f"{count} {outcome.value}" for outcome, count in outcomes.most_common())
    print(f"{checker.name}: {outcomes.total()} of {len(mutants)} mutants caught ({ways or 'none'})")
    print(f"{checker.name}: {survivors - unexplained} harmless survivors, {unexplained} unexplained", flush=True)
    return not unexplained and not outdated


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    known = sorted(path.stem for path in CHECKERS.glob("*.toml"))
    parser.add_argument("checkers", nargs="*", default=known, help=f"any of: {', '.join(known)}")
    parser.add_argument("--match", action="append", metavar="WORD", help="try only mutants with one of these words")
    parser.add_argument("--list", action="store_true", help="print the mutants, and try none")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep the compiled mutants here for the next run")
    arguments = parser.parse_args()
    for name in arguments.checkers:
        if name not in known:
            parser.error(f"there is no checker {name!r}; there are: {', '.join(known)}")
    return arguments


def _copy_compile_cache(target: Path) -> None:
    """Start from the user's compiled code, so that only kernels that import a mutated file are compiled again."""
    own = Path(os.environ.get("HASHLIFE_CACHE_DIR") or platformdirs.user_cache_dir("hashlife", appauthor=False))
    with suppress(OSError):  # There may be none, or another process may be pruning it.
        shutil.copytree(own, target, dirs_exist_ok=True)


def main() -> int:
    """Check the checkers that the command line names, and return the exit code."""
    arguments = _arguments()
    all_is_well = True
    with tempfile.TemporaryDirectory() as scratch:
        cache = (arguments.cache or Path(scratch, "cache")).resolve()
        _copy_compile_cache(cache)
        for name in arguments.checkers:
            checker = read_checker(CHECKERS / f"{name}.toml")
            tree = MutatedTree(checker, Path(scratch, "trees", name), cache)
            words = arguments.match or [""]
            mutants = [mutant for mutant in tree.mutants if any(word in str(mutant) for word in words)]
            if arguments.list:
                print(*mutants, f"{name}: {len(mutants)} mutants", sep="\n")
            elif not mutants:
                print(f"{name}: no mutant matches")
            elif not check(checker, tree, mutants):
                all_is_well = False
    return 0 if all_is_well else 1


if __name__ == "__main__":
    sys.exit(main())
