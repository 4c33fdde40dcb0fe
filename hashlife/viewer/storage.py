"""This module keeps the folder of documents: one zip archive each, which only its owner can read."""

import os
import re
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import platformdirs

from hashlife.errors import ArgumentError, FormatError, HashlifeError, about_file
from hashlife.render.svg import plain_text
from hashlife.runtime.atomic import replacing
from hashlife.viewer.documents import Document, read_document, read_facts, write_document
from hashlife.viewer.messages import Message, RequestError

_FILE_NAME = re.compile(r"[0-9a-f]{16}")
_SIGNS_OF_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)
"""These are raised by a broken archive, or by JSON that lacks the structure of a document."""


class Stamp(NamedTuple):
    """These facts about a file change whenever anyone writes it."""

    modified_nanoseconds: int
    size: int
    inode: int


def _new_name() -> str:
    return secrets.token_hex(8)


@dataclass(eq=False)
class File:
    """This is the place where a document is stored."""

    name: str = field(default_factory=_new_name)
    stamp: Stamp | None = None
    """This is the file as we last read or wrote it, or None if we have done neither."""


def default_folder() -> Path:
    """Return the folder in which this user's documents are kept."""
    root = os.environ.get("HASHLIFE_STATE_DIR") or platformdirs.user_state_dir("hashlife", appauthor=False)
    return Path(root, "documents")


class Storage:
    """This reads, writes and lists the documents in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, file: File, document: Document) -> None:
        """Store a document. If another tab or launch has changed its file, both are kept: this one takes a new name."""
        with about_file(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            if self._stamp(file.name) not in (None, file.stamp):
                file.name = _new_name()
            with replacing(self._path(file.name)) as stream:
                os.chmod(stream.name, 0o600)
                with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    write_document(archive, document)
            file.stamp = self._stamp(file.name)

    def read(self, name: str) -> tuple[File, Document]:
        """Return a stored document, and the file to which its changes go."""
        file = File(name, self._stamp(name))
        with self._opened(name) as archive:
            return file, read_document(archive)

    def summaries(self) -> list[Message]:
        """Describe each document, the newest first. A file that cannot be read is listed with the reason."""
        if not os.path.isdir(self.folder):
            return []
        found = []
        for path in self.folder.glob("*.zip"):
            stamp = self._stamp(path.stem) if _FILE_NAME.fullmatch(path.stem) else None
            if stamp:
                milliseconds = stamp.modified_nanoseconds / 1e6
                found.append(self._summary(path.stem) | {"document": path.stem, "saved": milliseconds})
        return sorted(found, key=lambda summary: summary["saved"], reverse=True)

    def preview(self, name: str) -> bytes:
        """Return a document's small picture."""
        with self._opened(name) as archive:
            return archive.read("preview.png")

    def holds(self, name: str) -> bool:
        return self._stamp(name) is not None

    def delete(self, name: str) -> None:
        path = self._path(name)
        with about_file(path):
            path.unlink(missing_ok=True)

    def _summary(self, name: str) -> Message:
        try:
            with self._opened(name) as archive:
                facts = read_facts(archive)
                return {**facts["summary"], "kind": facts["kind"], "runs": facts["runs"]}
        except HashlifeError as error:
            return {"error": plain_text(str(error))}

    def _path(self, name: str) -> Path:
        """Return a document's path. This check is why no request can reach any other file."""
        if not _FILE_NAME.fullmatch(name):
            raise ArgumentError("there is no such document")
        return self.folder / f"{name}.zip"

    def _stamp(self, name: str) -> Stamp | None:
        try:
            status = self._path(name).stat()
        except OSError:
            return None
        return Stamp(status.st_mtime_ns, status.st_size, status.st_ino)

    @contextmanager
    def _opened(self, name: str) -> Iterator[ZipFile]:
        """Yield a document's archive, and report whatever is wrong inside it as one of our errors."""
        path = self._path(name)
        with about_file(path):
            try:
                with ZipFile(path) as archive:
                    yield archive
            except _SIGNS_OF_DAMAGE as error:
                if isinstance(error, HashlifeError) and not isinstance(error, RequestError):
                    raise  # It already names its cause, such as a newer version.
                raise FormatError("the document is damaged") from None
