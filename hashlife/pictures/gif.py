"""Write an animated GIF frame by frame. Pillow's own `save` would hold all the frames in memory at once."""

from typing import IO

import numpy as np
from PIL import GifImagePlugin, Image

_LONGEST_FRAME = 655_350
"""A GIF counts a frame's time in 16 bits, in hundredths of a second. This is the most, in milliseconds."""


class GifWriter:
    """It takes frames of one size and palette, and writes only the box in which each differs from the one before.

    A frame is held back until the next one comes, because equal frames become one that lasts longer.
    """

    def __init__(self, file: IO[bytes], first: Image.Image, milliseconds: int) -> None:
        """Begin a GIF that repeats for ever, and in which each frame lasts so long."""
        self._file = file
        self._milliseconds = milliseconds
        self._held = first
        self._held_box = (0, 0, first.width, first.height)
        """This is the part of the held frame that must be written, as its left, top, right and bottom edges."""
        self._held_milliseconds = milliseconds
        header, _ = GifImagePlugin.getheader(first.copy(), info={"loop": 0})
        file.writelines(header)

    def add(self, frame: Image.Image) -> None:
        """Take the next frame, and write the one before it unless they are equal."""
        differs = np.asarray(frame) != np.asarray(self._held)
        rows = np.flatnonzero(differs.any(axis=1)).tolist()
        if not rows and self._held_milliseconds + self._milliseconds <= _LONGEST_FRAME:
            self._held_milliseconds += self._milliseconds
            return
        self._write_held()
        columns = np.flatnonzero(differs.any(axis=0)).tolist()
        self._held = frame
        self._held_box = (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1) if rows else (0, 0, 1, 1)
        self._held_milliseconds = self._milliseconds

    def finish(self, pause: int) -> None:
        """Write the last frame, which lasts so many milliseconds longer than the others, and end the file."""
        self._held_milliseconds = min(self._held_milliseconds + pause, _LONGEST_FRAME)
        self._write_held()
        self._file.write(b";")

    def _write_held(self) -> None:
        left, top, _, _ = self._held_box
        part = self._held.crop(self._held_box)
        pieces = GifImagePlugin.getdata(part, (left, top), duration=self._held_milliseconds)
        self._file.writelines(pieces)
