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
def census(source: str, limit: int | None, rule: str | None, as_json: bool) -> None:
    """Count the objects that a pattern ends as."""
    from hashlife.analysis import api
    from hashlife.cli import findings, patterns

    pattern = patterns.read(source, rule)
    with long_work("examining") as progress:
        found = api.census(pattern, limit=limit, progress=progress)
    if as_json:
        patterns.show(asdict(found), as_json)
    elif found.census is None:
        findings.show_no_answer("no final ash", found.verdict, found.reason)
    elif found.census:
        findings.show_census(found.census)
    else:
        click.echo(f"nothing is left: {found.reason}")
    if found.verdict == "undecided":
        sys.exit(UNDECIDED)
