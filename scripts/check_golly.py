"""Step every pattern of a folder, such as Golly's collection, and compare each cell's state with bgolly's.

    python scripts/check_golly.py /usr/share/golly/Patterns

Archives are included. Files that differ or that we refuse are listed, and then the exit code is 1.
"""

import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import hashlife as hl
from hashlife.io.collections import Gatherer
from hashlife.pattern import full_bounds_of, tree_of
from hashlife.rules import von_neumann
from hashlife.rules.generations import Generations
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero, LifeLike

GENERATIONS = 100
GOLLYS_RULES = Path("/usr/share/golly/Rules")
ALGORITHMS = {
    LifeLike: "HashLife",
    BirthOnZero: "QuickLife",
    Generations: "Generations",
    LargerThanLife: "Larger than Life",
}
WITHOUT_MACROCELL = ("QuickLife", "Larger than Life")
SCRIPT_SUFFIXES = (".lua", ".py")


def algorithm_for(rule: hl.Rule) -> str:
    """Return the name of Golly's algorithm for a rule."""
    if rule.transitions in von_neumann.TABLES:
        return "JvN"
    return ALGORITHMS.get(type(rule.transitions), "RuleLoader")


def stepped_by_bgolly(path: Path, start: hl.Pattern, rules: Path, output: Path) -> hl.Pattern:
    """Let bgolly step a file, and read its result. `start` is our reading of the file."""
    end = start.generation + GENERATIONS
    command = ["bgolly", "-q", "-q", "-M", "2000", "-a", algorithm_for(start.rule), "-s", f"{rules}/"]
    command += ["-m", str(end), "-i", str(GENERATIONS), "-o", str(output), str(path)]
    subprocess.run(command, capture_output=True)
    return hl.load(output, rule=start.rule).with_generation(end)


def at_origin(pattern: hl.Pattern) -> hl.Pattern:
    """Move a pattern's corner to (0, 0), and drop its grid, on which it might not fit there."""
    x, y, _, _ = full_bounds_of(pattern) or (0, 0, 0, 0)
    return hl.Pattern(tree_of(pattern).shift(-x, -y), pattern.rule.on_plane, pattern.generation)


def agrees(source: str, archive: Path | None) -> bool:
    """Say whether we and bgolly step a file, or a member of that archive, to the same cells."""
    start = hl.load(source)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        path = Path(source)
        rules = GOLLYS_RULES
        if archive:  # bgolly cannot open one.
            with zipfile.ZipFile(archive) as packed:
                packed.extractall(scratch)
            path = scratch / path.relative_to(archive)
            if any(scratch.glob("*.rule")):
                rules = scratch
        writes_rle = algorithm_for(start.rule) in WITHOUT_MACROCELL
        theirs = stepped_by_bgolly(path, start, rules, scratch / ("out.rle" if writes_rle else "out.mc"))
        ours = start.advance(GENERATIONS)
        # The RLE that bgolly writes has no position, and it reads none that comes after a comment.
        if writes_rle or b"\n#CXRLE" in path.read_bytes():
            return at_origin(ours) == at_origin(theirs)
        return ours == theirs


def patterns_in(folder: Path) -> Iterator[tuple[str, Path | None]]:
    """Yield the name of each pattern in a folder and below it, with the archive that it is in, if any."""
    for path in sorted(folder.rglob("*")):
        if path.suffix == ".zip":
            for item in Gatherer().items(path):
                yield item.name, path
        elif path.is_file() and path.suffix not in SCRIPT_SUFFIXES:
            yield str(path), None


def main(folder: Path) -> int:
    counts = Counter({"agree": 0, "differ": 0, "refused": 0})
    for source, archive in patterns_in(folder):
        try:
            outcome = "agree" if agrees(source, archive) else "differ"
            detail = source
        except hl.HashlifeError as error:
            outcome = "refused"
            detail = str(error)
        counts[outcome] += 1
        if outcome != "agree":
            print(outcome, detail.removeprefix(str(folder)), flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return 1 if counts["differ"] or counts["refused"] else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
