from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work


@click.command()
@options.pattern
@click.argument("part")
@options.later
@options.match
@click.option("--limit", type=options.COUNT, default=1000, show_default=True, help="List at most this many.")
@options.rule
@options.memory
@options.threads
@options.as_json
def find(source: str, part: str, generations: int, rule: str | None, as_json: bool, **settings: Any) -> None:
    """Count and list the copies of PART, in any orientation and phase."""
    from hashlife.cli import patterns

    pattern = patterns.read(source, rule)
    wanted = patterns.read_part(part, pattern)
    with long_work("looking") as progress:
        found = pattern.advance(generations, progress=progress).find(wanted, **settings)
    if as_json:
        patterns.show({"count": found.count, "matches": list(map(vars, found))}, as_json)
        return
    shown = f", of which {len(found):,} {'is' if len(found) == 1 else 'are'} listed" * (len(found) < found.count)
    click.echo(f"{found.count:,} match{'es' * (found.count != 1)}{shown}")
    for match in found:
        click.echo(patterns.spell_box(match.bounds))
