"""Arrays of colour numbers as images, and the colours."""

import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image

from hashlife.render.density import Pixels, lowest_states, shades
from hashlife.render.framing import View
from hashlife.rule import Rule
from hashlife.rules.transitions import Colour
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

Palette = Sequence[Colour]

BACKGROUND, LINES = (16, 20, 28), (38, 45, 58)
GRID_LINE = 1
"""In every palette, 0 is the background and 1 the grid."""
_LEAST_RULED_ZOOM = 6
_MOST_TINTS = 16
_STATE_GRADIENT = [(255, 245, 180), (255, 150, 50), (215, 60, 100), (95, 70, 190)]


def blend(stops: Palette, count: int) -> list[Colour]:
    places = np.linspace(0, len(stops) - 1, count)
    channels = [
        np.interp(places, range(len(stops)), channel).round().astype(int) for channel in zip(*stops, strict=True)
    ]
    return list(zip(*(channel.tolist() for channel in channels), strict=True))


LIFE_PALETTE = [BACKGROUND, LINES, *blend([BACKGROUND, (30, 90, 130), (50, 190, 180), (235, 250, 215)], 254)]


LIGHT_BACKGROUND, _LIGHT_LINES = (255, 255, 255), (222, 226, 232)
_LIGHT_PALETTE = [LIGHT_BACKGROUND, _LIGHT_LINES, *blend([LIGHT_BACKGROUND, (120, 165, 205), (12, 24, 48)], 254)]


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


@lru_cache(maxsize=16)
def palette_of(rule: Rule, is_light: bool = False) -> Palette:
    """With many states, each has some tints for densities. Without a colour of its own, it gets one from a gradient."""
    if not is_coloured(rule):
        return _LIGHT_PALETTE if is_light else LIFE_PALETTE
    colours = [state_colour(rule, state) for state in range(1, min(rule.states, 255))]
    # Black would not show against the dark background, nor pale colours against the light one.
    if is_light:
        colours = [colour if sum(colour) < 520 else blend([colour, BACKGROUND], 4)[1] for colour in colours]
    else:
        colours = [colour if max(colour) > 2 * max(BACKGROUND) else LINES for colour in colours]
    background, lines = (LIGHT_BACKGROUND, _LIGHT_LINES) if is_light else (BACKGROUND, LINES)
    return [
        background,
        lines,
        *(tint for colour in colours for tint in blend([background, colour], _tints(rule) + 1)[1:]),
    ]


def state_colour(rule: Rule, state: int) -> Colour:
    return rule.transitions.colours.get(state) or blend(_STATE_GRADIENT, max(rule.states - 1, 2))[state - 1]


def is_coloured(rule: Rule) -> bool:
    return rule.states > 2 or 1 in rule.transitions.colours


def _tints(rule: Rule) -> int:
    return min(max(254 // (rule.states - 1), 1), _MOST_TINTS)


def tree_pixels(tree: Quadtree, rule: Rule, level: int, window: Box) -> Pixels:
    """Places in the rule's palette."""
    if not is_coloured(rule):
        return shades(tree, level, window)
    states, tints = np.minimum(lowest_states(tree, level, window), 254).astype(np.int16), _tints(rule)
    tint = (shades(tree, level, window).astype(np.int16) * tints) >> 8 if level else tints - 1
    return np.where(states, 2 + (states - 1) * tints + tint, 0).astype(np.uint8)


def tree_image(tree: Quadtree, rule: Rule, view: View) -> Image.Image:
    return image_of(enlarged(tree_pixels(tree, rule, view.level, view.window), view.zoom), palette_of(rule))


def preview(tree: Quadtree, rule: Rule, box: Box, side: int) -> bytes:
    return png_bytes(tree_image(tree, rule, View.of(box, side, side)))
