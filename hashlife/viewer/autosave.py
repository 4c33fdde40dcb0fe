"""Write documents in the background: an edit at once, and a run or a move of the camera now and then."""

import threading
import time

from hashlife.errors import HashlifeError
from hashlife.viewer.bugs import report_bug
from hashlife.viewer.documents import Document
from hashlife.viewer.storage import File, Storage

_LEAST_PAUSE_SECONDS = 2.0
"""A crash may lose this much of a run, which is soon made up, and the disk is not kept busy."""
_PAUSE_PER_WRITING = 20
"""The pause is this many times as long as the writing took, so storing a large pattern hardly slows its playing."""


class Autosave:
    """This holds the newest unsaved state of each document, and has a thread that writes them."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._unsaved: dict[File, Document] = {}
        self._listing = threading.Lock()
        self._writing = threading.Lock()
        self._urgent = threading.Event()
        self._is_closed = False
        self.fault: str | None = None
        """This says why the last attempt failed, if it did. Whatever it could not write is tried again."""
        threading.Thread(target=self._keep_writing, daemon=True).start()

    def keep(self, file: File, document: Document, is_urgent: bool) -> None:
        """Have a document written, at once if it is urgent and otherwise after the present pause."""
        with self._listing:
            self._unsaved[file] = document
        if is_urgent:
            self._urgent.set()

    def flush(self) -> None:
        """Write everything that is unsaved, and return when that is done."""
        with self._writing:
            with self._listing:
                unsaved = self._unsaved
                self._unsaved = {}
            last_fault = None
            for file, document in unsaved.items():
                fault = self._write(file, document)
                if fault:
                    last_fault = fault
                    with self._listing:
                        self._unsaved.setdefault(file, document)
            self.fault = last_fault

    def close(self) -> None:
        """Write what is left, and let the thread end."""
        self._is_closed = True
        self._urgent.set()
        self.flush()

    def _write(self, file: File, document: Document) -> str | None:
        """Write one document. Return None, or why that failed."""
        try:
            self._storage.write(file, document)
        except HashlifeError as error:
            return str(error)
        except Exception as error:  # Even a bug must not end the thread, or nothing more would be kept.
            return self.fault or report_bug(error)  # It is logged once, and not at every new attempt.
        return None

    def _keep_writing(self) -> None:
        while not self._is_closed:
            began = time.monotonic()
            self.flush()
            self._urgent.wait(max(_LEAST_PAUSE_SECONDS, _PAUSE_PER_WRITING * (time.monotonic() - began)))
            self._urgent.clear()
