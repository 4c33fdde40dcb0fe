"""The only place where numba is told how to compile and cache.

Numba's disk cache watches just the file of the function it stores, so it would go on serving stale
code after a callee changed. Our cache folder is therefore named after a digest of every source that
can go into a kernel, and of everything else that decides the machine code.
"""

import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import platformdirs
from numba.core import event
from numba.extending import intrinsic as numba_intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"_nrt": False, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on first use. Call it with one set of argument types only."""
    folder = _cache_folder()
    # The folder is read while decorating; putting it back leaves the user's own numba code alone.
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=folder is not None, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = users_folder


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It is inlined into them and cached with them."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """Like `helper`, for a function too large to copy into each caller."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def intrinsic(function: Callable[..., Any]) -> Any:
    """Define a kernel primitive by the LLVM code that it emits."""
    return numba_intrinsic(function)


@cache
def target_cpu() -> tuple[str, str]:
    """The name and features of the processor to compile for, as numba's settings have them."""
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    if features is None:
        features = numba.core.codegen.get_host_cpu_features()
    return name or llvm.get_host_cpu_name(), features


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled rather than loaded from the cache."""
    notify_once = cache(notify)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            notify_once()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@cache
def _cache_folder() -> Path | None:
    """None if nothing can be written there, in which case every process compiles afresh."""
    digest = hashlib.sha256(repr((sys.version, numba.__version__, target_cpu())).encode())
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        source = path.read_bytes()
        if b"hashlife.jit" in source:  # This file, and every one that defines compiled code.
            digest.update(source)
    root = os.environ.get("HASHLIFE_CACHE_DIR") or platformdirs.user_cache_dir("hashlife", appauthor=False)
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
