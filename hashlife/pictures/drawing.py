"""Say what every kind of picture offers, and write one to a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from PIL import Image

from hashlife.errors import ArgumentError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.pictures.gif import GifWriter
from hashlife.runtime.atomic import check_writable, replacing
from hashlife.runtime.limits import memory_cap
from hashlife_rle.limits import require_memory

SUFFIXES = (".png", ".gif", ".svg")
DEFAULT_SIZE = 1200
_PAUSE_AT_END = 1500
"""A GIF that is no loop holds its last frame for so many milliseconds, so that the eye can see it begin again."""


class Drawing(ABC):
    """A drawing can be made as a still, as frames or as SVG. Drawing it sets the attributes below."""

    milliseconds = 60
    """Each frame of a GIF lasts so long, unless the user says otherwise."""
    is_loop = False
    """This says whether the first frame follows from the last."""
    cells_left_out = 0
    """This counts the cells outside the picture, or its last frame, that nobody asked to leave out."""

    @abstractmethod
    def still(self) -> Image.Image:
        """Return one image."""

    @abstractmethod
    def frames(self, count: int) -> Iterator[Image.Image]:
        """Yield at most so many images, all of one size and palette."""

    @abstractmethod
    def svg(self) -> Iterator[str]:
        """Yield the lines of an SVG file."""

    def save(self, path: Path, frames: int, delay: int | None) -> None:
        """Write the picture in the format that the path's suffix names. `frames` and `delay` are for a GIF."""
        with about_file(path), replacing(path) as file:
            if path.suffix.lower() == ".png":
                self.still().save(file, "PNG")
            elif path.suffix.lower() == ".svg":
                file.writelines(f"{line}\n".encode() for line in self.svg())
            else:
                self._write_gif(file, frames, delay)

    def _write_gif(self, file: IO[bytes], count: int, delay: int | None) -> None:
        frames = self.frames(count)
        first = next(frames)  # Only now is it known how long a frame lasts, and whether they loop.
        milliseconds = delay or self.milliseconds
        writer = GifWriter(file, first, milliseconds)
        for frame in frames:
            writer.add(frame)
        writer.finish(pause=0 if self.is_loop else max(_PAUSE_AT_END - milliseconds, 0))


def checked_path(path: PathLike, suffixes: tuple[str, ...] = SUFFIXES) -> Path:
    """Find out, before any long work, that a path has one of the suffixes and can be written."""
    path = as_path(path)
    if path.suffix.lower() not in suffixes:
        raise ArgumentError(f"{path}: the name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")
    with about_file(path):
        check_writable(path)
    return path


def require_room(size: int, bytes_per_pixel: int) -> None:
    """Refuse a picture of so many pixels a side if drawing it would not fit under the memory cap."""
    require_memory(size * size * bytes_per_pixel, memory_cap(), f"a picture of {size:,} pixels a side")


def frame_times(total: int, count: int) -> list[int]:
    """Return up to `count` evenly spaced times from 0. The last is always the total, and may come sooner."""
    if count == 1:
        return [total]
    gaps = count - 1
    stride = max((total + gaps - 1) // gaps, 1)
    return [*range(0, total, stride), total]
