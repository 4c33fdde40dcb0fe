import click

from hashlife.cli import options


@click.command()
@options.pattern
@options.rule
@options.memory
@options.as_json
def info(source: str, rule: str | None, as_json: bool) -> None:
    """Show a pattern's size, rule, name and comments."""
    from hashlife.cli import patterns

    pattern = patterns.read(source, rule)
    notes = {"name": pattern.name, "author": pattern.author, "comments": list(pattern.comments)}
    patterns.show(patterns.summary(pattern) | notes, as_json)
