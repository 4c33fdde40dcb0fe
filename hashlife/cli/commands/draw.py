"""This is the verb `draw`."""

from typing import TypedDict, Unpack

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work, note


class _DrawOptions(TypedDict):
    """These options are passed on as they are."""

    generations: int | None
    size: int | None
    frames: int
    box: tuple[int, int, int, int] | None
    whole: bool
    label: bool
    highlight: str | None
    theme: str
    delay: int | None
    zoom: bool


@click.command()
@options.pattern
@click.option("-g", "--generations", type=options.COUNT, help="Draw it this much later. A GIF shows the way there.")
@options.picture
@click.option("--box", type=options.BOX, help="Show these cells.  [default: all but ships that have flown off]")
@click.option("--whole", is_flag=True, help="Show every cell.")
@click.option("--label", is_flag=True, help="Add the generation, scale and coordinates.")
@click.option("--highlight", metavar="PART", help="Give the copies of this part a colour of their own.")
@click.option("--theme", type=click.Choice(["dark", "light"]), default="dark", show_default=True)
@click.option("--delay", type=options.COUNT, metavar="MS", help="Milliseconds for each frame of a GIF.")
@click.option("--zoom", is_flag=True, help="Make a GIF that zooms from single cells out to the whole.")
@options.rule
@options.memory
@options.threads
def draw(source: str, output: str | None, rule: str | None, **settings: Unpack[_DrawOptions]) -> None:
    """Draw a pattern in the terminal, or as a PNG, SVG or animated GIF."""
    from hashlife.cli import patterns
    from hashlife.pictures.draw import draw as draw_file
    from hashlife.pictures.life import Text

    if output == patterns.STANDARD_STREAM:
        output = None
    options.check_picture(output)
    pattern = patterns.read(source, rule)
    with long_work("drawing") as progress:
        found = draw_file(pattern, output, **settings, progress=progress)
    if isinstance(found, Text):
        click.echo(found)
    # For a file, `draw` returns the number of cells that it has left out.
    left_out = found.cells_left_out if isinstance(found, Text) else found
    if left_out:
        note(f"{left_out:,} cells that have flown off are left out; --whole shows them")
