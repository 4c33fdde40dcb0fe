import shutil
import sys

import click

from hashlife.cli import options
from hashlife.cli.messages import long_work, note


@click.command()
@options.pattern
@click.option("-g", "--generations", type=options.COUNT, help="Draw it this much later. A GIF shows the way there.")
@options.picture
@click.option("--box", type=options.BOX, help="Show these cells.  [default: all but ships that have flown off]")
@click.option("--whole", is_flag=True, help="Show every cell.")
@options.rule
@options.memory
@options.threads
def draw(
    source: str,
    generations: int | None,
    output: str | None,
    size: int | None,
    frames: int,
    box: tuple[int, int, int, int] | None,
    whole: bool,
    rule: str | None,
) -> None:
    """Draw a pattern in the terminal, or as a PNG, SVG or animated GIF."""
    from hashlife.cli import patterns
    from hashlife.pictures import draw as pictures
    from hashlife.render.framing import hull, padded

    output = None if output == patterns.STANDARD_STREAM else output
    options.check_picture(output)
    pattern = patterns.read(source, rule)
    with long_work("drawing") as progress:
        if whole and not box:
            end = pattern.advance(generations or 0, progress=progress)
            box = padded(hull([state.bounds for state in (pattern, end) if state.bounds] or [(0, 0, 1, 1)]))
        if output is None:
            columns, rows = shutil.get_terminal_size((100, 50))
            is_ascii = not (sys.stdout.encoding or "").lower().startswith("utf")
            drawing = pictures.life_drawing(pattern, generations, box, 0, progress)
            text = drawing.text(max(columns, 8), max(rows - 2, 4), is_ascii)
            left_out: int | None = drawing.cells_left_out
        else:
            left_out = pictures.draw(
                pattern, output, generations=generations, box=box, size=size, frames=frames, progress=progress
            )
    if output is None:
        click.echo(text)
    if left_out:
        note(f"{left_out:,} cells that have flown off are left out; --whole shows them")
