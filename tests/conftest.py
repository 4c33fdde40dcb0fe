import os
import shutil
import signal
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

import hashlife as hl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the slow tests and the browser tests")
    parser.addoption("--no-skips", action="store_true", help="fail tests that lack an outside program")
    parser.addoption("--soups", type=int, default=20, help="how many random soups to check lifespans on")


def pytest_configure():
    """Heed the signals that tests send, even in a background job or under nohup.

    A process inherits ignored signals, so there a test would wait for ever for the run that it has told to stop.
    """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if os.name != "nt" and signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: None)  # Unlike an ignored signal, a handler is not inherited.


def pytest_collection_modifyitems(config, items):
    """Leave out the slow tests and the browser tests, unless `--all` asks for them."""
    if config.getoption("--all"):
        return
    left_out = [item for item in items if item.get_closest_marker("slow") or item.get_closest_marker("browser")]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


@pytest.fixture(autouse=True)
def _default_limits():
    yield
    hl.set_memory_cap(None)
    hl.set_thread_limit(None)


@pytest.fixture(scope="session")
def outside_program(request):
    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        return (pytest.fail if request.config.getoption("--no-skips") else pytest.skip)(f"{names[0]} is not installed")

    return find


@pytest.fixture(scope="session")
def bgolly(outside_program, tmp_path_factory):
    """Step a file with Golly's command-line program, and return the path of the result."""
    outside_program("bgolly")
    folder = tmp_path_factory.mktemp("bgolly")

    def step(path, generations, suffix=".mc", algorithm="HashLife", rules="/usr/share/golly/Rules"):
        out = folder / f"out{suffix}"
        out.unlink(missing_ok=True)
        counts = ["-m", str(generations), "-i", str(max(generations, 1))]
        subprocess.run(
            ["bgolly", "-a", algorithm, "-s", f"{rules}/", *counts, "-o", out, path], capture_output=True, check=True
        )
        return out

    return step


@pytest.fixture
def cli(tmp_path):
    """Run the command line in a process of its own, in an empty folder."""

    def run(*arguments, stdin=b"", code=0, env=None):
        command = [sys.executable, "-m", "hashlife", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, env=os.environ | (env or {}))
        done.out, done.err = (
            data.decode(errors="replace").replace("\r\n", "\n") for data in (done.stdout, done.stderr)
        )
        assert done.returncode == code, done.err
        assert "Traceback" not in done.err
        return done

    return run
