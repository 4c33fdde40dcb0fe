"""The compile cache, and machines other than this one."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hashlife as hl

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
    logic = tmp_path / "hashlife" / "engine" / "logic.py"
    logic.write_text(logic.read_text().replace("in counts[alive]", "in ()"))
    assert population(cli(*arguments, env=env)) == 0
