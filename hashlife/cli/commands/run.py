"""This is the verb `run`."""

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work, note
from hashlife.errors import HashlifeError


@click.command()
@options.pattern
@click.option("-g", "--generations", type=options.SIGNED_COUNT, required=True, help="How many: 5206, 1e9 or 2^100.")
@options.output
@options.to
@options.rule
@options.memory
@options.threads
@options.as_json
def run(
    source: str,
    generations: int,
    output: str | None,
    to: str | None,
    rule: str | None,
    as_json: bool,
) -> None:
    """Advance a pattern by any number of generations.

    With -o FILE, a long run keeps its progress beside that file, and the same command goes on from there.
    What is periodic can also go back, by a negative count.
    """
    from hashlife.api.checkpoint import ResumableRun
    from hashlife.cli import patterns

    result = patterns.PatternOutput(output, to, as_json)
    pattern = patterns.read(source, rule)
    result.check_rule(pattern)
    path = result.path
    is_device = path is not None and path.exists() and not path.is_file()
    if path is None or is_device or generations < 0:  # There is nowhere to keep progress, or no need to.
        with long_work("stepping") as progress:
            pattern = pattern.advance(generations, progress=progress)
        result.deliver(pattern)
        return
    resumable = ResumableRun(pattern, generations, path, note)
    with long_work("stepping") as progress:
        pattern = resumable.run(progress)
    try:
        result.deliver(pattern)
    except (KeyboardInterrupt, HashlifeError):  # The work must outlast a failure to write the result.
        resumable.keep()
        raise
    resumable.finish()
