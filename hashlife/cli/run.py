import click

from hashlife.cli import options
from hashlife.cli.messages import long_work


@click.command()
@options.pattern
@click.option("-g", "--generations", type=options.COUNT, required=True, help="How many: 5206, 1e9 or 2^100.")
@click.option("-o", "--output", metavar="FILE", help="Save the result; - is standard output.")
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

    if as_json and output == patterns.STANDARD_STREAM:
        raise click.UsageError("--json and -o - both want standard output")
    if to and output is None:
        raise click.UsageError("--to needs -o FILE")
    destination = None if output is None else patterns.Destination(output, to)
    pattern = patterns.read(source, rule, will_save=bool(destination))
    if destination:
        destination.check_rule(pattern)
    with long_work("stepping") as progress:
        pattern = pattern.advance(generations, progress=progress)
    if destination:
        destination.write(pattern)
    if output != patterns.STANDARD_STREAM:
        patterns.show(patterns.summary(pattern), as_json)
