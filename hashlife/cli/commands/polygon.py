import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work
from hashlife.errors import about_file


def _threshold(name: str, default: int, text: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option(
        f"--{name}", type=click.IntRange(0, 9), default=default, show_default=True, metavar="N", help=text
    )


@click.command()
@click.argument("source", metavar="[FILE]", required=False)
@click.option("-g", "--generations", type=options.COUNT, required=True, help="How many.")
@click.option("--random", "area", type=options.AREA, help="Start from a random fill of Squares.")
@click.option("--seed", type=options.COUNT, default=0, show_default=True, help="Which random fill.")
@click.option("--density", type=click.FloatRange(0, 1), default=0.1, show_default=True, help="How full it is.")
@click.option("--grid", type=options.AREA, help="Play on a grid of a fixed size.")
@_threshold("square", 2, "Squares that fill an empty cell.")
@_threshold("triangle", 3, "Squares and Triangles that change a Square.")
@_threshold("hexagon-triangles", 1, "Triangles that change a Triangle, together with")
@_threshold("hexagon-squares", 1, "this many Squares.")
@_threshold("octagon", 8, "Hexagons that change a Hexagon.")
@click.option(
    "-o", "--output", metavar="FILE", help="Save a picture (.png, .gif, .svg) or else the text grid; - prints it."
)
@options.picture_size
@options.memory
@options.as_json
def polygon(
    source: str | None,
    generations: int,
    area: tuple[int, int] | None,
    seed: int,
    density: float,
    grid: tuple[int, int] | None,
    output: str | None,
    size: int | None,
    frames: int,
    as_json: bool,
    **thresholds: int,
) -> None:
    """Play the polygon game.

    It starts from a text grid of . S T H O, a random fill, or else two Squares.
    """
    from hashlife.automata.polygon import run as game, text_grid
    from hashlife.automata.polygon.game import Thresholds
    from hashlife.cli import patterns
    from hashlife.io import save
    from hashlife.runtime import atomic

    if (source is not None and area) or (as_json and output == patterns.STANDARD_STREAM):
        raise click.UsageError(
            "give a FILE or --random, not both" if area else "--json and -o - both want standard output"
        )
    if output is not None and output != patterns.STANDARD_STREAM:
        with about_file(output):
            atomic.check_writable(save.as_path(output))
    start = game.random_polygons(*area, seed=seed, density=density) if area else text_grid.parse_grid("SS")
    if source is not None:
        with about_file("standard input" if source == patterns.STANDARD_STREAM else source):
            if source == patterns.STANDARD_STREAM:
                start = text_grid.read_grid(sys.stdin.buffer)
            else:
                with save.as_path(source).open("rb") as file:
                    start = text_grid.read_grid(file)
    with long_work("playing") as progress:
        run = game.polygon(
            start, generations=generations, thresholds=Thresholds(**thresholds), size=grid, progress=progress
        )
    if output == patterns.STANDARD_STREAM:
        click.echo(run.to_text(), nl=False)
        return
    if output is not None and Path(output).suffix.lower() in (".png", ".gif", ".svg"):
        from hashlife.pictures.draw import draw

        draw(run, output, size=size, frames=frames)
    elif output is not None:
        run.save(output)
    counts = {"counts": run.counts} if as_json else {f"{shape}s": count for shape, count in run.counts.items()}
    patterns.show({"generation": run.generation} | counts, as_json)
