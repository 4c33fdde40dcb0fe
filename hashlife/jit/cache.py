"""Machine code on disk, under a digest of all that went into it. If the folder cannot be written, nothing is kept."""

import hashlib
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import llvmlite
import platformdirs

from hashlife.runtime.atomic import replacing

_CHECK_BYTES = 32
_DAY = 24 * 3600
_DAYS_KEPT = 30
_ENTRIES = "[0-9a-f]" * 16 + "/" + "[0-9a-f]" * 24
_IMPORT = re.compile(rb"^ *from (hashlife[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def path_of(module: str, key: str, target: object) -> Path:
    """Code depends on its module and whatever that imports, on the compiler and its settings, and on the target."""
    root = os.environ.get("HASHLIFE_CACHE_DIR") or platformdirs.user_cache_dir("hashlife", appauthor=False)
    settings = sorted(setting for setting in os.environ.items() if setting[0].startswith("NUMBA_"))
    return Path(root, _digest(target, _compiler(), settings)[:16], _digest(key, _sources(module))[:24])


def read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        if path.stat().st_mtime < time.time() - _DAY:
            path.touch()
    return stored[_CHECK_BYTES:] if hashlib.sha256(stored[_CHECK_BYTES:]).digest() == stored[:_CHECK_BYTES] else None


def write(path: Path, binary: bytes) -> None:
    """Entries that have long gone unused are deleted on the way."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(hashlib.sha256(binary).digest() + binary)
        for entry in list(path.parents[1].glob(_ENTRIES)):
            with suppress(OSError):
                if entry.stat().st_mtime < time.time() - _DAYS_KEPT * _DAY:
                    entry.unlink()
                    entry.parent.rmdir()  # It fails unless that was the last.


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@cache
def _compiler() -> list[object]:
    """Numba's version and settings file are read as text, since importing it is what the cache avoids."""
    paths = [_file_of("numba._version"), Path(".numba_config.yaml")]
    return [llvmlite.__version__, *(path.read_bytes() for path in paths if path.is_file())]


@cache
def _sources(module: str) -> list[str]:
    reached = [module]
    for name in reached:
        reached += [imported for imported in _source(name)[1] if imported not in reached]
    return sorted(_source(name)[0] for name in reached)


@cache
def _source(module: str) -> tuple[str, set[str]]:
    """Its digest, and the modules of ours that it imports."""
    text = _file_of(module).read_bytes()
    return hashlib.sha256(text).hexdigest(), set(_imports(text))


def _imports(source: bytes) -> Iterator[str]:
    for parent, names in _IMPORT.findall(source):
        is_package = _file_of(parent.decode()).name == "__init__.py"
        for name in re.findall(rb"(?:^|[(,])\s*(\w+)", names) if is_package else [b""]:
            child = f"{parent.decode()}.{name.decode()}"
            yield child if name and _file_of(child).is_file() else parent.decode()


@cache
def _file_of(module: str) -> Path:
    top, *parts = module.split(".")
    path = Path(find_spec(top).origin).parent.joinpath(*parts)  # type: ignore[arg-type,union-attr]
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
