"""Counts, sizes, the memory cap and the fixed limits."""

import gzip
import os
import subprocess
import sys

import numpy as np
import pytest

import hashlife as hl
from hashlife.engine.store.collector import Pin, collect
from hashlife.engine.store.store import Store
from hashlife.runtime.limits import safe_cap
from hashlife.runtime.quantities import parse_count, parse_size
from hashlife.runtime.system import available_cores, available_memory

GIGABYTE = 1 << 30


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{content}\n")


@pytest.mark.parametrize(
    ("text", "count"),
    [("5206", 5206), ("1_000", 1000), ("1,000,000", 10**6), ("1e30", 10**30), ("2.5E6", 2_500_000), ("2^100", 2**100)],
)
def test_counts_are_exact(text, count):
    assert parse_count(text) == count


@pytest.mark.parametrize("text", ["", "-1", "1.5", "1e-3", "1,5", "ten", "2^", "1e999999999999", "9^9999999999"])
def test_bad_counts(text):
    with pytest.raises(hl.HashlifeError):
        parse_count(text)


def test_sizes():
    assert [parse_size(text) for text in ("16M", "2g", "1.5GiB", "512MB")] == [16 << 20, 2 << 30, 3 << 29, 512 << 20]


@pytest.mark.parametrize(
    ("files", "cap"),
    [
        ({"sys/fs/cgroup/memory.max": "max", "sys/fs/cgroup/memory.high": GIGABYTE}, GIGABYTE // 2),
        ({"sys/fs/cgroup/memory.max": 2 * GIGABYTE}, GIGABYTE),
        ({"sys/fs/cgroup/memory/memory.limit_in_bytes": 300 << 20}, 50 << 20),
        ({"proc/self/cgroup": "0::/jobs/ours", "sys/fs/cgroup/jobs/memory.max": 4 * GIGABYTE}, 2 * GIGABYTE),
    ],
)
def test_the_default_cap_respects_containers(tmp_path, files, cap):
    lay_out(tmp_path, files)
    assert safe_cap(available_memory(tmp_path)) == cap


@pytest.mark.parametrize("name", ["rle", "mc"])
def test_the_cap_holds_while_loading(name):
    chance = np.random.default_rng(0)
    text = hl.Pattern.from_cells(chance.integers(0, 1 << 40, (20_000, 2)).tolist()).to_text(name)
    hl.set_memory_cap("16M")
    with pytest.raises(hl.MemoryCapError):
        hl.parse(text)


def test_a_small_gzip_that_unpacks_to_gigabytes_is_refused():
    with pytest.raises(hl.LimitError, match="unpacked"):
        hl.parse(gzip.compress(b"x = 0, y = 0\n") + gzip.compress(b"b" * (8 << 20)) * 500)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{10**12}o!", "unbroken runs"),
        ("200000000o$" * 9 + "!", "unbroken runs"),
        ("o" + "9" * 7000 + "bo!", r"2\^20000"),
        ("[M2]\n*$\n30000 0 0 0 0\n", "deeper"),
        ("#C\n" * 1_200_000 + "o!", "comments pass the limit of 1,000,000 lines"),
        (f"#C {'spam' * 250}\n" * 18_000 + "o!", "comments pass the limit of 16M"),
        ("#C " + "spam" * 3_000_000 + "\no!", "longer"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text, words):
    with pytest.raises(hl.LimitError, match=words):
        hl.parse(text)


@pytest.mark.parametrize("name", ["rle", "cells", "life105", "life106"])
def test_output_past_the_limit_is_refused_before_it_is_written(tmp_path, name):
    stream = hl.load("gosper-glider-gun").advance(6 * 10**13)
    with pytest.raises(hl.LimitError, match="macrocell"):
        stream.save(tmp_path / "out", name)
    assert not list(tmp_path.iterdir())
    assert hl.parse(stream.to_text("mc")).population == 36 + 10**13


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a table must be moved to shrink")
def test_collection_gives_back_a_table_too_large_to_move():
    store = Store()
    store.cap = 40 << 20
    store.extend_to(1)
    leaves = store.tables[0][0]
    assert store.make_room(leaves, 250_000)
    leaves.take_zeroed_rows(250_000)
    collect(store, [Pin(0, 0, np.arange(100_000, dtype=np.int32))], 0)
    assert store.nbytes < 15 << 20


def test_many_short_comments_are_within_the_limit():
    assert len(hl.parse("#C\n" * 400_000 + "o!").comments) == 400_000


def test_too_large_an_array_or_picture_is_named_as_the_cause(tmp_path):
    hl.set_memory_cap("200M")
    with pytest.raises(hl.MemoryCapError, match="an array of 100,000 x 30,000 cells"):
        hl.load("glider").to_array((0, 0, 100_000, 30_000))
    with pytest.raises(hl.MemoryCapError, match="a GIF of 2,000 frames"):
        hl.draw(hl.load("glider"), tmp_path / "glider.gif", frames=2000, size=2000)


V1 = "sys/fs/cgroup/cpu/job/cpu.cfs_"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"sys/fs/cgroup/cpu.max": "max 100000"}, 64),
        ({"proc/self/cgroup": "0::/a/b", "sys/fs/cgroup/a/cpu.max": "250000 100000"}, 3),
        ({"proc/self/cgroup": "4:cpu,cpuacct:/job", f"{V1}quota_us": 200_000, f"{V1}period_us": 100_000}, 2),
        ({"proc/self/cgroup": "4:cpu,cpuacct:/job", f"{V1}quota_us": -1, f"{V1}period_us": 100_000}, 64),
    ],
)
def test_the_default_threads_respect_quotas(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    lay_out(tmp_path, files)
    assert available_cores(tmp_path) == cores


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce it")
def test_the_default_cap_respects_ulimit():
    command = [sys.executable, "-m", "hashlife", "run", "metacatacryst", "-g", "2^35"]
    unlimited = subprocess.check_output(command)
    assert subprocess.check_output(["sh", "-c", 'ulimit -v 800000; exec "$@"', "sh", *command]) == unlimited
