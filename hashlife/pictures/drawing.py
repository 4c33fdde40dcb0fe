"""What every kind of picture offers, and writing it to a file."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from hashlife.errors import ArgumentError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.runtime.atomic import check_writable, replacing

SUFFIXES = (".png", ".gif", ".svg")


class Drawing(ABC):
    milliseconds = 60
    """For each frame of a GIF."""
    is_loop = False
    """If not, the last frame is held for a while."""
    cells_left_out = 0
    """Once it is drawn: those outside the picture, or its last frame, that nobody asked to leave out."""

    @abstractmethod
    def still(self) -> Image.Image: ...

    @abstractmethod
    def frames(self, count: int) -> Iterator[Image.Image]:
        """At most that many, all of one size and palette."""

    @abstractmethod
    def svg(self) -> str: ...

    def save(self, path: Path, frames: int, delay: int | None) -> None:
        with about_file(path), replacing(path) as file:
            if path.suffix.lower() == ".png":
                self.still().save(file, "PNG")
            elif path.suffix.lower() == ".svg":
                file.write(self.svg().encode())
            else:
                first, *rest = self.frames(frames)
                delay = delay or self.milliseconds
                durations = [delay] * len(rest) + [delay if self.is_loop else max(delay, 1500)]
                first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def checked_path(path: PathLike, suffixes: tuple[str, ...] = SUFFIXES) -> Path:
    """Find out before any long work that the file can be written."""
    path = as_path(path)
    if path.suffix.lower() not in suffixes:
        raise ArgumentError(f"{path}: the name must end in {', '.join(suffixes[:-1])} or {suffixes[-1]}")
    with about_file(path):
        check_writable(path)
    return path


def frame_times(total: int, count: int) -> list[int]:
    """Up to `count` evenly spaced times, from 0 to the total."""
    stride = max(-(-total // max(count - 1, 1)), 1)
    return [*range(0, total, stride), total][-count:]
