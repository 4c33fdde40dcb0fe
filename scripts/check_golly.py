"""Step every pattern of a folder, such as Golly's collection, and compare each cell's state with bgolly's.

Archives are included. Files that we refuse are listed with the cause.
"""

import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

import hashlife as hl
from hashlife.io.collections import Gatherer
from hashlife.pattern import full_bounds_of, tree_of
from hashlife.rules.generations import Generations
from hashlife.rules.larger_than_life import LargerThanLife
from hashlife.rules.life_like import BirthOnZero, LifeLike

GENERATIONS = 100
GOLLYS_RULES = "/usr/share/golly/Rules/"
ALGORITHMS = {
    LifeLike: "HashLife",
    BirthOnZero: "QuickLife",
    Generations: "Generations",
    LargerThanLife: "Larger than Life",
}


def stepped_by_bgolly(path: Path, start: hl.Pattern, rules: str, scratch: Path) -> hl.Pattern:
    is_jvn = str(start.rule.transitions) in ("JvN29", "Nobili32", "Hutton32")
    algorithm = "JvN" if is_jvn else ALGORITHMS.get(type(start.rule.transitions), "RuleLoader")
    out = scratch / ("out.rle" if algorithm in ("QuickLife", "Larger than Life") else "out.mc")
    counts = ["-m", str(start.generation + GENERATIONS), "-i", str(GENERATIONS)]
    subprocess.run(
        ["bgolly", "-q", "-q", "-M", "2000", "-a", algorithm, "-s", rules, *counts, "-o", out, path],
        capture_output=True,
    )
    return hl.load(out, rule=start.rule).with_generation(start.generation + GENERATIONS)


def at_origin(pattern: hl.Pattern) -> hl.Pattern:
    x, y, _, _ = full_bounds_of(pattern) or (0, 0, 0, 0)
    return hl.Pattern(tree_of(pattern).shift(-x, -y), hl.Rule(pattern.rule.transitions), pattern.generation)


def agrees(source: str, archive: Path | None) -> bool:
    start = hl.load(source)
    with tempfile.TemporaryDirectory() as folder:
        scratch, path, rules = Path(folder), Path(source), GOLLYS_RULES
        if archive:  # bgolly cannot open one.
            with zipfile.ZipFile(archive) as packed:
                packed.extractall(scratch)
            path = scratch / path.relative_to(archive)
            rules = f"{scratch}/" if list(scratch.glob("*.rule")) else rules
        ours, theirs = start.advance(GENERATIONS), stepped_by_bgolly(path, start, rules, scratch)
        # The RLE that bgolly writes has no position, and it reads none that comes after a comment.
        has_position = (scratch / "out.mc").exists() and b"\n#CXRLE" not in path.read_bytes()
        return ours == theirs if has_position else at_origin(ours) == at_origin(theirs)


def main(folder: Path) -> int:
    counts = Counter({"agree": 0, "differ": 0, "refused": 0})
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and path.suffix not in (".lua", ".py")):
        archive = path if path.suffix == ".zip" else None
        for source in [item.name for item in Gatherer().items(path)] if archive else [str(path)]:
            try:
                outcome, cause = "agree" if agrees(source, archive) else "differ", source
            except hl.HashlifeError as error:
                outcome, cause = "refused", str(error)
            counts[outcome] += 1
            if outcome != "agree":
                print(outcome, cause.removeprefix(str(folder)), flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    return bool(counts["differ"] + counts["refused"])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
