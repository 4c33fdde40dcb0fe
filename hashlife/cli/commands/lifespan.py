import sys
from dataclasses import asdict

import click

from hashlife.cli import options
from hashlife.cli.messages import UNDECIDED, UNEXPECTED, long_work, note


@click.command()
@options.pattern
@click.option("--expect", type=options.COUNT, help="Exit with code 4 if the lifespan is anything else.")
@options.limit
@options.rule
@options.memory
@options.threads
@options.as_json
def lifespan(source: str, expect: int | None, limit: int | None, rule: str | None, as_json: bool) -> None:
    """Prove how many generations a pattern takes to settle."""
    from hashlife.analysis import api
    from hashlife.cli import findings, patterns

    pattern = patterns.read(source, rule)
    with long_work("examining") as progress:
        found = api.lifespan(pattern, limit=limit, progress=progress)
    if as_json:
        patterns.show(asdict(found), as_json)
    elif found.verdict == "settles":
        patterns.show({"lifespan": found.lifespan, "final_population": found.final_population}, as_json)
        if found.census:
            click.echo()
            findings.show_census(found.census)
    else:
        findings.show_no_answer("no lifespan", found.verdict, found.reason)
    if found.verdict == "undecided":
        sys.exit(UNDECIDED)
    if expect is not None and found.lifespan != expect:
        note(f"expected a lifespan of {expect:,}, but {found.reason}")
        sys.exit(UNEXPECTED)
