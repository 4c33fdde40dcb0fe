"""Arrays of colour numbers as images, and the colours."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from hashlife.render.density import Pixels, shades
from hashlife.render.framing import View
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

Colour = tuple[int, int, int]
Palette = Sequence[Colour]

BACKGROUND, LINES = (16, 20, 28), (38, 45, 58)
GRID_LINE = 1
"""In every palette, 0 is the background and 1 the grid."""
_LEAST_RULED_ZOOM = 6


def blend(stops: Palette, count: int) -> list[Colour]:
    places = np.linspace(0, len(stops) - 1, count)
    channels = [
        np.interp(places, range(len(stops)), channel).round().astype(int) for channel in zip(*stops, strict=True)
    ]
    return list(zip(*(channel.tolist() for channel in channels), strict=True))


LIFE_PALETTE = [BACKGROUND, LINES, *blend([BACKGROUND, (30, 90, 130), (50, 190, 180), (235, 250, 215)], 254)]


def enlarged(pixels: Pixels, zoom: int) -> Pixels:
    """Cells that are large enough get lines between them."""
    large = pixels.repeat(zoom, axis=0).repeat(zoom, axis=1) if zoom > 1 else pixels
    if zoom >= _LEAST_RULED_ZOOM:
        large[::zoom] = large[:, ::zoom] = GRID_LINE
    return large


def image_of(pixels: Pixels, palette: Palette) -> Image.Image:
    image = Image.fromarray(pixels)
    image.putpalette([channel for colour in palette for channel in colour])
    return image


def png_bytes(image: Image.Image) -> bytes:
    image.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def life_image(tree: Quadtree, view: View) -> Image.Image:
    return image_of(enlarged(shades(tree, view.level, view.window), view.zoom), LIFE_PALETTE)


def preview(tree: Quadtree, box: Box, side: int) -> bytes:
    return png_bytes(life_image(tree, View.of(box, side, side)))
