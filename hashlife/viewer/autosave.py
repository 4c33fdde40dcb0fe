"""Write documents in the background: an edit at once, and a run or a move of the camera now and then."""

import threading
import time

from hashlife.errors import HashlifeError
from hashlife.viewer.storage import Document, File, Storage

_LEAST_PAUSE = 2.0
_PAUSE_PER_WRITING = 20
"""So that storing a large pattern takes a small share of the time in which it plays."""


class Autosave:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._unsaved: dict[File, Document] = {}
        self._listing, self._writing, self._urgent = threading.Lock(), threading.Lock(), threading.Event()
        self._is_closed = False
        self.fault: str | None = None
        """Why the last attempt failed. What it could not write is tried again."""
        threading.Thread(target=self._keep_writing, daemon=True).start()

    def keep(self, file: File, document: Document, is_urgent: bool) -> None:
        with self._listing:
            self._unsaved[file] = document
        if is_urgent:
            self._urgent.set()

    def flush(self) -> None:
        with self._writing:
            with self._listing:
                unsaved, self._unsaved, fault = self._unsaved, {}, None
            for file, document in unsaved.items():
                try:
                    self._storage.write(file, document)
                except (HashlifeError, MemoryError) as error:
                    fault = str(error) or "there is too little memory"
                    with self._listing:
                        self._unsaved.setdefault(file, document)
            self.fault = fault

    def close(self) -> None:
        self._is_closed = True
        self._urgent.set()
        self.flush()

    def _keep_writing(self) -> None:
        while not self._is_closed:
            began = time.monotonic()
            self.flush()
            self._urgent.wait(max(_LEAST_PAUSE, _PAUSE_PER_WRITING * (time.monotonic() - began)))
            self._urgent.clear()
