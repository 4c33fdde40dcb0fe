"""The open tabs. Each page holds a key to its own, and no two of them share a document."""

import secrets
import threading
from pathlib import Path

from hashlife.errors import ArgumentError, HashlifeError
from hashlife.pattern import Pattern
from hashlife.viewer.autosave import Autosave
from hashlife.viewer.messages import Message
from hashlife.viewer.storage import Document, File, Storage
from hashlife.viewer.tab import Tab
from hashlife.viewer.turns import Turns

_SECONDS_TO_COME_BACK = 30


class Workspace:
    def __init__(self, pattern: Pattern, folder: Path) -> None:
        self._first = Document(pattern, pattern)
        self.storage = Storage(folder)
        self.autosave, self._turns = Autosave(self.storage), Turns()
        self.tabs: dict[str, Tab] = {}
        self._left: set[str] = set()
        """The keys of pages that have gone, but may only be reloading."""
        self._lock = threading.RLock()

    def attach(self, name: str | None, previous_key: str | None) -> Message:
        """A page that was reloaded gets its tab back. Any other gets the named document, or else the first pattern."""
        with self._lock:
            keys = [previous_key, *(key for key in self._left if self.tabs[key].file.name == name)]
            tab = next(filter(None, (self._remove(key) for key in keys if key)), None)
            opened, error = None, None
            try:
                if not tab and name and (self._holder(name) or self.storage.holds(name)):
                    opened = self._open(name, None)
            except HashlifeError as fault:
                error = str(fault)
            reply = {"key": (key := secrets.token_urlsafe(12)), "is_new": not (tab or opened), "error": error}
            tab = self.tabs[key] = tab or Tab(*opened or (File(), self._first), self.autosave, self._turns, self._open)
        return reply | {"serial": tab.serial, "kind": tab.kind, "views": tab.views}

    def tab(self, key: str) -> Tab:
        if key not in self.tabs:
            raise ArgumentError("this page has lost its document; reload it")
        return self.tabs[key]

    def leave(self, key: str) -> None:
        with self._lock:
            if key in self.tabs:
                self._left.add(key)
                timer = threading.Timer(_SECONDS_TO_COME_BACK, self._drop, [key])
                timer.daemon = True
                timer.start()

    def documents(self) -> list[Message]:
        self.autosave.flush()
        return self.storage.summaries()

    def delete(self, name: str) -> None:
        if self._holder(name):
            raise ArgumentError("that document is open in a tab")
        self.autosave.flush()
        self.storage.delete(name)

    def cancel_all(self) -> None:
        for tab in list(self.tabs.values()):
            tab.cancel()

    def _holder(self, name: str, but: Tab | None = None) -> Tab | None:
        with self._lock:
            present = (tab for key, tab in self.tabs.items() if key not in self._left and tab is not but)
            return next((tab for tab in present if tab.file.name == name), None)

    def _open(self, name: str, asker: Tab | None) -> tuple[File, Document]:
        """What is open in another tab is copied."""
        if holder := self._holder(name, asker):
            return File(), holder.document
        self.autosave.flush()
        return self.storage.read(name)

    def _remove(self, key: str) -> Tab | None:
        with self._lock:
            self._left.discard(key)
            return self.tabs.pop(key, None)

    def _drop(self, key: str) -> None:
        if tab := self._remove(key):
            tab.cancel()
