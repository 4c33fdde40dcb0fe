"""Draw the pictures that the README shows."""

from pathlib import Path

import hashlife as hl
from hashlife.metapixel.tile import PERIOD

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    hl.draw(hl.load("acorn"), FOLDER / "acorn.png", generations=5206, size=480)
    hl.draw(hl.metafy(hl.load("glider"), margin=1), FOLDER / "metapixels.png", generations=PERIOD, size=400)
    hl.draw(hl.worm("1040512"), FOLDER / "worm.png", size=360)
