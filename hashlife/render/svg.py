"""Write pixels and shapes as SVG."""

import re
from xml.sax.saxutils import escape

import numpy as np

from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, Palette
from hashlife.rules.transitions import Colour

_NOT_IN_XML = re.compile("[^\t\n -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def plain_text(text: str) -> str:
    """Replace each character that XML cannot hold, such as a control character, with the replacement character."""
    return _NOT_IN_XML.sub("\ufffd", text)


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def svg_document(
    view: View, body: list[str], title: str, description: str = "", background: Colour = BACKGROUND
) -> str:
    """Return a whole file around the elements of the body, in which one unit is a block of the view."""
    _, _, width, height = view.window
    size = f'width="{width * view.zoom}" height="{height * view.zoom}" viewBox="0 0 {width} {height}"'
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>']
    for tag, text in (("title", title), ("desc", description)):
        if text:
            lines.append(f"<{tag}>{escape(plain_text(text))}</{tag}>")
    lines.append(f'<rect width="100%" height="100%" fill="{hex_of(background)}"/>')
    return "\n".join([*lines, *body, "</svg>\n"])


def svg_runs(pixels: Pixels, palette: Palette) -> list[str]:
    """Return one path for each colour but the background. It draws a line along each horizontal run of that colour."""
    paths = []
    for place in np.unique(pixels[pixels > 0]).tolist():
        # Within a row, the changes come in pairs: the start of a run, and its end.
        ys, xs = np.nonzero(np.diff(pixels == place, axis=1, prepend=False, append=False))
        runs = zip(ys[::2].tolist(), xs[::2].tolist(), xs[1::2].tolist(), strict=True)
        moves = "".join(f"M{start} {y}.5H{end}" for y, start, end in runs)
        paths.append(f'<path stroke="{hex_of(palette[place])}" shape-rendering="crispEdges" d="{moves}"/>')
    return paths
