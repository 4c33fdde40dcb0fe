import click

from hashlife.cli import options
from hashlife.cli.messages import long_work


@click.command()
@options.pattern
@click.option("-g", "--generations", type=options.COUNT, required=True, help="How many: 5206, 1e9 or 2^100.")
@options.output
@options.to
@options.rule
@options.memory
@click.option("--threads", type=click.IntRange(min=1), help="Use at most this many threads.")
@options.as_json
def run(
    source: str,
    generations: int,
    output: str | None,
    to: str | None,
    rule: str | None,
    threads: int | None,
    as_json: bool,
) -> None:
    """Advance a pattern by any number of generations."""
    from hashlife.cli import patterns

    result = patterns.Result(output, to, as_json)
    pattern = patterns.read(source, rule, will_save=output is not None)
    result.check_rule(pattern)
    with long_work("stepping") as progress:
        pattern = pattern.advance(generations, progress=progress)
    result.deliver(pattern)
