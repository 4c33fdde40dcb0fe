"""Workers, clusters and the search file change nothing in what a search finds."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

import hashlife as hl
from hashlife.soups import schedule
from hashlife.workers.cluster import Cluster
from hashlife.workers.local import LocalPool

SOUPS = 12_000
SETTINGS = {"seed": "shared", "longest": 2}
VERSION_1 = Path(__file__).parents[1] / "data" / "search-version-1.json"
HASTY = """
from hashlife import cli
from hashlife.soups import schedule
schedule.SECONDS_PER_SAVE = 0
cli.main()
"""


@pytest.fixture(scope="module")
def expected():
    return hl.search_soups(SOUPS, **SETTINGS, workers=1)


@pytest.fixture
def killing(monkeypatch):
    """Make a progress callback that kills a process as soon as some soups are done."""
    monkeypatch.setattr(schedule, "_SECONDS_PER_BATCH", 0.02)

    def make(find_victim):
        def watch(done, total):
            if not watch.at:
                watch.at = done
                find_victim().kill()

        watch.at = 0
        return watch

    return make


def test_a_killed_local_worker_loses_nothing(expected, killing):
    watch = killing(lambda: next(c for c in psutil.Process().children() if "LokyProcess" in str(c.cmdline())))
    assert hl.search_soups(SOUPS, **SETTINGS, workers=3, progress=watch) == expected
    assert 0 < watch.at < SOUPS // 2


@pytest.fixture
def cluster(tmp_path):
    """The address of a scheduler on loopback, and the processes of its two workers."""
    file, env = tmp_path / "scheduler.json", os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    with ExitStack() as stack:

        def start(*arguments):
            common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", file]
            process = stack.enter_context(subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            client.wait_for_workers(2, 60)
            address = client.scheduler.address
        yield address, scheduler, workers


def test_a_dask_cluster_finds_the_same_though_a_worker_is_killed(expected, killing, cluster, tmp_path):
    address, scheduler, workers = cluster
    watch = killing(lambda: workers[0])
    assert hl.search_soups(SOUPS, **SETTINGS, scheduler=address, progress=watch) == expected
    assert 0 < watch.at < SOUPS // 2
    assert (workers[0].poll() is None, workers[1].poll() is None) == (False, True)

    seeds = ["3o!", "acorn", hl.load("glider"), "?"]
    assert hl.search(seeds, scheduler=address) == hl.search(seeds, workers=1)

    path = tmp_path / "search.json"
    with pytest.raises(hl.WorkerError, match="gone away"):
        hl.search_soups(SOUPS, **SETTINGS, scheduler=address, path=path, progress=killing(lambda: scheduler))
    assert 0 < json.loads(path.read_text())["soups"] < SOUPS
    assert hl.search_soups(SOUPS, **SETTINGS, workers=1, path=path) == expected


def test_a_killed_search_goes_on_from_its_file(expected, tmp_path):
    path = tmp_path / "search.json"
    arguments = ["soups", str(SOUPS), "--seed", "shared", "--longest", "2", "--workers", "1", "-o", path]
    with subprocess.Popen([sys.executable, "-c", HASTY, *arguments]) as process:
        while process.poll() is None and not path.exists():
            time.sleep(0.005)
        process.kill()
    kept = json.loads(path.read_text())
    assert (kept["finished"], 0 < kept["soups"] < SOUPS) == (False, True)
    assert hl.search_soups(SOUPS, **SETTINGS, workers=1, path=path) == expected
    assert json.loads(path.read_text())["finished"]


@pytest.mark.parametrize("soups", [4, 30])
def test_a_file_of_version_1_opens_and_can_be_extended(tmp_path, soups):
    path = shutil.copy(VERSION_1, tmp_path)
    assert hl.search_soups(soups, seed="test", longest=2, path=path) == hl.search_soups(soups, seed="test", longest=2)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"seed": "test"', '"seed": "other"', "seed 'other'"),
        ('"soups": 4', '"soups": 40', "already has 40"),
        ('"version": 1', '"version": 2', "later hashlife"),
        ('"xs4_33": 38', '"xs4_33": -1', "damaged"),
        ("[]\n}", "", "cut short"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, old, new, cause):
    (path := tmp_path / "search.json").write_text(text := VERSION_1.read_text().replace(old, new))
    with pytest.raises(hl.HashlifeError, match=cause):
        hl.search_soups(10, seed="test", longest=2, path=path)
    assert path.read_text() == text


def test_a_stored_hexagonal_search_has_its_codes_merged(tmp_path):
    path = shutil.copy(VERSION_1.with_name("search-version-1-hexagonal.json"), tmp_path)
    settings = {"seed": "hex", "rule": "B2/S34H", "longest": 2}
    stored = json.loads(Path(path).read_text())["census"]
    opened = hl.search_soups(200, **settings, path=path)
    assert opened == hl.search_soups(200, **settings)
    assert len(opened.census) < len(stored)


def test_local_workers_share_the_default_cap_and_each_gets_a_chosen_one():
    def caps():
        with closing(LocalPool(2)) as pool:
            return list(pool.results(lambda _: hl.memory_cap(), [(0,), (1,)]))

    assert sum(caps()) <= hl.memory_cap()
    hl.set_memory_cap("99M")
    assert caps() == [99 << 20] * 2


def test_a_cluster_gets_a_chosen_cap(cluster):
    hl.set_memory_cap("99M")
    with closing(Cluster(cluster[0])) as pool:
        assert list(pool.results(lambda _: hl.memory_cap(), [(0,)])) == [99 << 20]
