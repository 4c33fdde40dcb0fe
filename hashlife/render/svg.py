"""Pixels and shapes as SVG."""

import re
from xml.sax.saxutils import escape

import numpy as np

from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.render.images import BACKGROUND, Palette
from hashlife.rules.transitions import Colour

_NOT_IN_XML = re.compile("[^\t\n -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def plain_text(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def hex_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def svg_document(
    view: View, body: list[str], title: str, description: str = "", background: Colour = BACKGROUND
) -> str:
    width, height = view.window.width, view.window.height
    size = f'width="{width * view.zoom}" height="{height * view.zoom}" viewBox="0 0 {width} {height}"'
    notes = [
        f"<{tag}>{escape(plain_text(text))}</{tag}>" for tag, text in (("title", title), ("desc", description)) if text
    ]
    backdrop = f'<rect width="100%" height="100%" fill="{hex_of(background)}"/>'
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
