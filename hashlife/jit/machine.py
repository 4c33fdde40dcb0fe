"""From LLVM code to machine code in memory, by way of a cache in the user's cache folder.

The cache's folder is named after a digest of every source that can go into a kernel, and of everything
else that decides the machine code, so it never serves stale code. If it cannot be written, every
process compiles afresh.
"""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from hashlife.atomic import replacing

ENTRY_NAME = "hashlife_entry"
_CHECK_BYTES = 32

_turn = threading.RLock()
_listeners: list[Callable[[], object]] = []


@dataclass(frozen=True)
class Code:
    address: int
    owner: object
    """Keeps the machine code alive."""


def on_long_compile(listener: Callable[[], object]) -> None:
    """Call `listener`, once, if numba has to compile something."""
    _listeners.append(listener)


def announce_long_compile() -> None:
    while _listeners:
        _listeners.pop()()


def load(key: str, emit: Callable[[], str]) -> Code:
    """Load the code known as `key`. On a miss, `emit` gives LLVM text that defines `ENTRY_NAME`."""
    with _turn:
        path, binary = _cache_folder() / hashlib.sha256(key.encode()).hexdigest()[:24], b""
        with suppress(OSError):
            stored = path.read_bytes()
            if hashlib.sha256(stored[_CHECK_BYTES:]).digest() == stored[:_CHECK_BYTES]:
                binary = stored[_CHECK_BYTES:]
        if not binary:
            binary = _target_machine().emit_object(llvm.parse_assembly(emit()))
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(hashlib.sha256(binary).digest() + binary)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
        engine.finalize_object()
        return Code(engine.get_function_address(ENTRY_NAME), engine)


@cache
def target_cpu() -> tuple[str, str]:
    """The name and features of the processor to compile for. Numba's own settings apply."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if features is None and (name or "").lower() != "generic":
        with suppress(RuntimeError):  # LLVM cannot tell on every system.
            features = llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), features or ""


def has_avx512() -> bool:
    return "+avx512f" in target_cpu()[1].split(",")


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = target_cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    # The relocation models are those that numba uses for code that is loaded this way.
    relocation = "static" if target.name.startswith("x86") else "pic" if target.name.startswith("ppc") else "default"
    return target.create_target_machine(cpu, features, opt=3, reloc=relocation, codemodel="jitdefault", jit=True)


@cache
def _cache_folder() -> Path:
    digest = hashlib.sha256(repr((llvmlite.__version__, llvm.get_process_triple(), target_cpu())).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"from hashlife.jit import" in source or b"llvmlite" in source or path.parent.name == "jit":
            digest.update(source)
    root = os.environ.get("HASHLIFE_CACHE_DIR") or platformdirs.user_cache_dir("hashlife", appauthor=False)
    return Path(root, digest.hexdigest()[:16])
