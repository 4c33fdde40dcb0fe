"""The compile cache, and machines other than this one."""

import ctypes
import json
import operator
import os
import random
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import requires

import numpy as np
import pytest
from llvmlite import ir

import hashlife as hl
from hashlife.engine.recursion.frames import Frame, ThreadRecord
from hashlife.engine.recursion.walk import walk
from hashlife.engine.store.memory_layout import HashTableRecord, NodeKey
from hashlife.jit import machine, primitive
from hashlife.jit.circuit import ROWS, Circuit, new_function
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


def test_results_are_published_with_a_release_fence():
    kinds = [
        (ThreadRecord.dtype, 0),
        (HashTableRecord.dtype, 2),
        (Frame.dtype, 1),
        (np.dtype("i4"), 1),
        (NodeKey.dtype, 1),
        (np.dtype("i4"), 1),
    ]
    assert re.search("store atomic i32 .* release", to_llvm(walk.function, tuple(kinds)))


OVERRUN = """
import numpy as np
from hashlife.analysis.objects.grouping import Groups
Groups(4).join(np.array([4]), np.array([0]))
"""


def test_kernels_stay_within_their_arrays(cli):
    """`NUMBA_BOUNDSCHECK=1 pytest` does this for every test."""
    env = {"NUMBA_BOUNDSCHECK": "1"}
    assert (
        "IndexError"
        in subprocess.run([sys.executable, "-c", OVERRUN], env=os.environ | env, capture_output=True, text=True).stderr
    )
    arguments = ("run", "metapixel-galaxy", "-g", "70001", "--memory", "16M", "--threads", "2", "--json")
    assert population(cli(*arguments, env=env)) == hl.load("metapixel-galaxy").advance(70001).population


def test_the_gates_of_avx512_compute_their_tables(monkeypatch):
    """The instruction is emulated, so this runs on any processor."""
    monkeypatch.setattr(machine, "has_avx512", lambda: True)
    builder, _ = new_function(0)
    inputs = [ROWS([sum(((row >> k) & 1) << row for row in range(32))] * 8) for k in reversed(range(5))]

    def value(node):
        if isinstance(node, ir.Constant):
            return node.constant[0].constant
        if node.opname != "call":
            return {"and": operator.and_, "or": operator.or_, "xor": operator.xor}[node.opname](
                *map(value, node.operands)
            )
        (a, b, c), table = map(value, node.args[:3]), node.args[3].constant
        return sum(((table >> (4 * (a >> k & 1) + 2 * (b >> k & 1) + (c >> k & 1))) & 1) << k for k in range(32))

    for bits in random.Random(0).sample(range(2**32), 50):
        table = tuple(bool(bits >> row & 1) for row in range(32))
        assert value(Circuit(builder).apply(table, *inputs)) % 2**32 == bits
    assert "pternlog" in str(builder.module)


def test_numba_is_capped_at_the_tested_minor_version():
    assert [needed for needed in requires("hashlife") if re.match(r"numba.*<0\.", needed)]


@primitive
def _interrupted_in_a_callback(builder):
    ctypes.CFUNCTYPE(None)(lambda: signal.default_int_handler(signal.SIGINT, None))()


def test_ctrl_c_is_not_lost_in_the_compiler():
    with pytest.raises(KeyboardInterrupt):
        to_llvm(lambda: _interrupted_in_a_callback(), ())
