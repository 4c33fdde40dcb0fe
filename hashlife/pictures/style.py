"""How a pattern is shown: its theme, a highlighted part, and a label."""

from dataclasses import dataclass
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hashlife.errors import ArgumentError
from hashlife.pattern import Pattern, tree_of
from hashlife.render.density import Pixels, shades
from hashlife.render.framing import View
from hashlife.render.images import GRID_LINE, Palette, image_of, palette_of, tree_pixels
from hashlife.render.svg import hex_of
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import Box

THEMES = ("dark", "light")
HIGHLIGHT, _INK = 254, 253
"""Places in the palette. Pixels that had them get the shade below."""
_FONT_SIZE, _LINE_HEIGHT, _LABEL_WIDTH = 12, 16, 240


@dataclass(frozen=True)
class Style:
    theme: str = "dark"
    highlight: Pattern | None = None
    has_label: bool = False

    def __post_init__(self) -> None:
        if self.theme not in THEMES:
            raise ArgumentError(f"a theme is {' or '.join(THEMES)}, not {self.theme!r:.40}")

    @property
    def label_height(self) -> int:
        return self.has_label * (2 * _LINE_HEIGHT + 6)

    def palette(self, pattern: Pattern) -> Palette:
        is_light = self.theme == "light"
        palette = list(palette_of(pattern.rule, is_light))
        if self.has_label or self.highlight:
            palette += [palette[0]] * (256 - len(palette))
            palette[_INK : HIGHLIGHT + 1] = (70, 76, 88) if is_light else (190, 198, 210), (240, 70, 40)
        return palette

    def pixels(self, pattern: Pattern, level: int, window: Box) -> Pixels:
        pixels = tree_pixels(tree_of(pattern), pattern.rule, level, window)
        if self.has_label or self.highlight:
            pixels = np.where((pixels == _INK) | (pixels == HIGHLIGHT), _INK - 1, pixels).astype(np.uint8)
        if self.highlight:
            pixels[shades(tree_of(pattern.matched(self.highlight)), level, window) > 0] = HIGHLIGHT
        return pixels

    def image(self, pixels: Pixels, pattern: Pattern, view: View) -> Image.Image:
        """The view is the one that the label tells of."""
        if not self.has_label:
            return image_of(pixels, self.palette(pattern))
        height, width = pixels.shape
        pixels = np.pad(pixels, ((0, self.label_height), (0, max(_LABEL_WIDTH - width, 0))))
        pixels[height] = GRID_LINE
        pen = ImageDraw.Draw(image := image_of(pixels, self.palette(pattern)).copy())
        for line, text in enumerate(_label(pattern, view)):
            pen.text((6, height + 3 + line * _LINE_HEIGHT), text, _INK, ImageFont.load_default(_FONT_SIZE))
        return image

    def svg_label(self, pattern: Pattern, view: View) -> list[str]:
        """It lies over the bottom of the picture."""
        if not self.has_label:
            return []
        text = escape("; ".join(_label(pattern, view)))
        size, palette = min(_FONT_SIZE / view.zoom, 1.7 * view.window.width / len(text)), self.palette(pattern)
        place = f'x="{size / 2:g}" y="{view.window.height - size / 2:g}" font-size="{size:g}" font-family="sans-serif"'
        return [f'<text {place} fill="{hex_of(palette[_INK])}">{text}</text>']


def _label(pattern: Pattern, view: View) -> tuple[str, str]:
    x, y, width, height = map(_short, view.cells)
    scale = f"{view.zoom}:{_short(1 << view.level)}" if view.level < 20 else f"{view.zoom}:2^{view.level}"
    return f"generation {_short(pattern.generation)}, scale {scale}", f"{width} x {height} at ({x}, {y})"


def _short(number: int) -> str:
    digits = to_text(abs(number))
    return f"{number:,}" if len(digits) <= 12 else f"~{'-' * (number < 0)}{digits[0]}.{digits[1:4]}e{len(digits) - 1}"
