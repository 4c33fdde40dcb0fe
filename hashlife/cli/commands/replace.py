from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work


@click.command()
@options.pattern
@click.argument("old")
@click.argument("new")
@options.output
@options.to
@options.match
@options.rule
@options.memory
@options.as_json
def replace(
    source: str,
    old: str,
    new: str,
    output: str | None,
    to: str | None,
    rule: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Put NEW in the place of each copy of OLD, turned, stepped and moved as that copy is.

    '!' is the empty pattern.
    """
    from hashlife.cli import patterns

    result, pattern = patterns.Result(output, to, as_json), patterns.read(source, rule)
    result.check_rule(pattern)
    parts = [patterns.read_part(name, pattern) for name in (old, new)]
    with long_work("replacing"):
        count, replaced = pattern.count(parts[0], **settings), pattern.replace(*parts, **settings)
    result.deliver(replaced, count=count)
