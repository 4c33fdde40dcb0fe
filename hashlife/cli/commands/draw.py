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
    from hashlife.pictures.life import LifeDrawing

    output = None if output == patterns.STANDARD_STREAM else output
    options.check_picture(output)
    pattern, text = patterns.read(source, rule), None
    with long_work("drawing") as progress:
        if output is None:
            drawing = LifeDrawing(pattern, generations, box, whole, 0, progress)
            text = drawing.text()
            left_out: object = drawing.cells_left_out
        else:
            from hashlife.pictures.draw import draw as draw_file

            left_out = draw_file(
                pattern,
                output,
                generations=generations,
                box=box,
                whole=whole,
                size=size,
                frames=frames,
                progress=progress,
            )
    if text is not None:
        click.echo(text)
    if left_out:
        note(f"{left_out:,} cells that have flown off are left out; --whole shows them")
