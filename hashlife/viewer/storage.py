"""Documents on disk: one zip archive each, in a folder that only its owner can read.

The format is described in docs/viewer.md. Whatever a release has written, every later one must read.
"""

import json
import os
import re
import secrets
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import platformdirs

from hashlife.api.loading import load
from hashlife.automata.registry import BY_KIND
from hashlife.errors import ArgumentError, FormatError, HashlifeError, about_file
from hashlife.io import save
from hashlife.pattern import Pattern, full_bounds_of, record_of, tree_of
from hashlife.render.images import preview
from hashlife.render.svg import plain_text
from hashlife.runtime.atomic import replacing
from hashlife.viewer.messages import Message, integer
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import ONE_CELL

VERSION = 1
KINDS = ("life", *BY_KIND)
_NAME = re.compile(r"[0-9a-f]{16}")
_PLACE = re.compile(r"-?[0-9]{1,7000}")


@dataclass(frozen=True)
class Run:
    """Enough to take an ant, a worm or the polygon game to where it was."""

    rule: str | None = None
    time: int = 0
    seed: int | None = None


@dataclass(frozen=True)
class Document:
    start: Pattern
    """As it was loaded or last edited."""
    pattern: Pattern
    kind: str = "life"
    runs: Mapping[str, Run] = field(default_factory=dict)
    views: Mapping[str, Message] = field(default_factory=dict)


@dataclass(eq=False)
class File:
    """Where a document goes. The stamp tells whether anyone else has written there since."""

    name: str = field(default_factory=lambda: secrets.token_hex(8))
    stamp: tuple[int, ...] | None = None


def checked_views(views: Message) -> dict[str, Message]:
    checked = {}
    for kind in filter(views.__contains__, KINDS):
        (x, y), zoom, speed = views[kind]["centre"], float(views[kind]["zoom"]), int(views[kind]["speed"])
        if not (_PLACE.fullmatch(x) and _PLACE.fullmatch(y) and abs(zoom) < 1e5):
            raise ValueError
        checked[kind] = {"centre": [x, y], "zoom": zoom, "speed": speed}
    return checked


def thumbnail(pattern: Pattern) -> bytes:
    return preview(tree_of(pattern), pattern.rule, (full_bounds_of(pattern) or ONE_CELL).pad(1), 128)


def default_folder() -> Path:
    root = os.environ.get("HASHLIFE_STATE_DIR") or platformdirs.user_state_dir("hashlife", appauthor=False)
    return Path(root, "documents")


class Storage:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, file: File, document: Document) -> None:
        """If another tab or launch has changed the file, both are kept: this one takes a new name."""
        with about_file(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            if self._stamp(file.name) not in (None, file.stamp):
                file.name = File().name
            with replacing(self._path(file.name)) as stream:
                os.chmod(stream.name, 0o600)
                with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    _pack(archive, document)
            file.stamp = self._stamp(file.name)

    def read(self, name: str) -> tuple[File, Document]:
        file = File(name, self._stamp(name))
        with self._opened(name) as archive:
            facts = _facts(archive)
            with archive.open("start.mc") as stream:
                start = pattern = load(stream)
            if "now.mc" in archive.namelist():
                with archive.open("now.mc") as stream:
                    pattern = load(stream)
            runs = {kind: Run(run["rule"], integer(run["time"]), run["seed"]) for kind, run in facts["runs"].items()}
            return file, Document(start, pattern, facts["kind"], runs, checked_views(facts["views"]))

    def summaries(self) -> list[Message]:
        """The newest first. A file that cannot be read is listed with the reason."""
        found = []
        for path in self.folder.glob("*.zip") if os.path.isdir(self.folder) else ():
            if _NAME.fullmatch(path.stem) and (stamp := self._stamp(path.stem)):
                try:
                    with self._opened(path.stem) as archive:
                        facts = _facts(archive)
                        summary = {**facts["summary"], "kind": facts["kind"], "runs": facts["runs"]}
                except HashlifeError as error:
                    summary = {"error": plain_text(str(error))}
                found.append(summary | {"document": path.stem, "saved": stamp[0] / 1e6})
        return sorted(found, key=lambda summary: -summary["saved"])

    def preview(self, name: str) -> bytes:
        with self._opened(name) as archive:
            return archive.read("preview.png")

    def holds(self, name: str) -> bool:
        return self._stamp(name) is not None

    def delete(self, name: str) -> None:
        with about_file(path := self._path(name)):
            path.unlink(missing_ok=True)

    def _path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise ArgumentError("there is no such document")
        return self.folder / f"{name}.zip"

    def _stamp(self, name: str) -> tuple[int, ...] | None:
        with suppress(OSError):
            status = self._path(name).stat()
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    @contextmanager
    def _opened(self, name: str) -> Iterator[ZipFile]:
        with about_file(path := self._path(name)):
            try:
                with ZipFile(path) as archive:
                    yield archive
            except HashlifeError:
                raise
            except (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError):
                raise FormatError("the document is damaged") from None


def _facts(archive: ZipFile) -> Message:
    facts: Message = json.loads(archive.read("document.json"))
    if facts["version"] > VERSION:
        raise FormatError(f"the document has version {facts['version']}, which needs a newer hashlife")
    if not {facts["kind"], *facts["runs"]} <= {*KINDS}:
        raise ValueError
    return facts


def _pack(archive: ZipFile, document: Document) -> None:
    pattern = document.pattern
    summary = {
        "name": plain_text(pattern.name or "")[:200],
        "rule": str(pattern.rule),
        "generation": to_text(pattern.generation),
        "population": to_text(pattern.population),
    }
    runs = {
        kind: {"rule": run.rule, "time": to_text(run.time), "seed": run.seed} for kind, run in document.runs.items()
    }
    facts = {"version": VERSION, "kind": document.kind, "summary": summary, "runs": runs, "views": document.views}
    archive.writestr("document.json", json.dumps(facts))
    archive.writestr("preview.png", thumbnail(pattern))
    members = {"start.mc": document.start} | ({} if pattern is document.start else {"now.mc": pattern})
    for name, member in members.items():
        with archive.open(name, "w", force_zip64=True) as stream:
            stream.writelines(save.chunks(record_of(member, with_installed_rule=True), save.format_named("mc")))
