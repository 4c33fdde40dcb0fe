import sys
from typing import TYPE_CHECKING, Any

import click

from hashlife.cli import options
from hashlife.cli.notices import UNEXPECTED, long_work, note, printable
from hashlife.errors import FileError

if TYPE_CHECKING:
    from hashlife_catalog import Entry


@click.group()
def catalog() -> None:
    """Browse the named patterns."""


@catalog.command("list")
@click.argument("word", default="")
@options.as_json
def list_entries(word: str, as_json: bool) -> None:
    """List the patterns, or those that mention WORD."""
    import hashlife_catalog
    from hashlife.cli import patterns

    found = hashlife_catalog.search(word)
    if as_json:
        patterns.show({"patterns": [_facts(entry) for entry in found]}, as_json)
        return
    if not found:
        note(f"nothing in the catalog mentions {word!r}")
    for entry in found:
        click.echo(printable(f"{entry.name:27} {entry.kind:15} {entry.description}"))


@catalog.command()
@click.argument("name")
@options.as_json
def show(name: str, as_json: bool) -> None:
    """Describe one pattern."""
    import hashlife_catalog
    from hashlife.api import loading
    from hashlife.cli import patterns

    pattern, entry = loading.load_entry(name), hashlife_catalog.find(name)
    assert entry
    patterns.show(_facts(entry) | patterns.summary(pattern), as_json)
    if not as_json and str(pattern) != repr(pattern):
        click.echo(f"\n{pattern}")


@catalog.command()
@click.argument("word", default="")
def verify(word: str) -> None:
    """Work out again what the catalog claims of every pattern, or of those that mention WORD."""
    import hashlife_catalog
    from hashlife.catalog_checks import false_claims

    entries, wrong = hashlife_catalog.search(word), 0
    if not entries:
        raise FileError(f"nothing in the catalog mentions {word!r}")
    with long_work("verifying") as progress:
        for index, entry in enumerate(entries):
            if faults := list(false_claims(entry)):
                wrong += 1
                click.echo(f"{entry.name}: {'; '.join(faults)}")
            if progress:
                progress(index, len(entries))
    click.echo(f"{len(entries) - wrong} of {len(entries)} patterns are as claimed")
    if wrong:
        sys.exit(UNEXPECTED)


def _facts(entry: "Entry") -> dict[str, Any]:
    names = ("name", "title", "aliases", "kind", "description", "discoverer", "year")
    return {name: getattr(entry, name) for name in names} | dict(entry.claims)
