"""What every kind of picture offers, and writing it to a file."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image

from hashlife.errors import ArgumentError, about_file
from hashlife.io.save import PathLike, as_path
from hashlife.render.density import Pixels
from hashlife.render.images import BACKGROUND, Colour, Palette
from hashlife.runtime.atomic import check_writable, replacing

SUFFIXES = (".png", ".gif", ".svg")
_NOT_IN_XML = re.compile("[^\t\n -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Drawing:
    milliseconds = 60
    """For each frame of a GIF."""
    is_loop = False
    """If not, the last frame is held for a while."""
    cells_left_out = 0
    """Once it is drawn: those outside the picture, or its last frame, that nobody asked to leave out."""

    def still(self) -> Image.Image:
        raise NotImplementedError

    def frames(self, count: int) -> Iterator[Image.Image]:
        """At most that many, all of one size and palette."""
        raise NotImplementedError

    def svg(self) -> str:
        raise NotImplementedError

    def save(self, path: Path, frames: int) -> None:
        with about_file(path), replacing(path) as file:
            if path.suffix.lower() == ".png":
                self.still().save(file, "PNG")
            elif path.suffix.lower() == ".svg":
                file.write(self.svg().encode())
            else:
                first, *rest = self.frames(frames)
                durations = [self.milliseconds] * len(rest) + [self.milliseconds if self.is_loop else 1500]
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


def plain_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def svg_document(width: float, height: float, zoom: float, body: list[str], title: str, description: str = "") -> str:
    size = f'width="{width * zoom:.0f}" height="{height * zoom:.0f}" viewBox="0 0 {width:.8g} {height:.8g}"'
    notes = [
        f"<{tag}>{escape(plain_text(text))}</{tag}>" for tag, text in (("title", title), ("desc", description)) if text
    ]
    backdrop = f'<rect width="100%" height="100%" fill="{hex_of(BACKGROUND)}"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *notes, backdrop, *body, "</svg>\n"])


def svg_runs(pixels: Pixels, palette: Palette) -> list[str]:
    """One path for each colour, made of its horizontal runs."""
    paths = []
    for value in np.unique(pixels[pixels > 0]).tolist():
        ys, xs = np.nonzero(np.diff(pixels == value, axis=1, prepend=False, append=False))
        runs = zip(xs[::2].tolist(), ys[::2].tolist(), xs[1::2].tolist(), strict=True)
        moves = "".join(f"M{x} {y}.5H{end}" for x, y, end in runs)
        paths.append(f'<path stroke="{hex_of(palette[value])}" shape-rendering="crispEdges" d="{moves}"/>')
    return paths
