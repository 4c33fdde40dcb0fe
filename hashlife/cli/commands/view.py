import threading
import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from hashlife.cli import options
from hashlife.cli.messages import long_work, note


@click.command()
@click.argument("source", metavar="[PATTERN]", default="gosper-glider-gun")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Listen on this port.  [default: any free one]")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page.")
@options.rule
@options.memory
@options.threads
def view(source: str, port: int, browser: bool, rule: str | None) -> None:
    """Explore in the browser."""
    from hashlife.cli import patterns
    from hashlife.pattern import Pattern
    from hashlife.viewer.server import Viewer

    viewer = Viewer(patterns.read(source, rule), port)
    with long_work("starting"):
        Pattern.from_cells([(0, 0), (1, 0), (2, 0)]).advance(1)  # Compile now, where it can be announced.
    click.echo(viewer.url)
    note("serving the viewer at that address; Ctrl-C ends it")
    with TemporaryDirectory() as folder:
        if browser:
            # Other users can read a browser's command line, so the token goes by way of a private file.
            page = Path(folder, "hashlife.html")
            page.write_text(f'<meta http-equiv="refresh" content="0;url={viewer.url}">')
            threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        viewer.serve()
