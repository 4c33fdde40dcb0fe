"""From LLVM code to machine code in memory, by way of the cache."""

import functools
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm

from hashlife.jit import cache

ENTRY_NAME = "hashlife_entry"

_turn = threading.RLock()
_listeners: list[Callable[[], object]] = []

if hasattr(os, "register_at_fork"):  # A child must not inherit the compiler's locks while they are held.
    os.register_at_fork(before=_turn.acquire, after_in_parent=_turn.release, after_in_child=_turn.release)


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


def load(module: str, key: str, emit: Callable[[], str]) -> Code:
    """Load the code that a module knows as `key`. On a miss, `emit` gives LLVM text that defines `ENTRY_NAME`."""
    with _turn:
        path = cache.path_of(module, key, (llvm.get_process_triple(), target_cpu()))
        if not (binary := cache.read(path)):
            binary = _target_machine().emit_object(llvm.parse_assembly(emit()))
            cache.write(path, binary)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
        engine.finalize_object()
        return Code(engine.get_function_address(ENTRY_NAME), engine)


@functools.cache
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
