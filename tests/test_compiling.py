"""The compile cache, and machines other than this one."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import requires
from pathlib import Path

import numpy as np

import hashlife as hl
from hashlife.engine.recursion.walk import STATE, _record_results
from hashlife.jit import kernel
from hashlife.jit.lowering import to_llvm

ACORN = ("run", "acorn", "-g", "5206", "--json")


def population(done):
    return json.loads(done.out)["population"]


def test_a_plain_processor_from_a_cold_cache_to_a_damaged_one(cli, tmp_path):
    env = {"HASHLIFE_CACHE_DIR": str(tmp_path / "cache"), "NUMBA_CPU_NAME": "generic"}
    with ThreadPoolExecutor() as pool:
        together = list(pool.map(lambda _: cli(*ACORN, env=env), range(2)))
    assert [population(done) for done in together] == [633, 633]
    assert any("compiling" in done.err for done in together)

    warm = cli(*ACORN, env=env | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert population(warm) == 633
    assert "compiling" not in warm.err
    assert "numba" not in warm.err

    smallest = min((path for path in (tmp_path / "cache").rglob("*") if path.is_file()), key=lambda p: p.stat().st_size)
    smallest.write_bytes(smallest.read_bytes()[:100])
    assert population(cli(*ACORN, env=env)) == 633

    for rule in ("B2-a/S12", "B36/S23:T30,30"):
        cli("run", "52513M", "-g", "99", "--rule", rule, "-o", "out.mc", env=env)
        assert hl.load(tmp_path / "out.mc") == hl.load("52513M", rule=rule).advance(99)


def test_a_cache_that_cannot_be_written_is_done_without(cli, tmp_path):
    (tmp_path / "file").touch()
    env = {"HASHLIFE_CACHE_DIR": str(tmp_path / "file" / "cache")}
    assert population(cli("run", "glider", "-g", "400", "--rule", "B3/S23:T8,8", "--json", env=env)) == 5


def test_changing_any_kernel_source_changes_the_cache(cli, tmp_path):
    shutil.copytree(Path(hl.__file__).parent, tmp_path / "hashlife")
    arguments = ("run", "glider", "-g", "400", "--rule", "B3/S23:T8,8", "--json")
    env = {"HASHLIFE_CACHE_DIR": str(tmp_path / "cache")}
    assert population(cli(*arguments, env=env)) == 5
    logic = tmp_path / "hashlife" / "engine" / "steppers" / "logic.py"
    logic.write_text(logic.read_text().replace("in counts[alive]", "in ()"))
    assert population(cli(*arguments, env=env)) == 0


def test_code_depends_on_the_constants_it_imports_and_on_no_other_file(tmp_path):
    def entry():
        code = "from hashlife.jit import cache; print(cache.path_of('hashlife.analysis.objects.grouping', '', ''))"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    copy = shutil.copytree(Path(hl.__file__).parent, tmp_path / "hashlife")
    first = entry()
    for name, old, new, is_same in [
        ("automata/walker.py", "table", "list", True),
        ("engine/direct/cell_list.py", "32", "33", False),
    ]:
        (copy / name).write_text((copy / name).read_text().replace(old, new, 1))
        assert (entry() == first) == is_same


def test_numbas_settings_get_code_of_their_own_and_old_code_is_pruned(cli, tmp_path):
    old, foreign = tmp_path / "cache" / ("0" * 16) / ("a" * 24), tmp_path / "cache" / "mine" / "notes"
    for path in (old, foreign):
        path.parent.mkdir(parents=True)
        path.touch()
        os.utime(path, (0, 0))
    arguments = ("run", "glider", "-g", "400", "--rule", "B3/S23:T8,8", "--json")
    for settings in ({"NUMBA_OPT": "0"}, {"NUMBA_DISABLE_JIT": "1"}, {}):
        done = cli(*arguments, env={"HASHLIFE_CACHE_DIR": str(tmp_path / "cache")} | settings)
        assert (population(done), "compiling" in done.err) == (5, True)
    assert (old.parent.exists(), foreign.exists()) == (False, True)


@kernel
def record_one(state, rows, batch, results):
    _record_results(state, rows, batch, results)


def test_results_are_published_with_a_release_fence():
    ids = (np.dtype(np.int32), 1)
    assert re.search("store atomic i32 .* release", to_llvm(record_one._function, ((STATE, 0), None, ids, ids)))


def test_numba_is_capped_at_the_tested_minor_version():
    assert [needed for needed in requires("hashlife") if re.match(r"numba.*<0\.", needed)]
