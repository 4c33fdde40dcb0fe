"""Write pixels and shapes as SVG."""

import re
from collections.abc import Iterable, Iterator
from xml.sax.saxutils import escape

import numpy as np

from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, Palette
from hashlife.rules.transitions import Colour

_PIXELS_PER_BAND = 100_000
"""Spelling out the runs of so many pixels takes a few megabytes at most."""
_NOT_IN_XML = re.compile("[^\t\n -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def plain_text(text: str) -> str:
    """Replace each character that XML cannot hold, such as a control character, with the replacement character."""
    return _NOT_IN_XML.sub("\ufffd", text)


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def svg_document(
    view: View, body: Iterable[str], title: str, description: str = "", background: Colour = BACKGROUND
) -> Iterator[str]:
    """Yield the lines of a whole file around the elements of the body, in which one unit is a block of the view."""
    _, _, width, height = view.window
    size = f'width="{width * view.zoom}" height="{height * view.zoom}" viewBox="0 0 {width} {height}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
    for tag, text in (("title", title), ("desc", description)):
        if text:
            yield f"<{tag}>{escape(plain_text(text))}</{tag}>"
    yield f'<rect width="100%" height="100%" fill="{hex_of(background)}"/>'
    yield from body
    yield "</svg>"


def svg_runs(pixels: Pixels, palette: Palette) -> Iterator[str]:
    """Yield paths that draw a line along each horizontal run of one colour, leaving out the background.

    There is one path for each colour in each band of rows.
    """
    rows_per_band = max(_PIXELS_PER_BAND // pixels.shape[1], 1)
    for top in range(0, len(pixels), rows_per_band):
        band = pixels[top : top + rows_per_band]
        for place in np.unique(band[band > 0]).tolist():
            # Within a row, the changes come in pairs: the start of a run, and its end.
            ys, xs = np.nonzero(np.diff(band == place, axis=1, prepend=False, append=False))
            runs = zip(ys[::2].tolist(), xs[::2].tolist(), xs[1::2].tolist(), strict=True)
            moves = "".join(f"M{start} {top + y}.5H{end}" for y, start, end in runs)
            yield f'<path stroke="{hex_of(palette[place])}" shape-rendering="crispEdges" d="{moves}"/>'
