"""Draw the pictures that the README shows."""

from pathlib import Path

import hashlife as hl
from hashlife.metapixel.tile import PERIOD

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "images"


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    hl.draw("acorn", FOLDER / "acorn.png", generations=5206, size=480)
    # The tiles light up only after a period.
    hl.draw(hl.metafy("glider", margin=1), FOLDER / "metapixels.png", generations=PERIOD, size=400)
    hl.draw(hl.worm("1040512"), FOLDER / "worm.png", size=360)


if __name__ == "__main__":
    main()
