"""Draw cells as text that fits the terminal."""

import shutil
import sys
from typing import NamedTuple

import numpy as np

from hashlife.render.density import shades
from hashlife.render.framing import View
from hashlife_rle.tree.box import Box
from hashlife_rle.tree.quadtree import Quadtree

_USUAL_SIZE = (100, 50)
"""These are the columns and rows where there is no terminal to ask."""
_ROWS_FOR_PROMPT = 2
_LEAST_COLUMNS = 8
_LEAST_ROWS = 4


class _Characters(NamedTuple):
    """These are the characters for each of the three ways of drawing."""

    wide_cells: tuple[str, str]
    """These stand for a dead cell and a live one. Each takes two columns, and so looks square."""
    cell_pairs: str
    """These stand for two cells, one above the other: neither alive, the upper, the lower, and both."""
    densities: str
    """These stand for two pixels, one above the other, from empty to full."""


_ASCII = _Characters((" .", "##"), " '.:", " .:*#")
_UNICODE = _Characters((" \xb7", "\u2588\u2588"), " \u2580\u2584\u2588", " \u2591\u2592\u2593\u2588")


def text_picture(tree: Quadtree, box: Box) -> str:
    """Draw a box of a tree. Small boxes get two characters for a cell, and larger ones two rows in a character."""
    columns, rows = shutil.get_terminal_size(_USUAL_SIZE)
    columns = max(columns, _LEAST_COLUMNS)
    rows = max(rows - _ROWS_FOR_PROMPT, _LEAST_ROWS)
    encoding = getattr(sys.stdout, "encoding", None) or ""
    characters = _UNICODE if encoding.lower().startswith("utf") else _ASCII

    view = View.of(box, columns, 2 * rows)
    pixels = shades(tree, view.level, view.window).astype(int)
    with_even_rows = np.pad(pixels, ((0, len(pixels) % 2), (0, 0)))
    upper = with_even_rows[0::2]
    lower = with_even_rows[1::2]
    if 2 * box.width <= columns and box.height <= rows:
        choices = list(characters.wide_cells)
        picks = np.sign(pixels)
    elif view.level == 0:
        choices = list(characters.cell_pairs)
        picks = np.sign(upper) + 2 * np.sign(lower)
    else:
        choices = list(characters.densities)
        picks = (upper + lower + 127) // 128  # Two shades of up to 255 make four steps. Any cell at all shows.
    return "\n".join("".join(choices[pick] for pick in row).rstrip() for row in picks.tolist())
