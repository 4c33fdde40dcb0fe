import sys
from dataclasses import asdict

import click

from hashlife.cli import options
from hashlife.cli.messages import UNDECIDED, long_work


@click.command()
@options.pattern
@options.limit
@options.rule
@options.memory
@options.threads
@options.as_json
def classify(source: str, limit: int | None, rule: str | None, as_json: bool) -> None:
    """Tell a still life, oscillator, spaceship or gun, or else the pattern's fate."""
    from hashlife.analysis import api
    from hashlife.cli import patterns

    pattern = patterns.read(source, rule)
    with long_work("examining") as progress:
        found = api.classify(pattern, limit=limit, progress=progress)
    if as_json:
        patterns.show({key.rstrip("_"): value for key, value in asdict(found).items()}, as_json)
    else:
        click.echo(found.description)
    if found.class_ == "VI":
        sys.exit(UNDECIDED)
