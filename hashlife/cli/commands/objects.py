import click

from hashlife.cli import options
from hashlife.cli.notices import long_work


@click.command()
@options.pattern
@options.later
@options.rule
@options.memory
@options.threads
@options.as_json
def objects(source: str, generations: int, rule: str | None, as_json: bool) -> None:
    """List what a pattern holds now, with names, places and velocities."""
    from hashlife.analysis.report import phrases
    from hashlife.cli import patterns

    pattern = patterns.read(source, rule)
    with long_work("examining") as progress:
        found = pattern.advance(generations, progress=progress).objects(progress=progress)
    if as_json:
        rows = [{key: value for key, value in vars(each).items() if not key.startswith("_")} for each in found]
        patterns.show(vars(found) | {"objects": rows}, as_json)
        return
    places = [patterns.spell_box(each.bounds) for each in found]
    width = max(map(len, places), default=0)
    for place, each in zip(places, found, strict=True):
        words = [each.name, each.apgcode or f"unknown, {phrases.counted(each.population, 'cell')}"]
        if each.displacement and any(each.displacement):
            words.append(f"moves {each.displacement} in {each.period}")
        click.echo(f"{place:{width}}  {', '.join(filter(None, words))}")
    totals = [phrases.listing(found.census), f"{found.unknown:,} unknown" * bool(found.unknown)]
    click.echo("\n" * bool(found) + ("; ".join(filter(None, totals)) or "there are no cells"))
