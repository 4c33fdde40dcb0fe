"""The scale and the window of a picture."""

from dataclasses import dataclass

from hashlife_rle.tree.box import Box

_LARGEST_CELL = 24


def padded(box: Box) -> Box:
    return box.pad(box.longer_side // 32 + 2)


@dataclass(frozen=True)
class View:
    """Blocks of 2^level cells, each `zoom` pixels wide. The window is counted in blocks."""

    level: int
    zoom: int
    window: Box

    @staticmethod
    def of(box: Box, width: int, height: int, largest_zoom: int = _LARGEST_CELL) -> "View":
        """The closest view in which the box fits that many pixels."""
        level = max((-(-box.width // width) - 1).bit_length(), (-(-box.height // height) - 1).bit_length())
        window = Box(box.x >> level, box.y >> level, -(-box.width >> level), -(-box.height >> level))
        return View(level, min(width // window.width, height // window.height, largest_zoom), window)

    @property
    def cells(self) -> Box:
        return Box(*(part << self.level for part in self.window))
