"""Processes that are told to end, killed or forked."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import hashlife as hl
from strategies import soup

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs Unix signals")
HASHLIFE = [sys.executable, "-m", "hashlife"]
ending_signals = pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])


def wait_until(is_ready, seconds=120):
    deadline = time.monotonic() + seconds
    while not is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(process):
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


@ending_signals
def test_a_save_that_is_told_to_end_leaves_no_draft(tmp_path, name):
    hl.load("gosper-glider-gun").advance(2 * 10**7).save(tmp_path / "in.mc")
    with subprocess.Popen([*HASHLIFE, "convert", "in.mc", "out.life106"], cwd=tmp_path) as process:
        wait_until(lambda: list(tmp_path.glob(".*.part")))
        process.send_signal(getattr(signal, name))
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["in.mc"]


@pytest.mark.slow
def test_a_run_that_is_told_to_end_keeps_its_progress(tmp_path):
    hl.Pattern.from_cells(soup(0, 99, 99), "B34/S34").save(tmp_path / "in.rle")
    command = [*HASHLIFE, "run", "in.rle", "-g", "1e5", "-o", "out.mc"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: list(tmp_path.glob("*.progress")))
        process.terminate()
        assert "the same command goes on from there" in process.stderr.read()
    assert process.returncode == 130


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.slow
def test_workers_end_with_their_search(tmp_path, name):
    def workers():
        return [child for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())]

    command = [*HASHLIFE, "soups", "1e9", "--seed", "s", "--workers", "2", "-o", "search.json"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        wait_until((tmp_path / "search.json").exists)
        started = workers()
        saved = json.loads((tmp_path / "search.json").read_text())["soups"]
        time.sleep(1.5)
        process.send_signal(getattr(signal, name))
    wait_until(lambda: not any(map(is_alive, started)), 10)
    assert len(started) == 2
    if name != "SIGKILL":
        assert process.returncode == 130
        assert json.loads((tmp_path / "search.json").read_text())["soups"] > saved


FORKING = """
import os, signal, threading, hashlife as hl
glider = hl.load("glider")
is_stepping = threading.Event()
def step():
    boiling = hl.soup("0", rule="B34/S34")
    while True:
        boiling = boiling.advance(500)
        assert boiling.population
        is_stepping.set()
threading.Thread(target=step, daemon=True).start()
is_stepping.wait()
for _ in range(10):
    if not os.fork():
        signal.alarm(60)
        os._exit(glider.advance(4).population)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
os._exit(0)
"""


def test_a_child_forked_beside_a_stepping_thread_can_step():
    assert subprocess.check_output([sys.executable, "-W", "ignore", "-c", FORKING]).split() == [b"5"] * 10
