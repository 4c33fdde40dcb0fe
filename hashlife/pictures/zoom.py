"""A GIF that zooms from single cells out to the whole pattern."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from PIL import Image

from hashlife.geometry.nearest import nearest_cell
from hashlife.pattern import Pattern, tree_of
from hashlife.pictures.style import Style
from hashlife.render.density import Pixels
from hashlife.render.framing import View
from hashlife.runtime.budget import Budget
from hashlife_rle.tree.box import Box

_NEAREST_ZOOM = 12
"""Pixels for a cell."""


def zoom_frames(
    pattern: Pattern, whole: Box, room: tuple[int, int], style: Style, budget: Budget
) -> Iterator[Image.Image]:
    """Each shows more than the last by the same factor. The middle glides from a cell to that of the whole."""
    scale = min(Fraction(room[0], whole.width), Fraction(room[1], whole.height))
    size = [max(int(side * scale), most // 2, 1) for side, most in zip(whole[2:], room, strict=True)]
    furthest = math.log2(scale.denominator) - math.log2(scale.numerator)
    last = (whole.x + whole.width // 2, whole.y + whole.height // 2)
    first = nearest_cell(tree_of(pattern.crop(whole)), *last, budget) or last
    powers = np.linspace(furthest, min(-math.log2(_NEAREST_ZOOM), furthest), budget.total)[::-1]
    for frame, power in enumerate(powers.tolist()):
        level, share = max(math.floor(power), 0), Fraction(2 ** (power - furthest))
        width, height = (math.ceil(side * 2 ** (power - level)) for side in size)
        x, y = (int(near + share * (far - near)) >> level for near, far in zip(first, last, strict=True))
        view = View(level, max(round(2 ** (level - power)), 1), Box(x - width // 2, y - height // 2, width, height))
        yield style.image(_resized(style.pixels(pattern, level, view.window), *size), pattern, view)
        budget.report(frame)


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    """Where several pixels become one, it is the brightest, so that no lone cell is lost."""
    for axis, side in enumerate((height, width)):
        pixels = np.maximum.reduceat(pixels, np.arange(side) * pixels.shape[axis] // side, axis=axis)
    return pixels
